
#include "base/memory.h"

#include "front/dap/peers/responses.h"

cJSON *response_failure(const cJSON *request, const char *reason) {
    const char *command = json_string(request, "command");
    cJSON *response = json_pair("type", cJSON_CreateString("response"));
    json_set_number(response, "request_seq", json_number(request, "seq"));
    json_set_string(response, "command", command ? command : "");
    cJSON_AddFalseToObject(response, "success");
    json_set_string(response, "message", reason);
    cJSON_AddObjectToObject(response, "body"); /* DAP requires one of an error */
    return response;
}

const char *response_reason(const cJSON *response) {
    const char *format = json_string(json_member(json_member(response, "body"), "error"), "format");
    const char *message = json_string(response, "message");
    return format ? format : message ? message : "no reason was given";
}

void response_complete(cJSON *response) {
    if (!json_is_true(response, "success"))
        json_open_object(response, "body");
    cJSON *body = cJSON_GetObjectItemCaseSensitive(response, "body");
    if (string_equal(json_string(response, "command"), "setVariable") && json_string(body, "result"))
        json_set(body, "value", cJSON_DetachItemFromObjectCaseSensitive(body, "result"));
}
