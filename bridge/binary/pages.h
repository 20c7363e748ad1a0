/* A cache of the memory of a stopped game, a page at a time, so that many small reads and writes cost few system calls.
 * Start with `struct pages pages = {.target = memory}`, and deinit it before the game goes on. */
#pragma once

#include "base/map.h"
#include "binary/target_memory.h"

DEFINE_MAP(page_by_number, uint64_t, struct page *);

struct pages {
    const struct target_memory *target;
    struct page_by_number copies; /* by page number */
};

/* False unless the whole range is mapped. */
bool pages_read(struct pages *pages, uint64_t address, void *bytes, size_t size);
/* Changes only the copy, and only where the range is mapped. */
void pages_write(struct pages *pages, uint64_t address, const void *bytes, size_t size);
/* Hands `write` each page that pages_write() has changed since the last flush. */
void pages_flush(struct pages *pages, void (*write)(void *user, uint64_t address, const void *bytes, size_t size),
                 void *user);
void pages_deinit(struct pages *pages);
