/* A snippet is a shared object with a function to call once, at the safe point. No other thread is paused for it.
 *
 *     runtime                          bridge
 *     SNIPPET_WANTED         ->                      only if the game asks for one: a path with its NUL
 *                            <-        SNIPPET_RUN
 *     SNIPPET_LOADED         ->                      a struct wire_loaded
 *     SNIPPET_RAN            ->
 */
#pragma once

#include "wire/wire.h"

enum {
    WIRE_SNIPPET_WANTED = WIRE_SNIPPET_FIRST,
    WIRE_SNIPPET_RUN,
    WIRE_SNIPPET_LOADED,
    WIRE_SNIPPET_RAN
};

enum {
    WIRE_SNIPPET_OUTPUT_LIMIT = 1 << 20
};

/* The path follows, with its NUL. */
struct wire_snippet_run {
    uint64_t entry; /* in the file */
};

/* What it printed follows, up to the limit. */
struct wire_snippet_ran {
    uint32_t returned; /* rather than crashed */
    uint32_t cut;      /* it printed more */
};
