/* Code that stays as it is after the edit, and that knows a layout which doesn't. */
#pragma once

#include "patch/data/roots.h"

/* A function whose address no object may hold. */
struct old_code {
    uint64_t address;
    const struct pair *cause;
    char *text; /* what an object with that address in it holds, such as "a suspended coroutine" */
    struct location location;
    const struct definition *callee; /* in place of a cause: a function that it calls, whose signature changes */
    bool is_pointer;                 /* the game holds it as a plain pointer, which it can clear */
};
DEFINE_LIST(old_code_list, struct old_code *);

/* Adds a struct old_code for each. */
void old_code_find(struct roots *roots, struct old_code_list *all);
void old_code_destroy(struct old_code *code);
/* A change that a unit's code may depend on, or null. A variable that moves is not one: referring to it is checked
 * exactly. */
const struct pair *old_code_change_seen_by(struct roots *roots, const struct live_unit *unit);
/* The type of a variable that moves, and that this code refers to. Null if there is none. */
const struct pair *old_code_moved_variable(const struct roots *roots, struct image *image, uint64_t start,
                                           uint64_t end);
