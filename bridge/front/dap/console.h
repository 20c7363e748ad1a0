/* The debug console while the game runs. lldb can only evaluate in a stopped game, so the line becomes a snippet. */
#pragma once

#include "base/json.h"
#include "base/map.h"

#include <cJSON.h>
#include <stdbool.h>

struct adapter;

/* Zeroed at first. */
struct console {
    struct json_by_number waiting; /* a snippet's id -> a copy of the request */
};

void console_deinit(struct console *console);
/* Returns whether the `evaluate` request is the console's to answer. */
bool console_take_request(struct adapter *adapter, const cJSON *request);
void console_take_event(struct adapter *adapter, const cJSON *event);
