#include "front/control/server.h"

#include "base/handle.h"
#include "base/memory.h"
#include "front/control/debug_requests.h"
#include "front/control/discovery.h"
#include "front/control/requests.h"
#include "front/control/status.h"
#include "front/control/stream.h"
#include "front/protocol/json.h"
#include "wire/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

DEFINE_LIST(connection_list, struct connection *);

struct control_server {
    struct session *session;
    struct restarter *restarter;
    int socket;
    uv_poll_t listener;
    struct connection_list connections;
    int announced_pid; /* the game's */
};

struct connection {
    struct control_server *server;
    struct json_stream *stream;
    bool subscribed;
    struct debug_service *debugging; /* null until it makes a debugger's request */
};

static void send_event(void *connection, const cJSON *event) {
    json_stream_send(((struct connection *)connection)->stream, event);
}

static cJSON *perform(struct connection *connection, const char *command, const cJSON *arguments, char **error) {
    if (command && string_starts_with(command, "debug/")) {
        if (!connection->debugging)
            connection->debugging =
                debug_service_create(session_debuggee(connection->server->session), send_event, connection);
        return debug_service_answer(connection->debugging, command, arguments, error);
    }
    if (string_equal(command, "subscribe")) {
        connection->subscribed = true;
        command = "status";
    }
    return request_perform(connection->server->session, connection->server->restarter, command, arguments, error);
}

static void on_request(void *user, cJSON *request) {
    struct connection *connection = user;
    char *error = NULL;
    cJSON *body = perform(connection, json_string(request, "command"), json_member(request, "arguments"), &error);
    cJSON *reply = cJSON_CreateObject();
    if (body)
        cJSON_AddItemToObject(reply, "body", body);
    else
        cJSON_AddStringToObject(reply, "error", error);
    json_stream_send(connection->stream, reply);
    cJSON_Delete(reply);
    free(error);
}

static void connection_destroy(struct connection *connection) {
    debug_service_destroy(connection->debugging);
    json_stream_destroy(connection->stream);
    free(connection);
}

static void on_ended(void *user, const char *error) {
    struct connection *connection = user;
    if (error) {
        cJSON *reply = cJSON_CreateObject();
        cJSON_AddStringToObject(reply, "error", error);
        json_stream_send(connection->stream, reply);
        cJSON_Delete(reply);
    }
    list_remove(&connection->server->connections, connection);
    connection_destroy(connection);
}

static void on_connection(uv_poll_t *listener, int status, int events) {
    (void)status, (void)events;
    struct control_server *server = listener->data;
    int peer = accept4(server->socket, NULL, NULL, SOCK_CLOEXEC);
    if (peer < 0)
        return;
    if (!wire_peer_is_user(peer)) {
        close(peer);
        return;
    }
    struct connection *connection = memory_alloc(sizeof *connection);
    connection->server = server;
    struct json_stream_hooks hooks = {.user = connection, .message = on_request, .ended = on_ended};
    connection->stream = json_stream_create(listener->loop, peer, peer, hooks);
    list_push(&server->connections, connection);
}

static void announce(struct control_server *server) {
    struct session_status status = session_status(server->session);
    if (status.pid == server->announced_pid)
        return;
    server->announced_pid = status.pid;
    discovery_announce(reloader_folder(session_reloader(server->session)), status.folder, status.pid);
}

static cJSON *describe(struct session *session, const struct event *event) {
    if (event->kind != EVENT_STATUS)
        return event_to_json(event);
    struct session_status status = session_status(session);
    cJSON *json = status_to_json(&status);
    cJSON_AddStringToObject(json, "event", "status");
    return json;
}

static void on_event(void *user, const struct event *event) {
    struct control_server *server = user;
    if (event->kind == EVENT_READY || (event->kind == EVENT_STATUS && server->announced_pid == 0))
        announce(server);
    cJSON *json = NULL;
    for (size_t i = 0; i < server->connections.count; i++) {
        struct connection *connection = server->connections.items[i];
        if (!connection->subscribed)
            continue;
        json = json ? json : describe(server->session, event);
        json_stream_send(connection->stream, json);
    }
    cJSON_Delete(json);
}

struct control_server *control_server_create(uv_loop_t *loop, struct session *session, struct restarter *restarter,
                                             char **error) {
    discovery_sweep();
    struct sockaddr_un address = discovery_address(reloader_folder(session_reloader(session)));
    unlink(address.sun_path);
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0 || bind(descriptor, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(descriptor, SOMAXCONN) != 0) {
        *error = string_format("Can't listen on %s: %s.", address.sun_path, strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    struct control_server *server = memory_alloc(sizeof *server);
    *server =
        (struct control_server){.session = session, .restarter = restarter, .socket = descriptor, .announced_pid = -1};
    uv_poll_init(loop, &server->listener, descriptor);
    server->listener.data = server;
    uv_poll_start(&server->listener, UV_READABLE, on_connection);
    announce(server);
    events_listen(session_events(session), on_event, server);
    return server;
}

void control_server_destroy(struct control_server *server) {
    if (!server)
        return;
    events_unlisten(session_events(server->session), on_event, server);
    list_deinit(&server->connections, connection_destroy);
    handle_close_and_free(&server->listener);
    close(server->socket);
}
