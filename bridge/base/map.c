/* Open addressing with linear probing, in a table that is at most half full. */
#include "base/map.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct slot {
    uint64_t hash;   /* a number is its own hash */
    const char *key; /* null if the keys are numbers */
    void *value;     /* null in a free slot */
};

/* The layout of every map type. The attribute lets this file reach any of them through it. */
struct __attribute__((may_alias)) untyped_map {
    struct slot *slots;
    size_t count, capacity;
};

struct set_member set_member;

/* The slot that holds the entry's key, or else the free slot where the key belongs. */
static struct slot *probe(const struct untyped_map *map, struct slot entry) {
    size_t mask = map->capacity - 1;
    for (size_t i = (entry.hash * 0x9e3779b97f4a7c15U >> 32) & mask;; i = (i + 1) & mask) {
        struct slot *slot = &map->slots[i];
        if (!slot->value || (slot->hash == entry.hash && string_equal(slot->key, entry.key)))
            return slot;
    }
}

static void grow(struct untyped_map *map) {
    struct untyped_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = memory_alloc(map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *probe(map, old.slots[i]) = old.slots[i];
    free(old.slots);
}

/* Entries after a freed slot may have been pushed past it, so they are placed again. */
static void close_gap(struct untyped_map *map, size_t gap) {
    for (size_t i = (gap + 1) & (map->capacity - 1); map->slots[i].value; i = (i + 1) & (map->capacity - 1)) {
        struct slot entry = map->slots[i];
        map->slots[i].value = NULL;
        *probe(map, entry) = entry;
    }
}

static void put(struct untyped_map *map, struct slot entry) {
    if (2 * (map->count + 1) > map->capacity)
        grow(map);
    struct slot *slot = probe(map, entry);
    bool present = slot->value != NULL;
    *slot = entry;
    if (entry.value && !present) {
        map->count++;
    } else if (!entry.value && present) {
        map->count--;
        close_gap(map, (size_t)(slot - map->slots));
    }
}

static struct slot string_entry(const char *key, void *value) {
    return (struct slot){memory_hash(0, key, strlen(key)), key, value};
}

void *untyped_map_get_string(const void *map, const char *key) {
    const struct untyped_map *self = map;
    return self->count ? probe(self, string_entry(key, NULL))->value : NULL;
}

void *untyped_map_get_number(const void *map, uint64_t key) {
    const struct untyped_map *self = map;
    return self->count ? probe(self, (struct slot){.hash = key})->value : NULL;
}

void untyped_map_put_string(void *map, const char *key, void *value) {
    put(map, string_entry(key, value));
}

void untyped_map_put_number(void *map, uint64_t key, void *value) {
    put(map, (struct slot){.hash = key, .value = value});
}

void *untyped_map_next(const void *map, size_t *cursor) {
    const struct untyped_map *self = map;
    while (*cursor < self->capacity) {
        void *value = self->slots[(*cursor)++].value;
        if (value)
            return value;
    }
    return NULL;
}

void untyped_map_clear(void *map) {
    struct untyped_map *self = map;
    free(self->slots);
    *self = (struct untyped_map){0};
}

void number_set_list(const struct number_set *set, struct number_list *numbers) {
    const struct untyped_map *map = (const struct untyped_map *)set;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            list_push(numbers, map->slots[i].hash);
}

void number_set_add_all(struct number_set *set, const struct number_set *from) {
    const struct untyped_map *source = (const struct untyped_map *)from;
    for (size_t i = 0; i < source->capacity; i++)
        if (source->slots[i].value)
            set_add(set, source->slots[i].hash);
}
