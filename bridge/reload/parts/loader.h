/* Follows what the game loads and unloads, and keeps the model and the project in step with that.
 *
 * The thread that has loaded a plugin waits until the bridge lets it go on. So a plugin that comes from a file older
 * than its sources gets their edits before its dlopen() returns. */
#pragma once

#include "binary/program/program.h"

/* What one of the game's reports of its images has brought. */
struct load_report {
    struct image_list added;
    bool has_edits;  /* a unit of those has edits that its image lacks */
    bool adds_units; /* that can be reloaded */
    bool drops_units;
    bool was_waiting; /* a thread was waiting already, after an earlier report */
    struct diagnostic_list notices;
};

void load_report_deinit(struct load_report *report);

struct loader;
struct reload_context;

/* `program` is the executable's resolved path, or null if that is not known. */
struct loader *loader_create(const struct reload_context *context, const char *program);
void loader_destroy(struct loader *loader);

/* Takes the body of WIRE_IMAGES, which has at least its head. */
struct load_report loader_receive(struct loader *loader, const void *body, size_t size);
/* Looks again for the compile commands of the units that had none. */
void loader_claim_again(struct loader *loader);
/* Points a plugin's references to a variable that has moved at its new place. The dynamic linker knows only the first.
 */
void loader_follow_moved_variables(struct loader *loader, struct image *plugin);

/* Whether the thread that has loaded this image is still waiting, so that none of the image's code has been called. */
bool loader_is_holding(const struct loader *loader, const struct image *image);
/* Lets that thread go on. Does nothing if none is waiting. */
void loader_proceed(struct loader *loader);
