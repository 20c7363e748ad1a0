/* A bad edit is reported where it is, leaves the game as it was, and stays pending. */
#include "support/rig.h"

static const char counter[] = "static int n;\n"
                              "void frame(void) {\n"
                              "    /* more */\n"
                              "    printf(\"old %d\", ++n);\n"
                              "}\n";

GAME_TEST(a_compile_error_has_a_range_and_the_fix_applies, GCC | CLANG | RUN | DAP) {
    rig_start_c(rig, counter);
    rig_edit(rig, "game.c", "old", "new");
    expect_edit(rig, "game.c", "/* more */", "n = missing;", "failed");
    const cJSON *error =
        expect_diagnostic(rig, .severity = "error", .file = "game.c", .at = "missing", .message = "missing");
    assert_true(pick_number(error, "column") == 9);
    assert_true(pick_number(error, "endColumn") == 16);
    expect_frame(rig, "old 1");
    expect_edit(rig, "game.c", "missing", "50", "reloaded");
    expect_no_diagnostic(rig, .code = NULL);
    expect_frame(rig, "new 51");
}

GAME_TEST(columns_count_as_editors_do, GCC | CLANG) {
    rig_start_c(rig, counter);
    expect_edit(rig, "game.c", "    /* more */", "\tputs(\"é😀\"); n = missing;", "failed");
    assert_true(pick_number(expect_diagnostic(rig, .file = "game.c", .at = "missing"), "column") == 19);
}

GAME_TEST(an_error_s_notes_point_into_headers, GCC | CLANG) {
    rig_write(rig, "api.h", "\nint hit(int target);\n");
    rig_start_c(rig, "#include \"api.h\"\nvoid frame(void) { /* more */ }\n");
    expect_edit(rig, "game.c", "/* more */", "hit(1, 2);", "failed");
    const cJSON *error = expect_diagnostic(rig, .severity = "error", .file = "game.c", .at = "hit(1, 2)");
    expect_note(rig, error, .file = "api.h", .at = "int hit");
}

GAME_TEST(an_error_in_a_header_is_reported_once, GCC | CLANG) {
    rig_write(rig, "shared.h", "\nstatic inline int speed(void) { return 1; }\n");
    rig_write(rig, "other.c", "#include \"shared.h\"\n");
    rig_start_c(rig, "#include \"shared.h\"\nvoid frame(void) { printf(\"%d\", speed()); }\n");
    expect_edit(rig, "shared.h", "return 1", "return oops", "failed");
    expect_diagnostic(rig, .severity = "error", .file = "shared.h", .at = "oops");
    assert_int_equal(cJSON_GetArraySize(pick(rig->event, "diagnostics")), 1);
}

GAME_TEST(a_missing_header_fails_at_its_include_until_it_exists, GCC | CLANG | RUN | DAP) {
    rig_start_c(rig, counter);
    rig_edit(rig, "game.c", "static int n;", "#include \"later.h\"\nstatic int n;");
    expect_edit(rig, "game.c", "++n", "LATER", "failed");
    expect_diagnostic(rig, .severity = "error", .file = "game.c", .at = "later.h");
    rig_set_text(rig, "later.h", "#define LATER 9\n");
    expect_save(rig, "reloaded");
    expect_frame(rig, "old 9");
}

GAME_TEST(a_warning_comes_with_the_reload, GCC | CLANG) {
    rig->flags = "-Wall";
    rig_start_c(rig, counter);
    rig_edit(rig, "game.c", "old", "new");
    expect_edit(rig, "game.c", "/* more */", "int spare;", "reloaded");
    expect_diagnostic(rig, .severity = "warning", .file = "game.c", .at = "spare", .message = "spare");
    expect_frame(rig, "new 1");
}

GAME_TEST(undefined_names_fail_at_their_uses, GCC | CLANG | RUN | DAP) {
    rig_start_c(rig, counter);
    rig_edit(rig, "game.c", "static int n;", "static int n;\nvoid explode(void);\nextern int gravity;");
    expect_edit(rig, "game.c", "/* more */", "explode();\nn += gravity;", "failed");
    expect_diagnostic(rig, .code = "undefined-symbol", .file = "game.c", .at = "explode();", .message = "explode");
    expect_diagnostic(rig, .code = "undefined-symbol", .file = "game.c", .at = "+= gravity", .message = "gravity");
    expect_frame(rig, "old 1");
}

GAME_TEST(another_file_s_static_does_not_define_a_name, GCC | CLANG) {
    rig_write(rig, "other.c", "static int secret(void) { return 1; }\nint use(void) { return secret(); }\n");
    rig_start_c(rig, counter);
    expect_edit(rig, "game.c", "/* more */", "int secret(void); n = secret();", "failed");
    expect_diagnostic(rig, .code = "undefined-symbol", .message = "secret");
}

