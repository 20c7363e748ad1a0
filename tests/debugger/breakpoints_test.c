/* Breakpoints, conditions and logpoints follow their lines into reloaded code. */
#include "client.h"

static const char game[] = "#include <stdio.h>\n"
                           "static int count;\n"
                           "void frame(void) {\n"
                           "    int step = 1;\n"
                           "    count += step;\n"
                           "    printf(\"%d\", count);\n"
                           "}\n";

static const cJSON *set_line(struct rig *rig, const char *name, int line, const char *fields) {
    return pick(rig_request(rig, "setBreakpoints", "'source': {'path': '%s'}, 'breakpoints': [{'line': %d%s}]",
                            rig_path(rig, name), line, fields),
                "breakpoints.0");
}

GAME_TEST(a_breakpoint_follows_its_line_and_is_hit_once, GCC | CLANG | EACH_LLDB) {
    rig_write(rig, "game.c", game);
    rig_break(rig, "game.c", "count += step", NULL);
    rig_start(rig);
    for (int round = 1; round <= 3; round++) {
        expect_edit(rig, "game.c", "void frame(void) {\n", "void frame(void) {\n    fflush(stdout);\n", "reloaded");
        run_to_stop(rig, "game.c", "count += step");
        finish_frame(rig, rig_format(rig, "%d", round));
    }
}

GAME_TEST(a_breakpoint_follows_without_being_sent_again, EACH_LLDB) {
    rig_start_with(rig, "game.c", game);
    const cJSON *breakpoint = set_line(rig, "game.c", 5, "");
    assert_true(cJSON_IsTrue(pick(breakpoint, "verified")));
    expect_edit(rig, "game.c", "    int step = 1;\n", "    int step = 1;\n    step++;\n    step++;\n", "reloaded");
    const cJSON *change = expect_dap_event(rig, "breakpoint");
    assert_int_equal(pick_number(change, "breakpoint.id"), pick_number(breakpoint, "id"));
    assert_int_equal(pick_number(change, "breakpoint.line"), 7);
    rig_begin_frame(rig);
    const cJSON *stop = expect_stop(rig, "game.c", "count += step");
    assert_int_equal(pick_number(stop, "hitBreakpointIds.0"), pick_number(breakpoint, "id"));
    finish_frame(rig, "3");
    assert_int_equal(count_events(rig, "breakpoint"), 1);
}

GAME_TEST(conditions_hold_in_new_code, EACH_LLDB) {
    rig_start_with(rig, "game.c", game);
    rig_break(rig, "game.c", "printf", "'condition': 'count == 3 && \\'`a`\\'[0]'");
    expect_frame(rig, "1");
    expect_applied(rig, "game.c", "int step = 1;", "int step = 1;\n\n", "2");
    run_to_stop(rig, "game.c", "printf");
    finish_frame(rig, "3");
    expect_frame(rig, "4");
}

GAME_TEST(hits_are_counted_across_reloads, EACH_LLDB) {
    rig_start_with(rig, "game.c", game);
    rig_break(rig, "game.c", "printf", "'hitCondition': '== 3'");
    expect_frame(rig, "1");
    expect_applied(rig, "game.c", "int step = 1;", "int step = 1;\n\n", "2");
    expect_edit(rig, "game.c", "step = 1", "step = 2", "reloaded");
    run_to_stop(rig, "game.c", "printf");
    finish_frame(rig, "4");
    expect_frame(rig, "6");
}

GAME_TEST(a_hit_count_that_is_no_number_is_explained, DAP) {
    rig_start_with(rig, "game.c", game);
    const cJSON *breakpoint = set_line(rig, "game.c", 5, ", \"hitCondition\": \"often\"");
    assert_true(cJSON_IsFalse(pick(breakpoint, "verified")));
    expect_contains(rig, pick_text(breakpoint, "message"), "A hit count is a number");
    expect_frame(rig, "1");
}

GAME_TEST(a_logpoint_logs_once_and_never_stops, EACH_LLDB) {
    rig_start_with(rig, "game.c", game);
    rig_break(rig, "game.c", "printf", "'logMessage': 'count={count} twice={step * 2} \\\\{x}'");
    expect_frame(rig, "1");
    expect_console(rig, "count=1 twice=2 {x}");
    expect_applied(rig, "game.c", "int step = 1;", "\nint step = 5;", "6");
    assert_string_equal(pick_text(expect_dap_event(rig, "output"), "output"), "count=6 twice=10 {x}\n");
    assert_int_equal(count_events(rig, "stopped") + count_events(rig, "continued"), 0);
}

