/* Events and diagnostics as the JSON of docs/protocol.md. The caller releases each result with cJSON_Delete(). */
#pragma once

#include "report/diagnostic.h"
#include "report/event.h"

#include <cJSON.h>
#include <stdint.h>

/* For EVENT_STATUS this is only the name; see status_to_json(). */
cJSON *event_to_json(const struct event *event);
cJSON *diagnostics_to_json(const struct list *diagnostics);
cJSON *strings_to_json(const struct list *strings);
/* A string such as "0x7f00", because a JSON number holds only 53 bits. */
cJSON *address_to_json(uint64_t address);

/* The text on one line, which the caller frees. It is always UTF-8: a stray byte, such as a compiler quotes from a
 * Latin-1 source, becomes U+FFFD. */
char *json_print(const cJSON *value);

/* These read a member of an object, which may be null. One that is absent or of another type gives null, 0 or false. */
const cJSON *json_member(const cJSON *object, const char *name);
const char *json_string(const cJSON *object, const char *name);
double json_number(const cJSON *object, const char *name);
int json_integer(const cJSON *object, const char *name);
bool json_is_true(const cJSON *object, const char *name);
/* Reads what address_to_json() gives. */
bool json_read_address(const cJSON *value, uint64_t *address);
