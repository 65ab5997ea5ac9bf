find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
# Linked by name rather than by path, so that a static program gets their archives.
pkg_check_modules(BASE REQUIRED liblz4 libxxhash libmd zlib)
add_library(base_libraries INTERFACE)
target_include_directories(base_libraries SYSTEM INTERFACE ${BASE_INCLUDE_DIRS})
target_link_libraries(base_libraries INTERFACE ${BASE_LDFLAGS})
pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET json-c)
find_library(IBERTY iberty REQUIRED)
