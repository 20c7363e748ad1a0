/* A preamble is the leading directives of a source file, precompiled into a header. Most of a compile goes into reading
 * headers that did not change, so a save that compiles only the rest of its file is several times as fast.
 *
 * A preamble is known by a key made of its flags and directives (see outline.h), which lets units share one. It is good
 * for as long as its footprint holds. Its files are in the cache if possible, and else in the scratch folder. */
#pragma once

#include "build/compile/compiler.h"
#include "build/compile/preamble/cache.h"

struct preamble {
    unsigned references;
    struct preamble_set *set;
    uint64_t key;
    bool for_baseline; /* it serves COMPILE_BASELINE */
    struct command *command;
    char *folder;
    char *header;
    struct cache_entry entry;        /* if its folder is in the cache */
    struct compile *compile;         /* that builds it; null once that has ended */
    bool usable;                     /* else it is remembered only so as not to be tried again */
    bool traced;                     /* its footprint is whole, and not only the files that the compiler has listed */
    int64_t size;                    /* in bytes */
    struct string_list dependencies; /* as spelled */
    struct footprint footprint;
    struct diagnostic_list warnings; /* which a compile that uses it does not give again */
};

/* One that has no files yet. */
struct preamble *preamble_create(struct preamble_set *set, struct command *command, uint64_t key, bool for_baseline);
/* Accepts null. */
void preamble_release(struct preamble *self);
void preamble_remove_files(struct preamble *preamble);

/* These two give the preamble an entry in the cache, which may be null: a new one, or the one that it was stored in. */
bool preamble_reserve(struct preamble *preamble, const char *cache);
bool preamble_load(struct preamble *preamble, const char *cache);
/* Makes its new entry available to later runs of Graft. */
void preamble_store(const struct preamble *preamble);
