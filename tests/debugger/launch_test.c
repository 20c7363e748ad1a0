/* Launching, attaching, restarting and ending under `graft dap`, and its answers to bad requests. */
#include "client.h"
#include "front/dap/lldb_configuration.h"
#include "front/dap/peers/lldb_search.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char game[] = "#include <stdio.h>\n"
                           "#include <stdlib.h>\n"
                           "static int count;\n"
                           "void frame(void) {\n"
                           "    printf(\"old %d%s\", ++count, getenv(\"LEVEL\") ? getenv(\"LEVEL\") : \"\");\n"
                           "}\n";

static void configure(struct rig *rig, int start) {
    expect_dap_event(rig, "initialized");
    rig_request(rig, "configurationDone", NULL);
    assert_true(cJSON_IsTrue(pick(rig_response(rig, start), "success")));
}

static void attach(struct rig *rig, pid_t pid) {
    rig->driver = DAP;
    rig_open_adapter(rig);
    configure(rig, rig_send(rig, "attach", "'pid': '%d', 'watch': false, 'compileCommands': '%s'", pid,
                            rig_path(rig, "build")));
    expect_event(rig, "ready");
}

GAME_TEST(a_launch_passes_the_environment_and_the_exit_status, EACH_LLDB) {
    rig->launch_fields = "'env': {'LEVEL': ' a=b'}";
    rig_start_with(rig, "game.c", game);
    expect_frame(rig, "old 1 a=b");
    expect_edit(rig, "game.c", "printf(\"old", "exit(11);\n    printf(\"new", "reloaded");
    rig_begin_frame(rig);
    assert_int_equal(pick_number(expect_event(rig, "exited"), "status"), 11);
    expect_dap_event(rig, "terminated");
    rig_request(rig, "disconnect", NULL);
}

GAME_TEST(nothing_of_graft_shows, EACH_LLDB) {
    rig->launch_fields = "'stopCommands': ['version']";
    rig_start_with(rig, "game.c", game);
    expect_edit(rig, "game.c", "old", "new", "reloaded");
    assert_string_equal(pick_text(rig_pause(rig), "reason"), "pause");
    assert_int_equal(rig->thread, rig_game_pid(rig));
    expect_console(rig, "lldb version");
    assert_int_equal(cJSON_GetArraySize(pick(rig_request(rig, "threads", NULL), "threads")), 1);
    rig_request(rig, "modules", NULL);
    int sequence = 0;
    const cJSON *message;
    cJSON_ArrayForEach(message, rig_dap_messages(rig)) {
        assert_int_equal(pick_number(message, "seq"), ++sequence);
        char *text = cJSON_PrintUnformatted(message);
        if (!string_equal(pick_text(message, "event"), "graft") &&
            (strstr(text, "/session-") || strstr(text, "# graft")))
            rig_fail(rig, "the editor got %s", text);
        free(text);
    }
}

GAME_TEST(the_game_can_stop_on_entry, EACH_LLDB) {
    rig->launch_fields = "'stopOnEntry': true";
    rig_write(rig, "game.c", game);
    rig_launch(rig);
    assert_string_equal(pick_text(expect_stop(rig, NULL, NULL), "reason"), "entry");
    rig_resume(rig, "continue");
    expect_event(rig, "ready");
    expect_applied(rig, "game.c", "old", "new", "new 1");
}

GAME_TEST(continue_in_the_console_releases_a_queued_edit, EACH_LLDB) {
    rig->launch_fields = "'commandEscapePrefix': '%%'";
    rig_write(rig, "game.c", game);
    rig_break(rig, "game.c", "printf", NULL);
    rig_start(rig);
    run_to_stop(rig, "game.c", "printf");
    expect_edit(rig, "game.c", "old", "new", "queued");
    evaluate(rig, 0, "repl", "continue");
    expect_line(rig, "old 1");
    expect_event(rig, "reloaded");
}

GAME_TEST(a_restart_starts_the_new_build_with_the_breakpoints, EACH_LLDB) {
    rig_start_with(rig, "game.c", game);
    expect_frame(rig, "old 1");
    expect_edit(rig, "game.c", "static int count;", "\nstatic int count, other;", "reloaded");
    rig_break(rig, "game.c", "printf", NULL);
    rig_build(rig);
    rig_request(rig, "restart", NULL);
    expect_event(rig, "restarting");
    expect_event(rig, "ready");
    run_to_stop(rig, "game.c", "printf");
    finish_frame(rig, "old 1");
    assert_int_equal(count_events(rig, "terminated"), 0);
}

