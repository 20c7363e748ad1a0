/* Patches the debug info of an object with continuations, so that it shows their locals as the user's source has
 * them. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"

#include <stdbool.h>

/* Changes `contents` in place. For each continuation, puts its number plus one into `numbers`, under the offset of its
 * DIE. Returns false if the object can't be read, or a local can't be described. */
bool debug_info_restore_locals(const char *path, struct buffer *contents, struct number_by_number *numbers);
