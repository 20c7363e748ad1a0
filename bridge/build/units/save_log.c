#include "build/units/save_log.h"

#include "base/memory.h"

#include <assert.h>

void save_log_add_path(struct save_log *log, const char *path) {
    strings_add(&log->paths, path);
}

void save_log_open_round(struct save_log *log) {
    log->count++;
    log->progress_due = log->has_new_saves = true;
    log->saved_at = uv_hrtime();
    turn_request(log->turn, 0);
}

bool save_log_is_open(const struct save_log *log) {
    return log->count > 0;
}

void save_log_close_round(struct save_log *log, struct string_list *paths) {
    assert(save_log_is_open(log));
    list_take(paths, &log->paths);
    log->count = 0;
    log->batch_ends = 0;
}

uint64_t save_log_join_batch(struct save_log *log) {
    /* A round may hold the batch open before there has been one. */
    if (turn_now(log->turn) >= log->batch_ends || !log->batch)
        log->batch++;
    log->batch_ends = turn_now(log->turn) + BATCH_GAP_MS;
    return log->batch;
}

void save_log_prolong_batch(struct save_log *log) {
    if (log->batch_ends)
        log->batch_ends = turn_now(log->turn) + BATCH_GAP_MS;
}

void save_log_hold_batch(struct save_log *log) {
    log->batch_ends = UINT64_MAX;
}
