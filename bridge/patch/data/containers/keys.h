/* A set or a map has placed each element by its key, and a migration doesn't place them again. So an edit must not
 * change a key's hash, or the order of the keys in a tree. */
#pragma once

#include "patch/data/conversions.h"

/* Forbids the conversion of a set or a map whose keys would change in that way. */
void keys_check(struct conversions *conversions, struct conversion *conversion);
