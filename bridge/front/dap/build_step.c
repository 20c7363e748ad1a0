#include "front/dap/build_step.h"

#include "base/file.h"
#include "base/memory.h"
#include "features/restart/rebuild.h"
#include "front/dap/adapter.h"
#include "front/dap/peers/settings.h"
#include "front/protocol/json.h"

#include <stdlib.h>
#include <string.h>

struct first_build {
    struct adapter *adapter;
    struct rebuild *rebuild; /* null once it has ended */
    char *failure;
};

void build_step_take_event(struct adapter *adapter, const cJSON *event) {
    if (!string_equal(json_string(event, "event"), "building"))
        return;
    const char *command = json_string(event, "message"), *output = json_string(event, "output");
    if (command)
        editor_say(&adapter->editor, "console", "Building: %s", command);
    if (output && output[0])
        editor_say(&adapter->editor, "console", "%.*s", (int)strlen(output) - 1, output);
}

char *build_step_describe_failure(const cJSON *event) {
    const cJSON *first = cJSON_GetArrayItem(json_member(event, "diagnostics"), 0);
    if (!string_equal(json_string(first, "code"), diagnostic_describe(DIAGNOSTIC_COMPILE_ERROR)->code))
        return string_copy(json_string(first, "message"));
    return string_format("%s %s:%d: %s", json_string(event, "message"), path_name(json_string(first, "file")),
                         json_integer(first, "line"), json_string(first, "message"));
}

static void on_event(void *user, const struct event *event) {
    struct first_build *build = user;
    cJSON *json = event_to_json(event);
    build_step_take_event(build->adapter, json);
    if (event->kind == EVENT_FAILED)
        build->failure = build_step_describe_failure(json);
    editor_event(&build->adapter->editor, "graft", json);
    if (event->kind != EVENT_BUILDING) {
        build->rebuild = NULL;
        /* Before 1.45, libuv would go on to wait for input if a timer has led here. */
        uv_stop(build->adapter->loop);
    }
}

static bool editor_is_leaving(const struct message_queue *queue) {
    for (const struct queued_message *entry = queue->first; entry; entry = entry->next) {
        const char *command = json_string(entry->message, "command");
        if (entry->sender == FROM_EDITOR &&
            (!entry->message || string_equal(command, "disconnect") || string_equal(command, "terminate")))
            return true;
    }
    return false;
}

char *build_step_run(struct adapter *adapter, const cJSON *arguments) {
    const char *command = settings_text(arguments, "build");
    if (!command)
        return NULL;
    char *folder = settings_folder(arguments);
    struct first_build build = {.adapter = adapter};
    build.rebuild = rebuild_start(adapter->loop, &(struct rebuild_options){command, folder, on_event, &build});
    free(folder);
    while (build.rebuild && !editor_is_leaving(&adapter->queue))
        uv_run(adapter->loop, UV_RUN_ONCE);
    if (!build.rebuild)
        return build.failure;
    rebuild_cancel(build.rebuild);
    return string_copy("The build was stopped.");
}
