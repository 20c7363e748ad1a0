/* The socket is polled rather than wrapped in a libuv stream, because the first message carries a descriptor of the
 * game's memory, and libuv receives only descriptors of sockets. */
#include "game/game.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "wire/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

struct endpoint {
    uv_poll_t poll;
    int descriptor;
};

struct game {
    uv_loop_t *loop;
    struct game_hooks hooks;
    struct endpoint *listener, *connection;
    struct buffer incoming, outgoing;
    struct wire_hello hello;
    int memory; /* the game's /proc/self/mem, or -1 */
    struct target_memory target;
};

static void free_endpoint(uv_handle_t *handle) {
    free(handle);
}

static struct endpoint *endpoint_create(struct game *game, int descriptor, uv_poll_cb on_ready) {
    struct endpoint *endpoint = memory_alloc(sizeof *endpoint);
    endpoint->descriptor = descriptor;
    uv_poll_init(game->loop, &endpoint->poll, descriptor);
    endpoint->poll.data = game;
    uv_poll_start(&endpoint->poll, UV_READABLE, on_ready);
    return endpoint;
}

static void endpoint_destroy(struct endpoint **endpoint) {
    if (!*endpoint)
        return;
    uv_close((uv_handle_t *)&(*endpoint)->poll, free_endpoint);
    close((*endpoint)->descriptor);
    *endpoint = NULL;
}

static void disconnect(struct game *game, const char *reason) {
    endpoint_destroy(&game->connection);
    game->hooks.lost(game->hooks.user, reason);
}

static void take_hello(struct game *game, struct wire_header header, const char *body) {
    if (header.kind == WIRE_HELLO && header.size == sizeof game->hello)
        memcpy(&game->hello, body, sizeof game->hello);
    if (game->hello.version != WIRE_VERSION)
        disconnect(game, "it has loaded libgraft.so from another version of Graft");
    else if (game->memory < 0)
        disconnect(game, "it can't open /proc/self/mem");
    else
        game->hooks.connected(game->hooks.user);
}

static void dispatch(struct game *game) {
    struct wire_header header;
    while (game->connection && game->incoming.size >= sizeof header) {
        memcpy(&header, game->incoming.bytes, sizeof header);
        if (header.size > WIRE_SIZE_LIMIT) {
            disconnect(game, "it sent a message of more than 1 GiB");
            return;
        }
        if (game->incoming.size - sizeof header < header.size)
            return;
        char *body = memory_copy(game->incoming.bytes + sizeof header, header.size);
        buffer_consume(&game->incoming, sizeof header + header.size);
        if (game->hello.version)
            game->hooks.message(game->hooks.user, header.kind, body, header.size);
        else
            take_hello(game, header, body);
        free(body);
    }
}

void game_drain(struct game *game) {
    while (game->connection) {
        char chunk[65536];
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
        struct msghdr message = {.msg_iov = &(struct iovec){chunk, sizeof chunk},
                                 .msg_iovlen = 1,
                                 .msg_control = control,
                                 .msg_controllen = game->memory < 0 ? sizeof control : 0};
        ssize_t got = TEMP_FAILURE_RETRY(recvmsg(game->connection->descriptor, &message, MSG_CMSG_CLOEXEC));
        if (got < 0 && errno == EAGAIN)
            return;
        if (got <= 0) {
            disconnect(game, NULL);
            return;
        }
        struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        if (rights && rights->cmsg_type == SCM_RIGHTS)
            memcpy(&game->memory, CMSG_DATA(rights), sizeof game->memory);
        buffer_append(&game->incoming, chunk, (size_t)got);
        dispatch(game);
    }
}

static void on_connection_ready(uv_poll_t *poll, int status, int events);

static void flush(struct game *game) {
    ssize_t sent = send(game->connection->descriptor, game->outgoing.bytes, game->outgoing.size, MSG_NOSIGNAL);
    if (sent > 0)
        buffer_consume(&game->outgoing, (size_t)sent);
    else if (errno != EAGAIN && errno != EINTR)
        buffer_deinit(&game->outgoing); /* reading will find the end */
    uv_poll_start(&game->connection->poll, UV_READABLE | (game->outgoing.size ? UV_WRITABLE : 0), on_connection_ready);
}

