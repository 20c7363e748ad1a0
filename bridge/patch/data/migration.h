/* Carries live data over to changed types. The session calls these in order, and may start again from
 * migration_create() with more units, or from migration_inspect() at another pause. */
#pragma once

#include "binary/stack.h"
#include "patch/code/plan.h"
#include "patch/commit.h"
#include "patch/data/layouts.h"
#include "patch/data/locals.h"

struct migration;

/* Before binding: compares the types of the plan's units with the live ones, and sets `moves` on the variables that
 * need it. Returns null if no live data is affected, which must be quick. An error in `diagnostics` refuses the edit.
 */
struct migration *migration_create(struct layouts *layouts, struct plan *plan, struct diagnostic_list *diagnostics);
/* For an edit that gives a local of a running call another type. Returns `migration`, or else a new one; null, with an
 * error, to refuse. */
struct migration *migration_require(struct migration *migration, struct layouts *layouts, struct plan *plan,
                                    struct diagnostic_list *diagnostics);
void migration_destroy(struct migration *migration);
/* For patch/data/member_helpers.h. */
struct changes *migration_changes(struct migration *migration);

/* Whether a frame's function would be harmed by the change, given that its code is not what the new source compiles to.
 * If so, adds the error that refuses the edit should the frame never return. */
bool migration_concerns_code(struct migration *migration, const struct frame *frame,
                             struct diagnostic_list *diagnostics);
/* The same for a frame's data, whatever its code: it holds a changed type by value, say. */
bool migration_concerns_data(struct migration *migration, const struct frame *frame,
                             struct diagnostic_list *diagnostics);
/* Whether a frame has a pointer to a type that changes. */
bool migration_is_pointed_at(struct migration *migration, const struct frame *frame);

/* The generation is loaded, all threads are paused and no frame is in the way: fills commit->migration. A variable that
 * moves is built in its new copy, whose new fields and elements keep their initializers. Returns false, with an error,
 * to refuse. `return_type`, unless null, is the type of a value that stacks[0]'s first frame has just been returned in
 * the result registers. */
bool migration_inspect(struct migration *migration, const struct target_memory *memory, const struct stack *stacks,
                       size_t stack_count, const struct resumed_locals *resumed, Dwarf_Die *return_type,
                       struct commit *commit, struct diagnostic_list *diagnostics);

/* Takes the runtime's report. After success, records the new layouts and adds to `summary` what happened; otherwise
 * adds the error. Called while the plan's matches still describe the old variables. */
void migration_finish(struct migration *migration, bool applied, const void *report, size_t size,
                      struct buffer *summary, struct diagnostic_list *diagnostics);
