/* Decides which functions are compiled as continuations, and keeps those compiles.
 *
 * A pause shows that an edited function is running, and where. That becomes a request which outlasts the reload, so the
 * next save has its continuation compiled beside the plain object, and a draft has it ahead of the save. */
#pragma once

#include "patch/calls/survey.h"
#include "reload/parts/continuation_build.h"

struct continuations;

struct continuations *continuations_create(const struct reload_context *context, void (*built)(void *user), void *user);
void continuations_destroy(struct continuations *continuations);
/* While a reload waits for a build, the end of each one calls this in place of `built`. Null ends that. */
void continuations_await(struct continuations *continuations, void (*done)(void *user), void *user);
bool continuations_are_building(const struct continuations *continuations);

/* Files have been saved, and are being compiled. Starts the builds that their reload will need. */
void continuations_expect(struct continuations *continuations);
/* Drops the oldest builds if there are many. No reload may be using them. */
void continuations_trim(struct continuations *continuations);
/* The build that belongs to an object, which may not be done yet. Null if no request concerns its unit. With `retries`,
 * one that has failed for an earlier reload is made again. */
struct continuation_build *continuations_build_for(struct continuations *continuations,
                                                   const struct object_file *object, bool background, bool retries);
/* Has the game set memory aside for the locals of resumed calls, unless it has already. */
void continuations_reserve_storage(struct continuations *continuations);

/* Requests these points of a live function, which is `fresh` in `object`. False if that has been tried already. */
bool continuations_request(struct continuations *continuations, const struct definition *live, struct syntax *syntax,
                           const struct point_list *points, const struct definition *fresh,
                           const struct object_file *object);
/* Drops all builds, since the requests have changed. */
void continuations_drop_builds(struct continuations *continuations);
/* The plan's commit has gone in. Replaces the requests for its units by those for where the calls are now. */
void continuations_renew(struct continuations *continuations, const struct plan *plan,
                         const struct sighting_list *sightings);
