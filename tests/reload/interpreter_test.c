/* Tables of labels, as a bytecode interpreter has them. */
#include "support/rig.h"

/* The safe point is inside the interpreter, which goes on dispatching through its table after the reload. */
static void check_dispatch(struct rig *rig, const char *table, const char *jump) {
    rig_start_with(rig, "game.c",
                   rig_format(rig,
                              "#include <graft.h>\n#include <stdio.h>\n"
                              "static int waits;\n"
                              "static int run(void) {\n"
                              "    %s;\n"
                              "    int sum = 0, step = 0;\n"
                              "wait:\n"
                              "    while (waits && !graft_poll()) {}\n"
                              "    %s;\n"
                              "add:\n"
                              "    sum += 5; step = 1;\n"
                              "    %s;\n"
                              "done:\n"
                              "    return sum;\n"
                              "}\n"
                              "void frame(void) {\n"
                              "    static int frames;\n"
                              "    if ((waits = frames++ == 0)) { puts(\"waiting\"); fflush(stdout); }\n"
                              "    printf(\"%%d\", run());\n"
                              "}\n",
                              table, jump, jump));
    expect_frame(rig, "waiting");
    expect_edit(rig, "game.c", "sum += 5;", "volatile long pad[9] = {7}; sum += pad[0];", "reloaded");
    expect_line(rig, "5");
    expect_frame(rig, "7");
}

GAME_TEST(a_running_call_keeps_its_own_labels, GCC | CLANG | RUN) {
    check_dispatch(rig, "static const void *const table[] = {&&add, &&done}", "goto *table[step]");
}

GAME_TEST(a_running_call_keeps_its_own_distances, GCC | CLANG | RUN) {
    check_dispatch(rig, "static const int table[] = {&&add - &&wait, &&done - &&wait}", "goto *(&&wait + table[step])");
}
