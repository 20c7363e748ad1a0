/* Tells whether code or data in a new object means the same as code or data in a loaded image. Plain bytes compare as
 * they are. Pointers compare by the function or variable that they lead to, or, if the target has no name, by its
 * contents. */
#pragma once

#include "patch/code/relocation_target.h"

/* Set the first three fields, and leave the rest zeroed. */
struct comparison {
    const struct plan *plan;
    const struct planned_unit *unit;
    struct image *image;
    struct number_by_number visited; /* object address -> the address in the game that it is being compared with */
    unsigned depth;
};

void comparison_deinit(struct comparison *comparison);
/* `fresh` is an address in the unit's object (see object.h), and `old` an address in the game. */
bool compare_range(struct comparison *comparison, uint64_t fresh, uint64_t old, uint64_t size);
/* Compares the two pointers at those addresses, and the whole strings that they point at. compare_range() alone can't
 * tell where a string ends. A character has `width` bytes, at most 4. */
bool compare_strings(struct comparison *comparison, uint64_t fresh, uint64_t old, uint64_t width);
