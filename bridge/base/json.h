/* Reads, builds and prints JSON values, on top of cJSON. The caller releases a new value with cJSON_Delete(), and a
 * function that is given a value to add takes it over. */
#pragma once

#include "base/list.h"
#include "base/map.h"

#include <cJSON.h>
#include <stdbool.h>
#include <stdint.h>

DEFINE_LIST(json_list, cJSON *);
DEFINE_MAP(json_by_number, uint64_t, cJSON *);

cJSON *strings_to_json(const struct string_list *strings);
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
/* An address in a string member, or 0. */
uint64_t json_address(const cJSON *object, const char *name);

/* An object with one member. */
cJSON *json_pair(const char *name, cJSON *value);
/* These add a member, or replace the one of that name. */
void json_set(cJSON *object, const char *name, cJSON *value);
void json_set_string(cJSON *object, const char *name, const char *value);
void json_set_number(cJSON *object, const char *name, double value);
/* The member as an object or an array that may be changed. It is made if it is absent or of another type. */
cJSON *json_open_object(cJSON *object, const char *name);
cJSON *json_open_array(cJSON *object, const char *name);
