#include "front/cli/remote.h"

#include "base/memory.h"
#include "base/system.h"
#include "front/control/discovery.h"

enum {
    REPLY_TIMEOUT_S = 30,
    RECONNECT_MS = 10
};

const struct command_option remote_options[] = {
    {"pid", "PID", "the game or its graft (default: this folder's)"},
    {0},
};

static void on_event(void *user, const cJSON *event) {
    list_push(&((struct remote *)user)->events, cJSON_Duplicate(event, true));
}

static void on_ended(void *user) {
    ((struct remote *)user)->ended = true;
}

static void connect_client(struct remote *remote, char **error) {
    struct control_client_hooks hooks = {.user = remote, .event = on_event, .ended = on_ended};
    remote->client = control_client_create(&remote->loop, remote->bridge_pid, hooks, error);
}

bool remote_init(struct remote *remote, const struct command_line *line) {
    *remote = (struct remote){0};
    uv_loop_init(&remote->loop);
    uv_timer_init(&remote->loop, &remote->deadline);
    remote->deadline.data = remote;
    const char *pid_text = command_line_value(line, "pid");
    int pid = pid_text ? command_line_number(line, "a process id", pid_text) : 0;
    if (pid_text && !pid) {
        remote->status = EXIT_USAGE;
        return false;
    }
    char *error = NULL;
    remote->bridge_pid = pid ? discovery_find_by_pid(pid, &error) : discovery_find_by_folder(NULL, &error);
    if (remote->bridge_pid)
        connect_client(remote, &error);
    if (!remote->client)
        remote->status = command_fail(error);
    return remote->client != NULL;
}

int remote_deinit(struct remote *remote) {
    control_client_destroy(remote->client);
    uv_close((uv_handle_t *)&remote->deadline, NULL);
    uv_run(&remote->loop, UV_RUN_DEFAULT);
    uv_loop_close(&remote->loop);
    list_deinit(&remote->events, cJSON_Delete);
    cJSON_Delete(remote->body);
    return remote->status;
}

static void on_reply(void *user, const cJSON *body, const char *error) {
    struct remote *remote = user;
    remote->waiting = false;
    uv_stop(&remote->loop); /* before 1.45, libuv would go on to wait for input if a timer has brought this */
    if (error)
        remote->status = command_fail(string_copy(error));
    else
        remote->body = cJSON_Duplicate(body, true);
}

static void on_deadline(uv_timer_t *timer) {
    struct remote *remote = timer->data;
    remote->waiting = false;
    remote->status = command_fail(string_format("The graft with process id %d gave no answer in %d s. If it is "
                                                "suspended, resume it.",
                                                remote->bridge_pid, REPLY_TIMEOUT_S));
}

const cJSON *remote_ask(struct remote *remote, const char *command, cJSON *arguments) {
    cJSON_Delete(remote->body);
    remote->body = NULL;
    remote->waiting = true;
    control_request(remote->client, command, arguments, on_reply, remote);
    uv_update_time(&remote->loop);
    uv_timer_start(&remote->deadline, on_deadline, REPLY_TIMEOUT_S * 1000, 0);
    while (remote->waiting)
        uv_run(&remote->loop, UV_RUN_ONCE);
    uv_timer_stop(&remote->deadline);
    return remote->body;
}

cJSON *remote_next_event(struct remote *remote) {
    while (!remote->events.count && !remote->ended)
        uv_run(&remote->loop, UV_RUN_ONCE);
    cJSON *event = remote->events.count ? remote->events.items[0] : NULL;
    list_remove(&remote->events, event);
    return event;
}

bool remote_await_next_session(struct remote *remote) {
    for (cJSON *event; (event = remote_next_event(remote));)
        cJSON_Delete(event);
    control_client_destroy(remote->client);
    remote->client = NULL;
    remote->ended = false;
    while (!remote->client && !system_has_ended(remote->bridge_pid)) {
        uv_sleep(RECONNECT_MS);
        char *error = NULL;
        connect_client(remote, &error);
        free(error);
    }
    if (!remote->client)
        remote->status = command_fail(string_copy("The game did not start again. Its Graft has said why, and ended."));
    return remote->client != NULL;
}
