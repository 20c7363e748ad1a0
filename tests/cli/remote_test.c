/* The commands that act on a running session, and how they find it. */
#include "support/rig.h"
#include "wire/folder.h"

static const char game[] = "#include <stdio.h>\n"
                           "void frame(void) { printf(\"old\"); }\n";

static void edit_on_disk(struct rig *rig, const char *old, const char *replacement) {
    rig_edit(rig, "game.c", old, replacement);
    rig_save(rig);
}

GAME_TEST(status_finds_the_game_by_folder_or_by_either_pid, RUN | DAP) {
    rig_start_with(rig, "game.c", game);
    const char *status = rig_graft(rig, 0, "status");
    expect_contains(rig, status, rig_format(rig, "build/game (pid %d) runs generation 0\n", rig_game_pid(rig)));
    expect_contains(rig, status, "\ngame    live       enabled       2");

    const char *pid = rig_format(rig, "\"pid\":%d,", rig_game_pid(rig));
    expect_contains(rig, rig_graft(rig, 0, "status --json"), "{\"ready\":true,");
    expect_contains(rig, rig_shell(rig, 0, "cd build; \"$GRAFT\" status --json"), pid);
    expect_contains(rig, rig_shell(rig, 0, "cd /; \"$GRAFT\" status --json --pid %d", rig_game_pid(rig)), pid);
    expect_contains(rig, rig_shell(rig, 0, "cd /; \"$GRAFT\" status --json --pid %d", rig->graft_pid), pid);
    rig_shell(rig, 1, "mkdir \"$ROOT-2\"; cd \"$ROOT-2\"; \"$GRAFT\" status");
    rig_quit(rig);
}

GAME_TEST(two_games_in_one_folder_need_a_pid, GCC) {
    rig_start_with(rig, "game.c", game);
    const char *output = rig_shell(rig, 1, "\"$GRAFT\" run --quiet -- sh -c '\"$GRAFT\" status'");
    expect_contains(rig, output, "2 games run under Graft");
    expect_contains(rig, output, rig_format(rig, "--pid %d", rig_game_pid(rig)));
    rig_quit(rig);
}

GAME_TEST(reload_waits_for_the_outcome, GCC) {
    rig_write(rig, "game.c", game);
    rig->run_options = "--no-watch";
    rig_start(rig);
    expect_contains(rig, rig_graft(rig, 0, "reload"), "graft: unchanged");
    edit_on_disk(rig, "\"old\"", "oops");
    expect_contains(rig, rig_graft(rig, 1, "reload"), "game.c:2:27: error: ");
    expect_contains(rig, rig_graft(rig, 0, "status"), "game.c:2:27: error: ");
    edit_on_disk(rig, "oops", "\"new\"");
    expect_contains(rig, rig_graft(rig, 0, "reload"), "graft: reloaded game.c in ");
    expect_frame(rig, "new");
    expect_contains(rig, rig_graft(rig, 0, "reload --all"), "graft: reloaded");
    expect_contains(rig, rig_graft(rig, 0, "status"), "runs generation 2");
}

GAME_TEST(reload_tells_of_each_edit_in_a_round, GCC) {
    rig_write(rig, "game.c", game);
    rig_write(rig, "other.c", "int other(void) { return 1; }\n");
    rig->run_options = "--no-watch";
    rig_start(rig);
    rig_edit(rig, "other.c", "1", "oops");
    rig_save(rig);
    rig_graft(rig, 1, "reload");
    edit_on_disk(rig, "old", "new");
    const char *output = rig_graft(rig, 1, "reload");
    expect_contains(rig, output, "other.c:1:");
    expect_contains(rig, output, "graft: reloaded game.c");
    expect_frame(rig, "new");
}

GAME_TEST(a_module_is_turned_off_and_on, GCC) {
    rig_write(rig, "game.c", game);
    rig->run_options = "--disable-module game";
    rig_start(rig);
    expect_edit(rig, "game.c", "old", "new", "queued");
    expect_contains(rig, rig_graft(rig, 0, "module list"), "\ngame    waiting    disabled");
    expect_contains(rig, rig_graft(rig, 1, "module enable gmae"), "no module 'gmae'. It has: game.");
    rig_graft(rig, 0, "module enable game");
    expect_event(rig, "reloaded");
    expect_frame(rig, "new");
    rig_graft(rig, 0, "module disable game");
    expect_contains(rig, rig_graft(rig, 0, "module list"), "disabled");
    rig_quit(rig);
}

GAME_TEST(a_skipped_call_is_listed_and_retried, GCC) {
    rig_start_c(rig, "#include <graft.h>\n"
                     "static int tries;\n"
                     "static void divide(void *result) { *(int *)result = 6 / tries++; }\n"
                     "void frame(void) { static int result; graft_guard(divide, &result); printf(\"%d\", result); }\n");
    expect_frame(rig, "0");
    expect_event(rig, "crashed");
    expect_terminal(rig, "game.c:4:");
    expect_contains(rig, rig_graft(rig, 0, "status"), "  1  divide for 0x");
    expect_contains(rig, rig_graft(rig, 1, "retry 9"), "No skipped call has the id 9");
    expect_frame(rig, "0");
    rig_graft(rig, 0, "retry 1");
    expect_frame(rig, "6");
    rig_quit(rig);
}

GAME_TEST(attach_reloads_a_game_that_runs_already_and_can_leave_it, GCC) {
    rig_write(rig, "game.c", game);
    rig_start_alone(rig);
    expect_frame(rig, "old");
    const char *output = rig_shell(rig, 0,
                                   "mkfifo events\n"
                                   "\"$GRAFT\" attach --no-watch --events events %d & bridge=$!\n"
                                   "trap 'kill $bridge; wait $bridge' EXIT\n"
                                   "exec 3< events\n"
                                   "grep -q ready <&3\n"
                                   "\"$GRAFT\" attach %d || test $? = 1\n"
                                   "sed -i s/old/new/ game.c\n"
                                   "\"$GRAFT\" reload",
                                   rig_game_pid(rig), rig_game_pid(rig));
    expect_contains(rig, output, "runs under Graft already");
    expect_frame(rig, "new");
    rig_quit(rig);
}

GAME_TEST(attach_ends_with_the_game, GCC) {
    rig_write(rig, "game.c", game);
    rig_start_alone(rig);
    const char *output = rig_shell(rig, 0,
                                   "\"$GRAFT\" attach --quiet --events events --ready-fd 3 %d 3>&1 >&2 |\n"
                                   "    { grep ok; kill %d; }\n"
                                   "cat events",
                                   rig_game_pid(rig), rig_game_pid(rig));
    expect_contains(rig, output, "ok\n");
    expect_contains(rig, output, "\"exited\"");
}

GAME_TEST(a_killed_sessions_folder_is_swept, GCC) {
    char root[WIRE_FOLDER_SIZE];
    assert_true(wire_folder(root));
    rig_shell(rig, 0,
              "bridge=$(\"$GRAFT\" run -- sh -c 'test -d %s/session-$PPID && echo $PPID; kill -KILL $PPID') || true\n"
              "test -n \"$bridge\"\n"
              "\"$GRAFT\" status || test $? = 1\n"
              "test ! -e %s/session-$bridge",
              root, root);
}
