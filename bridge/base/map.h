/* A hash table from strings or from numbers (one kind per map) to pointers. A zeroed map is empty.
 * String keys are borrowed: they must outlive the map, as a name inside the value does. Putting null removes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity;
};

void *map_get(const struct map *map, const char *key);
void map_put(struct map *map, const char *key, void *value);
void *map_get_number(const struct map *map, uint64_t key);
void map_put_number(struct map *map, uint64_t key, void *value);
/* The values in no particular order, then null. Start with *cursor at 0, and don't change the map meanwhile. */
void *map_next(const struct map *map, size_t *cursor);
/* Leaves the map empty and usable. `destroy`, unless null, is called for each value. */
void map_deinit(struct map *map, void (*destroy)(void *));
