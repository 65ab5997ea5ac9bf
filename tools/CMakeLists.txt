# pgokit_tool_library(NAME DEPENDENCY...): the C files under tools/NAME, shared by several programs.
function(pgokit_tool_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  if(sources)
    add_library(tools_${name} STATIC ${sources})
    set(scope PUBLIC)
  else()
    add_library(tools_${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(tools_${name} ${scope} ${PROJECT_SOURCE_DIR})
  target_link_libraries(tools_${name} ${scope} ${ARGN})
endfunction()

# pgokit_tool(NAME DEPENDENCY...): the C files under tools/NAME become the program pgo-NAME.
function(pgokit_tool name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/main.c)
    add_executable(pgo-${name} ${sources})
    target_link_libraries(pgo-${name} PRIVATE ${ARGN})
  endif()
endfunction()

pgokit_tool_library(common support)
target_compile_definitions(tools_common PRIVATE PGOKIT_VERSION="${PROJECT_VERSION}")
pgokit_tool_library(flags tools_common lto)

pgokit_tool(profdata tools_flags carry correlate)
pgokit_tool(opt tools_flags carry)
pgokit_tool(lto tools_flags)
pgokit_tool(report tools_flags report)
pgokit_tool(capture tools_common report)

# On a small input, loading shared libraries would be a third of the whole run.
option(PGOKIT_STATIC_OPT "Link pgo-opt and pgo-profdata statically" ON)
if(PGOKIT_STATIC_OPT AND NOT PGOKIT_SANITIZE)
  target_link_options(pgo-opt PRIVATE -static-pie)
  target_link_options(pgo-profdata PRIVATE -static-pie)
endif()
