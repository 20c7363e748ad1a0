#include "base/list.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

void list_push(struct list *list, void *item) {
    if (list->count + 2 > list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        list->items = memory_resize(list->items, list->capacity, sizeof *list->items);
    }
    list->items[list->count++] = item;
    list->items[list->count] = NULL;
}

bool list_push_unique(struct list *list, void *item) {
    if (list_contains(list, item))
        return false;
    list_push(list, item);
    return true;
}

void list_take(struct list *list, struct list *from) {
    for (size_t i = 0; i < from->count; i++)
        list_push(list, from->items[i]);
    list_deinit(from, NULL);
}

bool list_contains(const struct list *list, const void *item) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return true;
    return false;
}

bool list_contains_string(const struct list *list, const char *string) {
    for (size_t i = 0; i < list->count; i++)
        if (string_equal(list->items[i], string))
            return true;
    return false;
}

bool list_remove(struct list *list, const void *item) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == item) {
            memmove(&list->items[i], &list->items[i + 1], (list->count-- - i) * sizeof *list->items);
            return true;
        }
    }
    return false;
}

void list_deinit(struct list *list, void (*destroy)(void *)) {
    for (size_t i = 0; destroy && i < list->count; i++)
        destroy(list->items[i]);
    free(list->items);
    *list = (struct list){0};
}
