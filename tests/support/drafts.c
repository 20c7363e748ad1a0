/* Drafts, and waiting for Graft's work in the background. */
#include "support/adapter.h"
#include "support/events.h"
#include "support/processes.h"

#include <unistd.h>
#include <uv.h>

static bool is_preparing(struct rig *rig) {
    if (rig->driver == DAP)
        return cJSON_IsTrue(pick(rig_request(rig, "graft/status", ""), "preparing"));
    cJSON *status = cJSON_Parse(rig_graft(rig, 0, "status --json --pid %d", rig->graft_pid));
    bool preparing = cJSON_IsTrue(pick(status, "preparing"));
    cJSON_Delete(status);
    return preparing;
}

void rig_await_prepared(struct rig *rig) {
    for (uint64_t deadline = rig_deadline();;) {
        int known = rig_event_count(rig);
        if (!is_preparing(rig))
            return;
        /* A status event follows each change, but the events file has none. */
        if (rig->driver != DAP)
            usleep(20000);
        while (rig->driver == DAP && known == rig_event_count(rig))
            rig_pump(rig, deadline, "the end of Graft's preparing");
        if (uv_hrtime() / 1000000 > deadline)
            rig_fail(rig, "Graft does not finish preparing");
    }
}

void rig_draft(struct rig *rig, const char *name) {
    cJSON *arguments = cJSON_CreateObject();
    cJSON_AddStringToObject(arguments, "file", rig_path(rig, name));
    cJSON_AddStringToObject(arguments, "text", rig_read(rig, name));
    rig_successful_body(rig, rig_send_arguments(rig, "graft/draft", arguments));
    rig_await_prepared(rig);
}
