/* `graft restart`: asks a session to build and to restart its game, and follows it into the new session. */
#include "front/cli/commands.h"

#include "base/json.h"
#include "base/memory.h"
#include "front/cli/display.h"
#include "front/cli/remote.h"

/* Prints events until one is named `goal`, and then returns true. Returns false at a failure, or at the session's
 * end. */
static bool follow(struct remote *remote, struct display *display, const char *goal) {
    for (cJSON *event; (event = remote_next_event(remote));) {
        display_event(display, event);
        const char *name = json_string(event, "event");
        const char *code = json_string(cJSON_GetArrayItem(json_member(event, "diagnostics"), 0), "code");
        bool reached = string_equal(name, goal);
        bool failed = json_is_true(event, "build") || (string_equal(goal, "ready") && string_equal(name, "notice") &&
                                                       string_equal(code, "not-connected"));
        cJSON_Delete(event);
        if (reached || failed) {
            remote->status = reached ? EXIT_SUCCESS : EXIT_FAILURE;
            return reached;
        }
    }
    remote->status = command_fail(string_copy("The game ended before the restart was done."));
    return false;
}

/* A session doesn't repeat `ready` for a client that subscribes later, so the event may have to be made from the
 * status. */
static void await_ready(struct remote *remote, struct display *display) {
    const cJSON *status = remote_ask(remote, "subscribe", NULL);
    if (json_is_true(status, "ready")) {
        cJSON *ready = json_pair("event", cJSON_CreateString("ready"));
        json_set(ready, "diagnostics", cJSON_Duplicate(json_member(status, "diagnostics"), true));
        display_event(display, ready);
        cJSON_Delete(ready);
    } else if (status) {
        follow(remote, display, "ready");
    }
}

static int restart(const struct command_line *line) {
    struct remote remote;
    if (remote_init(&remote, line) && remote_ask(&remote, "subscribe", NULL) && remote_ask(&remote, "restart", NULL)) {
        struct display *display = display_create(&remote.loop);
        if (follow(&remote, display, "restarting") && remote_await_next_session(&remote))
            await_ready(&remote, display);
        display_destroy(display);
    }
    return remote_deinit(&remote);
}

const struct subcommand restart_command = {
    .name = "restart",
    .summary = "build, then end the game and start it again",
    .details = "Runs the command given to `graft run --build` (`build` in launch.json), then\n"
               "ends the game and starts it again, keeping a debugger's breakpoints. If the\n"
               "build fails, the status is 1 and the game runs on.",
    .options = {remote_options},
    .run = restart,
};
