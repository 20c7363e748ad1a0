/* Decides what becomes of an edit to the set-up: the statements that a running call has already been through.
 *
 * A new statement runs once. A store whose constant has changed is made again, part by part. A call that has been made
 * is never made again, and gets a warning. */
#pragma once

#include "base/map.h"
#include "patch/frames/route.h"

/* How a call's past differs from its function's text. Each holds setup_item_key() under itself. Zeroed, it is empty. */
struct setup_record {
    struct number_set removed;     /* calls that the text no longer has */
    struct number_set unapplied;   /* edits that have not taken effect */
    struct number_set not_run;     /* new statements, the same */
    struct number_set interrupted; /* what has run in a set-up that was then cut short, and so may be the fault */
};

void setup_record_deinit(struct setup_record *record);

enum {
    REVIVED = -2 /* as a variable's partner: an earlier edit has removed it, and it still has its value */
};

struct setup_request {
    const struct route *old, *new;
    const int32_t *partners; /* see pairing_variables() */
    const struct setup_record *record;
    bool (*read_parameter)(const void *user, int32_t old_variable, int64_t *value);
    const void *user;
};

/* An item that is to run. */
struct setup_task {
    int32_t statement;
    const struct store *store; /* null unless it is a part of one that has run before, or stands alone */
    uint64_t key;
    bool is_direct; /* the statement doesn't run: the commit writes the store's number */
};
DEFINE_LIST(setup_task_list, struct setup_task);
DEFINE_LIST(wire_merge_list, struct wire_merge);

struct setup {
    uint8_t *steps; /* a set of wire_step for each statement of the new text */
    struct wire_merge_list merges;
    struct setup_task_list tasks;
    struct setup_record record;
    struct diagnostic_list diagnostics; /* an error refuses the edit */
    bool has_effect;                    /* on the game, now or when a loop comes round */
};

void setup_init(struct setup *setup, const struct setup_request *request);
void setup_deinit(struct setup *setup);
