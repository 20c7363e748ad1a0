/* `graft dap`: the debug adapter's command line. */
#include "front/cli/commands.h"

#include "front/dap/dap.h"

static int adapt(const struct command_line *line) {
    return dap_main(command_line_value(line, "lldb-dap"));
}

static const struct command_option options[] = {
    {"lldb-dap", "PATH", "default: lldb-dap, or the newest lldb-dap-NN in PATH"},
    {0},
};

const struct subcommand dap_command = {
    .name = "dap",
    .summary = "be the debug adapter of an editor",
    .details = "Speaks the Debug Adapter Protocol on standard input and output. An editor starts\n"
               "it in place of lldb-dap, whose launch and attach arguments it takes, and gets a\n"
               "debugger with reloading.",
    .options = {options},
    .run = adapt,
};
