/* Growing arrays whose element type the compiler checks. A zeroed list is empty.
 *
 * A list type is defined once, beside its element type, and is named after it:
 *
 *     DEFINE_LIST(unit_list, struct unit *);
 *
 *     struct unit_list units = {0};
 *     list_push(&units, unit_create(path));
 *     for (size_t i = 0; i < units.count; i++)
 *         puts(units.items[i]->path);
 *     list_deinit(&units, unit_destroy);
 *
 * Elements may be pointers or values. Once anything was pushed, a zeroed element follows the last one, so a list of
 * strings is an argument vector. The macros take the address of a list and evaluate each argument once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* C forbids these conversions, but compilers before GCC 14 only warn of them. The type checks here rely on them. */
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"

#define DEFINE_LIST(name, element_type)                                                                                \
    struct name {                                                                                                      \
        __typeof__(element_type) *items;                                                                               \
        size_t count, capacity;                                                                                        \
    }

DEFINE_LIST(string_list, char *);
DEFINE_LIST(const_string_list, const char *);
DEFINE_LIST(number_list, uint64_t);
DEFINE_LIST(int32_list, int32_t);
DEFINE_LIST(uint32_list, uint32_t);

/* Adds an element at the end. Returns its address, which is valid until the list next changes. */
#define list_push(list, ...)                                                                                           \
    ({                                                                                                                 \
        LIST_ELEMENT(list) pushed_ = (__VA_ARGS__);                                                                    \
        __typeof__(pushed_) *slot_ = untyped_list_extend(LIST_WRITABLE(list), sizeof pushed_, NULL, 1);                \
        *slot_ = pushed_;                                                                                              \
        slot_;                                                                                                         \
    })

/* Adds copies of `count` elements of an array, which must not be the list's own. */
#define list_append(list, array, count)                                                                                \
    untyped_list_extend(LIST_WRITABLE(list), LIST_ELEMENT_SIZE(list), (const LIST_ELEMENT(list) *){(array)}, (count))

/* Loops with `element` pointing at each element in turn. It works on any struct with `items` and `count`, and unlike
 * the other macros it evaluates `list` at every step. */
// NOLINTBEGIN(bugprone-macro-parentheses): `element` is the name of a new variable
#define list_for_each(element, list)                                                                                   \
    for (__typeof__(*(list)->items) *element = (list)->items; element < (list)->items + (list)->count; element++)
// NOLINTEND(bugprone-macro-parentheses)

/* Moves all the elements of `from` to the end of `list`. */
#define list_take(list, from)                                                                                          \
    untyped_list_take(LIST_WRITABLE(list), LIST_ELEMENT_SIZE(list), (__typeof__(list)){(from)})

/* The size of the elements in bytes. */
#define list_size(list) ((list)->count * LIST_ELEMENT_SIZE(list))

/* Sorts with qsort(). `compare` takes two pointers to const elements. */
#define list_sort(list, compare)                                                                                       \
    untyped_list_sort(LIST_WRITABLE(list), LIST_ELEMENT_SIZE(list), LIST_COMPARISON(list, compare))

/* Hands the array over to the caller, who frees it, and leaves the list empty. Never null. */
#define list_release(list) ((LIST_ELEMENT(list) *)untyped_list_release(LIST_WRITABLE(list), LIST_ELEMENT_SIZE(list)))

/* Frees the array and leaves the list empty and usable. What the elements point to is left alone. */
#define list_clear(list) untyped_list_clear(LIST_WRITABLE(list))

/* Calls `destroy` with each element, in order, and then clears the list. */
#define list_deinit(list, destroy)                                                                                     \
    ({                                                                                                                 \
        __typeof__(list) destroyed_ = (list);                                                                          \
        for (size_t index_ = 0; index_ < destroyed_->count; index_++)                                                  \
            (destroy)(destroyed_->items[index_]);                                                                      \
        list_clear(destroyed_);                                                                                        \
    })

/* The next three are for lists of pointers, and compare addresses. */
#define list_contains(list, item) untyped_list_contains((list), LIST_POINTER(list, item))
/* Pushes unless the list contains the item. Returns whether it pushed. */
#define list_push_unique(list, item) untyped_list_push_unique(LIST_WRITABLE(list), (LIST_ELEMENT(list)){(item)})
/* Removes the first occurrence, keeping the order. Returns whether there was one. */
#define list_remove(list, item) untyped_list_remove(LIST_WRITABLE(list), LIST_POINTER(list, item))

/* Whether a list of strings has one with the same text. */
#define list_contains_string(list, string)                                                                             \
    _Generic(*(list)->items, char * : untyped_list_contains_string, const char * : untyped_list_contains_string)((list), (string))

/* Appends a copy of the string, unless the list has its text. */
void strings_add(struct string_list *list, const char *string);
/* The same for each string of `more`. */
void strings_merge(struct string_list *list, const struct string_list *more);

/* The rest is for the macros above. */

#define LIST_ELEMENT(list) __typeof__(*(list)->items)
#define LIST_ELEMENT_SIZE(list) sizeof(*(list)->items)
/* The list, which must be a list and not const. */
#define LIST_WRITABLE(list) _Generic(&(list)->capacity, size_t * : (list))
/* The item, which must point to what the list's elements point to. */
#define LIST_POINTER(list, item) ((const __typeof__(**(list)->items) *){(item)})
#define LIST_COMPARISON(list, compare)                                                                                 \
    ((int (*)(const void *, const void *))(int (*)(const LIST_ELEMENT(list) *, const LIST_ELEMENT(list) *)){(compare)})

/* Adds `count` elements, which are zeroed if `items` is null. Returns the address of the first. */
void *untyped_list_extend(void *list, size_t element_size, const void *items, size_t count)
    __attribute__((returns_nonnull));
void untyped_list_take(void *list, size_t element_size, void *from);
void untyped_list_sort(void *list, size_t element_size, int (*compare)(const void *, const void *));
void *untyped_list_release(void *list, size_t element_size) __attribute__((returns_nonnull));
void untyped_list_clear(void *list);
bool untyped_list_contains(const void *list, const void *item);
bool untyped_list_contains_string(const void *list, const char *string);
bool untyped_list_push_unique(void *list, const void *item);
bool untyped_list_remove(void *list, const void *item);
