/* Undo and redo move the game between generations, and leave its state alone. */
#include "support/rig.h"

static void start_with_two_edits(struct rig *rig) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\n"
              "static struct { int count; int step; const char *name; } world = {.step = 1, .name = \"one\"};\n"
              "void frame(void) { printf(\"a %s %d\", world.name, world.count += world.step); }\n");
    rig_start_with(rig, "other.c", "int other(void) { return 1; }\n");
    expect_frame(rig, "a one 1");
    expect_edit(rig, "game.c", "\"a ", "\"b ", "reloaded");
    rig_edit(rig, "game.c", "\"b ", "\"c ");
    expect_applied(rig, "game.c", "= 1, .name = \"one\"", "= 10, .name = \"ten\"", "c ten 11");
}

static void undo_or_redo(struct rig *rig, const char *command, int generation) {
    rig_graft(rig, 0, "%s", command);
    assert_int_equal(pick_number(expect_event(rig, "reloaded"), "generation"), generation);
}

GAME_TEST(code_and_initializers_go_back_and_forth_and_the_state_stays, GCC | CLANG | RUN | DAP) {
    start_with_two_edits(rig);
    undo_or_redo(rig, "undo", 1);
    expect_frame(rig, "b one 12");
    undo_or_redo(rig, "undo", 0);
    expect_frame(rig, "a one 13");
    expect_contains(rig, rig_graft(rig, 0, "status"), "not the saved code");
    expect_contains(rig, rig_graft(rig, 1, "undo"), "nothing to undo");
    undo_or_redo(rig, "redo", 1);
    undo_or_redo(rig, "redo", 2);
    expect_frame(rig, "c ten 23");
    expect_contains(rig, rig_graft(rig, 1, "redo"), "nothing to redo");
}

GAME_TEST(a_good_save_comes_forward_and_a_bad_one_does_not, GCC | RUN) {
    start_with_two_edits(rig);
    undo_or_redo(rig, "undo", 1);
    expect_edit(rig, "other.c", "return 1", "int nowhere(void); return nowhere()", "failed");
    expect_frame(rig, "b one 12");
    rig_edit(rig, "other.c", "return nowhere()", "return 2");
    assert_int_equal(pick_number(expect_save(rig, "reloaded"), "generation"), 3);
    expect_frame(rig, "c ten 22");
}

GAME_TEST(saving_the_same_text_comes_forward, GCC | RUN) {
    start_with_two_edits(rig);
    undo_or_redo(rig, "undo", 1);
    expect_applied(rig, "game.c", "world", "world", "c ten 21");
}

GAME_TEST(a_layout_change_is_not_crossed, GCC | RUN) {
    start_with_two_edits(rig);
    undo_or_redo(rig, "undo", 1);
    expect_edit(rig, "game.c", "int count;", "double extra; int count;", "refused");
    expect_diagnostic(rig, .code = "after-undo");
    expect_frame(rig, "b one 12");
    undo_or_redo(rig, "redo", 2);
    expect_edit(rig, "game.c", "extra", "more", "reloaded");
    expect_contains(rig, rig_graft(rig, 1, "undo"), "layout");
    expect_frame(rig, "c ten 22");
}

GAME_TEST(a_breakpoint_is_hit_in_the_generation_that_runs, GCC | DAP) {
    start_with_two_edits(rig);
    rig_request(rig, "graft/goTo", "'generation': 1");
    expect_event(rig, "reloaded");
    rig_break(rig, "game.c", "void frame", NULL);
    run_to_stop(rig, NULL, NULL);
    expect_watch(rig, "world.step", "1");
    rig_resume(rig, "continue");
    expect_line(rig, "b one 12");
}

GAME_TEST(a_breakpoint_follows_its_line_into_undone_code_and_back, GCC | DAP) {
    rig_start_c(rig, "static int count;\nvoid frame(void) {\n    count++;\n    printf(\"old\");\n}\n");
    rig_edit(rig, "game.c", "    count++;", "    count += 10;\n    count += 100;\n    count++;");
    rig_edit(rig, "game.c", "old", "new");
    rig_break(rig, "game.c", "count++", NULL);
    expect_save(rig, "reloaded");
    undo_or_redo(rig, "undo", 0);
    run_to_stop(rig, "game.c", "count++");
    expect_watch(rig, "count", "0");
    rig_resume(rig, "continue");
    expect_line(rig, "old");
    undo_or_redo(rig, "redo", 1);
    run_to_stop(rig, "game.c", "count++");
    expect_watch(rig, "count", "111");
    rig_resume(rig, "continue");
    expect_line(rig, "new");
}

GAME_TEST(what_an_undone_edit_added_keeps_its_state, GCC | CLANG | RUN) {
    rig_start_c(rig, "static int walk(void) { return 1; }\n/* more */\n"
                     "static int (*move)(void) = walk;\nvoid frame(void) { printf(\"%d\", move()); }\n");
    rig_edit(rig, "game.c", "/* more */", "static int speed = 20;\nstatic int run(void) { return speed++; }");
    rig_edit(rig, "game.c", "= walk", "= run");
    expect_applied(rig, "game.c", "return 1;", "return 2;", "20");
    undo_or_redo(rig, "undo", 0);
    expect_frame(rig, "1");
    assert_string_equal(rig_graft(rig, 0, "eval -e 'walk() + run()'"), "22\n");
    expect_event(rig, "evaluated");
    undo_or_redo(rig, "redo", 1);
    expect_frame(rig, "22");
    undo_or_redo(rig, "undo", 0);
    expect_applied(rig, "game.c", "speed++", "-speed", "-23");
}

GAME_TEST(a_virtual_and_a_lambda_go_back_and_a_new_global_is_constructed_once, GCC | CLANG | RUN) {
    rig_start_with(rig, "game.cpp",
                   "#include <cstdio>\nint made;\n/* more */\n"
                   "struct Base { virtual int id() { return 1; } };\nstruct Ship : Base { /* override */ };\n"
                   "static Base *ship = new Ship;\nstatic int (*stored)() = [] { return 5; };\n"
                   "extern \"C\" void frame() { std::printf(\"%d %d %d\", ship->id(), stored(), made); }\n");
    rig_edit(rig, "game.cpp", "/* override */", "int id() override { return 2; }");
    rig_edit(rig, "game.cpp", "/* more */", "static int first = ++made;");
    expect_applied(rig, "game.cpp", "return 5", "return 6", "2 6 1");
    undo_or_redo(rig, "undo", 0);
    expect_frame(rig, "1 5 1");
    undo_or_redo(rig, "redo", 1);
    expect_frame(rig, "2 6 1");
}

GAME_TEST(an_undo_lifts_a_crashs_skip, GCC | RUN) {
    rig_start_c(rig, "#include <graft.h>\nstatic int *target, count;\n"
                     "static void step(void *unused) { count++; }\n"
                     "void frame(void) { graft_guard(step, 0); printf(\"%d\", count); }\n");
    expect_applied(rig, "game.c", "count++", "++*target", "0");
    expect_event(rig, "crashed");
    undo_or_redo(rig, "undo", 0);
    expect_frame(rig, "1");
}

GAME_TEST(the_console_finds_a_function_that_an_undone_edit_moved, GCC | RUN) {
    start_with_two_edits(rig);
    rig_edit(rig, "other.c", "int other(void) { return 1; }", "int spare;");
    expect_edit(rig, "game.c", "void frame", "int other(void) { return 2; }\nvoid frame", "reloaded");
    undo_or_redo(rig, "undo", 2);
    assert_string_equal(rig_graft(rig, 0, "eval -e 'other()'"), "1\n");
}
