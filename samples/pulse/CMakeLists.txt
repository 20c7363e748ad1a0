cmake_minimum_required(VERSION 3.20)
project(Pulse LANGUAGES C)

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

find_package(PkgConfig REQUIRED)
pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2>=2.0.18)

add_library(engine SHARED engine/behaviour.c engine/canvas.c engine/cell.c engine/paint.c engine/scenery.c
                          engine/spark.c engine/text.c engine/vessel.c engine/world.c)
target_include_directories(engine PUBLIC engine)
target_link_libraries(engine PUBLIC PkgConfig::SDL2 m)
graft_enable(engine)

# A file that you add while the game runs is in the next build too.
file(GLOB virus_sources CONFIGURE_DEPENDS plugins/*.c)
add_library(virus MODULE ${virus_sources})
set_target_properties(virus PROPERTIES PREFIX "")
target_link_libraries(virus PRIVATE engine)
graft_enable(virus)

add_executable(pulse main.c checkpoint.c game.c hud.c inspector.c options.c red_cell.c report.c white_cell.c)
target_compile_definitions(pulse PRIVATE PULSE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(pulse PRIVATE engine)
add_dependencies(pulse virus)
graft_enable(pulse)
