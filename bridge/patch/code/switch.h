/* The switch is the moment at which the game starts to run a loaded generation. This lists the writes that do it. */
#pragma once

#include "binary/target_memory.h"
#include "patch/code/plan.h"
#include "patch/commit.h"
#include "wire/wire.h"

struct switch_setting {
    const struct wire_thread *threads; /* all that are paused */
    size_t thread_count;
    const struct target_memory *memory; /* for the loaded generation, whose pointers the dynamic linker has filled in */
};

/* Adds the redirections, the merged initializers and the new constructors. False if a read failed. */
bool plan_switch(const struct plan *plan, const struct switch_setting *setting, struct commit *commit);
/* Whether a thread at `address` is in the middle of the bytes that the switch overwrites. */
bool plan_overwrites(const struct plan *plan, uint64_t address);
