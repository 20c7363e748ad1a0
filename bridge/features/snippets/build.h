/* Makes a shared object of a snippet. It is compiled, bound and linked as an edit is, but nothing is redirected, and
 * what it defines belongs to no one else. */
#pragma once

#include "reload/reloader.h"
#include "reload/steps/link.h"

/* What the user has asked to run. */
struct snippet {
    unsigned id;
    char *file;
    char *text;        /* typed, from which `file` is written; or null */
    struct unit *unit; /* whose flags it takes */
    bool in_scope;     /* it is compiled as if it followed that unit's text */
    bool scope_is_guessed;
    unsigned timeout_s;
    uint64_t asked_at; /* by uv_hrtime() */
    struct diagnostic_list diagnostics;
};

/* Takes over `message`. */
void snippet_add_error(struct snippet *snippet, enum diagnostic_kind kind, char *message);

enum build_state {
    BUILD_UNDER_WAY,
    BUILD_LINKED,
    BUILD_FAILED,   /* the snippet's diagnostics say why */
    BUILD_OUTDATED, /* the game's code has changed, or is about to */
};

struct built_snippet {
    struct plan *plan;
    struct link *link;
    struct definition *entry;
    struct definition *shape; /* a variable with the type of a typed expression, or null */
};

struct snippet_build;

/* `done` is called when it ceases to be under way, unless that is so from the start. */
struct snippet_build *snippet_build_start(struct reloader *reloader, struct snippet *snippet, void (*done)(void *user),
                                          void *user);
/* Accepts null. */
void snippet_build_destroy(struct snippet_build *build);
enum build_state snippet_build_state(const struct snippet_build *build);
/* For BUILD_LINKED. It lasts as long as the build. */
const struct built_snippet *snippet_build_result(const struct snippet_build *build);
