/* Finds the reasons why an item of the set-up can't run now, after all the statements that follow it in the text. It
 * judges by which variables the statements name, so it errs towards objecting. */
#pragma once

#include "patch/frames/setup/edit.h"

/* Returns a clause for the user, which the caller frees, or null if the item can run. `is_repeat` is for an edited
 * store that has run before: what such a store reads must not have changed since. */
char *setup_find_objection(const struct setup_edit *edit, const struct setup_item *item, bool is_repeat);