GAME_TEST(a_second_definition_fails_as_it_would_in_the_build, GCC | CLANG) {
    rig_write(rig, "other.c", "int speed(void) { return 1; }\n");
    rig_start_c(rig, "int speed(void);\nvoid frame(void) { printf(\"%d\", speed()); }\n");
    expect_edit(rig, "game.c", "int speed(void);", "int speed(void) { return 2; }", "failed|refused");
    expect_diagnostic(rig, .severity = "error", .file = "game.c", .at = "int speed", .message = "speed");
    expect_frame(rig, "1");
}

GAME_TEST(a_call_to_a_removed_function_fails_as_it_would_in_the_build, GCC | CLANG) {
    rig_start_c(rig, "int speed(void) { return 1; }\n"
                     "void frame(void) { printf(\"old %d\", speed()); }\n");
    rig_edit(rig, "game.c", "int speed(void) { return 1; }", "int speed(void);");
    expect_edit(rig, "game.c", "old", "new", "failed");
    expect_diagnostic(rig, .code = "undefined-symbol", .file = "game.c", .at = "speed())", .message = "speed");
    expect_frame(rig, "old 1");
}

GAME_TEST(taking_a_bad_edit_back_is_unchanged, GCC | RUN | DAP) {
    rig_start_c(rig, counter);
    expect_edit(rig, "game.c", "++n", "oops", "failed");
    expect_edit(rig, "game.c", "oops", "++n", "unchanged");
    expect_frame(rig, "old 1");
}

static void start_with_two_parts(struct rig *rig) {
    rig_write(rig, "tuning.h", "#define SCALE 1\n");
    rig_write(rig, "left.c", "#include \"tuning.h\"\nint left(void) { return 10 * SCALE; }\n");
    rig_write(rig, "right.c", "#include \"tuning.h\"\nint right(void) { return 20 * SCALE; }\n");
    rig_start_c(rig, "int left(void), right(void);\n"
                     "void frame(void) { printf(\"old %d %d\", left(), right()); }\n");
}

GAME_TEST(a_broken_file_does_not_hold_back_an_unrelated_one, GCC | CLANG | RUN | DAP) {
    start_with_two_parts(rig);
    expect_edit(rig, "left.c", "10", "oops", "failed");
    expect_applied(rig, "right.c", "20", "21", "old 10 21");
    expect_applied(rig, "left.c", "oops", "11", "old 11 21");
}

GAME_TEST(an_undefined_name_does_not_hold_back_an_unrelated_file, GCC) {
    start_with_two_parts(rig);
    expect_edit(rig, "left.c", "return 10", "int later(void); return later()", "failed");
    expect_applied(rig, "game.c", "old", "new", "new 10 20");
    expect_applied(rig, "right.c", "int right", "int later(void) { return 7; }\nint right", "new 7 20");
}

GAME_TEST(a_save_that_needs_a_broken_file_waits_for_it, GCC) {
    start_with_two_parts(rig);
    expect_edit(rig, "left.c", "int left", "int added(void) { return oops; }\nint left", "failed");
    expect_edit(rig, "right.c", "return 20", "int added(void); return added()", "failed");
    expect_frame(rig, "old 10 20");
    expect_applied(rig, "left.c", "oops", "5", "old 10 5");
}

GAME_TEST(a_header_edit_that_breaks_one_user_reaches_none, GCC | CLANG) {
    start_with_two_parts(rig);
    expect_edit(rig, "left.c", "int left", "_Static_assert(SCALE == 1, \"\");\nint left", "reloaded");
    expect_edit(rig, "tuning.h", "1", "3", "failed");
    expect_edit(rig, "right.c", "20", "21", "failed");
    expect_frame(rig, "old 10 20");
    expect_applied(rig, "game.c", "old", "new", "new 10 20");
    expect_applied(rig, "left.c", "== 1", "== 3", "new 30 63");
}

GAME_TEST(files_saved_together_fail_together, GCC | RUN | DAP) {
    start_with_two_parts(rig);
    rig_edit(rig, "left.c", "10", "oops");
    expect_edit(rig, "right.c", "20", "21", "failed");
    expect_frame(rig, "old 10 20");
    expect_applied(rig, "left.c", "oops", "11", "old 11 21");
}

GAME_TEST(removing_what_an_unedited_unit_needs_is_not_silent, GCC | CLANG) {
    rig_write(rig, "other.c", "int spare;\nint speed(void) { return 1; }\n");
    rig_start_c(rig, "int speed(void);\nvoid frame(void) { printf(\"%d\", speed()); }\n");
    expect_edit(rig, "other.c", "speed(void) { return 1", "velocity(void) { return 2", "failed|refused|reloaded");
    expect_diagnostic(rig, .message = "speed");
    expect_frame(rig, "1");
}
