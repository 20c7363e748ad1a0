/* The set-up of a running call is the statements that it has already been through, such as those before a game's main
 * loop. This decides what becomes of an edit to them.
 *
 * A new statement runs once. A store whose constant has changed is made again, field by field. A call that has been
 * made is never made again, and gets a warning. The unit of all this is an item: see setup/items.h. */
#pragma once

#include "base/map.h"
#include "patch/frames/route.h"

/* How a call's past differs from its function's text, as sets of setup_item_key(). A zeroed one is empty. */
struct setup_record {
    struct number_set removed;     /* items that have run, and that the text no longer has */
    struct number_set unapplied;   /* edited items whose new form has not run */
    struct number_set not_run;     /* new items that have not run */
    struct number_set interrupted; /* items that ran in a set-up that was then cut short, and so may be at fault */
};

void setup_record_deinit(struct setup_record *record);

enum {
    REVIVED = -2 /* in `partners`: an earlier edit removed the variable, and it still has its value */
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
    const struct store *store; /* null for an effect, and for a store inside a compound statement */
    uint64_t key;
    bool is_direct; /* the statement doesn't run: the commit writes the store's number */
};
DEFINE_LIST(setup_task_list, struct setup_task);
DEFINE_LIST(wire_merge_list, struct wire_merge);

struct setup {
    uint8_t *steps; /* the wire_step flags of each statement of the new text */
    struct wire_merge_list merges;
    struct setup_task_list tasks;
    struct setup_record record;
    struct diagnostic_list diagnostics; /* an error refuses the edit */
    bool has_effect;                    /* the edit does something to the game, now or when a loop comes round */
};

void setup_init(struct setup *setup, const struct setup_request *request);
void setup_deinit(struct setup *setup);
