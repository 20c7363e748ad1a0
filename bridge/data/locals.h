/* The parameters and local variables that a frame has where it stands. */
#pragma once

#include "base/buffer.h"
#include "game/pages.h"
#include "game/stack.h"

struct local {
    Dwarf_Die die;
    uint64_t address; /* of it, or of the saved register that holds it; 0 if it is nowhere, or in parts */
    bool in_register;
    bool may_be_unset; /* the frame has not passed the line that declares it */
};

/* Appends a struct local for each. Without `memory`, their addresses may be 0. */
void locals_find(const struct frame *frame, struct pages *memory, struct buffer *locals);
/* The function that has the frame; "?" if it is unknown. */
const char *locals_function_name(const struct frame *frame);
