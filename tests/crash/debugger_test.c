/* Crashes under lldb, and abandoning a call that never ends. */
#include "support/rig.h"

static const char broken_game[] = "#include <stdio.h>\n"
                                  "int *target;\n"
                                  "static void update(void) {\n"
                                  "    printf(\"%d \", *target);\n"
                                  "}\n"
                                  "void frame(void) { static int frames; update(); printf(\"%d\", ++frames); }\n";

GAME_TEST(the_stop_says_what_continue_does_and_a_fix_saved_there_goes_in, GCC | CLANG | EACH_LLDB) {
    rig_start_with(rig, "game.c", broken_game);
    rig_begin_frame(rig);
    const cJSON *stop = expect_stop(rig, "game.c", "*target);");
    expect_contains(rig, rig_format(rig, "%s %s", pick_text(stop, "description"), pick_text(stop, "text")),
                    "Continue leaves update()");
    expect_edit(rig, "game.c", "*target);", "7);", "queued");
    rig_resume(rig, "continue");
    expect_line(rig, "1");
    expect_event(rig, "crashed");
    expect_event(rig, "reloaded");
    expect_frame(rig, "7 2");
    rig_quit(rig);
}

GAME_TEST(continue_goes_past_an_assert_and_an_overflow, EACH_LLDB) {
    rig_start_c(rig, "#include <assert.h>\n"
                     "static void check(void) { assert(!\"fine\"); }\n"
                     "static void sink(void) { volatile char room[4000]; room[0] = 0; sink(); }\n"
                     "void frame(void) { check(); sink(); printf(\"on\"); }\n");
    rig_begin_frame(rig);
    for (int i = 0; i < 2; i++) {
        expect_stop(rig, NULL, NULL);
        rig_resume(rig, "continue");
        expect_crash(rig, .message = i ? "sink() is skipped" : "check() is skipped");
    }
    expect_line(rig, "on");
    rig_quit(rig);
}

GAME_TEST(the_stop_says_when_continue_ends_the_game, EACH_LLDB) {
    rig_start_with(rig, "game.c",
                   "#include <stdlib.h>\nvoid frame(void) { void *block = malloc(8); free(block), free(block); }\n");
    rig_begin_frame(rig);
    const cJSON *stop = expect_stop(rig, NULL, NULL);
    expect_contains(rig, rig_format(rig, "%s %s", pick_text(stop, "description"), pick_text(stop, "text")),
                    "inside the allocator, so the heap may be damaged or locked. Continue ends the game");
    rig_resume(rig, "continue");
    expect_event(rig, "notice");
    expect_diagnostic(rig, .code = "fatal-crash", .file = "game.c", .at = "free(block)", .message = "double free");
    expect_event(rig, "exited");
}

static void expect_loop_is_abandoned(struct rig *rig, const char *body) {
    rig_start_with(rig, "game.c",
                   rig_format(rig,
                              "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n#include <unistd.h>\n"
                              "static volatile int done;\n"
                              "static void update(void) {\n"
                              "    puts(\"looping\"), fflush(stdout); while (!done) { %s; }\n"
                              "}\n"
                              "void frame(void) { update(); free(malloc(5000)); printf(\"on\"); }\n",
                              body));
    expect_frame(rig, "looping");
    rig_pause(rig);
    const cJSON *answer = rig_request(rig, "graft/abandon", "'threadId': %d", (int)rig_game_pid(rig));
    expect_contains(rig, pick_text(answer, "message"), "update()");
    expect_line(rig, "on");
    expect_crash(rig, .code = "abandoned-call", .file = "game.c", .at = "while (!done)");
    expect_frame(rig, "on");
    rig_quit(rig);
}

GAME_TEST(an_endless_loop_is_abandoned, GCC | CLANG | EACH_LLDB) {
    expect_loop_is_abandoned(rig, "");
}

GAME_TEST(an_endless_loop_that_allocates_is_abandoned, DAP) {
    expect_loop_is_abandoned(rig, "free(malloc(5000))");
}

GAME_TEST(an_endless_loop_that_reads_the_clock_is_abandoned, DAP) {
    expect_loop_is_abandoned(rig, "struct timespec now; clock_gettime(CLOCK_MONOTONIC, &now)");
}

GAME_TEST(an_endless_loop_that_sleeps_is_abandoned, DAP) {
    expect_loop_is_abandoned(rig, "sleep(1000)");
}

GAME_TEST(a_call_is_abandoned_at_a_breakpoint, EACH_LLDB) {
    rig_write(rig, "game.c", broken_game);
    rig_break(rig, "game.c", "*target);", NULL);
    rig_start(rig);
    run_to_stop(rig, "game.c", "*target);");
    rig_request(rig, "graft/abandon", "'threadId': %d", rig->thread);
    expect_line(rig, "1");
    expect_event(rig, "crashed");
    rig_quit(rig);
}

GAME_TEST(a_call_is_abandoned_inside_inlined_code, EACH_LLDB) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\n"
              "static int count;\n"
              "static inline __attribute__((always_inline)) void bump(void) {\n"
              "    count += 1;\n"
              "    count += 10;\n"
              "}\n"
              "static void update(void) { bump(); count += 100; }\n"
              "void frame(void) { update(); printf(\"%d\", count); }\n");
    rig_break(rig, "game.c", "count += 10;", NULL);
    rig_start(rig);
    run_to_stop(rig, "game.c", "count += 10;");
    rig_request(rig, "graft/abandon", "'threadId': %d", rig->thread);
    expect_line(rig, "1");
    expect_event(rig, "crashed");
    rig_quit(rig);
}

GAME_TEST(an_abandoned_main_loop_waits_for_a_retry, DAP) {
    rig_start_with(rig, "game.c", "void frame(void) {}\n");
    expect_frame(rig, "");
    rig_pause(rig);
    const cJSON *body = rig_request(rig, "graft/abandon", "'threadId': %d", (int)rig_game_pid(rig));
    expect_contains(rig, pick_text(body, "message"), "waits for the fix");
    expect_event(rig, "crashed");
    rig_graft(rig, 0, "retry --pid %d", (int)rig->graft_pid);
    expect_event(rig, "reloaded");
    expect_frame(rig, "");
    rig_quit(rig);
}

GAME_TEST(an_optimized_main_loop_can_not_be_abandoned, DAP) {
    rig->flags = "-O1";
    rig_start_with(rig, "game.c", "void frame(void) {}\n");
    expect_frame(rig, "");
    rig_pause(rig);
    const cJSON *response = rig_response(rig, rig_send(rig, "graft/abandon", "'threadId': %d", (int)rig_game_pid(rig)));
    expect_contains(rig, pick_text(response, "message"), "can't be abandoned");
    rig_resume(rig, "continue");
    expect_frame(rig, "");
    rig_quit(rig);
}
