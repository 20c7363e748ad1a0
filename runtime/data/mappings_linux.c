/* Reads /proc/self/maps without stdio, whose locks a paused thread may hold. */
#include "data/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHUNK = 1 << 14,
    TEXT_ROOM = 1 << 24,
    THREAD_HEAP_ALIGNMENT = 1 << 26 /* glibc's */
};

static bool read_text(struct pile *text) {
    int descriptor = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t size;
    do {
        char *room = pile_add(text, CHUNK, 1);
        size = room ? read(descriptor, room, CHUNK) : -1;
        if (room)
            text->count -= CHUNK - (size > 0 ? (size_t)size : 0);
    } while (size > 0 || (size < 0 && errno == EINTR));
    close(descriptor);
    return size == 0;
}

/* Any large mapping may be aligned like one by chance. glibc's begins with its arena, the previous heap, the size in
 * use and the size that is writable. */
static bool is_thread_heap(const struct mapping *mapping) {
    const uint64_t *header = (const uint64_t *)mapping->start;
    return mapping->anonymous && mapping->start % THREAD_HEAP_ALIGNMENT == 0 && header[0] && header[2] <= header[3] &&
           header[3] == mapping->end - mapping->start;
}

/* A line is "start-end permissions offset device inode name". */
static bool parse(char *line, struct mapping *mapping) {
    mapping->start = strtoull(line, &line, 16);
    mapping->end = strtoull(line + 1, &line, 16);
    if (strlen(line) < 3 || line[1] != 'r')
        return false;
    mapping->writable = line[2] == 'w';
    for (int field = 0; field < 4; field++) {
        line += strspn(line, " ");
        line += strcspn(line, " ");
    }
    line += strspn(line, " ");
    mapping->anonymous = !*line || strncmp(line, "[anon:", 6) == 0;
    mapping->heap = strcmp(line, "[heap]") == 0 || is_thread_heap(mapping);
    mapping->stack = strcmp(line, "[stack]") == 0;
    return strncmp(line, "[v", 2) != 0; /* parts of [vvar] fault when read */
}

static bool add_part(struct pile *mappings, struct mapping mapping, uint64_t start, uint64_t end) {
    mapping.start = mapping.start > start ? mapping.start : start;
    mapping.end = mapping.end < end ? mapping.end : end;
    if (mapping.start >= mapping.end)
        return true;
    struct mapping *added = pile_add(mappings, 1, sizeof *added);
    if (added)
        *added = mapping;
    return added != NULL;
}

bool mappings_read(struct pile *mappings) {
    /* The text's own memory is listed in it, but won't last. It is reserved at once, so that it is in one place. */
    struct pile text = {0};
    bool good = pile_add(&text, TEXT_ROOM, 1);
    text.count = 0;
    good = good && read_text(&text);
    uint64_t own = (uint64_t)text.items;
    for (char *rest = text.items, *line; good && (line = strsep(&rest, "\n")) && *line;) {
        struct mapping mapping = {0};
        if (parse(line, &mapping))
            good = add_part(mappings, mapping, 0, own) && add_part(mappings, mapping, own + text.capacity, UINT64_MAX);
    }
    pile_deinit(&text);
    return good;
}

struct mapping *mappings_find(const struct pile *mappings, uint64_t address) {
    struct mapping *mapping = mappings->items;
    for (size_t count = mappings->count; count > 1; count -= count / 2)
        mapping += mapping[count / 2].start <= address ? count / 2 : 0;
    return mappings->count && address >= mapping->start && address < mapping->end ? mapping : NULL;
}

bool mappings_cover(const struct pile *mappings, uint64_t address, uint64_t size, bool writable) {
    for (uint64_t at = address; at - address < size;) {
        const struct mapping *mapping = mappings_find(mappings, at);
        if (!mapping || (writable && !mapping->writable))
            return false;
        at = mapping->end;
    }
    return true;
}
