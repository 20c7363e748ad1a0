/* The way to the safe point is never skipped, so a fix can always go in. */
#include "support/rig.h"

/* step() takes a frame's request, and fails from the first one on. */
static void write_game(struct rig *rig, const char *rest) {
    rig_write(rig, "main.c",
              rig_format(rig,
                         "#include <graft.h>\n#include <stdlib.h>\n#include \"frames.h\"\n"
                         "int work(void);\n"
                         "static int started;\n"
                         "static int step(void) {\n"
                         "    enum frame_request request = frame_request();\n"
                         "    if (request == FRAME_QUIT) exit(0);\n"
                         "    if (request == FRAME_RUN) printf(\"frame\"), started = 1;\n"
                         "    return started && work();\n"
                         "}\n%s",
                         rest));
    rig_write(rig, "work.c", "int *target;\nint work(void) { return *target; }\n");
}

static void expect_fix_goes_in(struct rig *rig) {
    rig_start(rig);
    expect_frame(rig, "frame");
    expect_crash(rig, .code = "crash", .message = "leads to the safe point");
    expect_frame(rig, "frame");
    expect_applied(rig, "work.c", "return *target", "return 0", "frame");
    rig_quit(rig);
}

GAME_TEST(a_frame_that_polls_after_the_crash, GCC | CLANG) {
    write_game(rig, "static void frame(void) { step(); graft_poll(); }\nint main(void) { for (;;) frame(); }\n");
    expect_fix_goes_in(rig);
}

GAME_TEST(a_frame_that_ends_by_jumping_to_the_safe_point, GCC | CLANG) {
    rig->flags = "-O2";
    write_game(rig, "__attribute__((noinline)) void frame(void) { step(); graft_poll(); }\n"
                    "int main(void) { for (;;) frame(); }\n");
    expect_fix_goes_in(rig);
}

GAME_TEST(a_frame_that_polls_before_the_crash, GCC) {
    write_game(rig, "static void frame(void) { graft_poll(); step(); }\nint main(void) { for (;;) frame(); }\n");
    expect_fix_goes_in(rig);
}

GAME_TEST(a_frame_that_polls_through_a_library, GCC | CLANG) {
    write_game(rig, "void pump(void);\n"
                    "static void present(void) { pump(); }\n"
                    "static void frame(void) { step(); present(); }\n"
                    "int main(void) { for (;;) frame(); }\n");
    rig_write(rig, "pump.c", "#include <graft.h>\nvoid pump(void) { graft_poll(); }\n");
    rig_library(rig, "libpump.so", "pump.c", "");
    expect_fix_goes_in(rig);
}

GAME_TEST(a_guarded_frame_that_polls, GCC) {
    write_game(rig, "static void frame(void *unused) { step(); graft_poll(); }\n"
                    "int main(void) { for (;;) graft_guard(frame, NULL); }\n");
    expect_fix_goes_in(rig);
}

GAME_TEST(a_crash_before_the_first_safe_point, GCC | CLANG) {
    write_game(rig, "static void present(void) { graft_poll(); }\n"
                    "static void frame(void) { step(); present(); }\n"
                    "int main(void) { for (started = 1;;) frame(); }\n");
    expect_fix_goes_in(rig);
}

GAME_TEST(a_frame_that_polls_through_a_pointer, GCC) {
    write_game(rig, "static void pump(void) { graft_poll(); }\n"
                    "static struct { void (*pump)(void); } platform = {pump}, *current = &platform;\n"
                    "static void frame(void) { step(); current->pump(); }\n"
                    "int main(void) { for (;;) frame(); }\n");
    rig_start_with(rig, "work.c", "int *target;\nint work(void) { return 0; }\n");
    expect_frame(rig, "frame");
    expect_edit(rig, "work.c", "return 0", "return *target", "reloaded");
    expect_crash(rig, .message = "leads to the safe point");
    expect_edit(rig, "work.c", "return *target", "return 1", "reloaded");
    rig_quit(rig);
}

GAME_TEST(a_frame_that_polls_through_a_pointer_before_any_reload, GCC | CLANG) {
    write_game(rig, "static void pump(void) { graft_poll(); }\n"
                    "static void frame(void (*events)(void)) { events(); step(); }\n"
                    "int main(void) { for (;;) frame(pump); }\n");
    expect_fix_goes_in(rig);
}

GAME_TEST(a_function_that_polls_is_skipped_if_the_main_loop_does_too, GCC) {
    rig_write(rig, "game.c",
              "#include <graft.h>\n"
              "int *target, loading;\n"
              "void frame(void) { if (loading) graft_poll(); ++*target; }\n");
    rig_start_main(rig,
                   "void frame(void);\n"
                   "int main(void) {\n"
                   "    for (enum frame_request request; graft_poll(), (request = frame_request()) != FRAME_QUIT;)\n"
                   "        if (request == FRAME_RUN) frame();\n"
                   "}\n");
    expect_frame(rig, "");
    expect_crash(rig, .message = "frame() is skipped");
    rig_quit(rig);
}

static const char *const loop_in_run =
    "static void run(void) { for (;;) { graft_poll(); step(); } }\nint main(void) { run(); }\n";

GAME_TEST(the_main_loop_is_not_left_but_waits, GCC | CLANG) {
    write_game(rig, loop_in_run);
    rig_start(rig);
    rig_begin_frame(rig);
    expect_crash(rig, .code = "crash", .message = "The loop in run() waits");
    expect_edit(rig, "work.c", "return *target", "return 0", "reloaded");
    expect_line(rig, "frame");
    expect_frame(rig, "frame");
    rig_quit(rig);
}

GAME_TEST(an_optimized_main_loop_can_not_wait, GCC | CLANG) {
    rig->flags = "-O1 -fno-inline";
    write_game(rig, loop_in_run);
    rig_start(rig);
    rig_begin_frame(rig);
    expect_terminal(rig, "optimized");
    expect_exit(rig, 128 + 11);
}
