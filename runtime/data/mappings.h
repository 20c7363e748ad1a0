/* The process's address space, which tells what lies outside every variable and block. */
#pragma once

#include "data/pile.h"

#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uint64_t start, end;
    bool writable;
    bool anonymous;
    bool heap;  /* malloc() carves it up, so what is not a block in it has been freed */
    bool stack; /* so what is not a local in it is dead */
    bool searched;
    bool reached; /* the game's data points into it */
};

/* Fills the pile with the readable mappings, in order. */
bool mappings_read(struct pile *mappings);
struct mapping *mappings_find(const struct pile *mappings, uint64_t address);
/* Whether all of these bytes can be read, and written if that is asked. */
bool mappings_cover(const struct pile *mappings, uint64_t address, uint64_t size, bool writable);