/* At -O2 lldb puts function breakpoints on the very bytes that a reload overwrites. */
GAME_TEST(a_function_breakpoint_is_hit_once_in_optimized_code, GCC | CLANG | EACH_LLDB) {
    rig->flags = rig->compiler == GCC ? "-O2" : "-O2 -fcf-protection";
    rig_write(rig, "game.c", "#include <stdio.h>\nint roll(int);\nvoid frame(void) { printf(\"%d\", roll(1)); }\n");
    rig_start_with(rig, "roll.c", "int roll(int sides) { return sides + 1; }\n");
    rig_request(rig, "setFunctionBreakpoints", "'breakpoints': [{'name': 'roll'}]");
    for (int round = 1; round <= 3; round++) {
        run_to_stop(rig, "roll.c", "int roll");
        finish_frame(rig, rig_format(rig, "%d", round + 1));
        expect_edit(rig, "roll.c", rig_format(rig, "+ %d", round), rig_format(rig, "+ %d", round + 1), "reloaded");
    }
    rig_request(rig, "setFunctionBreakpoints", "'breakpoints': []");
    expect_frame(rig, "5");
    rig_break(rig, "roll.c", "int roll", NULL);
    run_to_stop(rig, "roll.c", "int roll");
    finish_frame(rig, "5");
}

GAME_TEST(the_runtimes_thread_never_stops, EACH_LLDB) {
    rig_start_with(rig, "game.c", game);
    rig_request(rig, "setFunctionBreakpoints", "'breakpoints': [{'name': 'dlopen'}]");
    expect_applied(rig, "game.c", "step = 1", "step = 2", "2");
    assert_int_equal(count_events(rig, "stopped"), 0);
}

GAME_TEST(busy_threads_log_through_reloads_and_a_pause, EACH_LLDB) {
    rig_write(rig, "game.c",
              "#include <pthread.h>\n"
              "#include <stdio.h>\n"
              "#include <unistd.h>\n"
              "static void work(void) {\n"
              "    int level = 0;\n"
              "    usleep(20000 + level);\n"
              "}\n"
              "static void *run(void *unused) { for (;;) work(); }\n"
              "void frame(void) {\n"
              "    for (int i = 0; i < 3; i++)\n"
              "        pthread_create(&(pthread_t){0}, NULL, run, NULL);\n"
              "}\n");
    rig_break(rig, "game.c", "usleep", "'logMessage': 'level {level}'");
    rig_start(rig);
    expect_frame(rig, "");
    for (int level = 1; level <= 4; level++) {
        expect_edit(rig, "game.c", rig_format(rig, "level = %d;", level - 1), rig_format(rig, "level = %d;\n", level),
                    "reloaded");
        expect_console(rig, rig_format(rig, "level %d", level));
        assert_string_equal(pick_text(rig_pause(rig), "reason"), "pause");
        rig_resume(rig, "continue");
    }
    rig_clear_breakpoints(rig, "game.c");
    expect_edit(rig, "game.c", "level = 4", "level = 5", "reloaded");
    rig_quit(rig);
    assert_int_equal(count_events(rig, "stopped"), 4);
}

GAME_TEST(while_an_edit_fails_a_breakpoint_stops_on_the_same_code, EACH_LLDB) {
    rig_start_with(rig, "game.c", game);
    expect_edit(rig, "game.c", "    int step = 1;\n", "    typo;\n    int step = 1;\n", "failed");
    rig_break(rig, "game.c", "typo", NULL);
    rig_break(rig, "game.c", "count += step", NULL);
    run_to_stop(rig, "game.c", "count += step");
    expect_watch(rig, "count", "0");
    finish_frame(rig, "1");
}

GAME_TEST(a_breakpoint_set_while_an_edit_is_queued_is_in_the_new_code, EACH_LLDB) {
    rig_write(rig, "game.c", game);
    rig_break(rig, "game.c", "int step", NULL);
    rig_start(rig);
    run_to_stop(rig, "game.c", "int step");
    rig_clear_breakpoints(rig, "game.c");
    expect_edit(rig, "game.c", "    count += step;\n", "    step = step * 10;\n    count += step;\n", "queued");
    rig_break(rig, "game.c", "step * 10", NULL);
    finish_frame(rig, "1");
    expect_event(rig, "reloaded");
    run_to_stop(rig, "game.c", "step * 10");
    finish_frame(rig, "11");
}

GAME_TEST(a_breakpoint_set_in_unsaved_text_counts_in_that_text, DAP) {
    rig_start_with(rig, "game.c", game);
    rig_edit(rig, "game.c", "    int step = 1;\n", "    int step = 1;\n    step += 4;\n");
    set_line(rig, "game.c", 5, "");
    cJSON *draft =
        cJSON_Parse("{\"type\":\"request\",\"command\":\"graft/draft\",\"arguments\":{\"breakpoints\":true}}");
    cJSON_AddStringToObject(cJSON_GetObjectItem(draft, "arguments"), "file", rig_path(rig, "game.c"));
    cJSON_AddStringToObject(cJSON_GetObjectItem(draft, "arguments"), "text", rig_read(rig, "game.c"));
    rig_response(rig, rig_send_message(rig, draft));
    expect_frame(rig, "1");
    expect_save(rig, "reloaded");
    run_to_stop(rig, "game.c", "step += 4");
    finish_frame(rig, "6");
}

