/* What the files behind compiler.h share: compiler.c queues compiles, job.c takes one through its runs of the
 * compiler, job_run.c starts each, standby.c has clang started ahead of one, and overlay.c shows it unsaved text.
 * preamble.h has the rest. */
#pragma once

#include "base/map.h"
#include "base/process.h"
#include "build/compile/preamble.h"
#include "build/compile/toolchain.h"

DEFINE_LIST(compile_list, struct compile *);

struct lane {
    struct compile_list waiting, running;
    size_t width;
};

struct compiler {
    uv_loop_t *loop;
    char *folder;
    char *scratch;
    char *cache; /* null if there is none */
    bool cache_has_failed;
    size_t processors;
    void (*prepared)(void *user);
    void *user;
    unsigned timeout_ms;
    struct lane foreground, background;
    struct standby *standby;
    struct toolchain_by_number toolchains; /* by a hash of the compiler's path */
    struct preamble_list preambles;        /* the least recently used first */
    uint64_t names;                        /* how many were given out in the scratch folder */
    bool paused;                           /* start nothing */
};

struct compile {
    struct compiler *compiler;
    struct compile_request request;
    compile_callback *done;
    void *user;

    struct toolchain toolchain;
    struct process *process;
    char *stem; /* of its files in the scratch folder */
    char *overlay_folder;
    struct preamble *preamble; /* that this run uses, or null */
    bool muted;                /* the messages are known, and this run is only for the object */
    struct compile_result result;
};

/* A new path in the scratch folder, which the caller frees. */
char *compiler_new_path(struct compiler *compiler);
/* Whether the text names something in the scratch folder or the cache. */
bool compiler_owns(const struct compiler *compiler, const char *text);
/* Calls back, and frees the compile. */
void compile_finish(struct compile *compile);

void job_begin(struct compile *compile);
/* Stops its compiler and removes its files. */
void job_end(struct compile *compile);

/* job_run.c. Takes over `arguments`. */
void job_run(struct compile *compile, struct string_list *arguments, process_callback *done);
/* Appends NAME=VALUE for each variable of a run that has no overlay. */
void job_add_environment(const struct compiler *compiler, const struct command *command,
                         struct string_list *environment);
void job_blame_compiler(struct compile *compile, const struct process_result *run);

/* standby.c */
struct standby *standby_create(struct compiler *compiler);
void standby_destroy(struct standby *standby);
/* Has a compiler wait for this command's first run, if that saves time. */
void standby_expect(struct standby *standby, struct command *command);
/* Gives the run to a compiler that waits, and returns its process, which still needs a callback; or null. Either way
 * one will wait for the next such run. */
struct process *standby_take(struct standby *standby, struct command *command, const struct string_list *arguments);

/* overlay.c. If beginning fails, the compile goes on without, and is not `traced`. */
void overlay_begin(struct compile *compile);
void overlay_end(struct compile *compile);
/* Appends NAME=VALUE for the compiler's environment, whose LD_PRELOAD is `preload` so far. */
void overlay_add_variables(const struct compile *compile, const char *preload, struct string_list *variables);
/* Returns whether the trace can be trusted: above all, it shows the compiler opening `input`. */
bool overlay_read_trace(const struct compile *compile, const char *input, struct footprint *footprint);
