/* What the editor is shown when the game crashes under the debugger, and how the game goes on. */
#include "client.h"

#include <signal.h>

/* `statement` is the body of a void function that each frame calls. */
static void start_game(struct rig *rig, const char *statement) {
    rig_start_with(rig, "game.c",
                   rig_format(rig,
                              "#include <assert.h>\n"
                              "#include <stdio.h>\n"
                              "#include <stdlib.h>\n"
                              "#include <string.h>\n"
                              "static volatile int frames, zero;\n"
                              "static char *volatile nothing;\n"
                              "static void think(void) {\n"
                              "    %s /* fault */\n"
                              "}\n"
                              "void frame(void) {\n"
                              "    think();\n"
                              "    printf(\"%%d\", ++frames);\n"
                              "}\n",
                              statement));
    rig_begin_frame(rig);
}

static const cJSON *expect_crash_stop(struct rig *rig, const char *statement, const char *signal) {
    start_game(rig, statement);
    const cJSON *stop = expect_stop(rig, "game.c", "/* fault */");
    assert_string_equal(pick_text(stop, "reason"), "exception");
    expect_contains(rig, pick_text(stop, "text"), "Continue");
    expect_contains(rig, pick_text(stop, "text"), "think");
    const cJSON *info = rig_request(rig, "exceptionInfo", "'threadId': %d", rig->thread);
    assert_string_equal(pick_text(info, "exceptionId"), signal);
    assert_string_equal(pick_text(info, "description"), pick_text(stop, "text"));
    return stop;
}

static void expect_recovery(struct rig *rig) {
    finish_frame(rig, "1");
    expect_event(rig, "crashed");
    expect_frame(rig, "2");
}

GAME_TEST(a_fault_stops_and_says_what_continue_does, GCC | CLANG | EACH_LLDB) {
    expect_crash_stop(rig, "frames /= zero;", "SIGFPE");
    expect_watch(rig, "zero + 1", "1");
    expect_recovery(rig);
}

GAME_TEST(a_failed_assert_shows_the_users_frame, EACH_LLDB) {
    expect_crash_stop(rig, "assert(zero);", "SIGABRT");
    expect_watch(rig, "(int)abs(zero - 4)", "4");
    expect_recovery(rig);
}

GAME_TEST(a_fault_in_a_library_shows_the_users_frame, EACH_LLDB) {
    expect_crash_stop(rig, "zero = strlen(nothing);", "SIGSEGV");
    expect_recovery(rig);
}

GAME_TEST(a_fault_in_an_inlined_library_function_shows_the_users_frame, EACH_LLDB) {
    rig->flags = "-O1 -fno-inline-functions-called-once -D_FORTIFY_SOURCE=2";
    start_game(rig, "memset(nothing, 1, zero + 64);");
    expect_stop(rig, "game.c", "/* fault */");
}

GAME_TEST(a_call_through_a_bad_pointer_shows_the_caller, GCC | CLANG | EACH_LLDB) {
    expect_crash_stop(rig, "((void (*)(void))(nothing + 0x1234))();", "SIGSEGV");
    expect_recovery(rig);
}

GAME_TEST(a_stack_overflow_stops_once, EACH_LLDB) {
    start_game(rig, "think();");
    expect_contains(rig, pick_text(expect_stop(rig, NULL, NULL), "text"), "Continue");
    expect_recovery(rig);
}

GAME_TEST(a_fix_saved_at_the_crash_is_in_place_when_the_game_goes_on, EACH_LLDB) {
    expect_crash_stop(rig, "*nothing = 1;", "SIGSEGV");
    expect_edit(rig, "game.c", "*nothing = 1;", "frames += 10;", "queued");
    finish_frame(rig, "1");
    expect_event(rig, "crashed");
    expect_event(rig, "reloaded");
    expect_frame(rig, "12");
}

GAME_TEST(a_step_from_a_crash_stops_where_the_game_goes_on, EACH_LLDB) {
    expect_crash_stop(rig, "*nothing = 1;", "SIGSEGV");
    assert_string_equal(pick_text(resume_to(rig, "next", "game.c", "printf"), "reason"), "step");
    expect_recovery(rig);
}

GAME_TEST(a_crash_with_no_way_out_stops_once_and_ends_the_game, EACH_LLDB) {
    rig->launch_fields = "'recoverUnguarded': false";
    start_game(rig, "*nothing = 1;");
    expect_stop(rig, "game.c", "/* fault */");
    rig_resume(rig, "continue");
    assert_int_equal(pick_number(expect_dap_event(rig, "exited"), "exitCode"), 128 + SIGSEGV);
    assert_int_equal(count_events(rig, "stopped"), 1);
}

GAME_TEST(without_debugging_nothing_stops, EACH_LLDB) {
    rig->launch_fields = "'noDebug': true, 'stopOnEntry': true";
    start_game(rig, "*nothing = 1;");
    expect_line(rig, "1");
    expect_event(rig, "crashed");
    rig_break(rig, "game.c", "printf", NULL);
    expect_applied(rig, "game.c", "*nothing = 1;", "frames += 10;", "12");
    assert_int_equal(kill(rig_game_pid(rig), SIGINT), 0);
    expect_dap_event(rig, "exited");
    assert_int_equal(count_events(rig, "stopped"), 0);
}

GAME_TEST(an_endless_loop_can_be_abandoned, EACH_LLDB) {
    start_game(rig, "for (puts(\"looping\"), fflush(stdout); !zero;) continue;");
    expect_line(rig, "looping");
    expect_contains(rig, expect_refusal(rig, rig_send(rig, "graft/abandon", NULL)), "Pause it");
    assert_string_equal(pick_text(rig_pause(rig), "reason"), "pause");
    expect_contains(rig, pick_text(rig_request(rig, "graft/abandon", "'threadId': %d", rig->thread), "message"),
                    "think");
    expect_dap_event(rig, "continued");
    expect_line(rig, "1");
    expect_frame(rig, "2");
    assert_int_equal(count_events(rig, "stopped"), 1);
}
