#include "client.h"

static void write_game(struct rig *rig) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\n"
              "static int count;\n"
              "void frame(void) {\n"
              "    int step = 1;\n"
              "    count += step;\n"
              "    printf(\"%d\", count);\n"
              "}\n");
}

static const cJSON *set_line(struct rig *rig, const char *name, int line, const char *fields) {
    return pick(rig_request(rig, "setBreakpoints", "'source': {'path': '%s'}, 'breakpoints': [{'line': %d%s}]",
                            rig_path(rig, name), line, fields),
                "breakpoints.0");
}

GAME_TEST(a_breakpoint_follows_its_line_and_is_hit_once, GCC | CLANG | EACH_LLDB) {
    write_game(rig);
    rig_break(rig, "game.c", "count += step", NULL);
    rig_start(rig);
    for (int round = 1; round <= 3; round++) {
        reload(rig, "game.c", "void frame(void) {\n", "void frame(void) {\n    fflush(stdout);\n");
        rig_begin_frame(rig);
        expect_stop(rig, "game.c", "count += step");
        finish_frame(rig, rig_format(rig, "%d", round));
    }
}

GAME_TEST(it_follows_without_being_sent_again, EACH_LLDB) {
    write_game(rig);
    rig_start(rig);
    const cJSON *breakpoint = set_line(rig, "game.c", 5, "");
    assert_true(cJSON_IsTrue(pick(breakpoint, "verified")));
    reload(rig, "game.c", "    int step = 1;\n", "    int step = 1;\n    step++;\n    step++;\n");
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
    write_game(rig);
    rig_start(rig);
    rig_break(rig, "game.c", "printf", "'condition': 'count == 3 && \\'`a`\\'[0]'");
    expect_frame(rig, "1");
    reload(rig, "game.c", "int step = 1;", "int step = 1;\n\n");
    expect_frame(rig, "2");
    rig_begin_frame(rig);
    expect_stop(rig, "game.c", "printf");
    finish_frame(rig, "3");
    expect_frame(rig, "4");
}

GAME_TEST(hits_are_counted_across_reloads, EACH_LLDB) {
    write_game(rig);
    rig_start(rig);
    rig_break(rig, "game.c", "printf", "'hitCondition': '== 3'");
    expect_frame(rig, "1");
    reload(rig, "game.c", "int step = 1;", "int step = 1;\n\n");
    expect_frame(rig, "2");
    reload(rig, "game.c", "step = 1", "step = 2");
    rig_begin_frame(rig);
    expect_stop(rig, "game.c", "printf");
    finish_frame(rig, "4");
    expect_frame(rig, "6");
}

GAME_TEST(a_hit_count_that_is_no_number_is_explained, DAP) {
    write_game(rig);
    rig_start(rig);
    const cJSON *breakpoint = set_line(rig, "game.c", 5, ", \"hitCondition\": \"often\"");
    assert_true(cJSON_IsFalse(pick(breakpoint, "verified")));
    expect_contains(rig, pick_text(breakpoint, "message"), "A hit count is a number");
    expect_frame(rig, "1");
}

GAME_TEST(a_logpoint_logs_once_and_never_stops, EACH_LLDB) {
    write_game(rig);
    rig_start(rig);
    rig_break(rig, "game.c", "printf", "'logMessage': 'count={count} twice={step * 2} \\\\{x}'");
    expect_frame(rig, "1");
    expect_console(rig, "count=1 twice=2 {x}");
    reload(rig, "game.c", "int step = 1;", "\nint step = 5;");
    expect_frame(rig, "6");
    assert_string_equal(pick_text(expect_dap_event(rig, "output"), "output"), "count=6 twice=10 {x}\n");
    assert_int_equal(count_events(rig, "stopped") + count_events(rig, "continued"), 0);
}

