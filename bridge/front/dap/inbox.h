/* What the editor, lldb-dap and the session have sent, in the order it came.
 *
 * The loop's callbacks only put letters here. The adapter takes them one at a time from outside the loop, so its
 * handlers read as plain sequences: one that needs an answer turns the loop until it is there, and what else arrives
 * meanwhile waits its turn. A session in this process shares the loop, and so keeps working. */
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

struct letter {
    enum sender sender;
    cJSON *message; /* null if the sender has gone */
    struct letter *next;
};

/* A zeroed inbox is empty. */
struct inbox {
    struct letter *first, *last;
};

/* Moves the members out of `message`, which may be null, and leaves it empty. */
void inbox_put(struct inbox *inbox, enum sender sender, cJSON *message);
/* The oldest letter from any of `senders`, or null. The caller destroys it. */
struct letter *inbox_take(struct inbox *inbox, unsigned senders);
void inbox_discard(struct inbox *inbox, unsigned senders);
void letter_destroy(struct letter *letter);
