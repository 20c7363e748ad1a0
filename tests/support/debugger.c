/* Breakpoints, stops and watches. A breakpoint is kept as a text on its line, so it follows edits as in an editor. */
#include "support/debugger.h"

#include "base/file.h"
#include "support/adapter.h"

struct test_breakpoint {
    const char *name, *at, *fields;
};

DEFINE_LIST(test_breakpoint_list, struct test_breakpoint *);

struct rig_debugger {
    struct test_breakpoint_list breakpoints;
};

void rig_debugger_init(struct rig *rig) {
    rig->parts->debugger = rig_keep(rig, memory_alloc(sizeof *rig->parts->debugger));
}

void rig_debugger_deinit(struct rig *rig) {
    list_clear(&rig->parts->debugger->breakpoints);
}

static void send_file(struct rig *rig, const char *name, bool modified) {
    cJSON *arguments = cJSON_CreateObject();
    cJSON_AddStringToObject(cJSON_AddObjectToObject(arguments, "source"), "path", rig_path(rig, name));
    cJSON_AddBoolToObject(arguments, "sourceModified", modified);
    cJSON *lines = cJSON_AddArrayToObject(arguments, "breakpoints");
    for (size_t i = 0; i < rig->parts->debugger->breakpoints.count; i++) {
        const struct test_breakpoint *breakpoint = rig->parts->debugger->breakpoints.items[i];
        if (!string_equal(breakpoint->name, name))
            continue;
        cJSON *line = rig_parse_fields(rig, breakpoint->fields);
        cJSON_AddNumberToObject(line, "line", rig_line(rig, name, breakpoint->at));
        cJSON_AddItemToArray(lines, line);
    }
    rig_successful_body(rig, rig_send_arguments(rig, "setBreakpoints", arguments));
}

void rig_send_breakpoints(struct rig *rig, const char *name, bool modified) {
    struct const_string_list sent = {0};
    for (size_t i = 0; i < rig->parts->debugger->breakpoints.count; i++) {
        const struct test_breakpoint *breakpoint = rig->parts->debugger->breakpoints.items[i];
        if ((name && !string_equal(breakpoint->name, name)) || list_contains_string(&sent, breakpoint->name))
            continue;
        list_push(&sent, breakpoint->name);
        send_file(rig, breakpoint->name, modified);
    }
    list_clear(&sent);
}

void rig_break(struct rig *rig, const char *name, const char *at, const char *fields) {
    struct test_breakpoint breakpoint = {name, at, fields};
    list_push(&rig->parts->debugger->breakpoints, rig_keep(rig, memory_copy(&breakpoint, sizeof breakpoint)));
    if (rig_has_adapter(rig))
        send_file(rig, name, false);
}

void rig_clear_breakpoints(struct rig *rig, const char *name) {
    struct test_breakpoint_list *breakpoints = &rig->parts->debugger->breakpoints;
    for (size_t i = breakpoints->count; i-- > 0;)
        if (string_equal(breakpoints->items[i]->name, name))
            list_remove(breakpoints, breakpoints->items[i]);
    send_file(rig, name, false);
}

const cJSON *rig_stack(struct rig *rig) {
    return pick(rig_request(rig, "stackTrace", "'threadId': %d, 'levels': 50", rig->thread), "stackFrames");
}

const cJSON *expect_stop(struct rig *rig, const char *name, const char *at) {
    const cJSON *stop = expect_dap_event(rig, "stopped");
    rig->thread = (int)pick_number(stop, "threadId");
    if (!name)
        return stop;
    const cJSON *top = pick(rig_stack(rig), "0");
    const char *file = rig_keep(rig, path_resolve(rig->folder, pick_text(top, "source.path")));
    if (!string_equal(file, rig_keep(rig, path_resolve(rig->folder, name))) ||
        pick_number(top, "line") != rig_line(rig, name, at))
        rig_fail(rig, "expected a stop at %s:%d, but it is at %s", name, rig_line(rig, name, at),
                 rig_print_json(rig, top));
    return stop;
}

void expect_watch(struct rig *rig, const char *expression, const char *expected) {
    cJSON *arguments =
        rig_parse_fields(rig, "'context': 'watch', 'frameId': %.0f", pick_number(rig_stack(rig), "0.id"));
    cJSON_AddStringToObject(arguments, "expression", expression);
    const char *value = pick_text(rig_successful_body(rig, rig_send_arguments(rig, "evaluate", arguments)), "result");
    if (!string_equal(value, expected))
        rig_fail(rig, "%s is %s, not %s", expression, value, expected);
}

void rig_resume(struct rig *rig, const char *command) {
    rig_request(rig, command, "'threadId': %d", rig->thread);
}
