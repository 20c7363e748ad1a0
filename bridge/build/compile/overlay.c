#include "build/compile/overlay.h"

#include "base/memory.h"

const char *overlay_text(const struct overlay *overlay, const char *path) {
    for (size_t i = 0; overlay && i < overlay->count; i++)
        if (string_equal(overlay->files[i].path, path))
            return overlay->files[i].text;
    return NULL;
}
