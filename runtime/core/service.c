/* The runtime's one thread. It waits for a bridge, reads its messages, and loads generations, so that the game's own
 * threads stop only for the switch itself. */
#include "core/core.h"
#include "wire/asset.h"
#include "wire/folder.h"
#include "wire/snippet.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/un.h>

enum {
    IDLE_MS = 250
};

static struct sockaddr_un own_address;
static int listener = -1;
static _Atomic int thread_id;
static _Atomic uint64_t thread_pointer;
static bool has_first_bridge; /* the one that started the game */

int service_thread(void) {
    return thread_id;
}

uint64_t service_thread_pointer(void) {
    return thread_pointer;
}

static void greet(int socket) {
    static uint32_t bridge_count;
    channel_open(socket);
    struct wire_hello hello = {.version = WIRE_VERSION,
                               .pid = getpid(),
                               .commits = exchange_commit_count(),
                               .earlier_bridges = bridge_count++,
                               .runtime_code = (uintptr_t)greet,
                               .crash_state = crash_state(),
                               .resume_state = resume_state()};
    safe_point_describe(&hello);
    channel_send_hello(&hello, patch_descriptor());
}

/* That bridge ends after the game unless it is killed, and then nobody else can tell the user. */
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
    exchange_cancel();
    images_proceed(UINT32_MAX);
    snippet_note_seen();
    crash_bridge_lost();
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
    greet(socket);
    forks_hold();
    images_report(true);
    forks_release();
    assets_announce();
}

static void handle(struct message *message) {
    struct wire_request order;
    memcpy(&order, message->body, sizeof order);
    uint32_t kind = message->header.kind;
    if (kind == WIRE_PREPARE || kind == WIRE_COMMIT || kind == WIRE_RESUME) {
        exchange_deliver(message);
        return;
    }
    if (kind == WIRE_ASSET_BATCH || kind == WIRE_SNIPPET_RUN) {
        (kind == WIRE_ASSET_BATCH ? assets_take : snippet_load)(message);
        return;
    }
    if (kind == WIRE_LOAD || kind == WIRE_UNLOAD || kind == WIRE_SNIPPET_RUN)
        forks_hold();
    if (kind == WIRE_PROCEED)
        images_proceed(order.serial);
    else if (kind == WIRE_LOAD)
        images_load_generation(message->body);
    else if (kind == WIRE_SET_VISIBILITY)
        images_relist((const struct wire_set_visibility *)message->body);
    else if (kind == WIRE_RESERVE_STORAGE)
        resume_reserve();
    else if (kind == WIRE_UNLOAD)
        images_unload_generation();
    else if (kind == WIRE_WRITE)
        patch_apply(message->body, message->header.size);
    else if (kind == WIRE_DROP_CALLBACKS)
        callbacks_forget((const uint64_t *)message->body, message->header.size / sizeof(uint64_t));
    else if (kind == WIRE_SNIPPET_SEEN)
        snippet_note_seen();
    else if (kind == WIRE_PAUSE)
        safe_point_request(order.serial, order.now);
    else if (kind >= WIRE_CRASH_FIRST && kind <= WIRE_CRASH_LAST)
        crash_receive(kind, message->body, message->header.size);
    forks_release();
    message_destroy(message);
}

static bool turn(int ms, bool accepting) {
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

void service_turn(int ms) {
    turn(ms, false);
}

/* A game that leaves main() through pthread_exit() ends with its last thread, which this one must not prevent. The
 * ended main thread stays listed, without an executable. */
static bool is_last_thread(void) {
    struct stat status;
    char byte;
    return readlink("/proc/self/exe", &byte, 1) < 0 && stat("/proc/self/task", &status) == 0 && status.st_nlink == 4;
}

static void *serve(void *unused) {
    uint64_t everything = ~(uint64_t)0, for_libc = (uint64_t)3 << 31; /* signals 32 and 33 */
    everything &= ~for_libc;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &everything, NULL, sizeof everything);
    prctl(PR_SET_NAME, "graft");
    thread_pointer = (uint64_t)pthread_self();
    thread_id = gettid();
    for (;;) {
        /* A new bridge has to know whether a commit of the last one has gone in. */
        if (turn(IDLE_MS, !exchange_is_committing()) || safe_point_is_occupied())
            continue;
        if (is_last_thread())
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
        greet(connection);
    else
        close(connection);
}

/* Returns whether the game is connected to the bridge that started it. */
bool service_start(const char *bridge) {
    listen_for_bridges();
    if (bridge)
        connect_to(bridge);
    bool connected = has_first_bridge = channel_is_connected();
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve, NULL) != 0) {
        service_stop();
        service_forget();
        return false;
    }
    pthread_detach(thread);
    return connected;
}

void service_stop(void) {
    if (listener >= 0)
        unlink(own_address.sun_path);
}

void service_forget(void) {
    if (listener >= 0)
        close(listener);
    listener = -1;
    channel_close();
    safe_point_withdraw(UINT32_MAX);
}