/* At -O2 lldb puts these on the very bytes that a reload overwrites. */
GAME_TEST(a_function_breakpoint_is_hit_once_in_optimized_code, GCC | CLANG | EACH_LLDB) {
    rig->flags = rig->compiler == GCC ? "-O2" : "-O2 -fcf-protection";
    rig_write(rig, "game.c", "#include <stdio.h>\nint roll(int);\nvoid frame(void) { printf(\"%d\", roll(1)); }\n");
    rig_write(rig, "roll.c", "int roll(int sides) { return sides + 1; }\n");
    rig_start(rig);
    rig_request(rig, "setFunctionBreakpoints", "'breakpoints': [{'name': 'roll'}]");
    for (int round = 1; round <= 3; round++) {
        rig_begin_frame(rig);
        expect_stop(rig, "roll.c", "int roll");
        finish_frame(rig, rig_format(rig, "%d", round + 1));
        reload(rig, "roll.c", rig_format(rig, "+ %d", round), rig_format(rig, "+ %d", round + 1));
    }
    rig_request(rig, "setFunctionBreakpoints", "'breakpoints': []");
    expect_frame(rig, "5");
    rig_break(rig, "roll.c", "int roll", NULL);
    rig_begin_frame(rig);
    expect_stop(rig, "roll.c", "int roll");
    finish_frame(rig, "5");
}

GAME_TEST(the_runtimes_thread_never_stops, EACH_LLDB) {
    write_game(rig);
    rig_start(rig);
    rig_request(rig, "setFunctionBreakpoints", "'breakpoints': [{'name': 'dlopen'}]");
    reload(rig, "game.c", "step = 1", "step = 2");
    expect_frame(rig, "2");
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
        reload(rig, "game.c", rig_format(rig, "level = %d;", level - 1), rig_format(rig, "level = %d;\n", level));
        expect_console(rig, rig_format(rig, "level %d", level));
        rig_request(rig, "pause", "'threadId': %d", rig_game_pid(rig));
        assert_string_equal(pick_text(expect_stop(rig, NULL, NULL), "reason"), "pause");
        rig_resume(rig, "continue");
    }
    rig_clear_breakpoints(rig, "game.c");
    reload(rig, "game.c", "level = 4", "level = 5");
    rig_quit(rig);
    assert_int_equal(count_events(rig, "stopped"), 4);
}

GAME_TEST(while_an_edit_fails_it_stops_on_the_same_code, EACH_LLDB) {
    write_game(rig);
    rig_start(rig);
    rig_edit(rig, "game.c", "    int step = 1;\n", "    typo;\n    int step = 1;\n");
    expect_save(rig, "failed");
    rig_break(rig, "game.c", "typo", NULL);
    rig_break(rig, "game.c", "count += step", NULL);
    rig_begin_frame(rig);
    expect_stop(rig, "game.c", "count += step");
    expect_watch(rig, "count", "0");
    finish_frame(rig, "1");
}

GAME_TEST(one_set_while_an_edit_is_queued_is_in_the_new_code, EACH_LLDB) {
    write_game(rig);
    rig_break(rig, "game.c", "int step", NULL);
    rig_start(rig);
    rig_begin_frame(rig);
    expect_stop(rig, "game.c", "int step");
    rig_clear_breakpoints(rig, "game.c");
    rig_edit(rig, "game.c", "    count += step;\n", "    step = step * 10;\n    count += step;\n");
    expect_save(rig, "queued");
    rig_break(rig, "game.c", "step * 10", NULL);
    finish_frame(rig, "1");
    expect_event(rig, "reloaded");
    rig_begin_frame(rig);
    expect_stop(rig, "game.c", "step * 10");
    finish_frame(rig, "11");
}

GAME_TEST(one_set_in_unsaved_text_counts_in_that_text, DAP) {
    write_game(rig);
    rig_start(rig);
    rig_edit(rig, "game.c", "    int step = 1;\n", "    int step = 1;\n    step += 4;\n");
    set_line(rig, "game.c", 5, "");
    cJSON *draft =
        cJSON_Parse("{\"type\":\"request\",\"command\":\"graft/draft\",\"arguments\":{\"breakpoints\":true}}");
    cJSON_AddStringToObject(cJSON_GetObjectItem(draft, "arguments"), "file", rig_path(rig, "game.c"));
    cJSON_AddStringToObject(cJSON_GetObjectItem(draft, "arguments"), "text", rig_read(rig, "game.c"));
    rig_response(rig, rig_send_message(rig, draft));
    expect_frame(rig, "1");
    expect_save(rig, "reloaded");
    rig_begin_frame(rig);
    expect_stop(rig, "game.c", "step += 4");
    finish_frame(rig, "6");
}

