# One executable from all files here, which scripts/benchmark runs. It is no test: its figures depend on the machine.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(benchmark ${sources})
target_link_libraries(benchmark PRIVATE graft_test_support)
add_dependencies(benchmark graft_cli)
