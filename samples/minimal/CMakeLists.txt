cmake_minimum_required(VERSION 3.20)
project(Minimal LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Debug CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra)

# Graft is either installed or built in this checkout. Only a Debug build reloads; the others hold nothing of Graft,
# and need only its headers.
find_package(Graft CONFIG QUIET HINTS "${CMAKE_CURRENT_SOURCE_DIR}/../../build")
if(NOT Graft_FOUND)
  if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    message(FATAL_ERROR "Graft was not found. Build it (cmake -S . -B build && cmake --build build, at the top of "
                        "its checkout), or name its installation with -DCMAKE_PREFIX_PATH=FOLDER.")
  endif()
  function(graft_enable target)
    target_include_directories(${target} PRIVATE ../../runtime/include)
    target_compile_definitions(${target} PRIVATE GRAFT_DISABLED)
  endfunction()
endif()

add_executable(minimal main.c)
graft_enable(minimal)
