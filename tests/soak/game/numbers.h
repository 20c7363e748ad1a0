/* What the game and its model agree on. */
#pragma once

enum {
    /* The entities, in the order of their ids. */
    IN_ARRAY = 3,
    ON_HEAP = 3,
    WORKERS = 4,
    ENTITIES = IN_ARRAY + ON_HEAP + WORKERS + 1, /* the last is the coroutine's */

    VALUE_LIMIT = 101, /* so that a value fits in a field of any type */
    DIALS = 3
};

/* The places that can crash, in the order that a frame reaches them. */
enum site {
    MAIN_GUARDED,
    MAIN_UNGUARDED,
    WORKER_GUARDED,
    WORKER_UNGUARDED,
    SCRIPT_GUARDED,
    SITE_COUNT
};

enum crash {
    NO_CRASH,
    NULL_WRITE,
    DIVISION_BY_ZERO,
    ABORT,
    BAD_CALL,
    ILLEGAL_INSTRUCTION,
    STACK_OVERFLOW,
    CRASH_COUNT
};
