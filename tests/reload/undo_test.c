#include "support/rig.h"

static void start_with_two_edits(struct rig *rig) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\n"
              "static struct { int count; int step; const char *name; } world = {.step = 1, .name = \"one\"};\n"
              "void frame(void) { printf(\"a %s %d\", world.name, world.count += world.step); }\n");
    rig_write(rig, "other.c", "int other(void) { return 1; }\n");
    rig_start(rig);
    expect_frame(rig, "a one 1");
    rig_edit(rig, "game.c", "\"a ", "\"b ");
    expect_save(rig, "reloaded");
    rig_edit(rig, "game.c", "\"b ", "\"c ");
    rig_edit(rig, "game.c", "= 1, .name = \"one\"", "= 10, .name = \"ten\"");
    expect_save(rig, "reloaded");
    expect_frame(rig, "c ten 11");
}

static void travel(struct rig *rig, const char *command, int generation) {
    rig_graft(rig, 0, "%s", command);
    assert_int_equal(pick_number(expect_event(rig, "reloaded"), "generation"), generation);
}

GAME_TEST(code_and_initializers_go_back_and_forth_and_the_state_stays, GCC | CLANG | RUN | DAP) {
    start_with_two_edits(rig);
    travel(rig, "undo", 1);
    expect_frame(rig, "b one 12");
    travel(rig, "undo", 0);
    expect_frame(rig, "a one 13");
    expect_contains(rig, rig_graft(rig, 0, "status"), "not the saved code");
    expect_contains(rig, rig_graft(rig, 1, "undo"), "nothing to undo");
    travel(rig, "redo", 1);
    travel(rig, "redo", 2);
    expect_frame(rig, "c ten 23");
    expect_contains(rig, rig_graft(rig, 1, "redo"), "nothing to redo");
}

GAME_TEST(a_good_save_comes_forward_and_a_bad_one_does_not, GCC | RUN) {
    start_with_two_edits(rig);
    travel(rig, "undo", 1);
    rig_edit(rig, "other.c", "return 1", "int nowhere(void); return nowhere()");
    expect_save(rig, "failed");
    expect_frame(rig, "b one 12");
    rig_edit(rig, "other.c", "return nowhere()", "return 2");
    assert_int_equal(pick_number(expect_save(rig, "reloaded"), "generation"), 3);
    expect_frame(rig, "c ten 22");
}

GAME_TEST(saving_the_same_text_comes_forward, GCC | RUN) {
    start_with_two_edits(rig);
    travel(rig, "undo", 1);
    rig_edit(rig, "game.c", "world", "world");
    expect_save(rig, "reloaded");
    expect_frame(rig, "c ten 21");
}

GAME_TEST(a_layout_change_is_not_crossed, GCC | RUN) {
    start_with_two_edits(rig);
    travel(rig, "undo", 1);
    rig_edit(rig, "game.c", "int count;", "double extra; int count;");
    expect_save(rig, "refused");
    expect_diagnostic(rig, .code = "after-undo");
    expect_frame(rig, "b one 12");
    travel(rig, "redo", 2);
    rig_edit(rig, "game.c", "extra", "more");
    expect_save(rig, "reloaded");
    expect_contains(rig, rig_graft(rig, 1, "undo"), "layout");
    expect_frame(rig, "c ten 22");
}

GAME_TEST(a_breakpoint_is_hit_in_the_generation_that_runs, GCC | DAP) {
    start_with_two_edits(rig);
    rig_request(rig, "graft/goTo", "'generation': 1");
    expect_event(rig, "reloaded");
    rig_break(rig, "game.c", "void frame", NULL);
    rig_begin_frame(rig);
    expect_stop(rig, NULL, NULL);
    expect_watch(rig, "world.step", "1");
    rig_resume(rig, "continue");
    expect_line(rig, "b one 12");
}
