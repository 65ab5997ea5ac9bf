enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_FLAGS_RELEASE "-O0")
find_package(GTest REQUIRED)

# One program per folder of unit/, named after the folder under test.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
list(FILTER folders EXCLUDE REGEX "\\.")
foreach(folder ${folders})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  add_executable(unit-${folder} ${sources})
  set_target_properties(unit-${folder} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(unit-${folder} PRIVATE unit)
  target_link_libraries(unit-${folder} PRIVATE ${folder} GTest::gtest_main)
  add_test(NAME unit-${folder} COMMAND unit-${folder})
endforeach()

target_link_libraries(unit-ir PRIVATE ir-text ir-bitcode)

# One test per folder of lit/, and one per file of differential/.
file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lit lit/*)
list(FILTER areas EXCLUDE REGEX "\\.|^Inputs$|^__pycache__$")
foreach(area ${areas})
  add_test(NAME lit-${area}
           COMMAND lit-22 -sv -j1 -Dbin=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_CURRENT_SOURCE_DIR}/lit/${area})
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS differential/test_*.py)
foreach(script ${scripts})
  get_filename_component(module ${script} NAME_WE)
  string(REGEX REPLACE "^test_" "differential-" name ${module})
  add_test(NAME ${name} COMMAND python3 -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/differential)
  set_tests_properties(${name} PROPERTIES LABELS differential ENVIRONMENT PGOKIT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()

# Other builds compile the fuzz targets too, so that they keep up with the libraries.
option(PGOKIT_FUZZ "Link the fuzz targets with libFuzzer; the sanitize preset sets this" OFF)
file(GLOB sources CONFIGURE_DEPENDS fuzz/*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  if(PGOKIT_FUZZ)
    add_executable(fuzz-${name} ${source})
    set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    add_test(NAME fuzz-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/run.sh ${PROJECT_BINARY_DIR} ${name}
                                       -seed=1 -runs=20000 -max_total_time=4)
  else()
    add_library(fuzz-${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz-${name} PRIVATE report correlate)
endforeach()
