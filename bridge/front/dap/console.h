/* The debug console while the game runs. lldb can only evaluate in a stopped game, so the line becomes a snippet. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

struct adapter;
struct console;

struct console *console_create(void);
void console_destroy(struct console *console);

/* Returns whether the `evaluate` request is the console's to answer. */
bool console_take_request(struct adapter *adapter, const cJSON *request);
/* Answers the request whose snippet has run, if the session's event says so. */
void console_take_event(struct adapter *adapter, const cJSON *event);
