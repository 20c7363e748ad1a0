/* Checks state that the debug info doesn't describe, and that an edit would therefore lose: compound literals,
 * structured bindings and anonymous unions at file scope. */
#pragma once

#include "binary/types/reader.h"
#include "patch/code/plan.h"

/* Adds an error if the variable is such state and has to move, or points at a compound literal that new code would no
 * longer share. */
void anonymous_data_check(const struct match *match, struct types *types, struct diagnostic_list *diagnostics);
