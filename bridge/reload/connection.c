#include "reload/connection.h"

#include "base/handle.h"
#include "base/memory.h"
#include "game/process.h"
#include "wire/folder.h"

#include <stdlib.h>
#include <string.h>

enum {
    CONNECT_MS = 20000,
    EXIT_MS = 2000 /* from the end of the connection to the end of a game that is exiting */
};

struct connection {
    const struct reload_context *context;
    struct connection_options options;
    struct game *game;
    enum connection_state state;
    int32_t exit_status;
    uv_timer_t timer;
};

static void change(struct connection *connection, enum connection_state state) {
    uv_timer_stop(&connection->timer);
    connection->state = state;
    connection->options.changed(connection->options.user, state);
}

static void add_notice(struct connection *connection, enum diagnostic_kind kind, const char *problem,
                       const char *detail) {
    struct diagnostic_list notices = {0};
    diagnostic_add(&notices, kind, (struct location){.file = connection->options.subject}, "%s%s.", problem, detail);
    events_add_notices(connection->context->events, &notices);
}

static void on_message(void *user, uint32_t kind, const void *body, size_t size) {
    struct connection *connection = user;
    if (kind == WIRE_EXITING && size == sizeof connection->exit_status)
        memcpy(&connection->exit_status, body, size);
    else
        connection->options.message(connection->options.user, kind, body, size);
}

static void on_connected(void *user) {
    struct connection *connection = user;
    events_clear_notices(connection->context->events);
    change(connection, CONNECTION_UP);
}

static void on_still_running(uv_timer_t *timer) {
    struct connection *connection = timer->data;
    connection->state = CONNECTION_CUT_OFF; /* a listener may ask */
    add_notice(connection, DIAGNOSTIC_OUT_OF_STEP, "The game runs on without its connection to Graft",
               ": it has closed Graft's descriptors, or called exec()");
    change(connection, CONNECTION_CUT_OFF);
}

static void on_lost(void *user, const char *reason) {
    struct connection *connection = user;
    if (connection->state > CONNECTION_UP)
        return;
    change(connection, reason ? CONNECTION_CUT_OFF : CONNECTION_LOST);
    if (reason)
        add_notice(connection, DIAGNOSTIC_NOT_CONNECTED, "Graft can't work with this game: ", reason);
    else
        uv_timer_start(&connection->timer, on_still_running, EXIT_MS, 0);
}

static void on_never_connected(uv_timer_t *timer) {
    struct connection *connection = timer->data;
    if (!debugger_has_stopped(connection->context->debugger))
        add_notice(connection, DIAGNOSTIC_NOT_CONNECTED, "The game has not loaded Graft's runtime",
                   ": it may be linked statically, be set-uid, or be started in a way that drops LD_PRELOAD");
}

struct connection *connection_create(const struct reload_context *context, const struct connection_options *options,
                                     char **error) {
    struct connection *connection = memory_copy(&(struct connection){context, .options = *options}, sizeof *connection);
    struct game_hooks hooks = {connection, on_connected, on_message, on_lost};
    int pid = options->attach_pid;
    char parent[WIRE_FOLDER_SIZE];
    wire_folder(parent);
    char *path = pid ? string_format("%s/game-%d", parent, pid) : string_format("%s/game", options->folder);
    connection->game = (pid ? game_connect : game_listen)(context->loop, path, hooks);
    if (!connection->game && pid)
        *error =
            string_format("Process %d is not a game of yours with Graft's runtime (%s). Build it with `graft build "
                          "-- COMMAND`, or start it with `graft run`.",
                          pid, strerror(errno));
    else if (!connection->game)
        *error = string_format("The socket %s can't be opened: %s.", path, strerror(errno));
    free(path);
    if (!connection->game) {
        free(connection);
        return NULL;
    }
    uv_timer_init(context->loop, &connection->timer);
    connection->timer.data = connection;
    uv_timer_start(&connection->timer, on_never_connected, CONNECT_MS, 0);
    return connection;
}

void connection_destroy(struct connection *connection) {
    game_destroy(connection->game);
    handle_close_and_free(&connection->timer);
}

struct game *connection_game(const struct connection *connection) {
    return connection->game;
}

enum connection_state connection_state(const struct connection *connection) {
    return connection->state;
}

void connection_environment(const struct connection *connection, const char *preload, struct string_list *variables) {
    const char *folder = connection->options.folder;
    preload = preload ? preload : "";
    list_push(variables, string_format("%s=%s/game", WIRE_BRIDGE_VARIABLE, folder));
    list_push(variables, string_format("%s=%s", WIRE_PRELOAD_VARIABLE, preload));
    list_push(variables, string_format("LD_PRELOAD=%s%s%s/libgraft.so", preload, preload[0] ? ":" : "", folder));
}

void connection_cut_off(struct connection *connection) {
    change(connection, CONNECTION_CUT_OFF);
    add_notice(connection, DIAGNOSTIC_OUT_OF_STEP, "This game has been reloaded by a Graft that has since ended",
               ", and the record of those reloads is missing or doesn't match the game's files");
}

int connection_close(struct connection *connection) {
    game_drain(connection->game);
    change(connection, CONNECTION_EXITED);
    game_remove_socket(game_hello(connection->game)->pid);
    return connection->exit_status;
}
