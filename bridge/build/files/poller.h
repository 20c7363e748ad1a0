/* Finds changes in folders by looking at them again and again, for file systems that don't report the changes made by
 * other machines. Looking can't tell whether a file is still open, so a change counts once it has stood for one more
 * look. */
#pragma once

#include "build/files/watcher.h"

struct poller;

/* The callback gets WATCH_WRITTEN, WATCH_REMOVED and WATCH_NEW_FOLDER, from the loop. */
struct poller *poller_create(uv_loop_t *loop, watch_callback *callback, void *user);
void poller_destroy(struct poller *poller);

/* Does nothing for a folder that is polled already. */
void poller_add(struct poller *poller, const char *path);
/* The path's change has been reported in another way, and is not to be reported again. */
void poller_note(struct poller *poller, const char *path);
