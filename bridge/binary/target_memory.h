/* Read access to the memory of the process being examined, which debuggers call the target. Code that only looks at the
 * game takes one of these, so it needs no connection to a game, and a test can pass it an array. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct target_memory {
    void *user;
    bool (*read)(void *user, uint64_t address, void *bytes, size_t size);
};

/* False unless the whole range is mapped. */
static inline bool target_read(const struct target_memory *memory, uint64_t address, void *bytes, size_t size) {
    return memory->read(memory->user, address, bytes, size);
}
