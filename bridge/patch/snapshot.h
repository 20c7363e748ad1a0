/* The game as it stands at one pause. It is valid until the game is told to go on. */
#pragma once

#include "binary/program/program.h"
#include "binary/stack.h"
#include "wire/resume.h"
#include "wire/wire.h"

DEFINE_LIST(wire_code_trap_list, struct wire_code_trap);

struct snapshot {
    const struct wire_hello *hello;
    const struct wire_paused *pause;
    const struct wire_thread *threads; /* then the suspended coroutines */
    const struct stack *stacks;        /* one for each of those; none if a thread would not stop */
    size_t stack_count;
    bool at_safe_point;                /* the first thread is there; otherwise all are wherever they were */
    bool has_safe_point;               /* the game has one at all */
    const struct definition *entering; /* the game's own function at whose entry the safe point is, or null */
    const struct target_memory *memory;
    /* See struct transfer_request. It is the one thing that planning may change in the game's process. */
    bool (*make_stack_room)(void *user, uint64_t address, uint64_t size);
    void *user;
    uint64_t now; /* in milliseconds */
};
