/* Runs compilers: as many at once as there are processors, and background work only when nothing else waits.
 * All that they write goes into the scratch folder or the cache. This part knows commands and files, but not saves or
 * units. */
#pragma once

#include "build/compile/command.h"
#include "build/compile/footprint.h"
#include "build/compile/overlay.h"
#include "report/diagnostic.h"

#include <uv.h>

enum {
    SOURCE_SIZE_LIMIT = 64 << 20
};

struct compiler_options {
    const char *folder;           /* the project's, resolved */
    const char *scratch;          /* a private folder */
    unsigned timeout_ms;          /* for one run of a compiler; 0 for the default */
    unsigned processors;          /* 0 for all that there are */
    const char *cache;            /* a folder for what outlasts the run, which need not exist; or null */
    void (*prepared)(void *user); /* work on a preamble has ended; may be null */
    void *user;
};

enum compile_goal {
    COMPILE_GENERATION,   /* an object to bind to the game; fast if a preamble is ready */
    COMPILE_BASELINE,     /* an object with the build's own flags, to compare with its code */
    COMPILE_REWRITTEN,    /* like a generation, from a preprocessed text that has been changed */
    COMPILE_PREPROCESS,   /* the text to change */
    COMPILE_DEPENDENCIES, /* only the list of files */
    COMPILE_IDENTITY,     /* nothing: learns which compiler it is, ahead of the first save */
    COMPILE_PREAMBLE,     /* a precompiled header, for preamble/ */
};

struct compile_request {
    struct command *command;
    enum compile_goal goal;
    bool background;
    const char *const *flags; /* null, or null-terminated: more flags, of kinds that a preamble doesn't depend on */
    const char *sequel;       /* the absolute path of a file to compile as if it followed the command's own; or null */
    const char *header;       /* the preamble to precompile */
    bool for_baseline;        /* that preamble is for COMPILE_BASELINE */
    const char *text;         /* for COMPILE_REWRITTEN; must outlast the compile */
    /* If not null, the compile sees these texts, and leaves a footprint. The overlay must outlast it. */
    const struct overlay *overlay;
    bool needs_no_footprint; /* the overlay holds rewritten texts, and no draft */
};

/* The callback may take over any field, and zero it. */
struct compile_result {
    bool succeeded;
    bool compiler_failed;            /* the fault is not in the text, so the same compile may work next time */
    char *object;                    /* its file is the taker's to remove */
    char *text;                      /* of COMPILE_PREPROCESS */
    struct string_list dependencies; /* paths as the compiler spelled them; a failed compile may know only some */
    struct diagnostic_list diagnostics;
    int64_t started; /* stamp_now() when the compiler began to read */
    /* Of a compile with an overlay, and of a preamble. Unless `traced`, the overlay's library did not work in the
     * compiler, as in one that is linked statically. */
    struct footprint footprint;
    bool traced;
};

struct compiler;
struct compile;
typedef void compile_callback(void *user, struct compile_result *result);

struct compiler *compiler_create(uv_loop_t *loop, const struct compiler_options *options);
/* Cancels all that still runs. */
void compiler_destroy(struct compiler *compiler);

/* Calls back once, from the loop, unless cancelled. Then the compile is gone. */
struct compile *compile_start(struct compiler *compiler, const struct compile_request *request, compile_callback *done,
                              void *user);
/* Accepts null. */
void compile_cancel(struct compile *compile);

/* The nanoseconds since the compile left the queue, or 0. */
int64_t compile_age(const struct compile *compile);

/* While paused nothing starts, so that many compiles can be cancelled without each making room for the next. */
void compiler_pause(struct compiler *compiler, bool paused);

enum preamble_extent {
    PREAMBLE_WHOLE,     /* for a file that is being edited */
    PREAMBLE_LIBRARIES, /* its leading <includes>, for a file whose headers are being edited; only if there is room */
    PREAMBLE_BASELINE,  /* the whole, for COMPILE_BASELINE */
};

/* Precompiles the leading directives of `text` in the background, so that later compiles of the file are fast. */
void compiler_prepare(struct compiler *compiler, struct command *command, const char *text,
                      enum preamble_extent extent);
/* These commands are about to be compiled for a generation: starts on the preambles that enough of
 * them have in common. */
void compiler_share(struct compiler *compiler, const struct command_list *commands);
/* Whether this many compiles would each have a processor. */
bool compiler_has_room(const struct compiler *compiler, size_t compiles);
/* Whether any preamble is still being built. */
bool compiler_is_preparing(const struct compiler *compiler);
