/* One compile, from when it leaves the queue of compiler.c until it has its result. Private to this folder. */
#pragma once

#include "base/process.h"
#include "build/compile/compiler.h"
#include "build/compile/toolchain.h"
#include "build/compile/workspace.h"

/* What all the compiles of one struct compiler use. */
struct compile_services {
    struct workspace workspace;
    struct standby *standby;
    struct preamble_set *preambles;
    struct toolchain_by_number toolchains;   /* what each compiler has turned out to be, by a hash of its path */
    void (*finish)(struct compile *compile); /* takes a compile that has its result, and frees it */
};

struct compile {
    struct compiler *compiler;
    struct compile_services *services;
    struct compile_request request;
    compile_callback *done;
    void *user;

    struct toolchain toolchain;
    struct process *process;   /* the compiler's current run, or null */
    char *stem;                /* the start of the paths of its files in the scratch folder */
    char *overlay_folder;      /* see overlay_folder.h; or null */
    struct preamble *preamble; /* that this run uses, or null */
    bool muted;                /* the messages are known, and this run is only for the object */
    struct compile_result result;
};
DEFINE_LIST(compile_list, struct compile *);

/* Starts the first run. `running` are compiles that have begun: if one is already asking this compiler which it is,
 * its process is taken over, and it is returned for the caller to cancel. Otherwise returns null. */
struct compile *compile_begin(struct compile *compile, const struct compile_list *running);
/* Stops the compiler and removes the compile's files, except for its object. */
void compile_end(struct compile *compile);
