/* Finds a class, and its members' default initializers, in preprocessed C++. Debug info has no record of them. */
#pragma once

#include "base/buffer.h"
#include "program/sources.h"
#include "program/type.h"

struct initializer {
    struct buffer text; /* on one line, without its =; empty if there is none */
    bool is_direct;     /* it is in braces, with no = before them */
    bool has_names;     /* rather than only literals */
};

/* Where the first declaration begins. */
const char *class_text_start(const char *text);
/* Just past the opening brace of the class's definition, or null. */
const char *class_text_find(struct sources *sources, const char *text, struct type *type);
/* False if the class's body declares no such member. */
bool class_text_read_member(const char *body, const char *name, struct initializer *initializer);
