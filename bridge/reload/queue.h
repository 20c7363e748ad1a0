/* Decides which change is tried next. One goes into the game at a time: some of the pending edits, or an undo.
 *
 * All edits that compile are tried as one, since one may define what another calls. If that fails, the edits at fault
 * are set aside and the rest are tried again, so that a bad edit holds back only what depends on it. An edit that was
 * refused at a pause is left out at first, because finding that out again can take seconds. A newer save cancels
 * whatever is under way, unless its commit has been sent. */
#pragma once

#include "reload/draft_links.h"

struct queue;

struct queue *queue_create(const struct reload_context *context, struct draft_links *drafts);
void queue_destroy(struct queue *queue);

/* Files are being compiled, which will end in queue_take_round(). */
void queue_expect_round(struct queue *queue);
void queue_take_round(struct queue *queue, const struct project_round *round);
/* Goes through the pending edits again, since a module has been switched on or off, or unloaded. */
void queue_reconsider(struct queue *queue);
/* Whether there is a game to change. Losing it cancels what is under way; an edit is refused from then on. */
void queue_set_connected(struct queue *queue, bool is_connected);

/* Switches to a generation that is loaded already, or to the one so many steps from the last that was asked for; an
 * event follows. They return null, or why not in a sentence that the caller frees. */
char *queue_go_to(struct queue *queue, int64_t generation);
char *queue_step(struct queue *queue, int steps);

/* The one that is under way, or null. */
struct reload *queue_reload(const struct queue *queue);
bool queue_is_compiling(const struct queue *queue);
/* Whether code is being compiled or is on its way into the game. */
bool queue_has_work(const struct queue *queue);
/* The same, unless the user has been told that it waits. */
bool queue_is_busy(const struct queue *queue);
/* The first of `files` that has a pending edit, or null. */
const char *queue_find_pending_file(const struct queue *queue, const struct string_list *files);

/* Sets each module's `state` and `loaded`, and appends the diagnostics of all units. `crashed` are the units that have
 * a call which is being skipped. */
void queue_update_status(struct queue *queue, const struct live_unit_list *crashed,
                         struct diagnostic_list *diagnostics);
