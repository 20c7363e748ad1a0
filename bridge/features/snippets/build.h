/* Makes a shared object of a snippet. It is compiled, bound to the game's variables and functions, and linked, as an
 * edit is. But nothing is redirected to it, and later reloads don't use what it defines.
 *
 * The steps are compile, plan, bind and link, each started by the callback of the one before. A snippet with C++
 * globals of its own is compiled a second time, so that only those are constructed (patch/code's construction.h). */
#pragma once

#include "reload/reloader.h"
#include "reload/steps/link.h"

/* What the user has asked to run. */
struct snippet {
    unsigned id;
    char *file;
    char *text;            /* typed text, from which `file` is written; or null */
    struct unit *unit;     /* whose flags it takes */
    bool in_scope;         /* it is compiled as if it followed that unit's text */
    bool scope_is_guessed; /* by scope_guess(), since the user has named none */
    unsigned timeout_s;
    uint64_t asked_at; /* by uv_hrtime() */
    struct diagnostic_list diagnostics;
};

/* Adds an error in the snippet's file. Takes over `message`. */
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
    struct definition *entry;         /* the function snippet() */
    struct definition *type_variable; /* for a typed expression, see console.h; otherwise null */
};

struct snippet_build;

/* Calls `done` when the state changes from BUILD_UNDER_WAY. A build that fails at once does not call it. */
struct snippet_build *snippet_build_start(struct reloader *reloader, struct snippet *snippet, void (*done)(void *user),
                                          void *user);
/* Accepts null. */
void snippet_build_destroy(struct snippet_build *build);
enum build_state snippet_build_state(const struct snippet_build *build);
/* For BUILD_LINKED. It lasts as long as the build. */
const struct built_snippet *snippet_build_result(const struct snippet_build *build);
