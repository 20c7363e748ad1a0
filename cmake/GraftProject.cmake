# Enables every executable and library of a project that doesn't know of Graft. Name this file as
# CMAKE_PROJECT_INCLUDE, which `graft flags --cmake` does; CMake then reads it after each project() call.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/GraftConfig.cmake")
set(Graft_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "The folder of Graft's CMake package")

function(_graft_enable_folder folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
      graft_enable(${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _graft_enable_folder("${child}")
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _graft_enable_folder "${CMAKE_SOURCE_DIR}")
