#include "base/list.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* The layout of every list type. The attribute lets this file reach any of them through it. */
struct __attribute__((may_alias)) untyped_list {
    char *items;
    size_t count, capacity;
};

void *untyped_list_extend(void *list, size_t element_size, const void *items, size_t count) {
    struct untyped_list *self = list;
    if (self->count + count >= self->capacity) {
        self->capacity = 2 * self->capacity + count + 3;
        self->items = memory_resize(self->items, self->capacity, element_size);
    }
    char *added = self->items + self->count * element_size;
    memset(added, 0, (count + 1) * element_size);
    if (items)
        memcpy(added, items, count * element_size);
    self->count += count;
    return added;
}

void untyped_list_take(void *list, size_t element_size, void *from) {
    assert(list != from);
    const struct untyped_list *source = from;
    if (source->count)
        untyped_list_extend(list, element_size, source->items, source->count);
    untyped_list_clear(from);
}

void untyped_list_sort(void *list, size_t element_size, int (*compare)(const void *, const void *)) {
    struct untyped_list *self = list;
    if (self->count)
        qsort(self->items, self->count, element_size, compare);
}

void *untyped_list_release(void *list, size_t element_size) {
    struct untyped_list *self = list;
    void *items = self->items ? self->items : memory_alloc(element_size);
    *self = (struct untyped_list){0};
    return items;
}

void untyped_list_clear(void *list) {
    struct untyped_list *self = list;
    free(self->items);
    *self = (struct untyped_list){0};
}

static const void *pointer_at(const struct untyped_list *list, size_t index) {
    const void *pointer;
    memcpy(&pointer, list->items + index * sizeof pointer, sizeof pointer);
    return pointer;
}

/* The index of the first occurrence, or the list's count. */
static size_t find_pointer(const struct untyped_list *list, const void *item) {
    size_t index = 0;
    while (index < list->count && pointer_at(list, index) != item)
        index++;
    return index;
}

bool untyped_list_contains(const void *list, const void *item) {
    const struct untyped_list *self = list;
    return find_pointer(self, item) < self->count;
}

bool untyped_list_contains_string(const void *list, const char *string) {
    const struct untyped_list *self = list;
    for (size_t i = 0; i < self->count; i++)
        if (string_equal(pointer_at(self, i), string))
            return true;
    return false;
}

bool untyped_list_push_unique(void *list, const void *item) {
    if (untyped_list_contains(list, item))
        return false;
    untyped_list_extend(list, sizeof item, &item, 1);
    return true;
}

bool untyped_list_remove(void *list, const void *item) {
    struct untyped_list *self = list;
    size_t index = find_pointer(self, item);
    if (index == self->count)
        return false;
    char *removed = self->items + index * sizeof item;
    memmove(removed, removed + sizeof item, (self->count-- - index) * sizeof item);
    return true;
}

void strings_add(struct string_list *list, const char *string) {
    if (!list_contains_string(list, string))
        list_push(list, string_copy(string));
}

void strings_merge(struct string_list *list, const struct string_list *more) {
    for (size_t i = 0; i < more->count; i++)
        strings_add(list, more->items[i]);
}
