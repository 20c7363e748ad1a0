#include "build/intercept/server.h"

#include "base/file.h"
#include "base/handle.h"
#include "base/memory.h"
#include "build/preload/build.h"
#include "wire/folder.h"

#include <stdlib.h>
#include <string.h>

struct intercept_server {
    struct interceptor *interceptor;
    char *folder;
    int socket;
    uv_poll_t listener;
};

/* Returns false unless the strings are a whole question. The call points into them. */
static bool read_call(const struct string_list *strings, struct tool_call *call) {
    char **string = strings->items;
    if (strings->count < 3)
        return false;
    *call = (struct tool_call){.directory = string[0], .executable = string[1], .started_as = string[2]};
    for (string += 3; *string && **string; string++)
        list_push(&call->variables, *string);
    call->arguments = string + 1;
    return string[0] && string[1];
}

static void write_answer(int peer, const struct string_list *answer) {
    struct buffer bytes = {0};
    for (size_t i = 0; i < answer->count; i++)
        buffer_append(&bytes, answer->items[i], strlen(answer->items[i]) + 1);
    ssize_t sent = 0;
    for (size_t done = 0; done < bytes.size && sent >= 0; done += (size_t)sent)
        sent = TEMP_FAILURE_RETRY(send(peer, bytes.bytes + done, bytes.size - done, MSG_NOSIGNAL));
    buffer_deinit(&bytes);
}

/* This blocks, which is harmless: a tool sends its question at once and does nothing but wait for the answer. */
static void serve(struct intercept_server *server, int peer) {
    struct buffer question = {0};
    char chunk[16384];
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(peer, chunk, sizeof chunk))) > 0;)
        buffer_append(&question, chunk, (size_t)size);
    struct string_list strings = {0}, answer = {0};
    for (size_t at = 0; at < question.size; at += strlen(question.bytes + at) + 1)
        list_push(&strings, question.bytes + at);
    struct tool_call call = {0};
    if (read_call(&strings, &call))
        interceptor_answer(server->interceptor, &call, &answer);
    write_answer(peer, &answer);
    list_clear(&call.variables);
    list_deinit(&answer, free);
    list_clear(&strings);
    buffer_deinit(&question);
}

static void on_connection(uv_poll_t *listener, int status, int events) {
    (void)status, (void)events;
    struct intercept_server *server = listener->data;
    int peer = accept4(server->socket, NULL, NULL, SOCK_CLOEXEC);
    if (peer < 0)
        return;
    if (wire_peer_is_user(peer))
        serve(server, peer);
    close(peer);
}

/* LD_PRELOAD has no way to quote a space or a colon, so the library goes by a link. Returns an error, or null. */
static char *make_folder(const char *folder) {
    char *library = path_in_installation("lib/" BUILD_LIBRARY), *link = string_format("%s/%s", folder, BUILD_LIBRARY);
    char *error = NULL;
    folder_remove(folder);
    if (access(library, R_OK) != 0)
        error = string_format("%s can't be read: %s. Install Graft again.", library, strerror(errno));
    else if (mkdir(folder, 0700) != 0 || symlink(library, link) != 0)
        error =
            string_format("%s can't be made: %s. Check that /tmp is writable and has room.", folder, strerror(errno));
    free(link);
    free(library);
    return error;
}

static int listen_in(const char *folder, char **error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", folder, BUILD_SOCKET);
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor >= 0 && bind(descriptor, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(descriptor, SOMAXCONN) == 0)
        return descriptor;
    *error = string_format("Can't listen on %s: %s.", address.sun_path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

struct intercept_server *intercept_server_create(uv_loop_t *loop, struct interceptor *interceptor, char **error) {
    char parent[WIRE_FOLDER_SIZE];
    if (!wire_folder(parent)) {
        *error = string_format("%s is not a private folder of yours. Remove it, or run `chmod 700` on it.", parent);
        return NULL;
    }
    char *folder = string_format("%s/build-%d", parent, getpid());
    *error = make_folder(folder);
    int descriptor = *error ? -1 : listen_in(folder, error);
    if (descriptor < 0) {
        folder_remove(folder);
        free(folder);
        return NULL;
    }
    struct intercept_server *server = memory_alloc(sizeof *server);
    *server = (struct intercept_server){.interceptor = interceptor, .folder = folder, .socket = descriptor};
    uv_poll_init(loop, &server->listener, descriptor);
    server->listener.data = server;
    uv_poll_start(&server->listener, UV_READABLE, on_connection);
    return server;
}

void intercept_server_destroy(struct intercept_server *server) {
    if (!server)
        return;
    handle_close_and_free(&server->listener);
    close(server->socket);
    folder_remove(server->folder);
    free(server->folder);
}

/* The library comes first in the list. Otherwise, if another `graft build` runs this one, that would get the
 * questions. */
char *intercept_server_variable(const struct intercept_server *server) {
    const char *others = getenv("LD_PRELOAD");
    return string_format("LD_PRELOAD=%s/%s%s%s", server->folder, BUILD_LIBRARY, others ? ":" : "",
                         others ? others : "");
}
