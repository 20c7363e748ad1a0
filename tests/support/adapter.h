/* The connection to `graft dap`, as the rest of the rig sees it. */
#pragma once

#include "support/parts.h"

void rig_adapter_init(struct rig *rig);
void rig_adapter_deinit(struct rig *rig);
bool rig_has_adapter(const struct rig *rig);
/* Whether the adapter was started with `watch: false`, and so relies on graft/saved requests. */
bool rig_adapter_is_told_of_saves(const struct rig *rig);
/* Opens the adapter, launches the game in it, and sends the breakpoints. */
void rig_launch_in_adapter(struct rig *rig);
/* Closes the adapter's input, as an editor that quits does. */
void rig_close_adapter(struct rig *rig);
/* Parses the complete messages that have arrived. */
void rig_read_messages(struct rig *rig);
void rig_forget_messages(struct rig *rig);
/* Makes a JSON object, which the caller owns, of `fields` in the format of rig_request(). */
cJSON *rig_parse_fields(struct rig *rig, const char *fields, ...);
/* Sends a request and returns its number. Takes over `arguments`. */
int rig_send_arguments(struct rig *rig, const char *command, cJSON *arguments);
/* Waits for the response to a request, which must succeed, and returns its body. */
const cJSON *rig_successful_body(struct rig *rig, int request);
