/* `graft build`: runs the user's own build with libgraft-build.so preloaded into it, answers its compilers meanwhile,
 * and then says what still stands in the way of a reload. */
#include "front/cli/commands.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/commands/database.h"
#include "build/compile/toolchain.h"
#include "build/compile/tools.h"
#include "build/intercept/backdate.h"
#include "build/intercept/rebuild_advice.h"
#include "build/intercept/server.h"
#include "front/cli/foreground.h"
#include "front/protocol/terminal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    OBJECTS_NAMED = 3,
    /* As a shell has them. */
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

struct build {
    uv_loop_t loop;
    struct foreground child;
    int status;
};

static void on_ended(void *user, int status) {
    struct build *build = user;
    build->status = status;
    uv_stop(&build->loop);
}

/* Like a shell, this takes an executable file with no #! line for a script. Returns 0 or an errno value. */
static int start(struct build *build, const char *program, char **arguments, const struct string_list *variables) {
    int error = foreground_start(&build->child, program, arguments, variables, NULL);
    if (error != ENOEXEC)
        return error;
    struct string_list script = {0};
    arguments_add(&script, "sh", "--", program, NULL);
    for (char **argument = arguments + 1; *argument; argument++)
        arguments_add(&script, *argument, NULL);
    error = foreground_start(&build->child, "/bin/sh", script.items, variables, NULL);
    list_deinit(&script, free);
    return error;
}

/* Returns the build's status. */
static int run_intercepted(struct interceptor *interceptor, const char *program, char **arguments) {
    struct build build = {0};
    uv_loop_init(&build.loop);
    foreground_init(&build.child, &build.loop, on_ended, &build);
    char *problem = NULL;
    struct intercept_server *server = intercept_server_create(&build.loop, interceptor, &problem);
    struct string_list variables = {0};
    if (server)
        list_push(&variables, intercept_server_variable(server));
    int error = server ? start(&build, program, arguments, &variables) : 0;
    if (!server) {
        build.status = command_fail(problem);
    } else if (error) {
        command_fail(string_format("Can't start %s: %s.", program, strerror(error)));
        build.status = EXIT_CANNOT_RUN;
    } else {
        uv_run(&build.loop, UV_RUN_DEFAULT);
    }
    list_deinit(&variables, free);
    intercept_server_destroy(server);
    foreground_deinit(&build.child);
    uv_run(&build.loop, UV_RUN_DEFAULT);
    uv_loop_close(&build.loop);
    return build.status;
}

/* ---- What is left to do ---- */

static void print_stale(struct terminal *terminal, const struct string_list *names, const char *advice) {
    size_t named = names->count > OBJECTS_NAMED ? OBJECTS_NAMED - 1 : names->count;
    terminal_print(terminal, "graft: ");
    for (size_t i = 0; i < named; i++)
        terminal_print(terminal, "%s%s", i ? ", " : "", terminal_path(terminal, names->items[i]));
    if (names->count > named)
        terminal_print(terminal, " and %zu more", names->count - named);
    terminal_print(terminal, " %s built without Graft, and won't reload. %s\n", names->count == 1 ? "was" : "were",
                   advice);
}

/* Prints what still won't reload. A link shows which objects the game has; after a build without one, the outputs in
 * the compile database are examined instead. */
static void print_findings(struct interceptor *interceptor, char **arguments) {
    struct terminal terminal;
    terminal_init(&terminal, STDERR_FILENO);
    for (size_t i = 0; i < interceptor->warnings.count; i++)
        terminal_print(&terminal, "graft: %s\n", interceptor->warnings.items[i]);
    char *database = interceptor->links ? NULL : database_find(interceptor->folder, NULL);
    if (database)
        unpatchable_objects_examine_database(&interceptor->unpatchable, database);
    struct string_list stale = {0};
    unpatchable_objects_list(&interceptor->unpatchable, interceptor->folder, &stale);
    if (stale.count)
        print_stale(&terminal, &stale, rebuild_advice(arguments));
    else if (!interceptor->links && !database && !interceptor->warnings.count)
        terminal_print(&terminal,
                       "graft: This command compiled nothing, as is usual for a step that configures or cleans. "
                       "Only what is compiled under `graft build` reloads, so if the game was built without it, clean "
                       "the build and "
                       "run the step that compiles under `graft build`.\n");
    list_clear(&stale);
    free(database);
    terminal_deinit(&terminal);
}

static int build_and_record(struct interceptor *interceptor, const struct command_line *line, const char *program) {
    char **arguments = line->operands.items;
    const char *output = command_line_value(line, "output");
    backdate_outdated_objects(interceptor->folder, &interceptor->recorder);
    int status = run_intercepted(interceptor, program, arguments), own_status = EXIT_SUCCESS;
    if (!recorder_merge(&interceptor->recorder))
        own_status = command_fail(string_format("Can't keep the compile commands in %s: %s. Once that is mended, clean "
                                                "the build and run it again.",
                                                interceptor->recorder.folder, strerror(errno)));
    else if (output && !recorder_export(&interceptor->recorder, output))
        own_status = command_fail(string_format("Can't write the commands to %s: %s.", output, strerror(errno)));
    else if (status == EXIT_SUCCESS)
        print_findings(interceptor, arguments);
    return status ? status : own_status;
}

/* A shell stops its script after Ctrl-C only if the command has died of that signal. */
static void end_by_interrupt(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    raise(SIGINT);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

static int build(const struct command_line *line) {
    const char *name = line->operands.items[0];
    char *program = tool_find(name), *error = NULL;
    if (!program) {
        command_fail(string_format("There is no program '%s' to run. For a script, or a line with several commands, "
                                   "name a shell: graft build -- sh FILE, or sh -c 'LINE'.",
                                   name));
        return EXIT_NOT_FOUND;
    }
    struct interceptor interceptor;
    int status =
        interceptor_init(&interceptor, &error) ? build_and_record(&interceptor, line, program) : command_fail(error);
    interceptor_deinit(&interceptor);
    free(program);
    if (status == 128 + SIGINT)
        end_by_interrupt();
    return status;
}

static const struct command_option options[] = {
    {"output", "FILE", "also write the commands to this compile_commands.json"},
    {0},
};

const struct subcommand build_command = {
    .name = "build",
    .operands = "-- COMMAND [ARGS]",
    .min_operands = 1,
    .takes_program = true,
    .summary = "run any build, and make what it builds reloadable",
    .details = "Runs the build with Graft's flags added to each compile and link, keeps it from\n"
               "stripping, and remembers the compile commands in ./.graft for `graft run`.\n"
               "Ends with the build's status.\n"
               "\n"
               "  graft build -- make -j8\n"
               "  graft build -- cmake --build build\n"
               "  graft build -- cc *.c -lSDL2 -o game",
    .options = {options},
    .run = build,
};
