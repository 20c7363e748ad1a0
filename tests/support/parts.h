/* A rig's lifetime, its log, and the parts that it is made of. Most tests need only rig.h. */
#pragma once

#include "base/buffer.h"
#include "support/rig.h"

/* Each struct here is private to the .c file of its name. */
struct rig_parts {
    const char *scratch;       /* the folder that holds the project, the frames' FIFOs and the events file */
    struct buffer log;         /* printed if the test fails */
    struct rig_memory *memory; /* in rig.c */
    struct rig_processes *processes;
    struct rig_files *files;
    struct rig_build *build;
    struct rig_launch *launch;
    struct rig_events *events;
    struct rig_adapter *adapter;
    struct rig_debugger *debugger;
};

struct rig *rig_create(enum variant compiler, enum variant driver);
/* Ends the rig's processes and removes its folder. Prints the log unless the test has `passed`. Accepts null. */
void rig_destroy(struct rig *rig, bool passed);
/* Frees `block` when the test ends, and returns it. */
void *rig_keep(struct rig *rig, void *block);
void rig_log(struct rig *rig, const char *format, ...) FORMATTED(2);
/* JSON on one line, or "nothing" for null. */
const char *rig_print_json(struct rig *rig, const cJSON *json);
