/* A growing array of pointers. A zeroed list is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct list {
    void **items; /* once anything was pushed, a null follows the last, so a list of strings is an argument vector */
    size_t count;
    size_t capacity;
};

void list_push(struct list *list, void *item);
/* Pushes unless the same pointer is there. Returns whether it pushed. */
bool list_push_unique(struct list *list, void *item);
/* Moves all of `from`'s items to the end of `list`. */
void list_take(struct list *list, struct list *from);
bool list_contains(const struct list *list, const void *item);
bool list_contains_string(const struct list *list, const char *string);
/* Removes the first occurrence, keeping the order. Returns whether there was one. */
bool list_remove(struct list *list, const void *item);
/* Leaves the list empty and usable. `destroy`, unless null, is called for each item. */
void list_deinit(struct list *list, void (*destroy)(void *));
