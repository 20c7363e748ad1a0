/* A snapshot of the process's address space. It tells what kind of memory lies outside every variable and block. */
#pragma once

#include "data/scratch.h"

#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uint64_t start, end;
    bool writable;
    bool anonymous;
    bool heap;     /* malloc() manages it, so whatever is not a block in it has been freed */
    bool stack;    /* a thread's stack, so whatever is not a local in it is dead */
    bool searched; /* a stack whose live part has been searched for pointers */
    bool reached;  /* the game's data points into it */
};

typedef ARRAY_OF(struct mapping) mapping_array;

/* Lists the readable mappings, sorted by address. */
bool mappings_read(mapping_array *mappings, struct scratch *scratch);
/* Null if the address is in no readable mapping. */
struct mapping *mappings_find(const mapping_array *mappings, uint64_t address);
/* Whether all of these bytes can be read, and written if that is asked. */
bool mappings_cover(const mapping_array *mappings, uint64_t address, uint64_t size, bool writable);
