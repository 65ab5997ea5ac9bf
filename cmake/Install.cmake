# What `cmake --install` and `cpack -G DEB` deliver.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

get_directory_property(programs DIRECTORY tools BUILDSYSTEM_TARGETS)
list(FILTER programs INCLUDE REGEX "^pgo-")
install(TARGETS ${programs})

# In a folder of its own, where it collides with no package of LLVM's.
set(links ${CMAKE_INSTALL_LIBEXECDIR}/pgokit)
file(RELATIVE_PATH profdata_from_links /${links} /${CMAKE_INSTALL_BINDIR}/pgo-profdata)
file(READ support/release.h release_header)
string(REGEX MATCH "OLDEST_RELEASE = ([0-9]+),.*NEWEST_RELEASE = ([0-9]+)," releases "${release_header}")
set(link_names llvm-profdata)
foreach(release RANGE ${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
  list(APPEND link_names llvm-profdata-${release})
endforeach()
foreach(name ${link_names})
  file(CREATE_LINK ${profdata_from_links} ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${name} DESTINATION ${links})
endforeach()

install(TARGETS pgokit EXPORT pgokit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT pgokit NAMESPACE pgokit:: FILE pgokitConfig.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/pgokit)
write_basic_package_version_file(pgokitConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/pgokitConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/pgokit)
file(RELATIVE_PATH prefix_from_pkgconfig /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(lib/pgokit.pc.in pgokit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pgokit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Man pages and completion are made from --help while installing, so they cannot fall behind.
set(described ${PROJECT_BINARY_DIR}/described)
list(JOIN programs " " program_names)
install(CODE "execute_process(COMMAND bash \"${PROJECT_SOURCE_DIR}/cmake/describe-programs.sh\"
                                      \"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\" \"${described}\" ${program_names}
                              COMMAND_ERROR_IS_FATAL ANY)")
install(DIRECTORY ${described}/man1 DESTINATION ${CMAKE_INSTALL_MANDIR})
install(DIRECTORY ${described}/completions DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion)
install(DIRECTORY docs lib/example DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "pgokit maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Stands in for llvm-profdata, the profile passes of opt and the thin link of\nllvm-lto2, for LLVM 14 to 23, without linking LLVM.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ninja-build (>= 1.11)") # for pgo-lto link
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
