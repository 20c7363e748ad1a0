/* Compiles a unit once more, from a text that the planner has changed: see enum rewrite_kind.
 *
 * A rewrite takes the unit's preprocessed text, asks the front end about it if need be, has the planner change it, and
 * compiles that. The new object then stands in for the unit's own. A unit's next rewrite starts from the changed text.
 */
#pragma once

#include "patch/planner.h"
#include "reload/parts/context.h"

struct rewrites;

struct rewrites *rewrites_create(const struct reload_context *context, void (*done)(void *user), void *user);
/* Cancels the one that is under way, and removes the objects. */
void rewrites_destroy(struct rewrites *rewrites);

/* Starts on patch->rewrite. `overlay` has the texts to preprocess in place of the saved ones, or is null. Returns false
 * if it has ended at once; otherwise `done` follows. Either way, errors go to `diagnostics`. */
bool rewrites_start(struct rewrites *rewrites, struct patch *patch, const struct overlay *overlay,
                    struct diagnostic_list *diagnostics);
/* The path of the object that stands in for the unit's own, or null. */
const char *rewrites_object(const struct rewrites *rewrites, const struct unit *unit);
/* The set of rewrite_kind that has been started for the unit. */
unsigned rewrites_done(const struct rewrites *rewrites, const struct unit *unit);
