/* Typed object pools. This header is optional, and is C99 and C++.
 *
 *     struct enemy { float x, y; struct graft_handle target; };
 *     GRAFT_POOL(enemy_pool, struct enemy);
 *
 *     static struct enemy_pool enemies;
 *     enemy_pool_init(&enemies, 1000);
 *     struct enemy *enemy = enemy_pool_add(&enemies);                  // zeroed
 *     struct graft_handle handle = enemy_pool_handle(&enemies, enemy); // to keep
 *     enemy_pool_each_guarded(&enemies, update_enemy);                 // a crash skips only that enemy
 *     enemy = enemy_pool_get(&enemies, handle);                        // null once it has been removed
 *
 * A pool is one array of a fixed capacity, so an object keeps its slot for life. Beside the array, each slot has a
 * generation that counts up at every add and remove: it is odd while the slot is in use, and a handle is good while its
 * generation is still the slot's. The struct graft_slots does that bookkeeping and never sees an object. GRAFT_POOL
 * adds the typed array; the size of an object is stored nowhere, so a pool is still right after a reload has changed
 * it.
 *
 * A pool is for one thread at a time. With GRAFT_DISABLED it needs only the C library. */
#ifndef GRAFT_POOL_H
#define GRAFT_POOL_H

#include "graft.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Names one object of one pool. A zeroed handle names none. */
struct graft_handle {
    uint32_t index;
    uint32_t generation;
};

/* GRAFT_POOL(name, type) defines `struct name`, which is an empty pool when zeroed, and these:
 *
 *   bool name_init(pool, capacity)         false if memory ran out; the pool is then empty
 *   void name_deinit(pool)                 frees it, and leaves it empty
 *   bool name_copy(pool, other)            makes it the same as `other`, handles too; false if it has too few slots
 *   type *name_add(pool)                   a zeroed object, or null if the pool is full
 *   bool name_remove(pool, object)         false for null, or anything else that isn't a live object of this pool
 *   uint32_t name_count(pool)
 *   struct graft_handle name_handle(pool, object)   a zeroed handle where name_remove would give false
 *   type *name_get(pool, handle)           null unless that object is still there
 *   type *name_next(pool, object)          the live object after this one, or the first after null; null at the end
 *   void name_each(pool, fn)               calls fn(object) for each, in the order of memory
 *   uint32_t name_each_guarded(pool, fn)   the same under graft_guard; returns how many crashed or were skipped
 *
 * A loop may remove any object, and add some, which it may or may not visit. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type can't stand in parentheses
#define GRAFT_POOL(name, type)                                                                                         \
    struct name {                                                                                                      \
        type *items;                                                                                                   \
        struct graft_slots slots;                                                                                      \
    };                                                                                                                 \
    GRAFT_POOL_FUNCTION void name##_deinit(struct name *pool) {                                                        \
        free(pool->items);                                                                                             \
        pool->items = NULL;                                                                                            \
        graft_slots_deinit(&pool->slots);                                                                              \
    }                                                                                                                  \
    GRAFT_POOL_FUNCTION bool name##_init(struct name *pool, uint32_t capacity) {                                       \
        size_t room = capacity ? capacity : 1;                                                                         \
        pool->items = (type *)GRAFT_BLOCK(type, calloc(room, sizeof(type)), room);                                     \
        if (!graft_slots_init(&pool->slots, capacity) || !pool->items) {                                               \
            name##_deinit(pool);                                                                                       \
            return false;                                                                                              \
        }                                                                                                              \
        return true;                                                                                                   \
    }                                                                                                                  \
    GRAFT_POOL_FUNCTION bool name##_copy(struct name *pool, const struct name *other) {                                \
        uint32_t used = pool->slots.used;                                                                              \
        if (!graft_slots_copy(&pool->slots, &other->slots))                                                            \
            return false;                                                                                              \
        for (uint32_t i = other->slots.used; i < used; i++)                                                            \
            memset((void *)&pool->items[i], 0, sizeof(type));                                                          \
        if (other->slots.used)                                                                                         \
            memmove((void *)pool->items, other->items, other->slots.used * sizeof(type));                              \
        return true;                                                                                                   \
    }                                                                                                                  \
    GRAFT_POOL_FUNCTION type *name##_add(struct name *pool) {                                                          \
        uint32_t index = graft_slots_take(&pool->slots);                                                               \
        return index == GRAFT_NO_SLOT ? NULL : (type *)memset((void *)&pool->items[index], 0, sizeof(type));           \
    }                                                                                                                  \
    GRAFT_POOL_FUNCTION struct graft_handle name##_handle(const struct name *pool, const type *object) {               \
        return graft_slots_handle(&pool->slots, (uintptr_t)object - (uintptr_t)pool->items, sizeof(type));             \
    }                                                                                                                  \
    GRAFT_POOL_FUNCTION type *name##_get(const struct name *pool, struct graft_handle handle) {                        \
        return graft_slots_hold(&pool->slots, handle) ? &pool->items[handle.index] : NULL;                             \
    }                                                                                                                  \
    GRAFT_POOL_FUNCTION bool name##_remove(struct name *pool, type *object) {                                          \
        if (!object || !graft_slots_release(&pool->slots, name##_handle(pool, object)))                                \
            return false;                                                                                              \
        memset((void *)object, 0, sizeof(type)); /* so that no migration follows its pointers */                       \
        return true;                                                                                                   \
    }                                                                                                                  \
    GRAFT_POOL_FUNCTION uint32_t name##_count(const struct name *pool) {                                               \
        return pool->slots.count;                                                                                      \
    }                                                                                                                  \
    GRAFT_POOL_FUNCTION type *name##_next(const struct name *pool, const type *object) {                               \
        uint32_t index = graft_slots_next(&pool->slots, object ? (uint32_t)(object - pool->items) + 1 : 0);            \
        return index == GRAFT_NO_SLOT ? NULL : &pool->items[index];                                                    \
    }                                                                                                                  \
    GRAFT_POOL_FUNCTION void name##_each(const struct name *pool, void (*fn)(void *object)) {                          \
        for (uint32_t i = 0; (i = graft_slots_next(&pool->slots, i)) != GRAFT_NO_SLOT; i++)                            \
            fn(&pool->items[i]);                                                                                       \
    }                                                                                                                  \
    GRAFT_POOL_FUNCTION uint32_t name##_each_guarded(const struct name *pool, void (*fn)(void *object)) {              \
        uint32_t skipped = 0;                                                                                          \
        for (uint32_t i = 0; (i = graft_slots_next(&pool->slots, i)) != GRAFT_NO_SLOT; i++)                            \
            skipped += graft_guard(fn, &pool->items[i]) ? 0 : 1;                                                       \
        return skipped;                                                                                                \
    }                                                                                                                  \
    GRAFT_POOL_CHECK(name, type)
