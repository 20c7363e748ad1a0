#include "front/dap/peers/editor.h"

#include "base/json.h"
#include "base/memory.h"
#include "front/dap/peers/responses.h"

#include <stdlib.h>

int editor_send(struct editor *editor, cJSON *message) {
    json_set_number(message, "seq", ++editor->sequence);
    json_stream_send(editor->stream, message);
    cJSON_Delete(message);
    return editor->sequence;
}

void editor_relay(struct editor *editor, const cJSON *request, cJSON *response) {
    json_set_string(response, "type", "response");
    json_set_number(response, "request_seq", json_number(request, "seq"));
    json_set_string(response, "command", json_string(request, "command"));
    editor_send(editor, response);
}

void editor_respond(struct editor *editor, const cJSON *request, cJSON *body) {
    cJSON *response = json_pair("success", cJSON_CreateTrue());
    json_set(response, "body", body);
    editor_relay(editor, request, response);
}

void editor_event(struct editor *editor, const char *name, cJSON *body) {
    cJSON *event = json_pair("type", cJSON_CreateString("event"));
    json_set_string(event, "event", name);
    json_set(event, "body", body);
    editor_send(editor, event);
}

void editor_refuse(struct editor *editor, const cJSON *request, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *reason = string_vformat(format, arguments);
    va_end(arguments);
    editor_send(editor, response_failure(request, reason));
    free(reason);
}

void editor_say(struct editor *editor, const char *category, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments), *line = string_format("%s\n", text);
    va_end(arguments);
    cJSON *body = json_pair("category", cJSON_CreateString(category));
    json_set_string(body, "output", line);
    editor_event(editor, "output", body);
    free(line);
    free(text);
}
