/* The memory of a game that stands still, a page at a time, so that many small reads and writes cost few system calls.
 * Start with `struct pages pages = {.game = game}`, and deinit it before the game goes on. */
#pragma once

#include "base/map.h"
#include "game/game.h"

DEFINE_MAP(page_by_number, uint64_t, struct page *);

struct pages {
    struct game *game;
    struct page_by_number copies; /* by private: page number */
};

/* False unless all of it is mapped. */
bool pages_read(struct pages *pages, uint64_t address, void *bytes, size_t size);
/* Changes the copy of what is mapped. The second writes the changed pages to the game. */
void pages_write(struct pages *pages, uint64_t address, const void *bytes, size_t size);
void pages_flush(struct pages *pages);
void pages_deinit(struct pages *pages);
