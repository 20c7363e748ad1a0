find_package(PkgConfig REQUIRED)
pkg_check_modules(GRAFT_LIBRARIES REQUIRED IMPORTED_TARGET libuv libcjson libdw libelf)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources "${CMAKE_CURRENT_SOURCE_DIR}/main.c" "${CMAKE_CURRENT_SOURCE_DIR}/preload/overlay.c")

add_library(graft_bridge STATIC ${sources})
target_include_directories(graft_bridge PUBLIC . ../runtime)
target_compile_definitions(graft_bridge PUBLIC _GNU_SOURCE GRAFT_VERSION="${PROJECT_VERSION}")
target_compile_options(graft_bridge PRIVATE ${GRAFT_WARNINGS})
target_link_libraries(graft_bridge PUBLIC PkgConfig::GRAFT_LIBRARIES m -l:libstdc++.so.6)
if(GRAFT_SANITIZE)
  target_compile_options(graft_bridge PUBLIC -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
                                             -fno-omit-frame-pointer $<$<BOOL:${GRAFT_FUZZ}>:-fsanitize=fuzzer-no-link>)
  # It would object to null + 0, the end of an empty array.
  target_compile_options(graft_bridge PUBLIC -fno-sanitize=pointer-overflow)
  target_link_options(graft_bridge PUBLIC -fsanitize=address,undefined)
  target_compile_definitions(graft_bridge INTERFACE GRAFT_SANITIZE)
endif()

# It is preloaded into compilers, which have no sanitizer's runtime.
add_library(graft_overlay MODULE preload/overlay.c)
target_include_directories(graft_overlay PRIVATE .)
target_compile_definitions(graft_overlay PRIVATE _GNU_SOURCE)
target_compile_options(graft_overlay PRIVATE ${GRAFT_WARNINGS} -fno-sanitize=all -fno-lto)
target_link_options(graft_overlay PRIVATE -fno-sanitize=all)
target_link_libraries(graft_overlay PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(graft_overlay PROPERTIES OUTPUT_NAME graft-overlay
                                               LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_executable(graft_cli main.c)
target_compile_options(graft_cli PRIVATE ${GRAFT_WARNINGS})
target_link_libraries(graft_cli PRIVATE graft_bridge)
set_target_properties(graft_cli PROPERTIES OUTPUT_NAME graft RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(graft_cli graft_runtime graft_overlay)
if(GRAFT_SANITIZE)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/sanitizer-reports")
  target_compile_definitions(graft_cli PRIVATE GRAFT_SANITIZER_REPORTS="${PROJECT_BINARY_DIR}/sanitizer-reports")
endif()
