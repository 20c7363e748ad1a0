/* Where Graft's events come from: the events file of `graft run` and `graft attach`, or the adapter. */
#pragma once

#include "support/parts.h"

void rig_events_init(struct rig *rig);
void rig_events_deinit(struct rig *rig);
/* Empties the events file, starts to watch it, and returns its path. */
const char *rig_follow_event_file(struct rig *rig);
bool rig_has_event_file(const struct rig *rig);
/* Parses the lines that have been appended to the events file. */
void rig_read_event_file(struct rig *rig);
/* Takes over `event`. */
void rig_add_event(struct rig *rig, cJSON *event);
/* How many events have come, taken or not. */
int rig_event_count(const struct rig *rig);
void rig_forget_taken_events(struct rig *rig);
