/* The messages that the editor, lldb-dap and the session have sent, in the order of their arrival.
 *
 * The callbacks of the event loop only put messages here. The adapter takes them one at a time from outside the
 * loop, so its handlers read as plain sequences: a handler that needs an answer runs the loop until the answer is
 * there, and whatever else arrives meanwhile waits in the queue. A session in this process shares the loop, and so
 * keeps working. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

enum sender {
    FROM_EDITOR = 1,
    FROM_LLDB = 2,
    FROM_SESSION = 4,
    FROM_TIMER = 8,
    FROM_ANYONE = 15
};

struct queued_message {
    enum sender sender;
    cJSON *message; /* null if the sender has gone */
    struct queued_message *next;
};

/* A zeroed queue is empty. */
struct message_queue {
    struct queued_message *first, *last;
};

/* Moves the members out of `message`, which may be null, and leaves it empty. */
void message_queue_put(struct message_queue *queue, enum sender sender, cJSON *message);
/* Removes and returns the oldest message from any of `senders`, or null. The caller destroys it. */
struct queued_message *message_queue_take(struct message_queue *queue, unsigned senders);
void message_queue_discard(struct message_queue *queue, unsigned senders);
void queued_message_destroy(struct queued_message *entry);
