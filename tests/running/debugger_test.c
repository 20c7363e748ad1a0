/* Debugging a call that has gone on in new code. */
#include "game.h"

#include <string.h>

static const char *const game = "int main(int argc, char **argv) {\n"
                                "    struct { int x; } ball = {7};\n"
                                "    int count = 0;\n"
                                "    while (is_open()) {\n"
                                "        if (!is_due())\n            continue;\n"
                                "        count += 1;\n"
                                "        int twice = 2 * count;\n"
                                "        printf(\"%d\", twice);\n"
                                "    }\n"
                                "}\n";

static void expect_one_main(struct rig *rig) {
    const cJSON *frame;
    int mains = 0;
    cJSON_ArrayForEach(frame, rig_stack(rig)) {
        mains += string_starts_with(pick_text(frame, "name"), "main");
        assert_null(strstr(pick_text(frame, "name"), "continuation"));
        assert_null(strstr(pick_text(frame, "name"), "trap"));
    }
    assert_int_equal(mains, 1);
}

static const char *list_locals(struct rig *rig) {
    int frame = (int)pick_number(rig_stack(rig), "0.id");
    int scope = (int)pick_number(rig_request(rig, "scopes", "'frameId': %d", frame), "scopes.0.variablesReference");
    const cJSON *variable;
    const char *text = "";
    cJSON_ArrayForEach(variable, pick(rig_request(rig, "variables", "'variablesReference': %d", scope), "variables"))
        text = rig_format(rig, "%s%s ", text, pick_text(variable, "name"));
    return text;
}

static void debug(struct rig *rig, const char *name) {
    write_main(rig, name, game);
    rig_start(rig);
    expect_frame(rig, "2");
    rig_break(rig, name, "int count", NULL);
    edit_main(rig, "    while", "    int step = 10;\n    while");
    expect_main_edit(rig, "count += 1;", "count += step;", "22");
    expect_main_edit(rig, "2 * count", "3 * count", "63");

    rig_break(rig, name, "count += step", NULL);
    run_to_stop(rig, name, "count += step");
    expect_one_main(rig);
    assert_string_equal(list_locals(rig), "argc argv ball count step twice ");
    expect_watch(rig, "count + step + ball.x + argc", "39");
    resume_to(rig, "next", name, "int twice");
    expect_watch(rig, "count = 100", "100");
    resume_to(rig, "next", name, "printf");
    resume_to(rig, "next", NULL, NULL);
    assert_in_range(pick_number(rig_stack(rig), "0.line"), rig_line(rig, name, "while"),
                    rig_line(rig, name, "printf") + 1);
    rig_resume(rig, "continue");
    expect_line(rig, "300");

    edit_main(rig, "3 * count", "4 * count");
    expect_reload_without_warning(rig);
    run_to_stop(rig, name, "count += step");
    expect_one_main(rig);
    rig_clear_breakpoints(rig, name);
    rig_resume(rig, "continue");
    expect_line(rig, "440");
    rig_quit(rig);
}

GAME_TEST(breakpoints_steps_and_locals_work_in_c, GCC | CLANG | EACH_LLDB) {
    debug(rig, "main.c");
}

GAME_TEST(breakpoints_steps_and_locals_work_in_cxx, GCC | CLANG | EACH_LLDB) {
    debug(rig, "main.cpp");
}

GAME_TEST(an_edit_made_at_a_breakpoint_in_the_loop_goes_in, GCC | CLANG | DAP) {
    start_c_loop(rig, game);
    rig_break(rig, "main.c", "int twice", NULL);
    run_to_stop(rig, "main.c", "int twice");
    edit_main(rig, "count += 1;", "count += 10;");
    expect_save(rig, "queued");
    rig_resume(rig, "continue");
    expect_line(rig, "2");
    expect_event(rig, "reloaded");
    run_to_stop(rig, "main.c", "int twice");
    expect_watch(rig, "count", "11");
    expect_one_main(rig);
}

GAME_TEST(a_caller_that_waits_to_go_on_shows_as_itself, GCC | CLANG | DAP) {
    start_c_loop(rig, "static void play(void) {\n"
                      "    while (is_open())\n"
                      "        if (is_due())\n"
                      "            printf(\"playing\");\n"
                      "}\n"
                      "int main(void) {\n"
                      "    play();\n"
                      "    return 1;\n"
                      "}\n");
    expect_main_edit(rig, "return 1", "return 0", "playing");
    rig_break(rig, "main.c", "playing", NULL);
    run_to_stop(rig, "main.c", "playing");
    expect_one_main(rig);
    const cJSON *page = rig_request(rig, "stackTrace", "'threadId': %d, 'startFrame': 1, 'levels': 1", rig->thread);
    expect_contains(rig, pick_text(page, "stackFrames.0.name"), "main");
    page = rig_request(rig, "stackTrace", "'threadId': %d, 'startFrame': 2, 'levels': 1", rig->thread);
    expect_contains(rig, pick_text(page, "stackFrames.0.name"), "libc");
    rig_ask_to_quit(rig);
    resume_to(rig, "stepOut", "main.c", "return 0");
    rig_resume(rig, "continue");
    expect_game_end(rig, 0);
}
