/* `graft eval`: runs a snippet in the game, and prints what it printed. */
#include "front/cli/commands.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "front/cli/remote.h"
#include "front/protocol/terminal.h"

#include <unistd.h>

static void add_path(cJSON *arguments, const char *name, const char *path) {
    char *resolved = path ? path_resolve(NULL, path) : NULL;
    if (resolved)
        cJSON_AddStringToObject(arguments, name, resolved);
    free(resolved);
}

static void print_outcome(const cJSON *event) {
    struct terminal terminal;
    terminal_init(&terminal, STDOUT_FILENO);
    terminal_print_evaluation(&terminal, event);
    terminal_deinit(&terminal);
    terminal_init(&terminal, STDERR_FILENO);
    terminal_print_diagnostics(&terminal, json_member(event, "diagnostics"));
    terminal_deinit(&terminal);
}

static int await_outcome(struct remote *remote, int id) {
    for (cJSON *event; (event = remote_next_event(remote)); cJSON_Delete(event)) {
        if (!string_equal(json_string(event, "event"), "evaluated") || json_integer(event, "id") != id)
            continue;
        print_outcome(event);
        int status = json_is_true(event, "ran") ? EXIT_SUCCESS : EXIT_FAILURE;
        cJSON_Delete(event);
        return status;
    }
    return command_fail(string_copy("The game ended before the snippet had run."));
}

static int eval(const struct command_line *line) {
    const char *text = command_line_value(line, "expression"),
               *file = line->operands.count ? line->operands.items[0] : NULL;
    if (!text == !file)
        return command_line_reject(line, "Give either a file or -e with a text.");
    const char *timeout = command_line_value(line, "timeout");
    int seconds = timeout ? command_line_number(line, "--timeout", timeout) : 0;
    if (timeout && !seconds)
        return EXIT_USAGE;
    struct remote remote;
    if (remote_init(&remote, line) && remote_ask(&remote, "subscribe", NULL)) {
        cJSON *arguments = cJSON_CreateObject();
        add_path(arguments, "file", file);
        add_path(arguments, "scope", command_line_value(line, "scope"));
        if (text)
            cJSON_AddStringToObject(arguments, "text", text);
        if (seconds)
            cJSON_AddNumberToObject(arguments, "timeout", seconds);
        const cJSON *reply = remote_ask(&remote, "eval", arguments);
        if (reply)
            remote.status = await_outcome(&remote, json_integer(reply, "id"));
    }
    return remote_deinit(&remote);
}

static const struct command_option eval_options[] = {
    {"expression", "TEXT", "(or -e) an expression to print, or statements to run"},
    {"scope", "FILE", "a source file of the game, whose statics and includes to see"},
    {"timeout", "SECONDS", "stop it if it runs for longer (10 by default)"},
    {0},
};

const struct subcommand eval_command = {
    .name = "eval",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "run a snippet, or print an expression, in the live game",
    .details = "Compiles FILE with the project's flags, and calls its\n"
               "`void snippet(void *context)` once, at the safe point and inside a guard.\n"
               "What it prints comes back here. The status is 1 if it fails or crashes.",
    .options = {eval_options, remote_options},
    .run = eval,
};
