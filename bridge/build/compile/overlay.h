/* Unsaved texts that a compile sees in place of their files. A zeroed overlay is empty. */
#pragma once

#include "base/map.h"
#include "build/compile/file_text.h"

#include <stddef.h>

enum {
    OVERLAY_LIMIT = 16
};

struct overlay {
    size_t count;
    struct file_text files[OVERLAY_LIMIT];
};
DEFINE_MAP(overlay_by_number, uint64_t, struct overlay *);

/* Null if the file is to be read from the disk. Accepts a null overlay. */
const char *overlay_text(const struct overlay *overlay, const char *path);
