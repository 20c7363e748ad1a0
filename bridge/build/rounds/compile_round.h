/* A round lasts from a save until every pending unit has an object made from the texts that are on disk. Then the round
 * settles, and gives its edits. Compiles start at once, with no debounce: if another save follows, it joins the round
 * and cancels only the compiles that it outdates. */
#pragma once

#include "build/ahead/preamble_queue.h"
#include "build/rounds/edits.h"
#include "build/rounds/saves.h"

/* All are borrowed. The callbacks are as in struct project_hooks. */
struct compile_round_options {
    struct unit_set *units;
    struct header_scan *scan;
    struct new_files *new_files;
    struct saves *saves;
    struct drafts *drafts;
    struct preamble_queue *preambles;
    void (*progress)(void *user, const struct string_list *files, unsigned done, unsigned total);
    void (*settled)(void *user, const struct project_round *round);
    void *user;
};

/* One of these serves round after round. */
struct compile_round;

struct compile_round *compile_round_create(const struct compile_round_options *options);
void compile_round_destroy(struct compile_round *round);

/* Opens a round without a save, as project_reload() describes. */
void compile_round_force(struct compile_round *round, bool all);
/* Call it in each turn. */
void compile_round_advance(struct compile_round *round);
