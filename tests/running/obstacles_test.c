/* What keeps a call from going on in new code. */
#include "game.h"

static void start_with(struct rig *rig, const char *setup) {
    start_c_loop(rig, rig_format(rig,
                                 "#include <alloca.h>\n#include <setjmp.h>\n"
                                 "static const char *label(void) { return \"one\"; }\n"
                                 "int main(int argc, char **argv) {\n"
                                 "    volatile int count = 0;\n"
                                 "    %s\n"
                                 "    while (is_open())\n"
                                 "        if (is_due())\n"
                                 "            printf(\"old %%s %%d\", label(), ++count);\n"
                                 "}\n",
                                 setup));
    expect_frame(rig, "old one 1");
}

static void expect_obstacle(struct rig *rig, const char *at, const char *words) {
    expect_edit(rig, "main.c", "old", "new", "refused");
    expect_diagnostic(rig, .code = "running-function", .file = "main.c", .at = at, .message = words);
    expect_frame(rig, "old one 2");
}

static void expect_the_rest_to_go_in(struct rig *rig, const char *at) {
    expect_edit(rig, "main.c", "one", "two", "reloaded");
    expect_diagnostic(rig, .code = "running-function", .file = "main.c", .at = at);
    expect_frame(rig, "old two 3");
    rig_quit(rig);
}

GAME_TEST(a_variable_length_array_is_named, GCC | CLANG) {
    start_with(rig, "char cells[argc + 1];");
    expect_obstacle(rig, "cells", "`cells`");
    expect_the_rest_to_go_in(rig, "cells");
}

GAME_TEST(setjmp_is_named, GCC | CLANG) {
    start_with(rig, "static jmp_buf again; setjmp(again);");
    expect_obstacle(rig, "setjmp(again)", "setjmp");
    expect_the_rest_to_go_in(rig, "setjmp(again)");
}

GAME_TEST(an_optimized_frame_is_told_the_flag, GCC | CLANG) {
    rig->flags = "-O2";
    start_with(rig, "");
    expect_obstacle(rig, "int main", "-O0");
    rig_quit(rig);
}

GAME_TEST(without_libclang_only_edits_to_running_functions_are_refused, GCC) {
    rig_wrap_graft(rig, "graft", "GRAFT_LIBCLANG=absent.so");
    start_with(rig, "");
    expect_main_edit(rig, "one", "two", "old two 2");
    expect_edit(rig, "main.c", "old", "new", "refused");
    expect_diagnostic(rig, .code = "front-end-missing", .file = "main.c", .at = "int main");
    expect_frame(rig, "old two 3");
    rig_quit(rig);
}

GAME_TEST(an_error_in_the_loop_is_reported_on_its_own_line, GCC | CLANG) {
    start_with(rig, "");
    expect_main_edit(rig, "old", "new", "new one 2");
    expect_edit(rig, "main.c", "++count", "++cuont", "failed");
    expect_diagnostic(rig, .code = "compile-error", .file = "main.c", .at = "cuont");
    expect_no_diagnostic(rig, .message = "graft__");
    expect_main_edit(rig, "++cuont", "count += 10", "new one 12");
    rig_quit(rig);
}
