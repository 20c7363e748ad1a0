#include "base/map.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct map_slot {
    uint64_t number; /* the key itself, or the hash of the string */
    const char *string;
    void *value; /* null in a free slot */
};

static size_t home_of(const struct map *map, uint64_t number) {
    return (number * 0x9e3779b97f4a7c15U >> 32) & (map->capacity - 1);
}

static struct map_slot *probe(const struct map *map, struct map_slot key) {
    for (size_t i = home_of(map, key.number);; i = (i + 1) & (map->capacity - 1)) {
        struct map_slot *slot = &map->slots[i];
        if (!slot->value || (slot->number == key.number && string_equal(slot->string, key.string)))
            return slot;
    }
}

static void grow(struct map *map) {
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = memory_alloc(map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *probe(map, old.slots[i]) = old.slots[i];
    free(old.slots);
}

/* Entries after a freed slot may have been pushed past it, so they are placed again. */
static void close_gap(struct map *map, size_t gap) {
    for (size_t i = (gap + 1) & (map->capacity - 1); map->slots[i].value; i = (i + 1) & (map->capacity - 1)) {
        struct map_slot entry = map->slots[i];
        map->slots[i].value = NULL;
        *probe(map, entry) = entry;
    }
}

static void put(struct map *map, struct map_slot entry) {
    if (2 * (map->count + 1) > map->capacity)
        grow(map);
    struct map_slot *slot = probe(map, entry);
    bool present = slot->value != NULL;
    *slot = entry;
    if (entry.value && !present) {
        map->count++;
    } else if (!entry.value && present) {
        map->count--;
        close_gap(map, (size_t)(slot - map->slots));
    }
}

static struct map_slot string_entry(const char *key, void *value) {
    return (struct map_slot){memory_hash(0, key, strlen(key)), key, value};
}

void *map_get(const struct map *map, const char *key) {
    return map->count ? probe(map, string_entry(key, NULL))->value : NULL;
}

void map_put(struct map *map, const char *key, void *value) {
    put(map, string_entry(key, value));
}

void *map_get_number(const struct map *map, uint64_t key) {
    return map->count ? probe(map, (struct map_slot){.number = key})->value : NULL;
}

void map_put_number(struct map *map, uint64_t key, void *value) {
    put(map, (struct map_slot){.number = key, .value = value});
}

void *map_next(const struct map *map, size_t *cursor) {
    while (*cursor < map->capacity) {
        void *value = map->slots[(*cursor)++].value;
        if (value)
            return value;
    }
    return NULL;
}

void map_deinit(struct map *map, void (*destroy)(void *)) {
    size_t cursor = 0;
    for (void *value; destroy && (value = map_next(map, &cursor));)
        destroy(value);
    free(map->slots);
    *map = (struct map){0};
}
