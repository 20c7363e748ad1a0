# Enables every executable and library of a project that doesn't know of Graft. Name this file as
# CMAKE_PROJECT_INCLUDE, which `graft flags --cmake` does; CMake then reads it after each project() call.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/GraftConfig.cmake")
set(Graft_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "The folder of Graft's CMake package")
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _graft_enable_project)
