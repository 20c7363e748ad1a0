/* Makes the debug info of continuations tell of the locals as the source has them. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"

#include <stdbool.h>

/* Changes the contents of an object. Puts, under the offset of each continuation's DIE, its number plus one. Returns
 * false if the object can't be read, or a local can't be described. */
bool debug_info_restore_locals(const char *path, struct buffer *contents, struct number_by_number *numbers);
