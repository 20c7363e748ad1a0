/* The callbacks that the game has added with graft_before_reload(), graft_after_reload() and graft_after_crash(). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum callback_kind {
    CALLBACK_BEFORE_RELOAD,
    CALLBACK_AFTER_RELOAD,
    CALLBACK_AFTER_CRASH,
    CALLBACK_KIND_COUNT
};

bool callbacks_exist(enum callback_kind kind);
/* Runs each callback of a kind under a guard, in the order in which they were added. */
void callbacks_run(enum callback_kind kind);
/* Drops the callbacks and asset watches whose function was in a library that has been unloaded. */
void callbacks_drop_unloaded(void);
/* Drops the callbacks and asset watches whose function is at one of these addresses. */
void callbacks_drop(const uint64_t *addresses, size_t count);
