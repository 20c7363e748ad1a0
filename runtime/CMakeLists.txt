file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
file(GLOB headers CONFIGURE_DEPENDS include/*.h)

add_library(graft_runtime SHARED ${sources})
target_include_directories(graft_runtime PUBLIC include PRIVATE .)
target_compile_definitions(graft_runtime PRIVATE _GNU_SOURCE)
target_compile_options(graft_runtime PRIVATE ${GRAFT_WARNINGS} -fvisibility=hidden -ftls-model=initial-exec)
# lldb 19 loses the caller of a function that gcc has split into a hot and a cold part.
target_compile_options(graft_runtime PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-reorder-blocks-and-partition>)
# It goes into games that have no sanitizer's library, so a finding is an illegal instruction.
set(sanitize -fsanitize=undefined -fno-sanitize=pointer-overflow -fsanitize-undefined-trap-on-error)
target_compile_options(graft_runtime PRIVATE
                       "$<$<BOOL:${GRAFT_SANITIZE}>:${sanitize}>")
# Signal handlers and paused threads can't wait for lazy binding.
target_link_options(graft_runtime PRIVATE LINKER:-z,now LINKER:-z,defs LINKER:-z,nodelete)
target_link_libraries(graft_runtime PRIVATE pthread ${CMAKE_DL_LIBS})
set_target_properties(graft_runtime PROPERTIES OUTPUT_NAME graft LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

foreach(header IN LISTS headers)
  get_filename_component(name "${header}" NAME)
  configure_file("${header}" "${PROJECT_BINARY_DIR}/include/${name}" COPYONLY)
endforeach()
