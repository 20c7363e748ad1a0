#include "binary/pages.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAGE_BYTES = 4096
};

struct page {
    uint64_t number;
    bool changed;
    char bytes[PAGE_BYTES];
};

static struct page *find_page(struct pages *pages, uint64_t number) {
    struct page *page = map_get(&pages->copies, number);
    if (page)
        return page;
    page = memory_alloc(sizeof *page);
    page->number = number;
    if (!target_read(pages->target, number * PAGE_BYTES, page->bytes, PAGE_BYTES)) {
        free(page);
        return NULL;
    }
    map_put(&pages->copies, number, page);
    return page;
}

bool pages_read(struct pages *pages, uint64_t address, void *bytes, size_t size) {
    for (char *to = bytes; size;) {
        const struct page *page = find_page(pages, address / PAGE_BYTES);
        if (!page)
            return false;
        size_t offset = address % PAGE_BYTES;
        size_t part = size < PAGE_BYTES - offset ? size : PAGE_BYTES - offset;
        memcpy(to, page->bytes + offset, part);
        to += part;
        address += part;
        size -= part;
    }
    return true;
}

void pages_write(struct pages *pages, uint64_t address, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        struct page *page = find_page(pages, (address + i) / PAGE_BYTES);
        if (!page)
            return;
        page->bytes[(address + i) % PAGE_BYTES] = ((const char *)bytes)[i];
        page->changed = true;
    }
}

void pages_flush(struct pages *pages, void (*write)(void *user, uint64_t address, const void *bytes, size_t size),
                 void *user) {
    size_t cursor = 0;
    for (struct page *page; (page = map_next(&pages->copies, &cursor)); page->changed = false)
        if (page->changed)
            write(user, page->number * PAGE_BYTES, page->bytes, PAGE_BYTES);
}

void pages_deinit(struct pages *pages) {
    map_deinit(&pages->copies, free);
}
