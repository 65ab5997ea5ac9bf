file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(pgokit SHARED ${sources})
add_library(pgokit::pgokit ALIAS pgokit)
set_target_properties(pgokit PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                        PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/include/pgokit.h)
target_include_directories(pgokit PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_definitions(pgokit PRIVATE PGOKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(pgokit PRIVATE carry)
# Our own symbols are hidden by default; this hides those of static dependencies too.
target_link_options(pgokit PRIVATE LINKER:--exclude-libs,ALL)

if(BUILD_TESTING)
  add_executable(example-annotate example/annotate.c)
  set_target_properties(example-annotate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
  target_link_libraries(example-annotate PRIVATE pgokit)
endif()
