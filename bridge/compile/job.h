/* What the files behind compiler.h share: compiler.c queues compiles, job.c takes one through its runs of the
 * compiler, and preamble.c keeps the precompiled preambles. */
#pragma once

#include "base/map.h"
#include "base/process.h"
#include "compile/compiler.h"
#include "compile/outline.h"
#include "compile/toolchain.h"

struct lane {
    struct list waiting, running; /* of struct compile */
    size_t width;
};

struct compiler {
    uv_loop_t *loop;
    char *folder;
    char *scratch;
    unsigned timeout_ms;
    struct lane foreground, background;
    struct map toolchains; /* by a hash of the compiler's path */
    struct list preambles; /* the least recently used first */
    uint64_t names;        /* how many were given out in the scratch folder */
    bool paused;           /* start nothing */
};

struct compile {
    struct compiler *compiler;
    struct compile_request request;
    compile_callback *done;
    void *user;

    struct toolchain toolchain;
    struct process *process;
    char *stem;                /* of its files in the scratch folder */
    struct preamble *preamble; /* that this run uses, or null */
    bool muted;                /* the messages are known, and this run is only for the object */
    struct compile_result result;
};

/* A new path in the scratch folder, which the caller frees. */
char *compiler_new_path(struct compiler *compiler);
/* Calls back, and frees the compile. */
void compile_finish(struct compile *compile);

void job_begin(struct compile *compile);
/* Stops its compiler and removes its files. */
void job_end(struct compile *compile);

struct preamble {
    unsigned references;
    uint64_t key;
    char *folder;
    char *header;
    struct command *command;
    struct compile *build; /* null once it has ended */
    bool usable;           /* else it is remembered only so as not to be tried again */
    int64_t size;
    struct list dependencies; /* as spelled */
    struct buffer stamps;     /* of struct stamp: the dependencies', when it was built */
    struct list warnings;     /* which a compile that uses it does not give again */
    struct compiler *compiler;
};

/* The longest preamble that is ready for the outline, retained, with the offset of its body; or null. */
struct preamble *preamble_find(struct compiler *compiler, const struct outline *outline, size_t *offset);
/* Accepts null. */
void preamble_release(void *preamble);
/* Whether gcc may have given a message only because it forgets #pragma GCC diagnostic in a precompiled header. */
bool preamble_may_cause(const struct command *command, const struct list *diagnostics);
