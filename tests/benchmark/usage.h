/* What a process uses, as /proc tells it. */
#pragma once

#include "benchmark/benchmark.h"

/* A field of its status, such as "VmRSS". */
double usage_kb(struct rig *rig, pid_t pid, const char *field);
double usage_descriptors(struct rig *rig, pid_t pid);
/* Adds a row for the share of one core that the bridge and the runtime's thread take while nothing is saved. */
void usage_report_idle(struct rig *rig, const char *name);