GAME_TEST(the_game_can_run_in_the_editors_terminal, EACH_LLDB) {
    rig->without_graft_libs = true;
    rig_write(rig, "main.c",
              "#include \"frames.h\"\n"
              "static void frame(void) { printf(\"old\"); }\n"
              "int main(void) {\n"
              "    for (enum frame_request request; (request = frame_request()) != FRAME_QUIT;)\n"
              "        if (request == FRAME_RUN)\n"
              "            frame();\n"
              "}\n");
    rig_build(rig);
    rig_open_adapter(rig);
    int launch =
        rig_send(rig, "launch", "'program': '%s', 'watch': false, 'runInTerminal': true", rig_path(rig, rig->program));
    const cJSON *request = expect_dap_request(rig, "runInTerminal"), *item;
    const char *command = "env";
    cJSON_ArrayForEach(item, pick(request, "arguments.env")) {
        command = rig_format(rig, "%s '%s=%s'", command, item->string, item->valuestring);
    }
    cJSON_ArrayForEach(item, pick(request, "arguments.args")) {
        command = rig_format(rig, "%s '%s'", command, item->valuestring);
    }
    rig_shell(rig, 0, "setsid %s </dev/null >terminal.txt 2>&1 &", command);
    rig_send_message(rig, cJSON_Parse(rig_format(rig,
                                                 "{\"type\":\"response\",\"command\":\"runInTerminal\","
                                                 "\"request_seq\":%.0f,\"success\":true,\"body\":{}}",
                                                 pick_number(request, "seq"))));
    configure(rig, launch);
    expect_event(rig, "ready");
    expect_frame(rig, "old");
    expect_applied(rig, "main.c", "old", "new", "new");
    rig_request(rig, "disconnect", NULL);
    assert_int_equal(count_events(rig, "stopped"), 0);
}

GAME_TEST(attach_joins_a_game_under_graft_run, EACH_LLDB) {
    rig->driver = RUN;
    rig_start_with(rig, "game.c", game);
    expect_edit(rig, "game.c", "void frame(void) {", "\n\nvoid frame(void) {\n    count += 10;", "reloaded");
    attach(rig, rig_game_pid(rig));
    rig_break(rig, "game.c", "printf", NULL);
    run_to_stop(rig, "game.c", "printf");
    expect_watch(rig, "count", "10");
    expect_edit(rig, "game.c", "old", "new", "queued");
    rig_request(rig, "disconnect", NULL);
    expect_line(rig, "old 11");
    rig->driver = RUN;
    expect_event(rig, "reloaded");
    expect_frame(rig, "new 22");
}

GAME_TEST(an_attached_debugger_outlives_graft_run, DAP) {
    rig->driver = RUN;
    rig_start_with(rig, "game.c", game);
    pid_t bridge = rig->graft_pid;
    attach(rig, rig_game_pid(rig));
    kill(bridge, SIGKILL);
    expect_console(rig, "has ended");
    for (int i = 0; i < 2; i++)
        expect_contains(rig, expect_refusal(rig, rig_send(rig, "graft/status", NULL)), "session has ended");
    rig_request(rig, "disconnect", "'terminateDebuggee': true");
}

GAME_TEST(a_game_that_links_the_runtime_keeps_its_reloads_between_attaches, EACH_LLDB) {
    rig_write(rig, "game.c", game);
    rig_start_alone(rig);
    attach(rig, rig_game_pid(rig));
    expect_edit(rig, "game.c", "old", "first", "reloaded");
    rig_request(rig, "disconnect", NULL);
    expect_frame(rig, "first 1");
    attach(rig, rig_game_pid(rig));
    expect_edit(rig, "game.c", "first", "second", "reloaded");
    assert_int_equal(pick_number(rig->event, "generation"), 2);
    expect_frame(rig, "second 2");
    rig_quit(rig);
}

GAME_TEST(attach_to_a_process_without_the_runtime_is_explained, DAP) {
    rig_open_adapter(rig);
    const char *reason = expect_refusal(rig, rig_send(rig, "attach", "'pid': %d", getpid()));
    expect_contains(rig, reason, "graft build");
    expect_contains(rig, expect_refusal(rig, rig_send(rig, "attach", "'pid': 'game'")), "`pid` must be");
}

TEST(a_refused_attach_is_explained) {
    char *text = configuration_explain_refusal(1, 0);
    assert_non_null(strstr(text, "sudo sysctl kernel.yama.ptrace_scope=0"));
    free(text);
    text = configuration_explain_refusal(0, 42);
    assert_non_null(strstr(text, "Process 42 is debugging"));
    free(text);
    assert_null(configuration_explain_refusal(0, 0));
}

GAME_TEST(bad_requests_are_refused_with_the_reason, EACH_LLDB) {
    rig_open_adapter(rig);
    expect_contains(rig, expect_refusal(rig, rig_send(rig, "graft/status", NULL)), "No game is running");
    expect_contains(rig, expect_refusal(rig, rig_send(rig, "graft/dance", NULL)), "no request 'graft/dance'");
    expect_contains(rig, expect_refusal(rig, rig_send(rig, "launch", "'extraFlags': '-O2'")), "`extraFlags` must be");
    int launch = rig_send(rig, "launch", "'program': 'no-game'");
    rig_send(rig, "configurationDone", NULL);
    expect_contains(rig, expect_refusal(rig, launch), "no-game");
    rig_request(rig, "disconnect", NULL);
}

