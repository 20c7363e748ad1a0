/* Prints a value in the game's memory by its type in the debug info, much as an initializer would have it. Long
 * values are cut short. */
#pragma once

#include "base/buffer.h"
#include "binary/program/program.h"
#include "game/game.h"
#include "patch/data/catalog.h"

/* `type_variable` is a variable whose type is a pointer to the value's. The caller frees the result. */
char *value_describe(struct program *program, struct game *game, Dwarf_Die *type_variable, uint64_t address);

/* The rest is for printers of a library's classes, such as libstdcxx.c. Each function appends to `text`. */

struct printer {
    struct program *program;
    struct game *game;
    struct catalogs catalogs; /* owns the types */
    struct buffer text;
    unsigned depth;
};

void print_value(struct printer *printer, struct type *type, uint64_t address);
/* At most `room` bytes, in quotes. */
void print_text(struct printer *printer, uint64_t address, uint64_t room, bool ends_at_nul);
/* If the pointer is the whole result, its target's value follows it. */
void print_pointer(struct printer *printer, struct type *target, uint64_t pointer);
/* Prints what comes before a sequence's element. At the end, or once enough are shown, it closes the sequence and
 * returns false. */
bool print_next(struct printer *printer, uint64_t index, uint64_t count);
void print_array(struct printer *printer, struct type *element, uint64_t address, uint64_t count);
