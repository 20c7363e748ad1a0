/* The service thread waits for a bridge, reads its messages and loads generations, so that the game's own threads stop
 * only for the commit itself. Work that must run on the game's thread is handed to the safe point. */
#include "core/service.h"

#include "core/assets.h"
#include "core/callbacks.h"
#include "core/channel.h"
#include "core/fork.h"
#include "core/images.h"
#include "core/pause.h"
#include "core/safe_point.h"
#include "core/snippet.h"
#include "crash/guard.h"
#include "crash/verdict.h"
#include "resume/return_traps.h"
#include "system/patch.h"
#include "system/process.h"
#include "system/signals.h"
#include "wire/asset.h"
#include "wire/crash.h"
#include "wire/folder.h"
#include "wire/snippet.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    IDLE_MS = 250
};

static struct sockaddr_un own_address;
static int listener = -1;
static _Atomic int thread_id;
static _Atomic uint64_t thread_pointer;
static bool has_first_bridge; /* still connected to the bridge that started the game */

int service_thread(void) {
    return thread_id;
}

uint64_t service_thread_pointer(void) {
    return thread_pointer;
}

static void send_hello(int socket) {
    static uint32_t bridge_count;
    channel_open(socket);
    struct wire_hello hello = {.version = WIRE_VERSION,
                               .pid = getpid(),
                               .commits = pause_commit_count(),
                               .earlier_bridges = bridge_count++,
                               .runtime_code = (uintptr_t)send_hello,
                               .crash_state = (uintptr_t)&shared_crash_state,
                               .resume_state = (uintptr_t)&shared_resume_state};
    safe_point_describe(&hello);
    channel_send_hello(&hello, patch_descriptor());
}

/* The bridge that started the game outlives it, unless that bridge is killed. Then only the runtime can tell the
 * user. */
static void tell_of_lost_bridge(void) {
    char remedy[64] = "Restart it to reload again", line[160];
    if (listener >= 0)
        snprintf(remedy, sizeof remedy, "Run `graft attach %d` to reload again", getpid());
    int size = snprintf(line, sizeof line, "graft: Graft has ended, and the game runs on without it. %s.\n", remedy);
    ssize_t ignored = write(STDERR_FILENO, line, (size_t)size);
    (void)ignored;
}

static void lose_bridge(void) {
    struct pollfd end = {.fd = channel_socket()};
    poll(&end, 1, 0);
    channel_close();
    safe_point_withdraw(UINT32_MAX);
    pause_cancel();
    images_proceed(UINT32_MAX);
    snippet_note_seen();
    verdict_cancel();
    if (has_first_bridge && (end.revents & POLLHUP))
        tell_of_lost_bridge();
    has_first_bridge = false;
}

static void accept_bridge(void) {
    int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (socket < 0)
        return;
    if (channel_is_connected() || !wire_peer_is_user(socket)) {
        close(socket);
        return;
    }
    send_hello(socket);
    forks_hold();
    images_report(true);
    forks_release();
    assets_announce();
}

/* Returns whether another module has taken the message over, and will destroy it. */
static bool dispatch(struct message *message) {
    struct wire_request request;
    memcpy(&request, message->body, sizeof request);
    switch (message->header.kind) {
    case WIRE_PREPARE:
    case WIRE_COMMIT:
    case WIRE_RESUME:
        pause_deliver(message);
        return true;
    case WIRE_ASSET_BATCH:
        assets_take(message);
        return true;
    case WIRE_SNIPPET_RUN:
        snippet_load(message);
        return true;
    case WIRE_PROCEED:
        images_proceed(request.serial);
        break;
    case WIRE_LOAD:
        images_load_generation(message->body);
        break;
    case WIRE_UNLOAD:
        images_unload_generation();
        break;
    case WIRE_SET_VISIBILITY:
        images_set_visibility((const struct wire_set_visibility *)message->body);
        break;
    case WIRE_RESERVE_STORAGE:
        resume_reserve_storage();
        break;
    case WIRE_WRITE:
        patch_apply(message->body, message->header.size);
        break;
    case WIRE_DROP_CALLBACKS:
        callbacks_drop((const uint64_t *)message->body, message->header.size / sizeof(uint64_t));
        break;
    case WIRE_SNIPPET_SEEN:
        snippet_note_seen();
        break;
    case WIRE_PAUSE:
        safe_point_request(request.serial, request.now);
        break;
    case WIRE_VERDICT:
        verdict_receive(message->body, message->header.size);
        break;
    }
    return false;
}

static void handle(struct message *message) {
    uint32_t kind = message->header.kind;
    bool uses_dynamic_linker =
        kind == WIRE_LOAD || kind == WIRE_UNLOAD || kind == WIRE_SNIPPET_RUN || kind == WIRE_SET_VISIBILITY;
    if (uses_dynamic_linker)
        forks_hold();
    if (!dispatch(message))
        message_destroy(message);
    forks_release();
}

static bool poll_sockets(int ms, bool accepting) {
    struct pollfd sockets[] = {{.fd = channel_socket(), .events = POLLIN},
                               {.fd = accepting ? listener : -1, .events = POLLIN}};
    if (poll(sockets, 2, ms) <= 0)
        return false;
    if (sockets[0].revents) {
        struct message *message = channel_receive();
        if (message)
            handle(message);
        else
            lose_bridge();
    } else if (sockets[1].revents & POLLNVAL) {
        listener = -1; /* the game has closed all descriptors */
    } else {
        accept_bridge();
    }
    return true;
}

void service_handle_one(int ms) {
    poll_sockets(ms, false);
}

static void *serve(void *unused) {
    signals_block_all_but_libcs();
    process_name_thread("graft");
    thread_pointer = (uint64_t)pthread_self();
    thread_id = gettid();
    for (;;) {
        /* A new bridge has to know whether a commit of the last one has gone in. */
        if (poll_sockets(IDLE_MS, !pause_is_committing()) || safe_point_is_occupied())
            continue;
        /* After pthread_exit() in main(), the game ends with its last thread. This one must not keep it alive. */
        if (process_is_last_thread())
            exit(0);
        if (forks_try_hold())
            images_report(false);
        forks_release();
    }
    return unused;
}

static void listen_for_bridges(void) {
    char folder[WIRE_FOLDER_SIZE];
    if (!wire_folder(folder))
        return;
    own_address.sun_family = AF_UNIX;
    snprintf(own_address.sun_path, sizeof own_address.sun_path, "%s/game-%d", folder, getpid());
    unlink(own_address.sun_path);
    listener = descriptor_set_aside(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (bind(listener, (struct sockaddr *)&own_address, sizeof own_address) < 0 || listen(listener, 4) < 0) {
        close(listener);
        listener = -1;
    }
}

static void connect_to(const char *bridge) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", bridge);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return;
    if (wire_connect(connection, &address))
        send_hello(connection);
    else
        close(connection);
}

bool service_start(const char *bridge) {
    listen_for_bridges();
    if (bridge)
        connect_to(bridge);
    bool connected = has_first_bridge = channel_is_connected();
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve, NULL) != 0) {
        service_unlink_socket();
        service_close_sockets();
        return false;
    }
    pthread_detach(thread);
    return connected;
}

void service_unlink_socket(void) {
    if (listener >= 0)
        unlink(own_address.sun_path);
}

void service_close_sockets(void) {
    if (listener >= 0)
        close(listener);
    listener = -1;
    channel_close();
    safe_point_withdraw(UINT32_MAX);
}
