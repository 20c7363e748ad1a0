/* Finds the types of the objects that a std::function or a std::any may hold. Beside such an object, libstdc++ stores
 * the address of a function that copies and destroys it, which it calls the manager. There is one manager for each
 * type, so its address tells the type. */
#pragma once

#include "patch/data/changes.h"

struct manager {
    uint64_t address; /* of the manager, as the holder stores it */
    struct type *type;
    struct type pointer;           /* a pointer to `type` */
    struct definition *definition; /* of the manager */
    bool is_in_any;
    bool is_inside;     /* the holder has the object itself, rather than a pointer to a block */
    bool is_outdated;   /* the manager keeps its old code, though its unit has been reloaded */
    bool changes_place; /* the new manager would look for the object in the other of those two places */
};
DEFINE_LIST(manager_list, struct manager *);

/* Appends each manager in the game, for the caller to free. Every unit's definitions must have been read, as by
 * program_variables(). */
void managers_find(struct changes *changes, struct manager_list *all);
bool is_lambda_type(const struct type *type);
