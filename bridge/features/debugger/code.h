/* What a debugger needs to know of the game's code. The caller deletes each answer. */
#pragma once

#include "binary/elf/image.h"
#include "reload/reloader.h"

#include <cJSON.h>

/* A generation that is loaded or about to be, but is not part of the program until it is applied. */
struct waiting_generation {
    unsigned generation;
    char *path;
    struct string_list files; /* as its debug info spells them */
};

void waiting_generation_init(struct waiting_generation *waiting, struct image *image);
void waiting_generation_deinit(struct waiting_generation *waiting);

/* {versions}: where breakpoints in `file` belong. Each has `generation`, `modules` (paths; none means all), and for a
 * generation `spelling` (of the file) and `waiting`. The build is always among them. Of the generations that hold the
 * file, it gives the latest few, those that are in use or were on a stack, and those whose numbers are in the array
 * `active`. `known` has the numbers of all generations that lldb may still know. */
cJSON *code_versions(const struct reload_context *context, const struct waiting_generation *waiting, const char *file,
                     const cJSON *active);
/* The members of the adapter's struct origin. */
cJSON *code_locate(const struct reload_context *context, uint64_t address);
/* {names, added}, for a frame. The first are the variables of its unit that live in an older image, each as lldb-dap
 * writes it when another has the same name, "NAME @ FILE:LINE", and by its name alone unless a local hides it. The
 * second are those that the unit has gained since the frame's version. */
cJSON *code_statics(const struct reload_context *context, uint64_t address);

struct code_origin {
    bool known;          /* the address is in a unit with debug info */
    bool old;            /* a newer generation has replaced that unit */
    bool is_runtime;     /* it is in libgraft.so */
    unsigned generation; /* that holds it */
    uint64_t newest;     /* the entry of the newest code of its function, or 0 */
};

struct code_origin code_origin(struct program *program, uint64_t address);
