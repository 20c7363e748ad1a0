/* The game, the editor or lldb-dap goes away in the middle of a reload. Everything else ends too, and says why. */
#include "faults/scene.h"
#include "front/dap/peers/lldb_search.h"
#include "support/adapter.h"
#include "support/processes.h"

#include <signal.h>
#include <stdlib.h>

static void end_game_at(struct rig *rig, const char *stage, int signal) {
    int status = signal ? 128 + signal : 0;
    scene_start(rig);
    scene_edit(rig);
    scene_save_until(rig, stage);
    if (signal)
        kill(rig_game_pid(rig), signal);
    else
        rig_ask_to_quit(rig);
    assert_int_equal(pick_number(expect_event(rig, "exited"), "status"), status);
    expect_contains(rig, pick_text(rig->event, "message"), "edit was still on its way");
    expect_terminal(rig, rig_format(rig, "the game ended with status %d", status));
    assert_int_equal(rig_reap(rig, rig->graft_pid, CHANNEL_TERMINAL), status);
    expect_nothing_left(rig);
}

GAME_TEST(the_game_exits_during_the_compile, GCC) {
    end_game_at(rig, "compile", 0);
}

GAME_TEST(the_game_exits_during_the_link, GCC) {
    end_game_at(rig, "link", 0);
}

GAME_TEST(the_game_is_killed_during_the_commit, GCC) {
    end_game_at(rig, "committing", SIGKILL);
}

GAME_TEST(the_game_exits_while_it_prepares_for_the_reload, RUN | DAP) {
    scene_write(rig);
    rig_edit(rig, "game.c", "void frame(void) {",
             "#include <graft.h>\nstatic void leave(void *unused) { exit(7); }\n"
             "void frame(void) {\n    graft_before_reload(leave, NULL);");
    rig_save(rig);
    rig_start(rig);
    expect_version(rig, 0, 1);
    scene_edit(rig);
    assert_int_equal(pick_number(expect_save(rig, "exited"), "status"), 7);
    if (rig->driver == DAP)
        rig_request(rig, "disconnect", NULL);
    expect_nothing_left(rig);
}

static void close_editor_at(struct rig *rig, const char *stage) {
    scene_start(rig);
    scene_edit(rig);
    scene_save_until(rig, stage);
    rig_close_adapter(rig);
    assert_int_equal(rig_reap(rig, rig->graft_pid, CHANNEL_ADAPTER), 0);
    expect_nothing_left(rig);
}

GAME_TEST(the_editor_closes_during_the_compile, EACH_LLDB) {
    close_editor_at(rig, "compile");
}

GAME_TEST(the_editor_closes_while_the_threads_are_paused, DAP) {
    close_editor_at(rig, "prepared");
}

/* Returns the process id of lldb-dap. */
static pid_t start_under_known_debugger(struct rig *rig) {
    char *real = rig->lldb_dap ? string_copy(rig->lldb_dap) : dap_find_lldb_dap();
    rig_write(rig, "debugger", rig_format(rig, "#!/bin/sh\necho $$ >debugger.pid\nexec '%s'\n", real));
    free(real);
    rig->lldb_dap = rig_path(rig, "debugger");
    scene_start(rig);
    return (pid_t)strtol(rig_read(rig, "debugger.pid"), NULL, 10);
}

GAME_TEST(lldb_dap_dies_while_the_threads_are_paused, DAP) {
    pid_t debugger = start_under_known_debugger(rig);
    scene_edit(rig);
    scene_save_until(rig, "paused");
    kill(debugger, SIGKILL);
    expect_dap_event(rig, "terminated");
    expect_contains(rig, rig_print_json(rig, rig_dap_messages(rig)), "The debug session is over");
    expect_nothing_left(rig);
}

/* lldb-dap is stopped, so that it can't be the one to clean up. */
GAME_TEST(a_killed_adapter_takes_the_debugger_the_game_and_the_tools_along, EACH_LLDB) {
    pid_t debugger = start_under_known_debugger(rig);
    scene_edit(rig);
    scene_save_until(rig, "link");
    kill(debugger, SIGSTOP);
    scene_kill_bridge(rig);
    expect_end(rig, rig_game_pid(rig));
    rig_graft(rig, 1, "status");
    expect_nothing_left(rig);
}
