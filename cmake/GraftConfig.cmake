# What find_package(Graft) reads. It gives graft_enable(), and GRAFT_EXECUTABLE, the path of `graft`.
get_filename_component(_graft_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT EXISTS "${_graft_prefix}/include/graft.h")
  # It was found by way of a link, such as /lib for /usr/lib.
  get_filename_component(_graft_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_graft_prefix "${_graft_prefix}/../../.." ABSOLUTE)
endif()
if(NOT TARGET Graft::headers)
  include("${CMAKE_CURRENT_LIST_DIR}/GraftEnable.cmake")
  _graft_import("${_graft_prefix}/include" "${_graft_prefix}/share/graft" "${_graft_prefix}/lib/libgraft.so")
endif()
set(GRAFT_EXECUTABLE "${_graft_prefix}/bin/graft")
unset(_graft_prefix)
