/* The types of the objects that a std::function or a std::any may hold. */
#pragma once

#include "patch/data/changes.h"

struct manager {
    uint64_t address; /* the address that the holder has beside such an object */
    struct type *type;
    struct type pointer;           /* to it */
    struct definition *definition; /* of the manager */
    bool is_in_any;
    bool is_inside;     /* the holder has the object itself, rather than a pointer to a block */
    bool is_outdated;   /* the code that was made for it stays as it is, though its unit doesn't */
    bool changes_place; /* the new code would look for it in the other of those two places */
};
DEFINE_LIST(manager_list, struct manager *);

/* Adds a struct manager, to be freed, for each manager in the game. */
void managers_find(struct changes *changes, struct manager_list *all);
bool is_lambda_type(const struct type *type);
