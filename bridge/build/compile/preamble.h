/* Precompiled preambles, as the files behind compiler.h see them:
 *
 *     preamble.c         keeps those of this run, and has them built
 *     preamble_store.c   puts one into the cache, and takes one from it
 *     preamble_share.c   chooses the preambles that pay within one batch of compiles
 *     pragmas.c          what a precompiled header gets wrong */
#pragma once

#include "build/compile/cache.h"
#include "build/compile/compiler.h"
#include "build/compile/outline.h"
#include "report/diagnostic.h"

struct preamble {
    unsigned references;
    uint64_t key;
    bool as_built; /* it serves COMPILE_AS_BUILT */
    char *folder;
    char *header;
    struct cache_entry entry; /* if its folder is in the cache */
    struct command *command;
    struct compile *build; /* null once it has ended */
    bool usable;           /* else it is remembered only so as not to be tried again */
    bool traced;           /* its footprint is whole, and not only the files that the compiler has listed */
    int64_t size;
    struct string_list dependencies; /* as spelled */
    struct footprint footprint;
    struct diagnostic_list warnings; /* which a compile that uses it does not give again */
    struct compiler *compiler;
};
DEFINE_LIST(preamble_list, struct preamble *);

/* The longest preamble that is ready for the request's outline, retained, with the offset of its body; or null. */
struct preamble *preamble_find(struct compiler *compiler, const struct compile_request *request,
                               const struct outline *outline, size_t *offset);
/* The one of this run or of the cache that is known by the cut's key and is not out of date, or null. */
struct preamble *preamble_look_up(struct compiler *compiler, struct command *command, uint64_t key, bool as_built);
/* Starts to build it, in place of any other with its key. */
void preamble_build(struct compiler *compiler, struct compile_request request, const struct outline *outline,
                    const struct cut *cut);
/* The compiler has failed on it. */
void preamble_reject(struct preamble *preamble);
/* Accepts null. */
void preamble_release(struct preamble *self);

/* preamble_store.c. These two give the preamble an entry in the cache: a new one, or the one that it was stored in. */
bool preamble_reserve(struct preamble *preamble);
bool preamble_load(struct preamble *preamble);
void preamble_store(const struct preamble *preamble);

/* pragmas.c. Whether a header leaves a pragma in force for the files after it. A precompiled header would lose it. */
bool pragmas_last_beyond(struct command *command, const char *spelled);
/* Whether gcc may have given a message only because it forgets #pragma GCC diagnostic in a precompiled header. */
bool pragmas_may_explain(const struct compile_request *request, const struct diagnostic_list *diagnostics);