GAME_TEST(a_call_that_outlasts_many_saves_gets_new_breakpoints, DAP) {
    rig_start_main(rig, "static int level(void) { return 0; }\n"
                        "static void play(void) {\n"
                        "    printf(\"playing\");\n"
                        "    while (next_frame())\n"
                        "        printf(\"level %d\", level());\n"
                        "}\n"
                        "int main(void) { next_frame(); play(); }\n");
    for (int i = 0; i < 6; i++) {
        expect_edit(rig, "main.c", rig_format(rig, "return %d", i), rig_format(rig, "return %d", i + 1), "reloaded");
        if (i == 0)
            expect_frame(rig, "playing");
    }
    rig_break(rig, "main.c", "level %d", NULL);
    run_to_stop(rig, "main.c", "level %d");
    finish_frame(rig, "level 6");
}

GAME_TEST(main_keeps_its_breakpoints_in_old_code, GCC | CLANG | EACH_LLDB) {
    rig_start_main(rig, "static int value(void) {\n"
                        "    return 1;\n"
                        "}\n"
                        "int main(void) {\n"
                        "    while (next_frame()) {\n"
                        "        int first = value();\n"
                        "        int second = first + 10;\n"
                        "        printf(\"%d\", second);\n"
                        "    }\n"
                        "}\n");
    expect_edit(rig, "main.c", "    return 1;", "    int two = 2;\n    return two;", "reloaded");
    rig_break(rig, "main.c", "int second", NULL);
    run_to_stop(rig, "main.c", "int second");
    assert_string_equal(pick_text(rig_stack(rig), "0.name"), "main [old code]");
    finish_frame(rig, "12");
}

GAME_TEST(odd_paths_and_links_are_only_text, EACH_LLDB) {
    rig_name_folder(rig, "jeu `é` $(x)");
    rig_write(rig, "game.c", game);
    rig_shell(rig, 0, "ln -s . linked");
    rig->launch_fields = rig_format(rig, "'folder': '%s/linked'", rig->folder);
    rig_start(rig);
    assert_true(cJSON_IsTrue(pick(set_line(rig, "linked/game.c", 5, ""), "verified")));
    for (int round = 1; round <= 2; round++) {
        run_to_stop(rig, "game.c", "count += step");
        expect_contains(rig, pick_text(rig_stack(rig), "0.source.path"), "/linked/game.c");
        finish_frame(rig, rig_format(rig, "%d", round));
        expect_edit(rig, "game.c", "int step = 1;", "fflush(stdout);\n    int step = 1;", "reloaded");
    }
}

GAME_TEST(a_plugin_that_is_loaded_later_gets_its_breakpoints, EACH_LLDB) {
    rig_write(rig, "game.c",
              "#include <dlfcn.h>\n"
              "#include <stdio.h>\n"
              "void frame(void) {\n"
              "    int (*power)(void) = dlsym(dlopen(\"build/power.so\", RTLD_NOW), \"power\");\n"
              "    printf(\"%d\", power());\n"
              "}\n");
    rig_write(rig, "power.c", "int power(void) {\n    int level = 7;\n    return level;\n}\n");
    rig_plugin(rig, "power.so", "power.c", NULL);
    rig_break(rig, "power.c", "return level", NULL);
    rig_start(rig);
    run_to_stop(rig, "power.c", "return level");
    assert_true(cJSON_IsTrue(pick(expect_dap_event(rig, "breakpoint"), "breakpoint.verified")));
    finish_frame(rig, "7");
    expect_edit(rig, "power.c", "int level = 7;", "int level = 7;\n    level++;", "reloaded");
    run_to_stop(rig, "power.c", "return level");
    finish_frame(rig, "8");
}

GAME_TEST(breakpoints_hit_in_a_file_that_was_the_scope_of_an_expression, GCC | CLANG | EACH_LLDB) {
    rig_start_c(rig, "static int frames;\nvoid frame(void) {\n    frames += 1;\n"
                     "    printf(\"%d\", frames);\n}\n");
    for (int round = 1; round <= 2; round++) {
        rig_graft(rig, 0, "eval --scope game.c -e frames");
        expect_event(rig, "evaluated");
        /* The second time, the breakpoint is there before the edit. */
        expect_edit(rig, "game.c", "+= 1", "+= 10", "reloaded");
        if (round == 1)
            rig_break(rig, "game.c", "printf", NULL);
        run_to_stop(rig, "game.c", "printf");
        rig_resume(rig, "continue");
        expect_line(rig, round == 1 ? "10" : "110");
    }
}
