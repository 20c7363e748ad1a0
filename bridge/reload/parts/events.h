/* Tells listeners, such as the terminal and the editor, what has happened, and keeps the diagnostics that belong to no
 * edit. Changes of the status are gathered, and told once in a turn of the loop. */
#pragma once

#include "report/event.h"

#include <uv.h>

typedef void event_listener(void *user, const struct event *event);

struct events;

/* `before_status` is called ahead of each EVENT_STATUS. */
struct events *events_create(uv_loop_t *loop, void (*before_status)(void *user), void *user);
void events_destroy(struct events *events);

void events_listen(struct events *events, event_listener *listener, void *user);
/* A listener may do this for itself while it is called. */
void events_unlisten(struct events *events, event_listener *listener, void *user);

/* After EVENT_EXITED, nothing more is told. */
void events_emit(struct events *events, const struct event *event);
/* Passes on an event of the user's build, or of a restart, even after the game has ended. A failed build's errors are
 * kept until the next build, or until their file is saved. */
void events_emit_build(struct events *events, const struct event *event);
void events_status_changed(struct events *events);

/* Tells of these problems with the game, and keeps them. Leaves the list empty. */
void events_add_notices(struct events *events, struct diagnostic_list *notices);
void events_clear_notices(struct events *events);
/* Tells of these problems with the project, and keeps them in place of the last. */
void events_set_project_notices(struct events *events, const struct diagnostic_list *notices);
/* Appends copies of all that are kept. */
void events_list_diagnostics(const struct events *events, struct diagnostic_list *diagnostics);
