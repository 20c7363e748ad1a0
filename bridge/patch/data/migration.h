/* A migration carries the game's live data over to the types that an edit has changed. This is the interface of
 * patch/data/.
 *
 * Call these in order. It is fine to start again from migration_create() with more units, or from migration_inspect()
 * at another pause. */
#pragma once

#include "binary/stack.h"
#include "patch/code/plan.h"
#include "patch/commit.h"
#include "patch/data/layouts.h"
#include "patch/data/locals.h"

struct migration;

/* Call it before binding. Compares the types of the plan's units with the live ones, and sets `moves` on the variables
 * that no longer fit their places. Returns null, and quickly, if no live data is affected. An error in `diagnostics`
 * refuses the edit. */
struct migration *migration_create(struct layouts *layouts, struct plan *plan, struct diagnostic_list *diagnostics);
/* Makes sure that a migration runs, for an edit that only gives a local of a running call another type. Returns
 * `migration`, or a new one if that is null. Returns null, with an error, to refuse. */
struct migration *migration_require(struct migration *migration, struct layouts *layouts, struct plan *plan,
                                    struct diagnostic_list *diagnostics);
void migration_destroy(struct migration *migration);
/* For patch/data/member_helpers.h. */
struct changes *migration_changes(struct migration *migration);
/* The place of the first type or variable that changes. Its file is null if that is not known. */
struct location migration_location(struct migration *migration);

/* For a frame whose code differs from what the new text compiles to: whether that code may know a layout that changes.
 * If so, adds the error that refuses the edit should the frame never return. */
bool migration_concerns_code(struct migration *migration, const struct frame *frame,
                             struct diagnostic_list *diagnostics);
/* The same for any frame that holds a changed type by value. */
bool migration_concerns_data(struct migration *migration, const struct frame *frame,
                             struct diagnostic_list *diagnostics);
/* Whether a frame has a pointer to a type that changes. */
bool migration_is_pointed_at(struct migration *migration, const struct frame *frame);

/* Call it when the generation is loaded, all threads are paused and no frame is in the way. Fills in commit->migration,
 * and adds the writes that go with it. A variable that moves is built in its new copy, whose new fields and elements
 * keep their initializers. Returns false, with an error, to refuse. `return_type`, unless null, is the type of a value
 * that the first frame of stacks[0] has just been returned in registers. */
bool migration_inspect(struct migration *migration, const struct target_memory *memory, const struct stack *stacks,
                       size_t stack_count, const struct resumed_locals *resumed, Dwarf_Die *return_type,
                       struct commit *commit, struct diagnostic_list *diagnostics);

/* Takes the runtime's report. Adds to `summary` what happened if the commit was applied, and otherwise adds the error.
 * Call it while the plan's matches still describe the old variables. */
void migration_finish(struct migration *migration, bool applied, const void *report, size_t size,
                      struct buffer *summary, struct diagnostic_list *diagnostics);
