/* The socket to the bridge. Any thread may send, also from a signal handler. Only the service thread receives. */
#pragma once

#include "wire/wire.h"

#include <stdbool.h>
#include <sys/uio.h>

/* A received message. Each has a mapping of its own, because a paused thread may hold malloc()'s lock. */
struct message {
    struct wire_header header;
    char body[];
};

/* Takes over a connected socket. */
void channel_open(int socket);
void channel_close(void);
/* -1 if no bridge is connected. */
int channel_socket(void);
bool channel_is_connected(void);

/* Sends one message made of `count` parts, at most 7. False if there is no bridge. */
bool channel_send(uint32_t kind, const struct iovec *parts, int count);
/* Sends the HELLO, and with it the descriptor `memory` unless that is -1. */
bool channel_send_hello(const struct wire_hello *hello, int memory);
/* Blocks until a whole message has come. Null if the bridge has gone. */
struct message *channel_receive(void);
void message_destroy(struct message *message);
