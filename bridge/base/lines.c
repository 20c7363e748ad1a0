#include "base/lines.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* How far ahead an edited line is looked for, which keeps a rewritten file from taking quadratic time. */
    SEARCH_LIMIT = 200
};

struct line {
    const char *text;
    size_t size;
    uint64_t hash;
    int partner;
};
DEFINE_MAP(line_by_number, uint64_t, struct line *);

/* Lines 0 and count + 1 are the edges of the file. */
struct text {
    struct line *lines;
    int count;
};

static struct line trim(const char *start, const char *end) {
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    size_t size = (size_t)(end - start);
    return (struct line){.text = start, .size = size, .hash = memory_hash(0, start, size)};
}

static struct text split(const char *at) {
    at = text_skip_mark(at);
    struct text text = {.count = 1};
    for (const char *end = at; (end = strchr(end, '\n')); end++)
        text.count++;
    text.lines = memory_alloc(((size_t)text.count + 2) * sizeof *text.lines);
    for (int i = 1; i <= text.count; i++) {
        const char *end = strchrnul(at, '\n');
        text.lines[i] = trim(at, end);
        at = end + 1;
    }
    return text;
}

static bool is_unpaired(const struct text *text, int line) {
    return line >= 1 && line <= text->count && !text->lines[line].partner;
}

static bool pair_if_equal(struct text *from, int i, struct text *to, int j) {
    if (!is_unpaired(from, i) || !is_unpaired(to, j) || from->lines[i].hash != to->lines[j].hash)
        return false;
    from->lines[i].partner = j;
    to->lines[j].partner = i;
    return true;
}

/* Maps each hash to its line, or to line 0 if several lines have that hash. */
static void index_lines(struct text *text, struct line_by_number *index) {
    for (int i = 1; i <= text->count; i++) {
        uint64_t hash = text->lines[i].hash;
        map_put(index, hash, &text->lines[map_get(index, hash) ? 0 : i]);
    }
}

static void pair_unique(struct text *from, struct text *to) {
    struct line_by_number from_index = {0}, to_index = {0};
    index_lines(from, &from_index);
    index_lines(to, &to_index);
    for (int i = 1; i <= from->count; i++) {
        struct line *line = &from->lines[i], *other = map_get(&to_index, line->hash);
        if (other && line->size && map_get(&from_index, line->hash) == line)
            pair_if_equal(from, i, to, (int)(other - to->lines));
    }
    map_clear(&from_index);
    map_clear(&to_index);
}

/* Extends each pair to the equal lines after and before it. */
static void spread(struct text *from, struct text *to) {
    for (int i = 0; i < from->count; i++)
        if (i == 0 || from->lines[i].partner)
            pair_if_equal(from, i + 1, to, from->lines[i].partner + 1);
    from->lines[from->count + 1].partner = to->count + 1;
    for (int i = from->count + 1; i > 1; i--)
        if (from->lines[i].partner)
            pair_if_equal(from, i - 1, to, from->lines[i].partner - 1);
}

/* The share of two lines that is in their common beginning and end, in percent. */
static size_t likeness(const struct line *a, const struct line *b) {
    size_t limit = a->size < b->size ? a->size : b->size, head = 0, tail = 0;
    while (head < limit && a->text[head] == b->text[head])
        head++;
    while (head + tail < limit && a->text[a->size - 1 - tail] == b->text[b->size - 1 - tail])
        tail++;
    return a->size + b->size ? 200 * (head + tail) / (a->size + b->size) : 100;
}

/* The line that most resembles `line`, in the run of unpaired lines that begins at `first`. 0 if none is alike enough.
 */
static int most_alike(const struct line *line, const struct text *text, int first) {
    int best = 0;
    size_t best_likeness = 44;
    for (int i = first; i < first + SEARCH_LIMIT && is_unpaired(text, i); i++) {
        size_t share = likeness(line, &text->lines[i]);
        if (share > best_likeness) {
            best = i;
            best_likeness = share;
        }
    }
    return best;
}

/* Pairs lines that are each other's best match, in order. */
static void pair_edited(struct text *from, struct text *to) {
    int next = 1;
    for (int i = 1; i <= from->count; i++) {
        int j = is_unpaired(from, i) ? most_alike(&from->lines[i], to, next) : 0;
        if (j && most_alike(&to->lines[j], from, i) == i && !pair_if_equal(from, i, to, j)) {
            from->lines[i].partner = -j;
            to->lines[j].partner = -i;
        }
        if (from->lines[i].partner)
            next = abs(from->lines[i].partner) + 1;
    }
}

void line_map_init(struct line_map *map, const char *from_text, const char *to_text) {
    *map = (struct line_map){.identity = !from_text || !to_text || string_equal(from_text, to_text)};
    if (map->identity)
        return;
    struct text from = split(from_text), to = split(to_text);
    pair_unique(&from, &to);
    spread(&from, &to);
    pair_edited(&from, &to);
    map->count = from.count;
    map->other_count = to.count;
    map->partner = memory_alloc(((size_t)from.count + 1) * sizeof *map->partner);
    for (int i = 1; i <= from.count; i++)
        map->partner[i] = from.lines[i].partner;
    free(from.lines);
    free(to.lines);
}

void line_map_deinit(struct line_map *map) {
    free(map->partner);
}

static int partner(const struct line_map *map, int line) {
    if (map->identity)
        return line;
    return line >= 1 && line <= map->count ? map->partner[line] : 0;
}

int line_map_same(const struct line_map *map, int line) {
    return partner(map, line) > 0 ? partner(map, line) : 0;
}

int line_map_similar(const struct line_map *map, int line) {
    return abs(partner(map, line));
}

int line_map_nearest(const struct line_map *map, int line) {
    if (map->identity || line > map->count || partner(map, line))
        return partner(map, line) ? abs(partner(map, line)) : line;
    int above = line, below = line;
    while (above > 0 && !partner(map, above))
        above--;
    while (below <= map->count && !partner(map, below))
        below++;
    int start = line_map_similar(map, above), end = line_map_similar(map, below), place = start + line - above;
    int limit = end > start ? end : map->other_count;
    return place < 1 ? 1 : place < limit ? place : limit;
}
