#pragma once

#include "binary/program/program.h"
#include "binary/stack.h"
#include "binary/target_memory.h"
#include "patch/frames/syntax.h"

/* By the index of a variable. */
struct local_place {
    uint64_t address; /* 0 if it has none */
    bool is_unset;    /* its new declaration has not run to its end */
    Dwarf_Die die;
};

/* The DIE of each of a function's variables, and with a frame of it their addresses. The caller frees the result. */
struct local_place *places_find(const struct syntax *syntax, const struct definition *function,
                                const struct frame *frame, const struct target_memory *target);
struct local_place places_find_self(const struct definition *function, const struct frame *frame,
                                    const struct target_memory *target);
