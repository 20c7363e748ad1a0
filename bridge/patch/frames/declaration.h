/* Rewrites the declaration of a local that has a slot, for continuation.c. Each function appends to a pattern
 * (text_edits.h). */
#pragma once

#include "patch/frames/syntax.h"

/* Comes first, for the declaration statement at `index`. One of the next two follows for each of its variables. */
void declaration_write_type(const struct syntax *syntax, int32_t index, struct buffer *pattern);
void declaration_write_c(const struct syntax *syntax, int32_t variable, struct buffer *pattern);
void declaration_write_cxx(const struct syntax *syntax, int32_t variable, struct buffer *pattern);
