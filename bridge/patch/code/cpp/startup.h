/* Startup code is what a C++ compiler generates to construct a unit's globals before main(). The functions in the
 * object's .init_array lead to it. A reload calls those functions itself, and only for the globals that are new. */
#pragma once

#include "patch/code/object_editor.h"
#include "patch/code/plan.h"

/* Returns null if the unit has no startup code. Sets `is_used_at_startup` in the matches, and `is_marked` in the unit's
 * new version. */
struct startup *startup_create(struct planned_unit *unit);
/* Accepts null. */
void startup_destroy(struct startup *startup);

/* Whether anything in the unit other than its startup code refers to the variable. */
bool startup_has_other_user(const struct planned_unit *unit, const struct match *variable);
/* Whether the startup code of a version in the game refers to the variable. */
bool startup_code_uses(struct program *program, const struct version *version, const struct identity *variable);

/* Chooses all of the startup code to run, for a unit that is new to the game. */
void startup_run_all(struct planned_unit *unit);
/* Chooses what follows each MARK_RUN (see startup_marks.h), and what constructs new template instances and inline
 * variables. Returns null, or a variable whose construction can't be separated from that of a live one. */
const struct match *startup_run_marked(struct planned_unit *unit);
/* Writes jumps into the object, over the code that has not been chosen. */
void startup_write_jumps(const struct planned_unit *unit, struct object_editor *editor);

/* For address_table.c: the functions that have been chosen, each as its relocation in .init_array. */
size_t startup_call_count(const struct planned_unit *unit);
const Elf64_Rela *startup_call_entry(const struct planned_unit *unit, size_t index);
/* `address` is 0 if the linker took another unit's copy of the function. */
void startup_locate_call(struct planned_unit *unit, size_t index, uint64_t address);
/* After plan_locate(): appends the addresses of the functions to call, in order. */
void startup_list_calls(const struct planned_unit *unit, struct number_list *calls);
