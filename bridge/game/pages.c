#include "game/pages.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAGE_BYTES = 4096
};

static const char *find_page(struct pages *pages, uint64_t number) {
    char *copy = map_get_number(&pages->copies, number);
    if (copy)
        return copy;
    copy = memory_resize(NULL, 1, PAGE_BYTES);
    if (!game_read(pages->game, number * PAGE_BYTES, copy, PAGE_BYTES)) {
        free(copy);
        return NULL;
    }
    map_put_number(&pages->copies, number, copy);
    return copy;
}

bool pages_read(struct pages *pages, uint64_t address, void *bytes, size_t size) {
    for (char *to = bytes; size;) {
        const char *page = find_page(pages, address / PAGE_BYTES);
        if (!page)
            return false;
        size_t offset = address % PAGE_BYTES;
        size_t part = size < PAGE_BYTES - offset ? size : PAGE_BYTES - offset;
        memcpy(to, page + offset, part);
        to += part;
        address += part;
        size -= part;
    }
    return true;
}

void pages_deinit(struct pages *pages) {
    map_deinit(&pages->copies, free);
}
