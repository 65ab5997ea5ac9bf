enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_FLAGS_RELEASE "-O0")
find_package(GTest REQUIRED)

# One program per folder of unit/, named after the folder under test.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(folder ${folders})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  add_executable(unit-${folder} ${sources})
  set_target_properties(unit-${folder} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(unit-${folder} PRIVATE ${folder} GTest::gtest_main)
  add_test(NAME unit-${folder} COMMAND unit-${folder})
endforeach()
