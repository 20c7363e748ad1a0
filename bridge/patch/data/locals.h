/* Finds the parameters and local variables that a stack frame has at its current instruction, from the debug info. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "binary/pages.h"
#include "binary/stack.h"

struct local {
    Dwarf_Die die;
    uint64_t address; /* of the variable, or of the saved register that holds it; 0 if it has no one place */
    bool in_register;
    bool may_be_unset; /* the frame has not passed the line that declares it */
};
DEFINE_LIST(local_list, struct local);

/* A local of a call that is resumed in a continuation (patch/frames/). The debug info of the call's frame doesn't tell
 * where it is. */
struct resumed_local {
    const char *function;
    Dwarf_Die old, fresh;     /* `fresh` is zeroed unless the plan declares the local */
    uint64_t *address, *size; /* updated if it moves; `size` is null unless `old` may be out of date */
    bool can_move;
};
DEFINE_LIST(resumed_local_list, struct resumed_local);

/* All such locals, and how a migration gets storage for one that grows. */
struct resumed_locals {
    struct resumed_local_list all;
    struct number_set frames; /* the addresses of their struct frame, which a migration then skips */
    void *user;
    uint64_t (*allocate)(void *user, uint64_t size, uint64_t alignment); /* returns zeroed memory in the game, or 0 */
};

/* Appends the locals that are in scope. If `memory` is null, their addresses may be 0. */
void locals_find(const struct frame *frame, struct pages *memory, struct local_list *locals);
/* The address of a variable in an unoptimized frame of `function`, whether it is in scope or not; 0 if it has none. */
uint64_t locals_address(const struct frame *frame, struct pages *memory, Dwarf_Die *function, Dwarf_Die *variable);
/* The function that has the frame; "?" if it is unknown. */
const char *locals_function_name(const struct frame *frame);
