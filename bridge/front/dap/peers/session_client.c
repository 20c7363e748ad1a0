#include "front/dap/peers/session_client.h"

#include "base/handle.h"
#include "base/json.h"
#include "base/memory.h"
#include "front/control/client.h"
#include "front/control/discovery.h"
#include "front/control/server.h"
#include "front/dap/peers/settings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* A `graft run` that was suspended in its terminal must not freeze the debugger. */
    ANSWER_LIMIT_MS = 20000
};

struct session_client {
    uv_loop_t *loop;
    struct message_queue *queue;
    struct session *session; /* null if it is in another process */
    struct restarter *restarter;
    struct control_server *server;
    struct control_client *control;
    uv_timer_t timer;
    bool answered;
    cJSON *body;
    char *error;
};

static void on_event(void *user, const cJSON *event) {
    cJSON *copy = cJSON_Duplicate(event, true);
    message_queue_put(((struct session_client *)user)->queue, FROM_SESSION, copy);
    cJSON_Delete(copy);
}

static void on_ended(void *user) {
    message_queue_put(((struct session_client *)user)->queue, FROM_SESSION, NULL);
}

static void on_reply(void *user, const cJSON *body, const char *error) {
    struct session_client *self = user;
    self->answered = true;
    self->body = cJSON_Duplicate(body, true);
    self->error = string_copy(error);
    uv_stop(self->loop); /* before 1.45, libuv would go on to wait for input if a timer has brought this */
}

static void on_silence(uv_timer_t *timer) {
    struct session_client *self = timer->data;
    control_client_destroy(self->control);
    self->control = NULL;
    on_reply(self, NULL, "The Graft that runs this game doesn't answer.");
    on_ended(self);
}

cJSON *session_client_ask(struct session_client *self, const char *command, cJSON *arguments, char **error) {
    if (!self || !self->control) {
        cJSON_Delete(arguments);
        if (error)
            *error = string_copy("No game is running under Graft in this debug session.");
        return NULL;
    }
    self->answered = false;
    control_request(self->control, command, arguments, on_reply, self);
    if (!self->session)
        uv_timer_start(&self->timer, on_silence, ANSWER_LIMIT_MS, 0);
    while (!self->answered)
        uv_run(self->loop, UV_RUN_ONCE);
    uv_timer_stop(&self->timer);
    if (error)
        *error = self->error;
    else
        free(self->error);
    return self->body;
}

void session_client_tell(struct session_client *self, const char *command, cJSON *arguments) {
    cJSON_Delete(session_client_ask(self, command, arguments, NULL));
}

static struct session_client *allocate(uv_loop_t *loop, struct message_queue *queue) {
    struct session_client *self = memory_alloc(sizeof *self);
    *self = (struct session_client){.loop = loop, .queue = queue};
    uv_timer_init(loop, &self->timer);
    self->timer.data = self;
    return self;
}

/* Connects to the session in process `bridge`, and returns `self`; or destroys `self` and returns null. An older
 * session doesn't repeat its events, so this makes them up from its status: `ready` if it is, or else a `notice`
 * with the reasons. */
static struct session_client *subscribe(struct session_client *self, int bridge, char **error) {
    struct control_client_hooks hooks = {.user = self, .event = on_event, .ended = on_ended};
    self->control = bridge ? control_client_create(self->loop, bridge, hooks, error) : NULL;
    cJSON *status = self->control ? session_client_ask(self, "subscribe", NULL, error) : NULL;
    if (!status) {
        session_client_destroy(self);
        return NULL;
    }
    if (json_is_true(status, "ready")) {
        cJSON *ready = json_pair("event", cJSON_CreateString("ready"));
        on_event(self, ready);
        cJSON_Delete(ready);
        json_set_string(status, "event", "status");
        on_event(self, status);
    } else if (!self->session && cJSON_GetArraySize(json_member(status, "diagnostics"))) {
        cJSON *notice = json_pair("event", cJSON_CreateString("notice"));
        json_set(notice, "diagnostics", cJSON_Duplicate(json_member(status, "diagnostics"), true));
        on_event(self, notice);
        cJSON_Delete(notice);
        json_set_string(status, "event", "status");
        on_event(self, status);
    }
    cJSON_Delete(status);
    return self;
}

