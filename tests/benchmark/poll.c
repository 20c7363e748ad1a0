/* What graft_poll() costs when there is nothing to do, against a direct call of an empty function. */
#include "benchmark/benchmark.h"

static const char game[] = "#include <graft.h>\n"
                           "#include <stdio.h>\n"
                           "#include <time.h>\n"
                           "enum { CALLS = 10000000 };\n"
                           "int empty(void);\n"
                           "static double now_ns(void) {\n"
                           "    struct timespec now;\n"
                           "    clock_gettime(CLOCK_MONOTONIC, &now);\n"
                           "    return now.tv_sec * 1e9 + now.tv_nsec;\n"
                           "}\n"
                           "void frame(void) {\n"
                           "    double start = now_ns();\n"
                           "    for (int i = 0; i < CALLS; i++) graft_poll();\n"
                           "    double middle = now_ns();\n"
                           "    for (int i = 0; i < CALLS; i++) empty();\n"
                           "    printf(\"%f %f\", (middle - start) / CALLS, (now_ns() - middle) / CALLS);\n"
                           "}\n";

GAME_TEST(idle_poll, GCC) {
    rig->flags = "-O2 -falign-loops=32";
    rig_write(rig, "game.c", game);
    rig_write(rig, "empty.c", "int empty(void) { return 0; }\n");
    rig_library(rig, "libempty.a", "empty.c", "-fpatchable-function-entry=0");
    rig_start(rig);
    struct figure figure = {"graft_poll() with nothing to do", "ns", .baseline_name = "empty call", .target = 3};
    figure_add_frames(rig, &figure);
    rig_quit(rig);
    figure_report(&figure);
}
