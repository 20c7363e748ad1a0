/* A snippet is a shared object with a function to call once, at the safe point. No other thread is paused for it.
 *
 *     runtime                          bridge
 *     SNIPPET_WANTED         ->                      only if the game asks for one: a path with its NUL
 *                            <-        SNIPPET_RUN
 *     SNIPPET_LOADED         ->                      a struct wire_loaded
 *     SNIPPET_STARTED        ->                      the id (int32_t) of the safe point's thread
 *     SNIPPET_VALUE          ->                      only for an expression: the address (uint64_t) of its value,
 *                            <-        SNIPPET_SEEN  which the snippet keeps alive until the bridge has read it
 *     SNIPPET_RAN            ->
 */
#pragma once

#include "wire/wire.h"

enum {
    WIRE_SNIPPET_WANTED = WIRE_SNIPPET_FIRST,
    WIRE_SNIPPET_RUN,
    WIRE_SNIPPET_LOADED,
    WIRE_SNIPPET_RAN,
    WIRE_SNIPPET_STARTED,
    WIRE_SNIPPET_VALUE,
    WIRE_SNIPPET_SEEN
};

enum {
    WIRE_SNIPPET_OUTPUT_LIMIT = 1 << 20
};

/* The runtime's function that an expression's snippet calls with the address of its value. */
#define WIRE_SNIPPET_SHOW "graft_internal_show"

/* The functions to call follow, as addresses (uint64_t) before relocation: those that construct the snippet's globals,
 * then its entry. Then comes the path, with its NUL. */
struct wire_snippet_run {
    uint64_t call_count;
};

/* What the snippet has printed follows, up to the limit. */
struct wire_snippet_ran {
    uint32_t returned; /* rather than crashed */
    uint32_t cut;      /* the output was longer than the limit */
};
