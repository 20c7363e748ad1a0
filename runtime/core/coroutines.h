/* The game's suspended ucontext coroutines, whose calls are under way just as those of threads are. */
#pragma once

#include "wire/wire.h"

#include <stdbool.h>
#include <stddef.h>

/* The coroutines that are suspended during one pause. */
struct coroutines {
    struct wire_thread *all;
    uint16_t count;
    bool some_unseen; /* there may be more, for which a table had no room */
};

/* Describes the suspended coroutines. `threads` are all of the game's threads, which must be paused. */
void coroutines_init(struct coroutines *found, const struct wire_thread *threads, size_t thread_count);
void coroutines_deinit(struct coroutines *found);
/* Call it after a migration, which may have moved the contexts. */
void coroutines_rehash(void);
/* Whether a thread at `pc` may be between two coroutines, where a pause would see neither. Safe in a signal handler. */
bool coroutines_may_be_switching(uint64_t pc);