GAME_TEST(a_request_that_lldb_dap_would_die_of_leaves_the_game_running, EACH_LLDB) {
    rig_start_with(rig, "game.c", game);
    expect_frame(rig, "old 1");
    expect_contains(rig, expect_refusal(rig, rig_send(rig, "loadedSources", NULL)), "no request 'loadedSources'");
    int unknown = rig_send(rig, "dance", NULL);
    assert_true(cJSON_IsObject(pick(rig_response(rig, unknown), "body")));
    rig_response(rig, rig_send(rig, "readMemory", "'memoryReference': '0x1000', 'count': 1"));
    rig_response(rig, rig_send_message(rig, cJSON_Parse("{\"type\": \"request\", \"command\": \"disassemble\"}")));
    expect_frame(rig, "old 2");
}

/* The stand-in for lldb-dap writes down the number, and ends. The refused request puts the two numberings out of step.
 */
GAME_TEST(a_cancel_names_its_request_as_lldb_dap_knows_it, DAP) {
    const char *answer =
        "{\"type\":\"response\",\"request_seq\":1,\"success\":true,\"body\":{\"supportsCancelRequest\":true}}";
    rig_write(rig, "debugger",
              rig_format(rig,
                         "#!/bin/sh\nread -r line\nprintf 'Content-Length: %zu\\r\\n\\r\\n%s'\n"
                         "grep -aom1 'requestId.:[0-9]*' >heard\n",
                         strlen(answer), answer));
    rig->lldb_dap = rig_path(rig, "debugger");
    rig_open_adapter(rig);
    rig_send(rig, "dance", NULL);
    rig_send(rig, "cancel", "'requestId': %d", rig_send(rig, "threads", NULL));
    rig_send(rig, "threads", NULL); /* its header ends the line */
    expect_dap_event(rig, "terminated");
    assert_string_equal(rig_read(rig, "heard"), "requestId\":2\n");
}

static const char *initialize_as(struct rig *rig, const char *arguments, const char *setup, const char *options) {
    const char *request =
        rig_format(rig, "{\"seq\":1,\"type\":\"request\",\"command\":\"initialize\",\"arguments\":{%s}}", arguments);
    return rig_shell(rig, 0, "printf 'Content-Length: %zu\\r\\n\\r\\n%%s' '%s' | %s \"$GRAFT\" dap %s", strlen(request),
                     request, setup, options);
}

static const char *initialize_with(struct rig *rig, const char *setup, const char *options) {
    return initialize_as(rig, "", setup, options);
}

GAME_TEST(an_editor_that_counts_from_zero_or_sends_uris_is_refused, DAP) {
    expect_contains(rig, initialize_as(rig, "\"linesStartAt1\":false", "", ""), "counts lines and columns from 1");
    expect_contains(rig, initialize_as(rig, "\"pathFormat\":\"uri\"", "", ""), "by their paths");
}

GAME_TEST(a_missing_or_broken_lldb_dap_is_explained, DAP) {
    expect_contains(rig, initialize_with(rig, "PATH=/nowhere", ""), "sudo apt install lldb-19");
    expect_contains(rig, initialize_with(rig, "", "--lldb-dap ./absent"), "Can't start ./absent");
    rig_write(rig, "bin/lldb-dap-9", "#!/bin/sh\necho the older one >&2; exit 3\n");
    rig_write(rig, "bin/lldb-dap-20", "#!/bin/sh\necho the newer one >&2; exit 3\n");
    expect_contains(rig, initialize_with(rig, "PATH=\"$ROOT/bin\"", ""), "status 3. It said: the newer one");
}

GAME_TEST(an_lldb_dap_that_dies_ends_the_session_with_a_message, DAP) {
    rig_write(rig, "game.c", game);
    char *real = dap_find_lldb_dap();
    rig_write(rig, "debugger", rig_format(rig, "#!/bin/sh\necho $$ >debugger.pid\nexec '%s'\n", real));
    free(real);
    rig->lldb_dap = rig_path(rig, "debugger");
    rig_start(rig);
    assert_int_equal(kill((pid_t)strtol(rig_read(rig, "debugger.pid"), NULL, 10), SIGKILL), 0);
    expect_console(rig, "was ended by signal 9");
    expect_dap_event(rig, "terminated");
}

GAME_TEST(a_launched_game_ends_with_the_editors_process_group, EACH_LLDB) {
    rig_start_with(rig, "game.c", game);
    struct pollfd ending = {.fd = (int)syscall(SYS_pidfd_open, rig_game_pid(rig), 0), .events = POLLIN};
    assert_int_equal(kill(-rig->graft_pid, SIGTERM), 0);
    assert_int_equal(poll(&ending, 1, 60000), 1);
    close(ending.fd);
}
