#include "features/restart/restarter.h"

#include "base/memory.h"
#include "build/compile/stamp.h"
#include "features/restart/rebuild.h"

#include <stdlib.h>
#include <unistd.h>

/* What follows a build that succeeds. */
enum after_build {
    THEN_RESTART,
    THEN_RELOAD,
    THEN_RELOAD_ALL
};

struct restarter {
    uv_loop_t *loop;
    struct reloader *reloader;
    char *command;
    bool can_restart, is_restarting;
    struct rebuild *rebuild; /* null unless a build is under way */
    enum after_build after_build;
};

struct restarter *restarter_create(uv_loop_t *loop, struct reloader *reloader, const char *command, bool can_restart) {
    struct restarter restarter = {loop, reloader, string_copy(command), .can_restart = can_restart};
    return memory_copy(&restarter, sizeof restarter);
}

void restarter_destroy(struct restarter *restarter) {
    if (!restarter)
        return;
    rebuild_cancel(restarter->rebuild);
    free(restarter->command);
    free(restarter);
}

void restarter_set_command(struct restarter *restarter, const char *command) {
    free(restarter->command);
    restarter->command = string_copy(command);
}

static void report_missing_program(struct restarter *restarter, const char *program) {
    char *message = string_format("There is no program %s to start.", program);
    struct event event = {.kind = EVENT_FAILED, .message = message, .of_build = true};
    diagnostic_add(&event.diagnostics, DIAGNOSTIC_PROGRAM_UNREADABLE, (struct location){.file = program}, "%s",
                   message);
    events_emit_build(reloader_context(restarter->reloader)->events, &event);
    event_deinit(&event);
    free(message);
}

/* The running game is ended only if there is a program to start in its place. */
static void restart(struct restarter *restarter) {
    const char *program = reloader_program(restarter->reloader);
    if (program && (!stamp_of(program).inode || access(program, X_OK) != 0)) {
        report_missing_program(restarter, program);
        return;
    }
    restarter->is_restarting = true;
    const char *caveat = restarter->command ? NULL : "No build command was given, so the program is as last built.";
    events_emit_build(reloader_context(restarter->reloader)->events,
                      &(struct event){.kind = EVENT_RESTARTING, .message = caveat});
}

static void on_build_event(void *user, const struct event *event) {
    struct restarter *restarter = user;
    if (event->kind != EVENT_BUILDING)
        restarter->rebuild = NULL;
    events_emit_build(reloader_context(restarter->reloader)->events, event);
    if (event->kind == EVENT_BUILT && restarter->after_build == THEN_RESTART)
        restart(restarter);
    else if (event->kind == EVENT_BUILT)
        reloader_reload(restarter->reloader, restarter->after_build == THEN_RELOAD_ALL);
}

static char *build(struct restarter *restarter, enum after_build after_build) {
    if (restarter->rebuild || restarter->is_restarting)
        return string_format("A %s is under way already. Wait for its end.", restarter->rebuild ? "build" : "restart");
    restarter->after_build = after_build;
    struct rebuild_options options = {
        restarter->command, project_folder(reloader_context(restarter->reloader)->project), on_build_event, restarter};
    if (restarter->command)
        restarter->rebuild = rebuild_start(restarter->loop, &options);
    else
        restart(restarter);
    return NULL;
}

char *restarter_restart(struct restarter *restarter) {
    if (!restarter->can_restart)
        return string_copy("Graft didn't start this game, so it can't restart it. Start the game with `graft run`.");
    return build(restarter, THEN_RESTART);
}

char *restarter_build_and_reload(struct restarter *restarter, bool all) {
    if (!restarter->command)
        return string_copy("Graft doesn't know how this game is built. Start it with --build COMMAND (`build` in "
                           "launch.json), or run `graft build -- COMMAND` and then `graft reload`.");
    if (!reloader_is_ready(restarter->reloader))
        return string_copy("The game is not ready for reloads. `graft status` tells what is known.");
    return build(restarter, all ? THEN_RELOAD_ALL : THEN_RELOAD);
}
