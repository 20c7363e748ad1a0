/* Builds for a game that is running, and then reloads or restarts it. The game runs on during the build, and after one
 * that fails. Progress and outcomes are events of the session. */
#pragma once

#include "reload/reloader.h"

struct restarter;

/* `command` is the shell command that builds the game, or null. Pass `can_restart` only if you have started the
 * game. You must then answer EVENT_RESTARTING by ending the game and the session, and starting new ones. */
struct restarter *restarter_create(uv_loop_t *loop, struct reloader *reloader, const char *command, bool can_restart);
/* Call it before reloader_destroy(). It ends a build that is under way. Accepts null. */
void restarter_destroy(struct restarter *restarter);
void restarter_set_command(struct restarter *restarter, const char *command);

/* These return null, or why not in a sentence that the caller frees. */
char *restarter_restart(struct restarter *restarter);
/* After the build, does as reloader_reload(). */
char *restarter_build_and_reload(struct restarter *restarter, bool all);