// NOLINTEND(bugprone-macro-parentheses)

/* The rest is private. */

#if defined(GRAFT_DISABLED) && defined(__GNUC__)
#define GRAFT_POOL_FUNCTION static inline __attribute__((always_inline, unused))
#elif defined(__GNUC__)
#define GRAFT_POOL_FUNCTION static inline __attribute__((unused))
#else
#define GRAFT_POOL_FUNCTION static inline
#endif

/* Objects come from calloc, and no constructor or destructor runs. */
#if defined(__cplusplus)
#define GRAFT_POOL_CHECK(name, type)                                                                                   \
    static_assert(__is_trivially_copyable(type) && alignof(type) <= 16,                                                \
                  "a pooled type must be trivially copyable, and aligned to at most 16 bytes")
#elif defined(__GNUC__)
#define GRAFT_POOL_CHECK(name, type) typedef char name##_type_is_aligned_to_at_most_16[__alignof__(type) <= 16 ? 1 : -1]
#else
#define GRAFT_POOL_CHECK(name, type) struct name
#endif

#define GRAFT_NO_SLOT UINT32_MAX

struct graft_slot {
    uint32_t generation;
    uint32_t next_free; /* an index plus one, or 0 */
};

struct graft_slots {
    struct graft_slot *table;
    uint32_t capacity;
    uint32_t used;       /* no slot from here on has ever been taken */
    uint32_t count;      /* of those in use now */
    uint32_t first_free; /* an index plus one, or 0 */
};

GRAFT_POOL_FUNCTION bool graft_slots_init(struct graft_slots *slots, uint32_t capacity) {
    memset(slots, 0, sizeof *slots);
    slots->table = (struct graft_slot *)calloc(capacity ? capacity : 1, sizeof *slots->table);
    slots->capacity = capacity;
    return slots->table != NULL;
}

GRAFT_POOL_FUNCTION void graft_slots_deinit(struct graft_slots *slots) {
    free(slots->table);
    memset(slots, 0, sizeof *slots);
}

GRAFT_POOL_FUNCTION bool graft_slots_copy(struct graft_slots *slots, const struct graft_slots *other) {
    if (other->used > slots->capacity)
        return false;
    for (uint32_t index = 0; index < other->used; index++)
        slots->table[index] = other->table[index];
    for (uint32_t index = other->used; index < slots->used; index++)
        memset(&slots->table[index], 0, sizeof *slots->table);
    slots->used = other->used;
    slots->count = other->count;
    slots->first_free = other->first_free;
    return true;
}

GRAFT_POOL_FUNCTION uint32_t graft_slots_take(struct graft_slots *slots) {
    if (!slots->first_free && slots->used == slots->capacity)
        return GRAFT_NO_SLOT;
    uint32_t index = slots->first_free ? slots->first_free - 1 : slots->used++;
    slots->first_free = slots->table[index].next_free;
    slots->table[index].generation++;
    slots->count++;
    return index;
}

GRAFT_POOL_FUNCTION bool graft_slots_hold(const struct graft_slots *slots, struct graft_handle handle) {
    return handle.generation % 2 == 1 && handle.index < slots->used &&
           slots->table[handle.index].generation == handle.generation;
}

GRAFT_POOL_FUNCTION bool graft_slots_release(struct graft_slots *slots, struct graft_handle handle) {
    if (!graft_slots_hold(slots, handle))
        return false;
    struct graft_slot *slot = &slots->table[handle.index];
    slots->count--;
    /* A slot whose generation has come round is retired, or its oldest handles would be good again. */
    if (++slot->generation != 0) {
        slot->next_free = slots->first_free;
        slots->first_free = handle.index + 1;
    }
    return true;
}

/* The handle of the object that starts `offset` bytes into an array of objects of this size. */
GRAFT_POOL_FUNCTION struct graft_handle graft_slots_handle(const struct graft_slots *slots, uintptr_t offset,
                                                           size_t size) {
    struct graft_handle handle = {0, 0};
    uintptr_t index = offset / size;
    if (offset % size == 0 && index < slots->used && slots->table[index].generation % 2 == 1) {
        handle.index = (uint32_t)index;
        handle.generation = slots->table[index].generation;
    }
    return handle;
}

/* The first slot in use, from `index` on. */
GRAFT_POOL_FUNCTION uint32_t graft_slots_next(const struct graft_slots *slots, uint32_t index) {
    for (; index < slots->used; index++)
        if (slots->table[index].generation % 2 == 1)
            return index;
    return GRAFT_NO_SLOT;
}

#endif
