/* Help, the version, and wrong calls. */
#include "support/rig.h"

static const char *const commands[] = {"build",  "restart", "flags",  "run",   "attach", "dap",
                                       "status", "reload",  "module", "retry", "doctor"};

GAME_TEST(each_command_has_help_that_fits_a_terminal, GCC) {
    const char *overview = rig_graft(rig, 0, "--help");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        expect_contains(rig, overview, rig_format(rig, "\n  %s ", commands[i]));
        const char *help = rig_graft(rig, 0, "%s --help", commands[i]);
        expect_contains(rig, help, rig_format(rig, "Usage: graft %s", commands[i]));
        assert_string_equal(rig_graft(rig, 0, "help %s", commands[i]), help);
        rig_shell(rig, 1, "\"$GRAFT\" %s --help | grep '.\\{81\\}'", commands[i]);
    }
    assert_string_equal(rig_graft(rig, 0, "--version"), "graft " GRAFT_VERSION "\n");
}

GAME_TEST(each_option_is_in_the_manual, GCC) {
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        rig_shell(rig, 0,
                  "for option in $(\"$GRAFT\" %s --help | grep -o '^  --[a-z-]*'); do\n"
                  "    echo $option; grep -q -e $option '" GRAFT_SOURCE_FOLDER "/docs/commands.md'\n"
                  "done",
                  commands[i]);
}

GAME_TEST(a_wrong_call_has_status_2_and_says_what_is_wrong, GCC) {
    static const char *const calls[][2] = {
        {"", "Usage: graft COMMAND"},
        {"launch", "'launch' is not a command"},
        {"run", "An argument is missing"},
        {"run --events -- true", "--events needs a value"},
        {"flags --lib", "There is no option --lib"},
        {"flags --libs=yes", "--libs takes no value"},
        {"flags --linker link.exe", "bfd (GNU ld), gold, lld or mold"},
        {"status now", "'now' is one too many"},
        {"status --pid 12x", "'12x' is not a process id"},
        {"attach 99999999999", "is not a process id"},
        {"module pause game", "not list, enable or disable"},
        {"module enable", "name is missing"},
        {"retry all", "not the id of a skipped call"},
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        expect_contains(rig, rig_graft(rig, 2, "%s", calls[i][0]), calls[i][1]);
}

GAME_TEST(a_failure_has_status_1_and_says_what_to_do, GCC) {
    rig_write(rig, "script", "#!/bin/sh\n");
    rig_write(rig, "notes", "text\n");
    static const char *const calls[][2] = {
        {"flags --compiler no-such-compiler", "Can't run the compiler 'no-such-compiler'"},
        {"flags --compiler true", "neither gcc nor clang"},
        {"run -- build/game", "Build the game first"},
        {"run -- ./notes", "not an executable file"},
        {"run -- notes", "write ./notes"},
        {"run --events missing/events -- ./script", "Can't write events to missing/events"},
        {"run --folder missing -- ./script", "There is no folder"},
        {"status", "No game runs under Graft in"},
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        expect_contains(rig, rig_graft(rig, 1, "%s", calls[i][0]), calls[i][1]);
    expect_contains(rig, rig_shell(rig, 1, "\"$GRAFT\" reload --pid $$"), "is not a game that runs under Graft");
    expect_contains(rig, rig_shell(rig, 0, "\"$GRAFT\" attach $$ || test $? = 1"), "does not have Graft's runtime");
}
