/* Runs the user's build command in the background, under `graft build`. It reports through events: EVENT_BUILDING at
 * the start and for each piece of output, then EVENT_BUILT or EVENT_FAILED. */
#pragma once

#include "report/event.h"

#include <uv.h>

struct rebuild_options {
    const char *command; /* for /bin/sh */
    const char *folder;  /* the project's, where it runs */
    void (*listener)(void *user, const struct event *event);
    void *user;
};

struct rebuild;

/* All events come from the loop, never from this call. The rebuild frees itself after its last event. */
struct rebuild *rebuild_start(uv_loop_t *loop, const struct rebuild_options *options);
/* Ends the build. No more events come. Accepts null. */
void rebuild_cancel(struct rebuild *rebuild);

/* Appends the command line that runs `command` under `graft build`. The list owns the strings. */
void rebuild_add_arguments(const char *command, struct string_list *arguments);