struct session_client *session_client_create(uv_loop_t *loop, struct message_queue *queue, const cJSON *arguments,
                                             char **error) {
    if (!settings_check(arguments, error))
        return NULL;
    struct session_client *self = allocate(loop, queue);
    self->session = settings_create_session(loop, arguments, error);
    if (self->session) {
        self->restarter =
            restarter_create(loop, session_reloader(self->session), settings_text(arguments, "build"), true);
        self->server = control_server_create(loop, self->session, self->restarter, error);
    }
    return subscribe(self, self->server ? getpid() : 0, error);
}

/* ---- A bridge of its own for a game that has none ---- */

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

/* Starts a `graft attach`. That process outlives the debug session, so what has been reloaded stays known. Returns
 * its process id, or 0. */
static int start_bridge(uv_loop_t *loop, const cJSON *arguments, int pid, char **error) {
    struct string_list command = {0};
    settings_attach_command(arguments, pid, &command);
    uv_file ready[2] = {-1, -1};
    uv_pipe(ready, 0, 0);
    uv_stdio_container_t streams[4] = {[3] = {.flags = UV_INHERIT_FD, .data.fd = ready[1]}};
    uv_process_options_t options = {.file = command.items[0],
                                    .args = command.items,
                                    .flags = UV_PROCESS_DETACHED,
                                    .stdio_count = 4,
                                    .stdio = streams};
    uv_process_t *process = memory_alloc(sizeof *process);
    int failure = uv_spawn(loop, process, &options), bridge = process->pid;
    uv_close((uv_handle_t *)process, free_handle);
    list_deinit(&command, free);
    close(ready[1]);

    char answer[1024] = "";
    bool answered = read(ready[0], answer, sizeof answer - 1) > 0;
    close(ready[0]);
    if (string_equal(answer, "ok\n"))
        return bridge;
    answer[strcspn(answer, "\n")] = '\0';
    *error = answered ? string_copy(answer)
                      : string_format("Can't start `graft attach %d`: %s.", pid,
                                      failure ? uv_strerror(failure) : "it ended at once");
    return 0;
}

struct session_client *session_client_attach(uv_loop_t *loop, struct message_queue *queue, const cJSON *arguments,
                                             int pid, char **error) {
    if (!settings_check(arguments, error))
        return NULL;
    char *not_found = NULL;
    int bridge = discovery_find_by_pid(pid, &not_found);
    free(not_found);
    if (!bridge && discovery_game_listens(pid))
        bridge = start_bridge(loop, arguments, pid, error);
    else if (!bridge)
        *error = string_format("Process %d doesn't have Graft's runtime in it. Start the game with `graft run`, or "
                               "build it with `graft build -- COMMAND`.",
                               pid);
    return subscribe(allocate(loop, queue), bridge, error);
}

void session_client_destroy(struct session_client *self) {
    if (!self)
        return;
    control_client_destroy(self->control);
    control_server_destroy(self->server);
    restarter_destroy(self->restarter);
    session_destroy(self->session);
    message_queue_discard(self->queue, FROM_SESSION);
    handle_close_and_free(&self->timer);
}

char *session_client_restart(struct session_client *self, const cJSON *arguments) {
    char *error = NULL;
    if (!settings_check(arguments, &error))
        return error;
    restarter_set_command(self->restarter, settings_text(arguments, "build"));
    cJSON_Delete(session_client_ask(self, "restart", NULL, &error));
    return error;
}

void session_client_environment(const struct session_client *self, const char *preload, struct string_list *variables) {
    reloader_environment(session_reloader(self->session), preload, variables);
}

void session_client_game_exited(struct session_client *self, int status) {
    if (self && self->session)
        reloader_game_exited(session_reloader(self->session), status);
    session_client_tell(self, "status", NULL);
}