GAME_TEST(a_call_that_outlasts_many_saves_gets_new_breakpoints, DAP) {
    rig_write(rig, "main.c",
              "#include <graft.h>\n"
              "#include \"frames.h\"\n"
              "static int level(void) { return 0; }\n"
              "static void play(void) {\n"
              "    printf(\"playing\");\n"
              "    while (next_frame())\n"
              "        printf(\"level %d\", level());\n"
              "}\n"
              "int main(void) { next_frame(); play(); }\n");
    rig_start(rig);
    for (int i = 0; i < 6; i++) {
        reload(rig, "main.c", rig_format(rig, "return %d", i), rig_format(rig, "return %d", i + 1));
        if (i == 0)
            expect_frame(rig, "playing");
    }
    rig_break(rig, "main.c", "level %d", NULL);
    rig_begin_frame(rig);
    expect_stop(rig, "main.c", "level %d");
    finish_frame(rig, "level 6");
}

GAME_TEST(main_keeps_its_breakpoints_in_old_code, GCC | CLANG | EACH_LLDB) {
    rig_write(rig, "main.c",
              "#include <graft.h>\n"
              "#include \"frames.h\"\n"
              "static int value(void) {\n"
              "    return 1;\n"
              "}\n"
              "int main(void) {\n"
              "    while (next_frame()) {\n"
              "        int first = value();\n"
              "        int second = first + 10;\n"
              "        printf(\"%d\", second);\n"
              "    }\n"
              "}\n");
    rig_start(rig);
    reload(rig, "main.c", "    return 1;", "    int two = 2;\n    return two;");
    rig_break(rig, "main.c", "int second", NULL);
    rig_begin_frame(rig);
    expect_stop(rig, "main.c", "int second");
    assert_string_equal(pick_text(rig_stack(rig), "0.name"), "main [old code]");
    finish_frame(rig, "12");
}

GAME_TEST(odd_paths_and_links_are_only_text, EACH_LLDB) {
    rig_name_folder(rig, "jeu `é` $(x)");
    write_game(rig);
    rig_shell(rig, 0, "ln -s . linked");
    rig->launch_fields = rig_format(rig, "'folder': '%s/linked'", rig->folder);
    rig_start(rig);
    assert_true(cJSON_IsTrue(pick(set_line(rig, "linked/game.c", 5, ""), "verified")));
    for (int round = 1; round <= 2; round++) {
        rig_begin_frame(rig);
        expect_stop(rig, "game.c", "count += step");
        expect_contains(rig, pick_text(rig_stack(rig), "0.source.path"), "/linked/game.c");
        finish_frame(rig, rig_format(rig, "%d", round));
        reload(rig, "game.c", "int step = 1;", "fflush(stdout);\n    int step = 1;");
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
    rig_begin_frame(rig);
    expect_stop(rig, "power.c", "return level");
    assert_true(cJSON_IsTrue(pick(expect_dap_event(rig, "breakpoint"), "breakpoint.verified")));
    finish_frame(rig, "7");
    reload(rig, "power.c", "int level = 7;", "int level = 7;\n    level++;");
    rig_begin_frame(rig);
    expect_stop(rig, "power.c", "return level");
    finish_frame(rig, "8");
}

GAME_TEST(breakpoints_hit_in_a_file_that_was_the_scope_of_an_expression, GCC | CLANG | EACH_LLDB) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\nstatic int frames;\nvoid frame(void) {\n    frames += 1;\n"
              "    printf(\"%d\", frames);\n}\n");
    rig_start(rig);
    for (int round = 1; round <= 2; round++) {
        rig_graft(rig, 0, "eval --scope game.c -e frames");
        expect_event(rig, "evaluated");
        /* The second time, the breakpoint is there before the edit. */
        rig_edit(rig, "game.c", "+= 1", "+= 10");
        expect_save(rig, "reloaded");
        if (round == 1)
            rig_break(rig, "game.c", "printf", NULL);
        rig_begin_frame(rig);
        expect_stop(rig, "game.c", "printf");
        rig_resume(rig, "continue");
        expect_line(rig, round == 1 ? "10" : "110");
    }
}
