/* The saves that no round has settled yet. Whatever notices a save writes here, and the round (rounds/compile_round.h)
 * reads.
 *
 * Saves that follow each other closely, as those of Save All do, are one batch. The units of a batch go into the game
 * together or not at all. */
#pragma once

#include "base/list.h"
#include "build/turn.h"

enum {
    BATCH_GAP_MS = 100
};

struct save_log {
    struct turn *turn;
    unsigned count;           /* a round is open unless this is 0 */
    struct string_list paths; /* owned: the project's files that were saved */
    uint64_t saved_at;        /* uv_hrtime() of the newest save */
    bool has_new_saves;       /* the round has not looked since then */
    bool progress_due;        /* the project's user has not been told of a save, or of a compile that has ended */
    uint64_t batch;           /* the number of the newest batch */
    uint64_t batch_ends;      /* in the loop's time: a save before then joins that batch */
};

void save_log_add_path(struct save_log *log, const char *path);
/* Counts a save, which opens a round unless one is open. */
void save_log_open_round(struct save_log *log);
bool save_log_is_open(const struct save_log *log);
/* Ends the round, and moves the paths to `paths`. */
void save_log_close_round(struct save_log *log, struct string_list *paths);

/* The number of the batch that a save belongs to now, which is never 0. */
uint64_t save_log_join_batch(struct save_log *log);
/* Gives the newest batch, if this round has one, another BATCH_GAP_MS. */
void save_log_prolong_batch(struct save_log *log);
/* Lets the next save join the newest batch, however late it comes in this round. */
void save_log_hold_batch(struct save_log *log);
