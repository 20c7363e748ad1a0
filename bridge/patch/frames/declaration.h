#pragma once

#include "patch/frames/syntax.h"

/* For the whole declaration, ahead of its variables. */
void declaration_write_type(const struct syntax *syntax, int32_t index, struct buffer *pattern);
void declaration_write_c(const struct syntax *syntax, int32_t variable, struct buffer *pattern);
void declaration_write_cxx(const struct syntax *syntax, int32_t variable, struct buffer *pattern);
