/* The `graft` program: picks the command that its first argument names. */
#include "front/cli/commands.h"
#include "front/cli/help.h"

#include "base/memory.h"
#include "base/text.h"
#include "source/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct subcommand *const commands[] = {
    &build_command,  &flags_command,  &run_command,     &attach_command, &dap_command,
    &status_command, &reload_command, &restart_command, &undo_command,   &redo_command,
    &eval_command,   &module_command, &retry_command,   &doctor_command, NULL,
};

static int dispatch(char **arguments) {
    const char *name = arguments[0];
    if (!name) {
        help_print_overview(stderr, commands);
        return EXIT_USAGE;
    }
    if (string_equal(name, "--version")) {
        printf("graft %s\n", GRAFT_VERSION);
        return EXIT_SUCCESS;
    }
    if (string_equal(name, HELPER_COMMAND))
        return helper_main(arguments[1]);
    bool wants_help = string_equal(name, "help") || string_equal(name, "--help") || string_equal(name, "-h");
    if (wants_help && !arguments[1]) {
        help_print_overview(stdout, commands);
        return EXIT_SUCCESS;
    }
    name = wants_help ? arguments[1] : name;
    for (const struct subcommand *const *command = commands; *command; command++)
        if (string_equal(name, (*command)->name))
            return command_run(*command, wants_help ? (char *[]){"--help", NULL} : arguments + 1);
    fprintf(stderr, "graft: '%s' is not a command. `graft --help` lists them.\n", name);
    return EXIT_USAGE;
}

/* A peer that hangs up, or a file that outgrows `ulimit -f`, must not end the bridge. Unlike SIG_IGN, a handler is not
 * handed down to the game. */
static void on_failed_write(int number) {
    (void)number;
}

/* Otherwise the next file to be opened would become standard output, say. */
static void fill_standard_descriptors(void) {
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

#ifdef GRAFT_SANITIZER_REPORTS
/* ASAN_OPTIONS would reach the tests' games too. libclang replaces its threads' signal stacks, which ASan would unmap.
 */
const char *__asan_default_options(void) { // NOLINT(bugprone-reserved-identifier): its name for this
    return "verify_asan_link_order=0:use_sigaltstack=0:log_path='" GRAFT_SANITIZER_REPORTS "/graft'";
}
#endif

int main(int count, char **arguments) {
    fill_standard_descriptors();
    text_use_utf8();
    struct sigaction carry_on = {.sa_handler = on_failed_write, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &carry_on, NULL);
    sigaction(SIGXFSZ, &carry_on, NULL);
    int status = dispatch(arguments + (count > 0));
    if (fflush(stdout) != 0 && errno != EPIPE)
        return command_fail(string_format("Can't write the output: %s.", strerror(errno)));
    return status;
}
