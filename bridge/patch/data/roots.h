/* The roots are the variables from which the runtime's search for live objects starts: statics, thread-locals and the
 * locals of all frames. This also decides which variables no longer fit their places, and must move. */
#pragma once

#include "binary/stack.h"
#include "binary/target_memory.h"
#include "patch/data/conversions.h"
#include "patch/data/locals.h"
#include "patch/data/memory_ranges.h"

struct root {
    struct conversion *conversion;
    const char *name;
    const char *function;      /* of a local; otherwise null */
    Dwarf_Die die;             /* zeroed for a function's result */
    struct identity *identity; /* null for a local */
    struct match *match;       /* null unless the plan defines it */
    struct wire_root wire;
};
DEFINE_LIST(root_table, struct root);
DEFINE_LIST(root_list, struct root *);
DEFINE_LIST(wire_type_marker_list, struct wire_type_marker);

struct roots {
    struct conversions *conversions;
    struct root_list statics; /* thread-locals too */
    struct wire_type_marker_list type_markers;
    struct wire_range_list replaced; /* slots of variables in which the new initializer replaces a stale function */

    /* At the latest pause. */
    struct root_table all; /* in the order of the runtime's table */
    struct wire_range_list ranges;
};

/* Finds the conversions of all statics, and sets `moves` on the matches that must move. */
void roots_init(struct roots *roots, struct conversions *conversions);
/* Fills in `all` and `ranges` for a paused game. The plan's definitions must have their addresses. */
void roots_locate(struct roots *roots, const struct target_memory *target, const struct stack *stacks,
                  size_t stack_count, const struct resumed_locals *resumed, Dwarf_Die *return_type);
void roots_deinit(struct roots *roots);

/* Whether the variable is converted, or copied to a new place. */
bool root_is_rebuilt(const struct root *root);
