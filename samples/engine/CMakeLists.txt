cmake_minimum_required(VERSION 3.20)
project(Engine LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Debug CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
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
pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2)

add_executable(engine main.cpp engine.cpp assets.cpp scenery.cpp)
target_compile_definitions(engine PRIVATE "ENGINE_ASSETS=\"${CMAKE_CURRENT_SOURCE_DIR}/assets\"")
set_target_properties(engine PROPERTIES ENABLE_EXPORTS ON)
target_include_directories(engine PUBLIC .)
target_link_libraries(engine PUBLIC PkgConfig::SDL2)
graft_enable(engine)

foreach(plugin planet rain)
  add_library(${plugin} MODULE plugins/${plugin}.cpp)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
  target_link_libraries(${plugin} PRIVATE engine)
  graft_enable(${plugin})
endforeach()
