cmake_minimum_required(VERSION 3.20)
project(Breakout LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Debug CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra)

find_package(PkgConfig REQUIRED)
pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2)

add_executable(breakout main.c)
target_link_libraries(breakout PRIVATE PkgConfig::SDL2)

# Graft is either installed or built in this checkout. Only a Debug build reloads; the others need nothing of Graft.
find_package(Graft CONFIG QUIET HINTS "${CMAKE_CURRENT_SOURCE_DIR}/../../build")
if(Graft_FOUND)
  graft_enable(breakout)
elseif(CMAKE_BUILD_TYPE STREQUAL "Debug")
  message(FATAL_ERROR "Graft was not found. Build it (cmake -S . -B build && cmake --build build, at the top of "
                      "its checkout), or name its installation with -DCMAKE_PREFIX_PATH=FOLDER.")
endif()
