/* The parameters and local variables that a frame has where it stands. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "binary/pages.h"
#include "binary/stack.h"

struct local {
    Dwarf_Die die;
    uint64_t address; /* of it, or of the saved register that holds it; 0 if it is nowhere, or in parts */
    bool in_register;
    bool may_be_unset; /* the frame has not passed the line that declares it */
};
DEFINE_LIST(local_list, struct local);

/* A local of a call that goes on in new code, which its frame's debug info no longer stands for. */
struct resumed_local {
    const char *function;
    Dwarf_Die old, fresh;     /* the second is zeroed unless the plan declares it */
    uint64_t *address, *size; /* which change if it moves. Only one that `old` may be out of date for has a size. */
    bool can_move;
};
DEFINE_LIST(resumed_local_list, struct resumed_local);

/* What the frames that are being resumed hold. */
struct resumed_locals {
    struct resumed_local_list all;
    struct number_set frames; /* those frames, each under its own address */
    void *user;
    uint64_t (*allocate)(void *user, uint64_t size, uint64_t alignment); /* zeros in the game, or 0 */
};

/* Appends a struct local for each. Without `memory`, their addresses may be 0. */
void locals_find(const struct frame *frame, struct pages *memory, struct local_list *locals);
/* Where an unoptimized frame of `function` has a variable, in scope or not; 0 if nowhere. */
uint64_t locals_address(const struct frame *frame, struct pages *memory, Dwarf_Die *function, Dwarf_Die *variable);
/* The function that has the frame; "?" if it is unknown. */
const char *locals_function_name(const struct frame *frame);
