#include "front/dap/console.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/stops.h"

#include <stdlib.h>
#include <string.h>

struct console {
    struct json_by_number waiting; /* a snippet's id -> a copy of the request */
};

struct console *console_create(void) {
    return memory_alloc(sizeof(struct console));
}

void console_destroy(struct console *console) {
    map_deinit(&console->waiting, cJSON_Delete);
    free(console);
}

bool console_take_request(struct adapter *adapter, const cJSON *request) {
    const cJSON *arguments = json_member(request, "arguments");
    const char *line = json_string(arguments, "expression");
    if (stops_is_shown(adapter) || !line || !string_equal(json_string(arguments, "context"), "repl") ||
        string_starts_with(line, lldb_command_prefix(adapter->lldb)))
        return false;
    char *error = NULL;
    cJSON *reply = session_client_ask(adapter->session, "eval", json_pair("text", cJSON_CreateString(line)), &error);
    if (reply)
        map_put(&adapter->console->waiting, (uint64_t)json_integer(reply, "id"), cJSON_Duplicate(request, true));
    else
        editor_refuse(&adapter->editor, request, "%s", error);
    cJSON_Delete(reply);
    free(error);
    return true;
}

/* Text that was typed is in no file, so the editor's Problems view can't show its warnings. */
static void say_warnings(struct adapter *adapter, const cJSON *event) {
    const cJSON *diagnostic;
    cJSON_ArrayForEach(diagnostic, json_member(event, "diagnostics")) {
        if (string_equal(json_string(diagnostic, "severity"), "warning"))
            editor_say(&adapter->editor, "console", "%s", json_string(diagnostic, "message"));
    }
}

void console_take_event(struct adapter *adapter, const cJSON *event) {
    if (!string_equal(json_string(event, "event"), "evaluated"))
        return;
    uint64_t id = (uint64_t)json_integer(event, "id");
    cJSON *request = map_get(&adapter->console->waiting, id);
    const char *output = json_string(event, "output"), *value = json_string(event, "value");
    if (output && output[0])
        editor_say(&adapter->editor, "stdout", "%.*s", (int)strlen(output) - string_ends_with(output, "\n"), output);
    if (!cJSON_GetArraySize(json_member(event, "files")))
        say_warnings(adapter, event);
    if (!request)
        return;
    struct buffer errors = {0};
    const cJSON *diagnostic;
    cJSON_ArrayForEach(diagnostic, json_member(event, "diagnostics")) {
        if (string_equal(json_string(diagnostic, "severity"), "error"))
            buffer_format(&errors, "%s%s", errors.size ? "\n" : "", json_string(diagnostic, "message"));
    }
    if (json_is_true(event, "ran")) {
        cJSON *body = json_pair("result", cJSON_CreateString(value ? value : ""));
        cJSON_AddNumberToObject(body, "variablesReference", 0);
        editor_respond(&adapter->editor, request, body);
    } else {
        editor_refuse(&adapter->editor, request, "%s", buffer_string(&errors));
    }
    buffer_deinit(&errors);
    map_put(&adapter->console->waiting, id, NULL);
    cJSON_Delete(request);
}
