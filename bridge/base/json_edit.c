#include "base/json_edit.h"

#include <stdlib.h>

void json_destroy(void *json) {
    cJSON_Delete(json);
}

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
