cmake_minimum_required(VERSION 3.20)
project(pgokit VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Merges, applies and explains LLVM's profiles")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the unit tests (needs GoogleTest)" ON)

include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

# A folder sees the headers of the folders that it lists, and no others.
pgokit_layer(support base_libraries Threads::Threads ${IBERTY} m)
pgokit_layer(summary support)
pgokit_layer(pgo summary ${YAML_ARCHIVE})
pgokit_layer(object support ${DWARF_ARCHIVES} elf_library)
pgokit_layer(correlate object pgo)
pgokit_layer(ir support SEALED text bitcode OPENED_BY read.c write.c)
pgokit_layer(analysis ir)
pgokit_layer(passes analysis pgo)
pgokit_layer(carry passes)
pgokit_layer(lto passes ir-bitcode object)
pgokit_layer(report carry lto PkgConfig::JSONC)
include(cmake/Page.cmake)

add_subdirectory(tools)
add_subdirectory(lib)
include(cmake/Install.cmake)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
