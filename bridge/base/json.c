#include "base/json.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

cJSON *strings_to_json(const struct string_list *strings) {
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < strings->count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(strings->items[i]));
    return array;
}

cJSON *address_to_json(uint64_t address) {
    char text[sizeof "0x0123456789abcdef"];
    snprintf(text, sizeof text, "0x%" PRIx64, address);
    return cJSON_CreateString(text);
}

char *json_print(const cJSON *value) {
    char *raw = cJSON_PrintUnformatted(value);
    struct buffer text = {0};
    const char *start = raw ? raw : "null", *at = start;
    while (*at) {
        wint_t character = (unsigned char)*at;
        at += isascii(*at) ? 1 : text_character(at, &character);
        if (character == WEOF) {
            buffer_format(&text, "%.*s\uFFFD", (int)(at - 1 - start), start);
            start = at;
        }
    }
    buffer_append(&text, start, (size_t)(at - start));
    cJSON_free(raw);
    return buffer_release(&text);
}

const cJSON *json_member(const cJSON *object, const char *name) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

const char *json_string(const cJSON *object, const char *name) {
    return cJSON_GetStringValue(json_member(object, name));
}

double json_number(const cJSON *object, const char *name) {
    const cJSON *value = json_member(object, name);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

int json_integer(const cJSON *object, const char *name) {
    const cJSON *value = json_member(object, name);
    return cJSON_IsNumber(value) ? value->valueint : 0;
}

bool json_is_true(const cJSON *object, const char *name) {
    return cJSON_IsTrue(json_member(object, name));
}

bool json_read_address(const cJSON *value, uint64_t *address) {
    const char *text = cJSON_GetStringValue(value);
    if (!text || !isxdigit((unsigned char)text[0]))
        return false;
    char *end;
    errno = 0;
    *address = strtoull(text, &end, 16);
    return !errno && !*end;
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
