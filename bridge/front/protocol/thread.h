/* A thread's registers as JSON, for a debugger's control requests: {id, interrupted, threadPointer, registers}, with
 * the registers in DWARF's order. A debugger holds the thread, so no register has a place in memory and `saved_at`
 * is left out. */
#pragma once

#include "wire/wire.h"

#include <cJSON.h>
#include <stdbool.h>

cJSON *thread_to_json(const struct wire_thread *thread);
bool thread_from_json(const cJSON *json, struct wire_thread *thread);
