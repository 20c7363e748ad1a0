# Lays out the files that a game's build uses, in the build folder and in an installation alike, and describes the
# .deb. Every file finds the others by relative paths, so the whole tree can be moved.
include(CMakePackageConfigHelpers)

foreach(name GraftConfig.cmake GraftEnable.cmake GraftProject.cmake)
  configure_file("cmake/${name}" "lib/cmake/Graft/${name}" COPYONLY)
endforeach()
foreach(name patchable-entries.ld patchable-entries.specs)
  configure_file("cmake/${name}" "share/graft/${name}" COPYONLY)
endforeach()
write_basic_package_version_file("${PROJECT_BINARY_DIR}/lib/cmake/Graft/GraftConfigVersion.cmake"
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

function(graft_write_pkg_config name compiler more_flags more_libs)
  configure_file(cmake/graft.pc.in "lib/pkgconfig/${name}.pc" @ONLY)
endfunction()
graft_write_pkg_config(graft gcc "" " -B\${prefix}/share/graft/ -specs=patchable-entries.specs")
graft_write_pkg_config(graft-clang clang " -fstandalone-debug" "")

# lib/graft holds the bundle's libraries. The old kind of search path is used because it also serves what they need.
set_property(TARGET graft_cli PROPERTY INSTALL_RPATH "$ORIGIN/../lib/graft")
target_link_options(graft_cli PRIVATE LINKER:--disable-new-dtags)
set_property(TARGET graft_cli PROPERTY BUILD_WITH_INSTALL_RPATH ON)
set_property(TARGET graft_cli PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS graft_cli RUNTIME DESTINATION bin)
install(TARGETS graft_runtime graft_overlay graft_build LIBRARY DESTINATION lib)
if(TARGET graft_source)
  install(TARGETS graft_source LIBRARY DESTINATION lib)
endif()
install(DIRECTORY runtime/include/ DESTINATION include)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/cmake" "${PROJECT_BINARY_DIR}/lib/pkgconfig" DESTINATION lib)
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/graft" DESTINATION share)
install(DIRECTORY docs/ DESTINATION share/doc/graft)
install(FILES LICENSE DESTINATION share/doc/graft RENAME copyright)

install(CODE "set(program \"$<TARGET_FILE:graft_cli>\")" COMPONENT bundle EXCLUDE_FROM_ALL)
install(SCRIPT cmake/Bundle.cmake COMPONENT bundle EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME graft)
set(CPACK_PACKAGE_CONTACT "The Graft authors")
set(CPACK_PACKAGE_DESCRIPTION "Applies each saved edit to the running game and keeps its state, with lldb attached.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS binutils)
# libclang is loaded on demand, in any version from 19 on. Its own headers are a package of their own.
set(libclang "libclang1-19 | libclang1-20 | libclang1-21 | libclang1-22 | libclang1 (>= 1:19)")
set(libclang_headers "libclang-common-19-dev | libclang-common-20-dev | libclang-common-21-dev | libclang-common-22-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "gcc | clang, lldb-19 | lldb (>= 1:19), ${libclang}, ${libclang_headers} | libclang-dev (>= 1:19)")
include(CPack)
