#include "dap/message.h"

#include <stdlib.h>

cJSON *json_pair(const char *name, cJSON *value) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, name, value);
    return object;
}

void json_set(cJSON *object, const char *name, cJSON *value) {
    cJSON_DeleteItemFromObjectCaseSensitive(object, name);
    if (!cJSON_AddItemToObject(object, name, value))
        cJSON_Delete(value);
}

void json_set_string(cJSON *object, const char *name, const char *value) {
    json_set(object, name, cJSON_CreateString(value));
}

void json_set_number(cJSON *object, const char *name, double value) {
    json_set(object, name, cJSON_CreateNumber(value));
}

cJSON *json_open_object(cJSON *object, const char *name) {
    if (!cJSON_IsObject(json_member(object, name)))
        json_set(object, name, cJSON_CreateObject());
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

cJSON *json_open_array(cJSON *object, const char *name) {
    if (!cJSON_IsArray(json_member(object, name)))
        json_set(object, name, cJSON_CreateArray());
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

uint64_t json_address(const cJSON *object, const char *name) {
    const char *text = json_string(object, name);
    return text ? strtoull(text, NULL, 16) : 0;
}

cJSON *message_failure(const cJSON *request, const char *reason) {
    const char *command = json_string(request, "command");
    cJSON *response = json_pair("type", cJSON_CreateString("response"));
    json_set_number(response, "request_seq", json_number(request, "seq"));
    json_set_string(response, "command", command ? command : "");
    cJSON_AddFalseToObject(response, "success");
    json_set_string(response, "message", reason);
    return response;
}

const char *message_reason(const cJSON *response) {
    const char *format = json_string(json_member(json_member(response, "body"), "error"), "format");
    const char *message = json_string(response, "message");
    return format ? format : message ? message : "no reason was given";
}
