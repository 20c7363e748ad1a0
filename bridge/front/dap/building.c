#include "front/dap/building.h"

#include "base/file.h"
#include "front/protocol/json.h"
#include "base/memory.h"
#include "features/restart/rebuild.h"
#include "front/dap/adapter.h"

#include <stdlib.h>
#include <string.h>

struct first_build {
    struct adapter *adapter;
    struct rebuild *rebuild; /* null once it has ended */
    char *failure;
};

void building_take_event(struct adapter *adapter, const cJSON *event) {
    if (!string_equal(json_string(event, "event"), "building"))
        return;
    const char *command = json_string(event, "message"), *output = json_string(event, "output");
    if (command)
        editor_say(&adapter->editor, "console", "Building: %s", command);
    if (output && output[0])
        editor_say(&adapter->editor, "console", "%.*s", (int)strlen(output) - 1, output);
}

char *building_describe_failure(const cJSON *event) {
    const cJSON *first = cJSON_GetArrayItem(json_member(event, "diagnostics"), 0);
    if (!string_equal(json_string(first, "code"), diagnostic_describe(DIAGNOSTIC_COMPILE_ERROR)->code))
        return string_copy(json_string(first, "message"));
    return string_format("%s %s:%d: %s", json_string(event, "message"), path_name(json_string(first, "file")),
                         json_integer(first, "line"), json_string(first, "message"));
}

static void on_event(void *user, const struct event *event) {
    struct first_build *build = user;
    cJSON *json = event_to_json(event);
    building_take_event(build->adapter, json);
    if (event->kind == EVENT_FAILED)
        build->failure = building_describe_failure(json);
    editor_event(&build->adapter->editor, "graft", json);
    if (event->kind != EVENT_BUILDING) {
        build->rebuild = NULL;
        uv_stop(
            build->adapter->loop); /* before 1.45, libuv would go on to wait for input if a timer has brought this */
    }
}

static bool editor_is_leaving(const struct inbox *inbox) {
    for (const struct letter *letter = inbox->first; letter; letter = letter->next) {
        const char *command = json_string(letter->message, "command");
        if (letter->sender == FROM_EDITOR &&
            (!letter->message || string_equal(command, "disconnect") || string_equal(command, "terminate")))
            return true;
    }
    return false;
}

char *building_run(struct adapter *adapter, const cJSON *launch_arguments) {
    const char *command = host_text_setting(launch_arguments, "build");
    if (!command)
        return NULL;
    char *folder = host_folder(launch_arguments);
    struct first_build build = {.adapter = adapter};
    build.rebuild = rebuild_start(adapter->loop, &(struct rebuild_options){command, folder, on_event, &build});
    free(folder);
    while (build.rebuild && !editor_is_leaving(&adapter->inbox))
        uv_run(adapter->loop, UV_RUN_ONCE);
    if (!build.rebuild)
        return build.failure;
    rebuild_cancel(build.rebuild);
    return string_copy("The build was stopped.");
}
