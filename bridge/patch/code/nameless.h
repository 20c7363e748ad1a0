/* State that the debug info doesn't describe, and that an edit would therefore lose. */
#pragma once

#include "binary/types/reader.h"
#include "binary/types/type.h"
#include "patch/code/plan.h"

/* Adds an error if that would happen to a live variable, or to a compound literal that it points at. */
void nameless_check(const struct match *match, struct types *types, struct diagnostic_list *diagnostics);