static void on_connection_ready(uv_poll_t *poll, int status, int events) {
    struct game *game = poll->data;
    if (status == 0 && (events & UV_WRITABLE))
        flush(game);
    game_drain(game);
    if (status < 0 && game->connection)
        disconnect(game, NULL);
}

static void on_listener_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    struct game *game = poll->data;
    int descriptor = accept4(game->listener->descriptor, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (descriptor < 0)
        return;
    if (!wire_peer_is_user(descriptor)) {
        close(descriptor);
        return;
    }
    endpoint_destroy(&game->listener);
    game->connection = endpoint_create(game, descriptor, on_connection_ready);
}

static bool read_target(void *game, uint64_t address, void *bytes, size_t size) {
    return game_read(game, address, bytes, size);
}

static struct game *open_socket(uv_loop_t *loop, const char *path, bool listens, struct game_hooks hooks) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    const struct sockaddr *name = (const struct sockaddr *)&address;
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0)
        return NULL;
    if (listens ? bind(descriptor, name, sizeof address) < 0 || listen(descriptor, 1) < 0
                : !wire_connect(descriptor, &address)) {
        int error = errno;
        close(descriptor);
        errno = error;
        return NULL;
    }
    struct game *game = memory_alloc(sizeof *game);
    *game = (struct game){.loop = loop, .hooks = hooks, .memory = -1, .target = {game, read_target}};
    if (listens)
        game->listener = endpoint_create(game, descriptor, on_listener_ready);
    else
        game->connection = endpoint_create(game, descriptor, on_connection_ready);
    return game;
}

struct game *game_listen(uv_loop_t *loop, const char *path, struct game_hooks hooks) {
    return open_socket(loop, path, true, hooks);
}

struct game *game_connect(uv_loop_t *loop, const char *path, struct game_hooks hooks) {
    return open_socket(loop, path, false, hooks);
}

void game_destroy(struct game *game) {
    if (!game)
        return;
    endpoint_destroy(&game->listener);
    endpoint_destroy(&game->connection);
    if (game->memory >= 0)
        close(game->memory);
    buffer_deinit(&game->incoming);
    buffer_deinit(&game->outgoing);
    free(game);
}

void game_send(struct game *game, enum wire_kind kind, const void *body, size_t size) {
    if (!game->connection)
        return;
    buffer_append(&game->outgoing, &(struct wire_header){kind, (uint32_t)size}, sizeof(struct wire_header));
    buffer_append(&game->outgoing, body, size);
    flush(game);
}

bool game_read(struct game *game, uint64_t address, void *bytes, size_t size) {
    return pread(game->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

bool game_write(struct game *game, uint64_t address, const void *bytes, size_t size) {
    if (pwrite(game->memory, bytes, size, (off_t)address) == (ssize_t)size)
        return true;
    /* The kernel may keep this process from writing to a read-only page. The runtime can write there, and does so
     * before it reads the next message. */
    struct buffer body = {0};
    buffer_append(&body, &(struct wire_write){.address = address, .size = (uint32_t)size}, sizeof(struct wire_write));
    char *copy = buffer_append(&body, NULL, wire_padded(size));
    bool is_possible = game->connection && game_read(game, address, copy, size);
    memcpy(copy, bytes, size);
    if (is_possible)
        game_send(game, WIRE_WRITE, body.bytes, body.size);
    buffer_deinit(&body);
    return is_possible;
}

bool game_apply_now(struct game *game, const struct commit *commit) {
    bool good = true;
    for (size_t at = 0; at < commit->writes.size && good;) {
        const struct wire_write *write = (const struct wire_write *)(commit->writes.bytes + at);
        good = game_write(game, write->address, write + 1, write->size);
        at += sizeof *write + wire_padded(write->size);
    }
    return good;
}

static void write_page(void *game, uint64_t address, const void *bytes, size_t size) {
    game_write(game, address, bytes, size);
}

void game_write_pages(struct game *game, struct pages *pages) {
    pages_flush(pages, write_page, game);
}

const struct target_memory *game_memory(struct game *game) {
    return &game->target;
}

const struct wire_hello *game_hello(const struct game *game) {
    return &game->hello;
}
