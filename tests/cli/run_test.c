/* `graft run` stands in for the game: its arguments, input, signals and status are the game's. */
#include "support/rig.h"

#include <signal.h>
#include <string.h>

static const char game[] = "#include <stdio.h>\n"
                           "void frame(void) {\n"
                           "    printf(\"old\");\n"
                           "}\n";

GAME_TEST(the_game_gets_its_arguments_input_and_environment, GCC) {
    rig_write(rig, "main.c",
              "#include <stdio.h>\n"
              "#include <stdlib.h>\n"
              "int main(int count, char **words) {\n"
              "    printf(\"%d [%s] [%s] %c %s\", count, words[1], words[2], getchar(), getenv(\"LEVEL\"));\n"
              "    return 7;\n"
              "}\n");
    rig_build(rig);
    assert_string_equal(rig_shell(rig, 7, "echo y | LEVEL=3 \"$GRAFT\" run --quiet build/game --help 'a $b'"),
                        "3 [--help] [a $b] y 3");
}

GAME_TEST(the_events_file_ends_with_the_exit, GCC) {
    rig_write(rig, "events", "left from an earlier run\n");
    rig_graft(rig, 3, "run --events events -- sh -c 'exit 3'");
    const char *events = rig_shell(rig, 0, "cat events");
    assert_true(string_ends_with(events, "{\"event\":\"exited\",\"status\":3}\n"));
    assert_null(strstr(events, "earlier"));
}

GAME_TEST(a_full_disk_costs_the_events_and_not_the_game, GCC) {
    expect_contains(rig, rig_graft(rig, 0, "run --events /dev/full -- true"), "No more events go to /dev/full");
}

GAME_TEST(closed_standard_descriptors_do_no_harm, GCC) {
    rig_shell(rig, 3, "\"$GRAFT\" run --events events -- sh -c 'exit 3' <&- >&- 2>&-");
    assert_string_equal(rig_shell(rig, 0, "tail -n 1 events"), "{\"event\":\"exited\",\"status\":3}\n");
}

GAME_TEST(long_work_shows_its_progress, GCC) {
    rig_write(rig, "game.c", game);
    rig_write(rig, "held-cc", "#!/bin/sh\nif [ -p gate ]; then : < gate; fi\nexec gcc \"$@\"\n");
    rig_write(rig, "build.sh", "mkdir -p build; $CC $FLAGS game.c main.c $LIBS -o build/game\n");
    rig->database = NULL;
    rig->run_options = "--compiler ./held-cc";
    rig_start(rig);
    rig_shell(rig, 0, "mkfifo gate");
    rig_edit(rig, "game.c", "old", "new");
    rig_save(rig);
    expect_terminal(rig, "graft: compiling, 0 of 1 done (");
    rig_quit(rig);
}

GAME_TEST(a_signal_for_graft_goes_to_the_game, GCC) {
    rig_start_with(rig, "game.c", game);
    assert_int_equal(getpgid(rig_game_pid(rig)), getpgid(rig->graft_pid));
    kill(rig->graft_pid, SIGTERM);
    assert_int_equal(pick_number(expect_event(rig, "exited"), "status"), 128 + SIGTERM);
    expect_exit(rig, 128 + SIGTERM);
}

GAME_TEST(the_game_inherits_which_signals_are_ignored, GCC) {
    /* The last seven digits leave out glibc's own signals. */
    static const char report[] = "sed -En 's/^(SigIgn|SigBlk).*(.{7})$/\\1 \\2/p' /proc/self/status";
    const char *alone = rig_shell(rig, 0, "trap '' HUP; %s", report);
    expect_contains(rig, alone, "SigIgn");
    assert_string_equal(rig_shell(rig, 0, "trap '' HUP; \"$GRAFT\" run --quiet -- %s", report), alone);
}

GAME_TEST(each_outcome_is_printed_plainly_to_a_pipe, GCC) {
    rig_start_with(rig, "game.c", game);
    expect_edit(rig, "game.c", "\"old\"", "oops", "failed");
    expect_terminal(rig, "graft: failed game.c; the old code runs on\n");
    expect_terminal(rig, "game.c:3:12: error: ");
    expect_edit(rig, "game.c", "oops", "\"new\"", "reloaded");
    assert_null(strchr(expect_terminal(rig, "graft: reloaded game.c in "), '\033'));
    rig_quit(rig);
}

GAME_TEST(a_terminal_gets_colour_unless_the_user_says_no, GCC) {
    rig_write(rig, "main.c", "int main(void) { return 0; }\n");
    rig->without_graft_flags = true;
    rig_build(rig);
    static const char on_terminal[] = "TERM=xterm script -qc '\"$GRAFT\" doctor build/game' /dev/null || true";
    expect_contains(rig, rig_shell(rig, 0, "NO_COLOR= %s", on_terminal), "\033[31merror:");
    const char *plain = rig_shell(rig, 0, "NO_COLOR=1 %s", on_terminal);
    expect_contains(rig, plain, "error:");
    assert_null(strchr(plain, '\033'));
}

GAME_TEST(flags_can_be_given_for_a_project_with_no_database, GCC) {
    rig_write(rig, "game.c",
              "#include <graft.h>\n"
              "#include <stdio.h>\n"
              "void frame(void) { printf(\"old %d %d\", BASE, EXTRA); }\n");
    rig_write(rig, "build.sh", "mkdir -p build; $CC $FLAGS -DBASE=1 -DEXTRA=0 game.c main.c $LIBS -o build/game\n");
    rig->database = NULL;
    rig->run_options = "--compiler gcc --flag -DBASE=1 --extra-flag=-DEXTRA=2";
    rig_start(rig);
    expect_applied(rig, "game.c", "old", "new", "new 1 2");
    rig_quit(rig);
}
