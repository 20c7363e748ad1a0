/* An event tells the user that something has happened: a save was applied or refused, the game crashed, a build ended.
 * The parts of the bridge fill in these structs, and front/ turns them into the JSON of docs/protocol.md.
 *
 * An event, and all that it points at, lasts only for the call that passes it. */
#pragma once

#include "base/list.h"
#include "report/diagnostic.h"

/* The file that holds what was typed in the console. A location in this file is not shown to the user. */
#define TYPED_TEXT_FILE "graft-console"

enum event_kind {
    EVENT_READY,     /* saves can be reloaded from now on */
    EVENT_COMPILING, /* work on a save has begun or advanced */
    EVENT_RELOADED,
    EVENT_FAILED,    /* a save or the user's build has errors */
    EVENT_REFUSED,   /* a save compiles, but can't be applied safely */
    EVENT_QUEUED,    /* a save has to wait */
    EVENT_UNCHANGED, /* the game runs the saved code already */
    EVENT_CRASHED,   /* the game has crashed and recovered */
    EVENT_EVALUATED, /* a snippet has run, or could not */
    EVENT_ASSETS,    /* the game's callbacks have run for these files */
    EVENT_OPEN,      /* the game wants a function's source shown */
    EVENT_NOTICE,    /* diagnostics that belong to no save, such as why this game can't reload */
    EVENT_STATUS,    /* session_status() has a new answer */
    EVENT_EXITED,
    EVENT_BUILDING, /* the user's build has begun (`message` is its command), or has printed something */
    EVENT_BUILT,
    EVENT_RESTARTING, /* the game is about to be ended, and this session with it */
};

/* The parts of a reload that are timed. */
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

struct reload_report {
    unsigned generation;
    enum draft_use draft;
    double ms; /* from the save to the commit */
    double stage_ms[STAGE_COUNT];
    double pause_ms; /* how long the game's thread stood still */
};

struct compile_progress {
    unsigned done, total; /* units */
};

struct snippet_report {
    unsigned id;
    bool ran; /* the snippet ran to its end */
    double ms;
    const char *output, *value; /* what it printed, and an expression's value; either may be null */
};

struct function_to_open {
    const char *name;
    struct location location;
};

struct event {
    enum event_kind kind;
    struct string_list files; /* absolute paths: the saved files that the event is about */
    struct diagnostic_list diagnostics;
    const char *message; /* a sentence such as why a save is queued, or what a reload did to the data; may be null */
    bool of_build;       /* with EVENT_FAILED: the user's build has failed, not a save */
    union {
        struct reload_report reload;      /* EVENT_RELOADED */
        struct compile_progress progress; /* EVENT_COMPILING */
        struct snippet_report snippet;    /* EVENT_EVALUATED */
        struct function_to_open function; /* EVENT_OPEN */
        const char *build_output;         /* EVENT_BUILDING: whole lines, or null */
        int exit_status;                  /* EVENT_EXITED: 128 + N after signal N */
    };
};

/* For an event that owns its files and diagnostics. */
void event_deinit(struct event *event);
