/* `graft reload`, `undo`, `redo` and `retry`: ask a session to act. */
#include "front/cli/commands.h"

#include "base/json.h"
#include "base/memory.h"
#include "front/cli/display.h"
#include "front/cli/remote.h"

static bool is_event(const cJSON *event, const char *name) {
    return string_equal(json_string(event, "event"), name);
}

static bool is_failure(const cJSON *event) {
    return is_event(event, "failed") || is_event(event, "refused");
}

/* Whether this event shows that the session has no work left. The event may be older than our request, so the
 * session is asked again. */
static bool is_idle(struct remote *remote, const cJSON *event) {
    if (!is_event(event, "status") || json_is_true(event, "busy"))
        return false;
    const cJSON *status = remote_ask(remote, "status", NULL);
    return !json_is_true(status, "busy");
}

/* Edits that don't depend on each other have an outcome each, so this prints events until the session is idle.
 * During a build, being idle means nothing, and neither does a failure: an edit may fail on a header that the build
 * has yet to write. */
static void await_outcomes(struct remote *remote, bool is_building) {
    struct display *display = display_create(&remote->loop);
    bool idle = false, exited = false;
    cJSON *event;
    while ((!idle || remote->events.count) && (event = remote_next_event(remote))) {
        display_event(display, event);
        is_building &= !is_event(event, "built") && !json_is_true(event, "build");
        if (is_failure(event) && !is_building)
            remote->status = EXIT_FAILURE;
        exited |= is_event(event, "exited");
        idle = idle || (!is_building && is_idle(remote, event));
        cJSON_Delete(event);
    }
    display_destroy(display);
    if (!idle)
        remote->status = command_fail(
            string_format("%s ended before the reload was done.", exited ? "The game" : "The game's Graft"));
}

/* Takes over `arguments`. */
static int ask_and_await(const struct command_line *line, const char *request, cJSON *arguments) {
    struct remote remote;
    if (!remote_init(&remote, line) || !remote_ask(&remote, "subscribe", NULL))
        cJSON_Delete(arguments);
    else if (remote_ask(&remote, request, arguments))
        await_outcomes(&remote, command_line_has(line, "build"));
    return remote_deinit(&remote);
}

static int reload(const struct command_line *line) {
    cJSON *arguments = cJSON_CreateObject();
    cJSON_AddBoolToObject(arguments, "all", command_line_has(line, "all"));
    cJSON_AddBoolToObject(arguments, "build", command_line_has(line, "build"));
    return ask_and_await(line, "reload", arguments);
}

static const struct command_option reload_options[] = {
    {"all", NULL, "reload every unit, edited or not"},
    {"build", NULL, "run the build first, to renew generated headers"},
    {0},
};

const struct subcommand reload_command = {
    .name = "reload",
    .summary = "apply the pending edits now",
    .details = "Applies the edits that are on disk but not in the game, waits, and prints the\n"
               "outcome. The status is 1 if an edit failed or was refused.",
    .options = {reload_options, remote_options},
    .run = reload,
};

static int undo(const struct command_line *line) {
    return ask_and_await(line, "undo", NULL);
}

const struct subcommand undo_command = {
    .name = "undo",
    .summary = "go back to the previous code, keeping the state",
    .details = "Switches the game's code and initializers to the previous generation, without\n"
               "compiling and without touching the files. The next save goes forward again.\n"
               "A change of a layout or a signature can't be undone.",
    .options = {remote_options},
    .run = undo,
};

static int redo(const struct command_line *line) {
    return ask_and_await(line, "redo", NULL);
}

const struct subcommand redo_command = {
    .name = "redo",
    .summary = "come forward again after `graft undo`",
    .details = "Switches the game's code and initializers to the next generation.",
    .options = {remote_options},
    .run = redo,
};

static int retry(const struct command_line *line) {
    int id = line->operands.count ? command_line_number(line, "the id of a skipped call", line->operands.items[0]) : 0;
    if (line->operands.count && !id)
        return EXIT_USAGE;
    struct remote remote;
    if (remote_init(&remote, line)) {
        cJSON *arguments = cJSON_CreateObject();
        cJSON_AddNumberToObject(arguments, "id", id);
        remote_ask(&remote, "retry", arguments);
    }
    return remote_deinit(&remote);
}

const struct subcommand retry_command = {
    .name = "retry",
    .operands = "[ID]",
    .max_operands = 1,
    .summary = "run a call again that is skipped after a crash",
    .details = "Stops skipping a call that crashed, without waiting for the next reload.\n"
               "`graft status` lists the ids. With none, all skipped calls are tried again.",
    .options = {remote_options},
    .run = retry,
};
