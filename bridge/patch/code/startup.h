/* The code that constructs a C++ unit's globals before main(), and which parts of it a reload runs. */
#pragma once

#include "patch/code/plan.h"
#include "patch/code/rewrite.h"

/* A function to call at the switch, as an entry of .init_array. */
struct starter {
    const Elf64_Rela *entry;
    long priority;
    uint64_t address; /* once the generation is loaded; 0 if the linker took another unit's copy */
};

/* Sets `at_startup` in the matches that the startup code names. Returns whether the unit has any. */
bool startup_read(struct planned_unit *unit);
/* Whether a function other than the startup code names the match, or some variable does. */
bool startup_is_not_only_user(const struct planned_unit *unit, const struct match *variable);
/* Whether the startup code of a version in the game names the variable. */
bool startup_named(struct program *program, const struct version *version, const struct identity *variable);

/* Has the switch run all of it, for a unit that is new to the game. */
void startup_run_all(struct planned_unit *unit);
/* Has the switch run what lies between the marks of marks_insert(), and construct the templates' and inline variables
 * that are new. Returns null, or a variable that is in the way of that. */
const struct match *startup_run_marked(struct planned_unit *unit);
/* Writes the jumps over all the rest. */
void startup_rewrite(const struct planned_unit *unit, struct rewrite *rewrite);
/* Once the plan is located: appends the addresses (uint64_t) of the functions to call. */
void startup_list_calls(const struct planned_unit *unit, struct number_list *calls);
