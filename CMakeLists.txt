cmake_minimum_required(VERSION 3.20)
project(Graft VERSION 0.1.0 DESCRIPTION "Hot reload for C and C++ games" LANGUAGES C)

if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(cmake/Subdirectory.cmake)
  return()
endif()

enable_language(ASM)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()
option(GRAFT_WERROR "Treat warnings in Graft's source as errors" OFF)
option(GRAFT_TESTS "Build the tests and the benchmark" OFF)
option(GRAFT_SANITIZE "Check the bridge and the tests with ASan and UBSan, and the runtime with UBSan" OFF)
option(GRAFT_FUZZ "Build the fuzzers too; needs clang, GRAFT_TESTS and GRAFT_SANITIZE" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(GRAFT_WARNINGS -Wall -Wextra -Wshadow $<$<BOOL:${GRAFT_WERROR}>:-Werror>)

# The build folder has the shape of an installation (bin, lib, include), so graft finds its parts the same way in both.
add_subdirectory(runtime)
add_subdirectory(bridge)
include(cmake/Install.cmake)

if(GRAFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
