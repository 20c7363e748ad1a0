/* Builds and changes JSON messages. Each function takes over the values that it is given. */
#pragma once

#include "front/protocol/json.h"

/* cJSON_Delete(), for list_deinit() and map_deinit(). */
void json_destroy(void *json);
/* An object with one member. */
cJSON *json_pair(const char *name, cJSON *value);
/* These add a member, or replace the one of that name. */
void json_set(cJSON *object, const char *name, cJSON *value);
void json_set_string(cJSON *object, const char *name, const char *value);
void json_set_number(cJSON *object, const char *name, double value);
/* The member as an object or an array that may be changed. It is made if it is absent or of another type. */
cJSON *json_open_object(cJSON *object, const char *name);
cJSON *json_open_array(cJSON *object, const char *name);
/* An address in a string member, or 0. */
uint64_t json_address(const cJSON *object, const char *name);
