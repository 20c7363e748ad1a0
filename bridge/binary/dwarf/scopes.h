/* The functions that an address is in, according to debug info: the one that has the frame, and any that were inlined
 * into it there. */
#pragma once

#include "binary/elf/image.h"
#include "report/diagnostic.h"

enum {
    SCOPE_LIMIT = 32
};

struct scopes {
    struct sources *sources;
    Dwarf_Die unit;
    Dwarf_Die functions[SCOPE_LIMIT]; /* outermost first: the one that has the frame, then the inlined ones */
    size_t count;
};

/* False if there is no debug info for the address, which is one in the game. `image` may be null. */
bool scopes_find(struct scopes *scopes, struct image *image, uint64_t address);
/* Where the inlined function at `index` was called. The caller frees the file, which is null if it is unknown. */
struct location scopes_call_site(struct scopes *scopes, size_t index);
