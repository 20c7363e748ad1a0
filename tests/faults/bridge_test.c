/* The bridge is killed. The game goes on with its state, and a new bridge takes over or says why it can't. */
#include "faults/scene.h"
#include "support/processes.h"

#include <string.h>

static bool is_tool(const char *stage) {
    return string_equal(stage, "compile") || string_equal(stage, "link");
}

/* A tool is never released: it has to die with the bridge. */
static void kill_bridge_at(struct rig *rig, const char *stage) {
    scene_edit(rig);
    pid_t held = scene_save_until(rig, stage);
    scene_kill_bridge(rig);
    if (is_tool(stage))
        expect_end(rig, held);
    else
        scene_release(rig);
}

/* The killed bridge has not been reaped, as under a parent that is busy. */
static void take_over(struct rig *rig) {
    pid_t killed = rig->graft_pid;
    rig_attach(rig);
    expect_event(rig, "ready");
    assert_false(scene_has_entry(rig, "session", killed));
}

static void expect_reload_and_clean_end(struct rig *rig, int version, int frames) {
    scene_edit(rig);
    expect_save(rig, "reloaded");
    expect_version(rig, version, frames);
    expect_clean_end(rig);
}

GAME_TEST(a_new_bridge_takes_over_at_each_stage_before_the_commit, GCC) {
    static const char *const stages[] = {"loaded", "compile", "link", "paused", "preparing", "prepared"};
    int count = sizeof stages / sizeof *stages;
    scene_start(rig);
    for (int i = 0; i < count; i++) {
        kill_bridge_at(rig, stages[i]);
        expect_version(rig, 0, i + 2);
        take_over(rig);
    }
    expect_terminal(rig, rig_format(rig, "Run `graft attach %d`", rig_game_pid(rig)));
    expect_reload_and_clean_end(rig, count + 1, count + 2);
}

GAME_TEST(a_call_whose_return_was_awaited_returns_as_usual, GCC) {
    scene_write(rig);
    rig_edit(rig, "game.c", "/* mischief */",
             "int graft_poll(void);\n"
             "void *volatile *slot = (void **)__builtin_frame_address(0) + 1, *caller = *slot;\n"
             "hold(\"lingering\");\n"
             "while (world->frames == 1 && *slot == caller) graft_poll();\n"
             "hold(\"awaited\");");
    rig_save(rig);
    rig_start(rig);
    expect_version(rig, 0, 1);
    scene_ask_for(rig, "lingering");
    rig_begin_frame(rig);
    expect_held(rig, "lingering");
    scene_release(rig);
    scene_edit(rig);
    scene_save_until(rig, "awaited");
    scene_kill_bridge(rig);
    scene_release(rig);
    expect_line(rig, "version 0, frame 2");
    take_over(rig);
    expect_reload_and_clean_end(rig, 2, 3);
}

static void expect_restart_needed(struct rig *rig) {
    expect_event(rig, "notice");
    expect_only(rig, "out-of-step", "Restart the game");
}

GAME_TEST(a_commit_that_has_begun_goes_in_whole_and_a_new_bridge_knows_it, GCC) {
    scene_start(rig);
    kill_bridge_at(rig, "committing");
    expect_version(rig, 1, 2);
    take_over(rig);
    kill_bridge_at(rig, "committed");
    expect_version(rig, 2, 3);
    take_over(rig);
    kill_bridge_at(rig, "prepared");
    expect_version(rig, 2, 4);
    take_over(rig);
    expect_reload_and_clean_end(rig, 4, 5);
}

static void cut_off_journal(struct rig *rig) {
    rig_shell(rig, 0, "truncate -s -1 /tmp/graft-$(id -u)/generations-%d/journal", rig_game_pid(rig));
}

GAME_TEST(without_the_record_of_a_reload_a_restart_is_needed, GCC) {
    scene_start(rig);
    kill_bridge_at(rig, "committed");
    cut_off_journal(rig);
    rig_attach(rig);
    expect_restart_needed(rig);
    assert_int_equal(rig_reap(rig, rig->graft_pid, CHANNEL_ADAPTER_ERRORS), 1);
    while (rig_poll_event(rig)) /* that bridge may have noticed the newer source before it ended */
        continue;
    expect_version(rig, 1, 2);
    rig_open_adapter(rig);
    rig_send(rig, "attach", "'pid': %d", rig_game_pid(rig));
    expect_restart_needed(rig);
}

GAME_TEST(a_new_bridge_may_choose_another_safe_point, GCC) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\n"
              "int one(void) { return 1; }\nint two(void) { return 2; }\nint three(void) { return 3; }\n"
              "void frame(void) { printf(\"%d %d %d\", one(), two(), three()); }\n");
    rig->run_options = "--safe-point one";
    rig_start(rig);
    expect_frame(rig, "1 2 3");
    scene_kill_bridge(rig);
    rig->run_options = "--safe-point two";
    take_over(rig);
    expect_frame(rig, "1 2 3");
    expect_applied(rig, "game.c", "return 3", "return 4", "1 2 4");
}

GAME_TEST(a_command_that_waits_for_a_killed_bridge_says_so, GCC) {
    rig->run_options = "--no-watch";
    scene_start(rig);
    scene_edit(rig);
    rig_save(rig);
    rig_write(rig, "tools/ld", "#!/bin/sh\nkill -KILL $PPID\n");
    const char *said = rig_graft(rig, 1, "reload");
    if (!strstr(said, "Graft ended before the reload was done") && !strstr(said, "Graft session has ended"))
        rig_fail(rig, "it said: %s", said);
    expect_version(rig, 0, 2);
}
