/* What measurements need of the rig, and tests don't: several games at once, and very long sessions. */
#include "benchmark/benchmark.h"
#include "support/internal.h"

struct rig *rig_beside(struct rig *rig, enum variant driver) {
    struct rig *other = rig_create(rig->compiler, driver);
    other->lldb_dap = rig->lldb_dap;
    return other;
}

void rig_dismiss(struct rig *rig) {
    rig_destroy(rig, true);
}

void rig_forget_messages(struct rig *rig) {
    struct rig_state *state = rig->state;
    while (state->messages->child)
        cJSON_DeleteItemFromArray(state->messages, 0);
    list_deinit(&state->messages_taken, NULL);
    for (; state->events_taken; state->events_taken--)
        cJSON_DeleteItemFromArray(state->events, 0);
    rig->event = NULL;
}
