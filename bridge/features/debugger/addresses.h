/* What a debugger has to know of an address in the game's code, such as a frame's or a breakpoint's. */
#pragma once

#include "binary/program/program.h"

struct address_description {
    bool known;          /* the address is in a unit with debug info */
    bool old;            /* a newer generation has replaced that unit */
    bool is_runtime;     /* the address is in libgraft.so */
    bool in_stub;        /* it is in the jumps that redirect a function to its new code */
    unsigned generation; /* that holds the address; 0 is the build */
    uint64_t body;       /* if a redirection may overwrite the address: the first instruction that is safe from that */
};

struct address_description address_describe(struct program *program, uint64_t address);

/* A retired generation is one that has been hidden from lldb: see reload/parts/debugger.c. */
struct retired_generation {
    const char *path;
    uint64_t bias;
};

/* Returns true if the address is in a retired generation that is not among `revealed`, and adds that to the list. */
bool address_reveal_retired(struct program *program, uint64_t address, struct image_list *revealed,
                            struct retired_generation *found);
