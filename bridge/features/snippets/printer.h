/* What value.c, which prints the language's own types, shares with library.c, which prints the standard library's. */
#pragma once

#include "base/buffer.h"
#include "game/game.h"
#include "patch/data/catalog.h"

struct printer {
    struct program *program;
    struct game *game;
    struct catalogs catalogs; /* which owns the types */
    struct buffer text;
    unsigned depth;
};

void print_value(struct printer *printer, struct type *type, uint64_t address);
/* At most `room` bytes, in quotes. */
void print_text(struct printer *printer, uint64_t address, uint64_t room, bool ends_at_nul);
/* With its target's value, if it is the whole result. */
void print_pointer(struct printer *printer, struct type *target, uint64_t pointer);
/* Begins a sequence's element. Returns false if there have been enough, and has then said how many there are. */
bool print_next(struct printer *printer, uint64_t index, uint64_t count);
void print_array(struct printer *printer, struct type *element, uint64_t address, uint64_t count);

/* Returns false, having printed nothing, unless it is one of libstdc++'s classes that it knows. */
bool print_library_class(struct printer *printer, struct type *type, uint64_t address);
