#include "client.h"

#include <string.h>

void finish_frame(struct rig *rig, const char *expected) {
    int stops = count_events(rig, "stopped");
    rig_resume(rig, "continue");
    expect_line(rig, expected);
    assert_int_equal(count_events(rig, "stopped"), stops);
}

static double frame_id(struct rig *rig, int depth) {
    return pick_number(cJSON_GetArrayItem(rig_stack(rig), depth), "id");
}

const cJSON *evaluate(struct rig *rig, int depth, const char *context, const char *expression) {
    return rig_request(rig, "evaluate", "'frameId': %.0f, 'context': '%s', 'expression': '%s'", frame_id(rig, depth),
                       context, expression);
}

static const cJSON *find_named(struct rig *rig, const cJSON *items, const char *name) {
    const cJSON *item;
    cJSON_ArrayForEach(item, items) {
        const char *found = pick_text(item, "name");
        if (string_equal(found + strspn(found, ":"), name))
            return item;
    }
    rig_fail(rig, "there is no %s", name);
}

const cJSON *child_variable(struct rig *rig, const cJSON *parent, const char *name) {
    const cJSON *body =
        rig_request(rig, "variables", "'variablesReference': %.0f", pick_number(parent, "variablesReference"));
    return find_named(rig, pick(body, "variables"), name);
}

const cJSON *scope_variable(struct rig *rig, int depth, const char *scope, const char *name) {
    const cJSON *body = rig_request(rig, "scopes", "'frameId': %.0f", frame_id(rig, depth));
    return child_variable(rig, find_named(rig, pick(body, "scopes"), scope), name);
}

int count_events(struct rig *rig, const char *name) {
    int count = 0;
    const cJSON *message;
    cJSON_ArrayForEach(message, rig_dap_messages(rig)) {
        count += string_equal(pick_text(message, "event"), name);
    }
    return count;
}

const char *expect_refusal(struct rig *rig, int request) {
    const cJSON *response = rig_response(rig, request);
    assert_true(cJSON_IsFalse(pick(response, "success")));
    return pick_text(response, pick(response, "message") ? "message" : "body.error.format");
}
