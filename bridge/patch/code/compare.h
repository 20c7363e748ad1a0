/* Whether a part of a new object means the same as a part of a loaded image. Bytes compare as they are; pointers
 * compare by what they name, or, if that has no name, by its contents. */
#pragma once

#include "patch/code/target.h"

struct comparison {
    const struct plan *plan;
    const struct planned_unit *unit;
    struct image *image;
    struct number_by_number visited; /* made-up address -> the address in the image that it is being compared with */
    unsigned depth;
};

void comparison_deinit(struct comparison *comparison);
/* `fresh` is a made-up address of the unit's object, and `old` an address in the game. */
bool compare_range(struct comparison *comparison, uint64_t fresh, uint64_t old, uint64_t size);
/* The same for two pointers to text, whose ends the object alone doesn't show. A character has `width` bytes, at
 * most 4. */
bool compare_strings(struct comparison *comparison, uint64_t fresh, uint64_t old, uint64_t width);
