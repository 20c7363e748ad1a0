/* One snippet on its way: snippets.c makes a shared object of it, and snippet_run.c has the game run that. */
#pragma once

#include "reload/state.h"

struct snippet {
    struct session *session;
    unsigned id;
    char *file;
    char *text; /* typed, from which `file` is written; or null */
    bool as_expression;
    struct unit *unit;
    bool in_scope, scope_is_guessed;
    unsigned timeout_s;
    struct diagnostic_list diagnostics;
    uint64_t started;

    unsigned generation; /* that it is bound to */
    struct buffer source;
    struct snippet_compile *compile;
    bool is_marked;      /* it has been compiled once more, to tell its own globals' construction from the scope's */
    char *preprocessed;  /* for that compile */
    struct query *query; /* about that text */
    struct process *linker;
    bool linked;
    struct plan *plan;
    char *path;
    struct definition *entry, *shape;

    bool sent;
    int thread; /* that runs it, once it has begun */
    bool overran;
    struct diagnostic_list crashes; /* diagnostics */
    char *value;
};

/* snippets.c */
/* Tells the outcome, and destroys the snippet. */
void snippet_finish(struct snippet *snippet, struct event event);
/* The same with an error. Takes over `message`. */
void snippet_fail(struct snippet *snippet, enum diagnostic_kind kind, char *message);

/* snippet_run.c */
void snippet_send(struct snippet *snippet);
