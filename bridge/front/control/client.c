#include "front/control/client.h"

#include "base/json.h"
#include "base/memory.h"
#include "front/control/discovery.h"
#include "front/control/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct waiting_request {
    control_reply *reply;
    void *user;
};
DEFINE_LIST(waiting_request_list, struct waiting_request *);

struct control_client {
    struct json_stream *stream; /* null once it has ended */
    struct control_client_hooks hooks;
    struct waiting_request_list waiting; /* oldest first */
    uv_timer_t later;                    /* fails the requests that come after the end */
    bool destroyed;
};

static void answer_oldest(struct control_client *client, const cJSON *body, const char *error) {
    struct waiting_request *oldest = client->waiting.items[0], request = *oldest;
    list_remove(&client->waiting, oldest);
    free(oldest);
    if (request.reply)
        request.reply(request.user, body, error);
}

static void on_message(void *user, cJSON *message) {
    struct control_client *client = user;
    if (json_string(message, "event")) {
        if (client->hooks.event)
            client->hooks.event(client->hooks.user, message);
    } else if (client->waiting.count) {
        const char *error = json_string(message, "error");
        answer_oldest(client, error ? NULL : json_member(message, "body"), error);
    }
}

static void fail_waiting(uv_timer_t *timer) {
    struct control_client *client = timer->data;
    for (size_t left = client->waiting.count; left && !client->destroyed; left--)
        answer_oldest(client, NULL, "The game's Graft session has ended.");
}

static void on_ended(void *user, const char *error) {
    (void)error;
    struct control_client *client = user;
    json_stream_destroy(client->stream);
    client->stream = NULL;
    fail_waiting(&client->later);
    if (!client->destroyed && client->hooks.ended)
        client->hooks.ended(client->hooks.user);
}

struct control_client *control_client_create(uv_loop_t *loop, int bridge_pid, struct control_client_hooks hooks,
                                             char **error) {
    int socket = discovery_connect(bridge_pid);
    if (socket < 0) {
        *error = string_format("Can't reach the Graft session of process %d: %s.", bridge_pid, strerror(errno));
        return NULL;
    }
    struct control_client *client = memory_alloc(sizeof *client);
    client->hooks = hooks;
    client->stream = json_stream_create(loop, socket, socket, (struct json_stream_hooks){client, on_message, on_ended});
    uv_timer_init(loop, &client->later);
    client->later.data = client;
    return client;
}

static void on_closed(uv_handle_t *handle) {
    struct control_client *client = handle->data;
    list_deinit(&client->waiting, free);
    free(client);
}

void control_client_destroy(struct control_client *client) {
    if (!client)
        return;
    client->destroyed = true;
    json_stream_destroy(client->stream);
    uv_close((uv_handle_t *)&client->later, on_closed);
}

void control_request(struct control_client *client, const char *command, cJSON *arguments, control_reply *reply,
                     void *user) {
    list_push(&client->waiting, memory_copy(&(struct waiting_request){reply, user}, sizeof(struct waiting_request)));
    cJSON *message = cJSON_CreateObject();
    cJSON_AddStringToObject(message, "command", command);
    if (arguments)
        cJSON_AddItemToObject(message, "arguments", arguments);
    if (client->stream)
        json_stream_send(client->stream, message);
    else
        uv_timer_start(&client->later, fail_waiting, 0, 0);
    cJSON_Delete(message);
}
