find_package(PkgConfig REQUIRED)
pkg_check_modules(GRAFT_LIBRARIES REQUIRED IMPORTED_TARGET libuv libcjson libdw libelf capstone)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources "${CMAKE_CURRENT_SOURCE_DIR}/main.c" "${CMAKE_CURRENT_SOURCE_DIR}/build/preload/overlay.c")
list(REMOVE_ITEM sources "${CMAKE_CURRENT_SOURCE_DIR}/build/preload/build.c")
# Only the game's processor is built: its folder in binary/arch/, and the files elsewhere whose names end with it.
string(REGEX REPLACE "^(amd64|AMD64)$" x86_64 processor "${CMAKE_SYSTEM_PROCESSOR}")
if(NOT IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/binary/arch/${processor}")
  message(FATAL_ERROR "Graft doesn't support the processor '${processor}'.")
endif()
file(GLOB others RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/binary/arch" binary/arch/*)
list(REMOVE_ITEM others arch.h "${processor}")
foreach(other IN LISTS others)
  list(FILTER sources EXCLUDE REGEX "/binary/arch/${other}/|_${other}\\.c$")
endforeach()
set(clang_sources ${sources})
list(FILTER clang_sources INCLUDE REGEX "/bridge/source/clang/")
list(REMOVE_ITEM sources ${clang_sources})

add_library(graft_bridge STATIC ${sources})
target_include_directories(graft_bridge PUBLIC . ../runtime)
target_compile_definitions(graft_bridge PUBLIC _GNU_SOURCE GRAFT_VERSION="${PROJECT_VERSION}")
target_compile_options(graft_bridge PRIVATE ${GRAFT_WARNINGS})
# assert() is live in every build type: a bridge that stops leaves the game running, and one that goes on may corrupt it.
target_compile_options(graft_bridge PRIVATE -UNDEBUG)
target_link_libraries(graft_bridge PUBLIC PkgConfig::GRAFT_LIBRARIES m -l:libstdc++.so.6)
if(GRAFT_SANITIZE)
  target_compile_options(graft_bridge PUBLIC -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
                                             -fno-omit-frame-pointer $<$<BOOL:${GRAFT_FUZZ}>:-fsanitize=fuzzer-no-link>)
  # It would object to null + 0, the end of an empty array.
  target_compile_options(graft_bridge PUBLIC -fno-sanitize=pointer-overflow)
  target_link_options(graft_bridge PUBLIC -fsanitize=address,undefined)
  target_compile_definitions(graft_bridge INTERFACE GRAFT_SANITIZE)
endif()

# These are preloaded into compilers and build tools, which have no sanitizer's runtime.
foreach(name overlay build)
  add_library(graft_${name} MODULE build/preload/${name}.c)
  target_include_directories(graft_${name} PRIVATE .)
  target_compile_definitions(graft_${name} PRIVATE _GNU_SOURCE)
  target_compile_options(graft_${name} PRIVATE ${GRAFT_WARNINGS} -fno-sanitize=all -fno-lto)
  target_link_options(graft_${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(graft_${name} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(graft_${name} PROPERTIES OUTPUT_NAME graft-${name}
                                                 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endforeach()

add_executable(graft_cli main.c)
target_compile_options(graft_cli PRIVATE ${GRAFT_WARNINGS} -UNDEBUG)
target_link_libraries(graft_cli PRIVATE graft_bridge)
set_target_properties(graft_cli PROPERTIES OUTPUT_NAME graft RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(graft_cli graft_runtime graft_overlay graft_build)

# The part of the front end that calls libclang. It is not linked with that library: source/helper.c loads whichever
# version is installed, and then this. Without libclang's header, Graft is built without it.
set(GRAFT_LIBCLANG_INCLUDE "" CACHE PATH "The folder that holds libclang's clang-c/Index.h, if it is in no usual place")
set(folders /usr/lib/llvm-*/include /usr/lib64/llvm*/include /usr/include /usr/local/include)
if(GRAFT_LIBCLANG_INCLUDE)
  set(folders "${GRAFT_LIBCLANG_INCLUDE}")
endif()
list(TRANSFORM folders APPEND /clang-c/Index.h OUTPUT_VARIABLE patterns)
file(GLOB headers CONFIGURE_DEPENDS ${patterns})
foreach(header IN LISTS headers)
  file(STRINGS "${header}" has_libclang REGEX CXCursor_PackIndexingExpr) # new in version 19
  if(has_libclang)
    get_filename_component(libclang_include "${header}/../.." ABSOLUTE)
    break()
  endif()
endforeach()
if(has_libclang)
  add_library(graft_source MODULE ${clang_sources} source/answer.c source/message.c base/buffer.c base/encoding.c
                                  base/file.c base/list.c base/map.c base/memory.c base/system_linux.c base/text.c)
  target_include_directories(graft_source PRIVATE . ${GRAFT_LIBRARIES_INCLUDE_DIRS})
  target_include_directories(graft_source SYSTEM PRIVATE "${libclang_include}")
  target_compile_definitions(graft_source PRIVATE _GNU_SOURCE)
  target_compile_options(graft_source PRIVATE ${GRAFT_WARNINGS} -UNDEBUG -fvisibility=hidden
                                              $<TARGET_PROPERTY:graft_bridge,INTERFACE_COMPILE_OPTIONS>)
  target_link_options(graft_source PRIVATE $<TARGET_PROPERTY:graft_bridge,INTERFACE_LINK_OPTIONS> LINKER:-z,undefs)
  set_target_properties(graft_source PROPERTIES OUTPUT_NAME graft-source
                                                LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  add_dependencies(graft_cli graft_source)
else()
  message(STATUS "Graft: edits that need its front end will be refused; building that needs libclang 19 or later "
                 "(Debian, Ubuntu: apt install libclang-19-dev)")
endif()

if(GRAFT_SANITIZE)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/sanitizer-reports")
  target_compile_definitions(graft_cli PRIVATE GRAFT_SANITIZER_REPORTS="${PROJECT_BINARY_DIR}/sanitizer-reports")
endif()
