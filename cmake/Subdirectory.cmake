# What add_subdirectory(graft) does. Graft is built as a project of its own, so that the game's flags (sanitizers, no
# optimization, its warnings), install rules and compile database stay apart from it. It is built only for a reloadable
# configuration. Where it can't be built, the game still gets graft_enable(), which then only defines GRAFT_DISABLED.
if(TARGET Graft::headers)
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/GraftEnable.cmake")

_graft_is_supported(buildable)
if(buildable)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(GRAFT_LIBRARIES QUIET libuv libcjson libdw libelf capstone)
  endif()
  if(NOT GRAFT_LIBRARIES_FOUND)
    set(buildable FALSE)
    message(STATUS "Graft: reloading is off; building Graft needs pkg-config, libuv, cJSON, elfutils and Capstone "
                   "(Debian, Ubuntu: apt install pkg-config libuv1-dev libcjson-dev libdw-dev libcapstone-dev)")
  endif()
endif()
if(NOT buildable)
  _graft_import("${PROJECT_SOURCE_DIR}/runtime/include" "${CMAKE_CURRENT_LIST_DIR}" "")
  return()
endif()

set(runtime "${PROJECT_BINARY_DIR}/lib/libgraft.so")
set(folder "${PROJECT_BINARY_DIR}/build")
string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
add_custom_command(
  OUTPUT "${folder}/configured"
  COMMAND "${CMAKE_COMMAND}" -S "${PROJECT_SOURCE_DIR}" -B "${folder}" -G "${generator}"
          "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}"
          -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_C_FLAGS= -DCMAKE_EXE_LINKER_FLAGS= -DCMAKE_SHARED_LINKER_FLAGS=
          -DCMAKE_INSTALL_MESSAGE=NEVER
  COMMAND "${CMAKE_COMMAND}" -E touch "${folder}/configured"
  COMMENT "Configuring Graft" VERBATIM)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/*" "${PROJECT_SOURCE_DIR}/bridge/*")
add_custom_command(
  OUTPUT "${runtime}" "${PROJECT_BINARY_DIR}/bin/graft"
  COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MAKELEVEL
          "${CMAKE_COMMAND}" --build "${folder}" --parallel ${cores}
  COMMAND "${CMAKE_COMMAND}" -E env --unset=DESTDIR
          "${CMAKE_COMMAND}" --install "${folder}" --prefix "${PROJECT_BINARY_DIR}"
  COMMAND "${CMAKE_COMMAND}" -E touch "${runtime}" "${PROJECT_BINARY_DIR}/bin/graft"
  DEPENDS "${folder}/configured" ${sources}
  COMMENT "Building Graft" VERBATIM)

_graft_import("${PROJECT_SOURCE_DIR}/runtime/include" "${CMAKE_CURRENT_LIST_DIR}" "${runtime}")
add_custom_target(graft_build DEPENDS "${runtime}")
add_dependencies(Graft::runtime graft_build)
set(GRAFT_EXECUTABLE "${PROJECT_BINARY_DIR}/bin/graft" PARENT_SCOPE)
