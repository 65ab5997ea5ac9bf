# The page of pgo-report html: report/html/page/ and the layout library dagre become one array in the report library.
find_file(PGOKIT_DAGRE dagre.min.js PATHS ${PROJECT_SOURCE_DIR}/build-dagre /usr/share/nodejs/dagre/dist NO_DEFAULT_PATH
          DOC "dagre 0.8, as in Debian's node-dagre-layout or npm's dagre")
if(EXISTS "${PGOKIT_DAGRE}")
  set(dagre ${PGOKIT_DAGRE})
else()
  message(WARNING "dagre was not found, so pgo-report html will draw no control flow graphs. "
                  "Run 'scripts/install-packages build', or set PGOKIT_DAGRE to a dagre.min.js.")
endif()
file(GLOB page_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/report/html/page/*)
add_custom_command(OUTPUT page_template.c
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/report/html/page -DDAGRE=${dagre}
                           -DOUTPUT=page_template.c -P ${CMAKE_CURRENT_LIST_DIR}/embed-page.cmake
                   DEPENDS ${page_files} ${dagre} ${CMAKE_CURRENT_LIST_DIR}/embed-page.cmake VERBATIM)
target_sources(report PRIVATE ${PROJECT_BINARY_DIR}/page_template.c)
