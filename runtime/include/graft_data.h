/* What a game can tell Graft about its data. Part of graft.h: include that.
 *
 * None of it is needed for objects in variables or in blocks from malloc(): when their type is edited, Graft moves them
 * to the new layout by itself, and every pointer follows.
 *
 *     GRAFT_DEFAULTS(struct enemy, {.armor = 5});            // what new fields start at, instead of zero
 *
 *     GRAFT_CONVERT(struct enemy, enemy, old) {              // what names alone can't carry over
 *         double degrees;
 *         if (graft_old_number(old, "degrees", &degrees))
 *             enemy->radians = degrees * 3.14159 / 180;
 *     }
 *
 *     struct enemy *wave = arena_push(&arena, 20 * sizeof *wave);
 *     GRAFT_BLOCK(struct enemy, wave, 20);                   // what a custom allocator's memory holds
 */
#ifndef GRAFT_DATA_H
#define GRAFT_DATA_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* GRAFT_BLOCK(Type, block, count) says that `block` holds `count` objects of Type, and gives `block` back as a void *.
 * Use it inside a function. A null block is ignored.
 *
 * When Type changes size, the objects move to new storage, and pointers to them follow, void * ones too. Take the
 * stride from sizeof(Type) at each use: a stored one goes out of date.
 *  - If the block is all of one block from malloc(), so is the new storage. free() ends the declaration, and realloc()
 *    keeps it.
 *  - Otherwise the new storage is Graft's. The allocator keeps the old bytes and its own pointers to them, and never
 *    sees the difference, provided that it gets the block back through graft_forget_block(). */
#ifdef GRAFT_DISABLED
#define GRAFT_BLOCK(Type, block, count) graft_declare_block((block), (count), sizeof(Type), NULL)
#else
#define GRAFT_BLOCK(Type, block, count)                                                                                \
    __extension__({                                                                                                    \
        static __typeof__(Type) *graft_block_type;                                                                     \
        graft_declare_block((block), (count), sizeof(Type), &graft_block_type);                                        \
    })
#endif

/* Ends a block's declaration. Returns the address that the allocator gave out, even if the objects have moved since:
 * my_free(graft_forget_block(enemy)). Any other pointer comes back as it is. */
GRAFT_API void *graft_forget_block(void *block);
/* Ends the declarations of all blocks that were given out from these bytes. Call it when an arena is reset or freed. */
GRAFT_API void graft_forget_blocks(const void *start, size_t size);

/* GRAFT_DEFAULTS(Type, {initializer}); at file scope gives the values that fields added to Type start at. */
#ifdef GRAFT_DISABLED
#define GRAFT_DEFAULTS(Type, ...) struct graft_old
#else
#define GRAFT_DEFAULTS(Type, ...)                                                                                      \
    static const Type GRAFT_PASTE(graft_defaults_, __COUNTER__) __attribute__((used)) = __VA_ARGS__
#endif

/* GRAFT_CONVERT(Type, object, old) { ... } at file scope runs for each object whenever Type's layout changes, once the
 * fields that match by name are in `Type *object`. Other threads are paused and the rest of the edit is not in yet, so
 * it should only read `old` and write `*object`: no locks, no calls into the game, no following of pointers. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and two names */
#ifdef GRAFT_DISABLED
#define GRAFT_CONVERT(Type, object, old)                                                                               \
    GRAFT_API void GRAFT_PASTE(graft_convert_, __COUNTER__)(Type * object, const struct graft_old *old)
#else
#define GRAFT_CONVERT(Type, object, old)                                                                               \
    static __attribute__((used)) void GRAFT_PASTE(graft_convert_, __COUNTER__)(Type * object,                          \
                                                                               const struct graft_old *old)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* An object in its previous layout. Fields go by the name they had, such as "health" or "at.x". */
struct graft_old;

/* Reads an integer, floating-point, enum or bit-field. False if there was no such field. */
GRAFT_API bool graft_old_number(const struct graft_old *old, const char *field, double *value);
/* Where a pointer field will point once the edit is in. Null if there was no such field. */
GRAFT_API void *graft_old_pointer(const struct graft_old *old, const char *field);
/* The bytes of any field but a bit-field, or of the whole object for "", and their number in *size unless that is
 * null. Null if there was no such field. */
GRAFT_API const void *graft_old_field(const struct graft_old *old, const char *field, size_t *size);

/* For the macros above. */
GRAFT_API void *graft_declare_block(void *block, size_t count, size_t size, const void *type);
#define GRAFT_PASTE(a, b) GRAFT_PASTE_TOKENS(a, b)
#define GRAFT_PASTE_TOKENS(a, b) a##b

#ifdef GRAFT_DISABLED
GRAFT_API void *graft_declare_block(void *block, size_t count, size_t size, const void *type) {
    (void)count, (void)size, (void)type;
    return block;
}

GRAFT_API void *graft_forget_block(void *block) {
    return block;
}

GRAFT_API void graft_forget_blocks(const void *start, size_t size) {
    (void)start, (void)size;
}

GRAFT_API bool graft_old_number(const struct graft_old *old, const char *field, double *value) {
    (void)old, (void)field;
    *value = 0;
    return false;
}

GRAFT_API void *graft_old_pointer(const struct graft_old *old, const char *field) {
    (void)old, (void)field;
    return NULL;
}

GRAFT_API const void *graft_old_field(const struct graft_old *old, const char *field, size_t *size) {
    (void)old, (void)field;
    if (size)
        *size = 0;
    return NULL;
}
#endif

#ifdef __cplusplus
}
#endif

#endif
