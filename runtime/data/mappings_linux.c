/* Reads the mappings from /proc/self/maps. It uses no stdio, whose locks a paused thread may hold. */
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

typedef ARRAY_OF(char) text_array;

static bool read_text(text_array *text, struct scratch *scratch) {
    int descriptor = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t size;
    do {
        char *room = ARRAY_ADD(scratch, text, CHUNK);
        size = room ? read(descriptor, room, CHUNK) : -1;
        if (room)
            text->count -= CHUNK - (size > 0 ? (size_t)size : 0);
    } while (size > 0 || (size < 0 && errno == EINTR));
    close(descriptor);
    return size == 0;
}

/* Whether the mapping is the heap of one of glibc's malloc arenas. Any large mapping may have that alignment by chance,
 * so the header is checked too: the arena, the previous heap, the size in use and the writable size. */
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

/* Adds the part of the mapping that lies between `start` and `end`, if there is one. */
static bool add_part(mapping_array *mappings, struct scratch *scratch, struct mapping mapping, uint64_t start,
                     uint64_t end) {
    mapping.start = mapping.start > start ? mapping.start : start;
    mapping.end = mapping.end < end ? mapping.end : end;
    if (mapping.start >= mapping.end)
        return true;
    struct mapping *added = ARRAY_ADD(scratch, mappings, 1);
    if (added)
        *added = mapping;
    return added != NULL;
}

bool mappings_read(mapping_array *mappings, struct scratch *scratch) {
    /* The text lists its own buffer, which is about to be freed and so is left out. The buffer is reserved at its full
     * size, so that it doesn't move during the read. */
    text_array text = {0};
    bool good = array_reserve(scratch, &text.raw, TEXT_ROOM, 1) && read_text(&text, scratch);
    uint64_t own = (uint64_t)text.items;
    for (char *rest = text.items, *line; good && (line = strsep(&rest, "\n")) && *line;) {
        struct mapping mapping = {0};
        if (parse(line, &mapping))
            good = add_part(mappings, scratch, mapping, 0, own) &&
                   add_part(mappings, scratch, mapping, own + text.capacity, UINT64_MAX);
    }
    array_deinit(scratch, &text.raw);
    return good;
}

struct mapping *mappings_find(const mapping_array *mappings, uint64_t address) {
    struct mapping *mapping = mappings->items;
    for (size_t count = mappings->count; count > 1; count -= count / 2)
        mapping += mapping[count / 2].start <= address ? count / 2 : 0;
    return mappings->count && address >= mapping->start && address < mapping->end ? mapping : NULL;
}

bool mappings_cover(const mapping_array *mappings, uint64_t address, uint64_t size, bool writable) {
    for (uint64_t at = address; at - address < size;) {
        const struct mapping *mapping = mappings_find(mappings, at);
        if (!mapping || (writable && !mapping->writable))
            return false;
        at = mapping->end;
    }
    return true;
}
