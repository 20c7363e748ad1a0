/* Sends and receives messages on the socket to the bridge. Senders share a spin lock, since a mutex can't be used in a
 * signal handler. */
#include "core/channel.h"

#include "system/process.h"
#include "system/signals.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PART_LIMIT = 8,

    STALL_SECONDS = 10
};

static _Atomic int bridge = -1;
static atomic_flag sending = ATOMIC_FLAG_INIT;

void channel_open(int socket) {
    /* A bridge that has stopped reading must not hang the game. */
    struct timeval timeout = {.tv_sec = STALL_SECONDS};
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    bridge = descriptor_set_aside(socket);
}

void channel_close(void) {
    int socket = atomic_exchange(&bridge, -1);
    if (socket >= 0)
        close(socket);
}

int channel_socket(void) {
    return bridge;
}

bool channel_is_connected(void) {
    return bridge >= 0;
}

static bool send_whole(int socket, struct msghdr *message) {
    while (message->msg_iovlen) {
        ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(socket, message, MSG_NOSIGNAL));
        if (sent < 0) {
            shutdown(socket, SHUT_RDWR);
            return false;
        }
        message->msg_controllen = 0;
        size_t done = (size_t)sent;
        for (; message->msg_iovlen && done >= message->msg_iov->iov_len; message->msg_iov++, message->msg_iovlen--)
            done -= message->msg_iov->iov_len;
        if (message->msg_iovlen) {
            message->msg_iov->iov_base = (char *)message->msg_iov->iov_base + done;
            message->msg_iov->iov_len -= done;
        }
    }
    return true;
}

static bool send_message(uint32_t kind, const struct iovec *parts, int count, struct msghdr message) {
    if (count >= PART_LIMIT || !channel_is_connected())
        return false;
    struct wire_header header = {.kind = kind};
    struct iovec all[PART_LIMIT] = {{&header, sizeof header}};
    for (int i = 0; i < count; i++) {
        all[i + 1] = parts[i];
        header.size += (uint32_t)parts[i].iov_len;
    }
    message.msg_iov = all;
    message.msg_iovlen = (size_t)count + 1;

    /* With all signals blocked, the holder of the lock can be neither paused nor re-entered. */
    int saved_errno = errno;
    sigset_t mask;
    signals_block_all(&mask);
    while (atomic_flag_test_and_set(&sending))
        sched_yield();
    bool sent = send_whole(bridge, &message);
    atomic_flag_clear(&sending);
    signals_set_mask(&mask, NULL);
    errno = saved_errno;
    return sent;
}

bool channel_send(uint32_t kind, const struct iovec *parts, int count) {
    return send_message(kind, parts, count, (struct msghdr){0});
}

bool channel_send_hello(const struct wire_hello *hello, int memory) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof memory)] = {0};
    struct msghdr message = {.msg_control = control, .msg_controllen = memory < 0 ? 0 : sizeof control};
    struct cmsghdr rights = {.cmsg_len = CMSG_LEN(sizeof memory), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(control, &rights, sizeof rights);
    memcpy(control + CMSG_LEN(0), &memory, sizeof memory);
    return send_message(WIRE_HELLO, &(struct iovec){(void *)hello, sizeof *hello}, 1, message);
}

static bool receive_whole(void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(recv(bridge, (char *)bytes + done, size - done, MSG_WAITALL));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

/* The zeroed bytes after the body end any string in it, and let a reader take a struct wire_request or wire_commit from
 * a message that is too short. */
static size_t mapping_size(struct wire_header header) {
    return sizeof(struct message) + header.size + sizeof(struct wire_request);
}

struct message *channel_receive(void) {
    struct wire_header header;
    if (!receive_whole(&header, sizeof header) || header.size > WIRE_SIZE_LIMIT)
        return NULL;
    struct message *message =
        mmap(NULL, mapping_size(header), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (message == MAP_FAILED)
        return NULL;
    message->header = header;
    if (receive_whole(message->body, header.size))
        return message;
    message_destroy(message);
    return NULL;
}

void message_destroy(struct message *message) {
    if (message)
        munmap(message, mapping_size(message->header));
}
