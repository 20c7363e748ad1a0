/* What happened, in the terms of docs/protocol.md. An event and all it points at last only for the call. */
#pragma once

#include "base/list.h"
#include "report/diagnostic.h"

/* The name of the file that holds the console's text. A place in it means nothing to the user. */
#define TYPED_TEXT_FILE "graft-console"

enum event_kind {
    EVENT_READY,
    EVENT_COMPILING, /* work on a save has begun or advanced: files, done, total */
    EVENT_RELOADED,
    EVENT_FAILED,
    EVENT_REFUSED,
    EVENT_QUEUED,
    EVENT_UNCHANGED,
    EVENT_CRASHED,
    EVENT_EVALUATED, /* a snippet has run, or could not */
    EVENT_ASSETS,    /* the game's callbacks have run for these files */
    EVENT_OPEN,      /* the game wants a function's source shown */
    EVENT_NOTICE,    /* diagnostics that belong to no save, such as why this game can't reload */
    EVENT_STATUS,    /* session_status() has a new answer */
    EVENT_EXITED,
    EVENT_BUILDING, /* the user's build has begun (`message` is its command), or has printed `output` */
    EVENT_BUILT,
    EVENT_RESTARTING, /* the game is about to be ended, and this session with it */
};

enum stage {
    STAGE_DETECT,
    STAGE_COMPILE,
    STAGE_BIND,
    STAGE_LINK,
    STAGE_LOAD,
    STAGE_APPLY,
    STAGE_COUNT
};

/* How much of a reload was done before the save. */
enum draft_use {
    DRAFT_UNUSED,
    DRAFT_COMPILED,
    DRAFT_LINKED
};

struct event {
    enum event_kind kind;
    struct string_list files; /* absolute paths: the saved files that it is about */
    struct diagnostic_list diagnostics;
    const char *message; /* why it is queued, or what a reload did to the data; may be null */
    bool of_build;       /* what has failed is the user's build, not a save */
    unsigned generation;
    double ms; /* from the save to the switch */
    double stage_ms[STAGE_COUNT];
    enum draft_use draft;
    double pause_ms;            /* how long the game's thread stood still */
    unsigned done, total;       /* units */
    unsigned id;                /* of a snippet */
    bool ran;                   /* to its end */
    const char *output, *value; /* what it printed, and an expression's value; either may be null */
    struct location place;      /* to open, */
    const char *function;       /* and what is defined there */
    int status;                 /* the game's exit status; 128 + N after signal N */
};

/* For an event that owns its files and diagnostics. */
void event_deinit(struct event *event);
