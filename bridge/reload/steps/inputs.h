/* The objects that go into one reload, and all else that has been gathered for planning it.
 *
 * An edit starts with the objects of its own units. The planner may then turn out to need more: further units, answers
 * from the front end, or a unit compiled from a rewritten text. Each function here that gathers something either
 * returns false at once, or returns true and calls `gathered` later. */
#pragma once

#include "patch/planner.h"
#include "reload/steps/link.h"

struct inputs_options {
    const struct reload_context *context;
    const struct object_file_list *objects;
    bool is_draft;
    struct diagnostic_list *diagnostics; /* gets the planner's, and the errors of gathering */
    /* `failure` is EVENT_FAILED or EVENT_REFUSED, and means nothing while `diagnostics` has no error. */
    void (*gathered)(void *user, enum event_kind failure);
    void *user;
};

struct reload_inputs;

struct reload_inputs *reload_inputs_create(const struct inputs_options *options);
/* Cancels what is under way. Accepts null. */
void reload_inputs_destroy(struct reload_inputs *inputs);
/* Forgets all that was compiled from rewritten texts, since other continuations are wanted now. */
void reload_inputs_reset(struct reload_inputs *inputs);

/* The edit's own objects, then those that it has dragged in. */
const struct object_file_list *reload_inputs_objects(const struct reload_inputs *inputs);
/* Null if the unit is not among them. */
const struct object_file *reload_inputs_find(const struct reload_inputs *inputs, const struct unit *unit);
/* The unit's compile with continuations, or null. */
const struct continuation_build *reload_inputs_continuations(const struct reload_inputs *inputs,
                                                             const struct unit *unit);
/* After a refusal: appends the units whose files have been removed, if their code may be what is in the way. */
void reload_inputs_list_removed(const struct reload_inputs *inputs, struct unit_list *units);

/* Waits for the continuations that have been requested for its units. Returns false if all are there. A draft is not
 * called back. */
bool reload_inputs_await_continuations(struct reload_inputs *inputs);
/* Plans with what has been gathered so far. */
struct patch *reload_inputs_plan(struct reload_inputs *inputs);

/* For PATCH_NEEDS_LAMBDAS. */
void reload_inputs_ask_lambdas(struct reload_inputs *inputs);
/* The same for a draft, which doesn't wait: the front end remembers the answers, and `done` is called for each. */
void reload_inputs_ask_lambdas_ahead(struct reload_inputs *inputs, void (*done)(void *user, struct answer *answer),
                                     void *user);
/* For PATCH_NEEDS_REWRITE. The patch has to last until `gathered`. */
bool reload_inputs_rewrite(struct reload_inputs *inputs, struct patch *patch);
/* Compiles these units too. Returns false, with an error and *failure, if one of them has to stay as it is. */
bool reload_inputs_add_units(struct reload_inputs *inputs, const struct unit_list *units, enum event_kind *failure);
/* Adds a member of one of the game's static libraries to `module`. False if it is there already. */
bool reload_inputs_add_member(struct reload_inputs *inputs, struct image *module, struct library_find member);
/* For PAUSE_NEEDS_BASELINES: compiles the baseline objects of these units, and gives them to the plan. */
void reload_inputs_add_baselines(struct reload_inputs *inputs, struct plan *plan,
                                 const struct planned_unit_list *units);
