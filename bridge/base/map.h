/* Hash tables whose key and value types the compiler checks. A zeroed map is empty.
 *
 * A map type is defined once, beside its value type. It is named VALUE_map if its keys are strings, and VALUE_by_number
 * if they are numbers:
 *
 *     DEFINE_MAP(unit_map, const char *, struct unit *);
 *     DEFINE_MAP(unit_by_number, uint64_t, struct unit *);
 *
 * String keys are borrowed: they must outlive the map, as a name inside the value does. Values are pointers or 64-bit
 * numbers, and null or 0 stands for no value. The macros take the address of a map and evaluate each argument once. */
#pragma once

#include "base/list.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DEFINE_MAP(name, key_type, value_type)                                                                         \
    struct name {                                                                                                      \
        struct {                                                                                                       \
            uint64_t hash;                                                                                             \
            __typeof__(key_type) key;                                                                                  \
            __typeof__(value_type) value;                                                                              \
        } * slots; /* private */                                                                                       \
        size_t count, capacity;                                                                                        \
    }

DEFINE_MAP(string_map, const char *, char *);
DEFINE_MAP(string_by_number, uint64_t, char *);
DEFINE_MAP(number_map, const char *, uint64_t);
DEFINE_MAP(number_by_number, uint64_t, uint64_t);

/* The value of a key, or null. */
#define map_get(map, key) ((MAP_VALUE(map))MAP_FUNCTION(map, get)((map), (key)))
/* Sets the value of a key. Putting null removes the key. */
#define map_put(map, key, value) MAP_FUNCTION(map, put)(MAP_WRITABLE(map), (key), (void *)(MAP_VALUE(map)){(value)})
/* The values in no particular order, then null. Start with *cursor at 0, and don't change the map meanwhile. */
#define map_next(map, cursor) ((MAP_VALUE(map))untyped_map_next((map), (cursor)))

/* Frees the table and leaves the map empty and usable. What the values point to is left alone. */
#define map_clear(map) untyped_map_clear(MAP_WRITABLE(map))

/* Calls `destroy` with each value, and then clears the map. */
#define map_deinit(map, destroy)                                                                                       \
    ({                                                                                                                 \
        __typeof__(map) destroyed_ = (map);                                                                            \
        size_t cursor_ = 0;                                                                                            \
        for (MAP_VALUE(map) value_; (value_ = map_next(destroyed_, &cursor_));)                                        \
            (destroy)(value_);                                                                                         \
        map_clear(destroyed_);                                                                                         \
    })

/* A set is a map whose values only say that the key is there. */
DEFINE_MAP(string_set, const char *, struct set_member *);
DEFINE_MAP(number_set, uint64_t, struct set_member *);

#define set_add(set, key) map_put(set, key, &set_member)
#define set_remove(set, key) map_put(set, key, (struct set_member *)NULL)
#define set_contains(set, key) (map_get(set, key) == &set_member)
#define set_clear(set) map_clear(set)
/* Appends its numbers, in no particular order. */
void number_set_list(const struct number_set *set, struct number_list *numbers);
void number_set_add_all(struct number_set *set, const struct number_set *from);

/* The rest is for the macros above. */

#define MAP_VALUE(map) __typeof__((map)->slots->value)
/* The map, which must not be const. */
#define MAP_WRITABLE(map) _Generic(&(map)->capacity, size_t * : (map))
#define MAP_FUNCTION(map, verb)                                                                                        \
    _Generic((map)->slots->key, const char * : untyped_map_##verb##_string, uint64_t : untyped_map_##verb##_number)

extern struct set_member { char unused; } set_member;

void *untyped_map_get_string(const void *map, const char *key);
void *untyped_map_get_number(const void *map, uint64_t key);
void untyped_map_put_string(void *map, const char *key, void *value);
void untyped_map_put_number(void *map, uint64_t key, void *value);
void *untyped_map_next(const void *map, size_t *cursor);
void untyped_map_clear(void *map);
