/* Finds where the locals of a running call are in the game's memory. */
#pragma once

#include "binary/program/program.h"
#include "binary/stack.h"
#include "binary/target_memory.h"
#include "patch/frames/syntax.h"

/* Where one local is. An array of these goes by the index of a variable in its struct syntax. */
struct local_place {
    uint64_t address; /* 0 if it has none */
    bool is_unset;    /* its new declaration has not run to its end */
    Dwarf_Die die;
};

/* Returns the DIE of each of a function's variables, and unless `frame` is null their addresses. The caller frees the
 * result. */
struct local_place *places_find(const struct syntax *syntax, const struct definition *function,
                                const struct frame *frame, const struct target_memory *target);
/* The place of `this`; zeros if the function has none. */
struct local_place places_find_self(const struct definition *function, const struct frame *frame,
                                    const struct target_memory *target);
