/* Events and diagnostics as the JSON of docs/protocol.md. The caller releases each result with cJSON_Delete(). */
#pragma once

#include "base/json.h"
#include "report/diagnostic.h"
#include "report/event.h"

/* For EVENT_STATUS this is only the name; see status_to_json(). */
cJSON *event_to_json(const struct event *event);
cJSON *diagnostics_to_json(const struct diagnostic_list *diagnostics);
