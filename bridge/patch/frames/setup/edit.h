/* An edit to the set-up, taken apart: the items of the old text and those of the new, paired with each other. The
 * decisions in setup.c, objections.c and removals.c all start from this. */
#pragma once

#include "patch/frames/setup.h"
#include "patch/frames/setup/items.h"

struct setup_edit {
    const struct setup_request *request;
    const struct syntax *syntax; /* the new text */
    struct setup_items old, new;
    /* A hash for each variable of each text. An old and a new one are equal only if the new keeps the old one's value.
     */
    uint64_t *old_names, *new_names;
};

void setup_edit_init(struct setup_edit *edit, const struct setup_request *request);
void setup_edit_deinit(struct setup_edit *edit);
