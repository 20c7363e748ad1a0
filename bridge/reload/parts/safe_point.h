/* Gives a safe point to a game that doesn't call graft_poll().
 *
 * The runtime has a few hooks, each of which is a safe point and then jumps on to some function. The game's calls of
 * the function that ends a frame are led through one. How depends on where that function is: for a shared library the
 * game's GOT entries are changed, a reloadable function is redirected, and for a prebuilt static library each call is
 * patched. binary/frame_boundary.c lists the functions.
 *
 * A hook stays for as long as the game runs. A bridge that takes over reads from the game's memory which ones are set,
 * and keeps them working beside its own. */
#pragma once

#include "binary/program/program.h"
#include "wire/wire.h"

struct reload_context;
struct safe_point;

/* `name` is the function that the user has chosen; null for the usual ones. */
struct safe_point *safe_point_create(const struct reload_context *context, const char *name);
void safe_point_destroy(struct safe_point *safe_point);

/* Hooks the images that the game has just loaded. */
void safe_point_add_images(struct safe_point *safe_point, const struct image_list *images);
/* Adds a notice if the user has chosen a function that the game doesn't have. */
void safe_point_check_name(const struct safe_point *safe_point, struct diagnostic_list *notices);
/* Call it when the debugger has stopped the game, or is about to let it go on. */
void safe_point_follow_debugger(struct safe_point *safe_point, bool stopped);

bool safe_point_exists(const struct safe_point *safe_point);
/* For a thread in a hook: the game's own function that it is about to enter, or null for a library's. */
const struct definition *safe_point_function(const struct safe_point *safe_point, const struct wire_thread *thread);
