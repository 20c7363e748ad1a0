/* The preambles of this run of Graft: has them built, finds them again, and drops those least recently used. */
#pragma once

#include "build/compile/preamble/outline.h"
#include "build/compile/preamble/preamble.h"
#include "build/compile/workspace.h"

/* Preambles are built by compiles of `compiler`. `prepared`, which may be null, is called as each ends. */
struct preamble_set *preamble_set_create(struct compiler *compiler, struct workspace *workspace,
                                         void (*prepared)(void *user), void *user);
/* Compiles that use one of the preambles keep it until they end. */
void preamble_set_destroy(struct preamble_set *set);

/* The longest preamble that is ready for the request's outline, retained, with the offset of its body; or null. */
struct preamble *preamble_set_find(struct preamble_set *set, const struct compile_request *request,
                                   const struct outline *outline, size_t *offset);
/* The preamble of this run or of the cache that has this key and is not out of date, or null. It may be unfinished or
 * unusable. */
struct preamble *preamble_set_look_up(struct preamble_set *set, struct command *command, uint64_t key,
                                      bool for_baseline);
/* Starts to build the preamble that ends at the cut, in place of any other with its key. */
void preamble_set_build(struct preamble_set *set, struct compile_request request, const struct outline *outline,
                        const struct cut *cut);
/* The preamble is out of date, or the compiler has failed on it. */
void preamble_set_reject(struct preamble *preamble);

/* See compiler_prepare() and compiler_is_preparing(). */
void preamble_set_prepare(struct preamble_set *set, struct command *command, const char *text,
                          enum preamble_extent extent);
bool preamble_set_is_building(const struct preamble_set *set);
