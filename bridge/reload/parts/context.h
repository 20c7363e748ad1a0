/* The parts that every reload of one game works on. The reloader makes them, and they last as long as it does. Each
 * keeps its state to itself, behind the functions of its own header. */
#pragma once

#include "build/link/libraries.h"
#include "build/project/project.h"
#include "game/exchange.h"
#include "patch/model.h"
#include "reload/parts/continuations.h"
#include "reload/parts/debugger.h"
#include "reload/parts/events.h"
#include "reload/parts/journal.h"
#include "reload/parts/loader.h"
#include "reload/parts/modules.h"
#include "reload/parts/safe_point.h"
#include "source/front_end.h"

/* Where the features beside reloading come in. None may be null. */
struct reload_hooks {
    void *user;
    /* A message from the game that is not about a reload. */
    void (*message)(void *user, uint32_t kind, const void *body, size_t size);
    /* The game's code is known, and saves will reload from now on. */
    void (*ready)(void *user);
    /* Whether an image has debug info for the user's own sources, rather than a system library's. */
    bool (*is_users_image)(void *user, struct image *image);
    /* The executable, or a library with reloadable units, has been loaded. The callee may add to `notices`. */
    void (*image_loaded)(void *user, struct image *image, struct diagnostic_list *notices);
    void (*image_unloaded)(void *user, const struct image *image);
    /* A source or header has been written on disk, whether or not that is a save. */
    void (*code_written)(void *user, const char *file);
    /* Once in each turn of the loop in which the status has changed: what has waited for a reload may go on now. */
    void (*status_changed)(void *user);
    void (*debugger_changed)(void *user);

    /* These come in the order of a reload. The first says whether to wait a little before asking for a pause. */
    bool (*delays_pause)(void *user);
    void (*paused_at_safe_point)(void *user, const struct stack *stack);
    /* See struct call_sources. */
    uint64_t (*safe_point_site)(void *user, int thread);
    /* The callee may add writes, which then come before those that redirect functions. */
    void (*completing_commit)(void *user, struct commit *commit);
    /* A commit that brings in these files is about to be sent, at the safe point, in the pause with this serial. */
    void (*sending_commit)(void *user, uint32_t pause, const struct string_list *files);
    /* It has gone in, and these units run other code. */
    void (*committed)(void *user, const struct live_unit_list *units);
};

struct reload_context {
    uv_loop_t *loop;
    struct reload_hooks hooks;
    struct events *events;

    /* The sources. */
    struct project *project;
    struct front_end *front_end;
    struct libraries *libraries;
    struct continuations *continuations;

    /* The game. */
    struct game *game;
    struct exchange *exchange;
    struct model *model;
    struct journal *journal; /* null until the game has connected */
    struct loader *loader;
    struct modules *modules;
    struct safe_point *safe_point;
    struct debugger *debugger;
};
