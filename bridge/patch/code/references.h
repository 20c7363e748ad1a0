/* Finds the running code that uses a function or variable. */
#pragma once

#include "binary/program/program.h"

/* Whether the code from `start` to `end` in `image` may refer to the function or variable. */
bool code_refers_to(struct image *image, uint64_t start, uint64_t end, const struct identity *identity);
/* Adds the units whose current code may refer to the function or variable. It errs on the side of too many. */
void find_referring_units(struct program *program, const struct identity *identity, struct live_unit_list *units);
