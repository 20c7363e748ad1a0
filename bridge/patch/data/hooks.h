/* Finds the code and data in the game that take part in a conversion: what the game declares with GRAFT_DEFAULTS() and
 * GRAFT_CONVERT() of graft_data.h, and the functions that member_helpers.h has added. All are known by their names. */
#pragma once

#include "patch/data/changes.h"

struct hooks {
    struct definition_by_number defaults;  /* by changes_identify(): an object with the values for new fields */
    struct definition_by_number callbacks; /* by changes_identify(): a function that finishes each converted object */
    struct definition_by_number helpers;   /* by helper_key(): a function that constructs or destroys a member */
};

void hooks_init(struct hooks *hooks, struct changes *changes);
void hooks_deinit(struct hooks *hooks);
