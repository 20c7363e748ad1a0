/* The game's reloadable units, grouped into the modules that the user sees and can switch off.
 *
 * This is where the build's view of a unit (struct unit) meets the game's (struct live_unit). */
#pragma once

#include "binary/program/program.h"
#include "build/project/project.h"

/* From the least to the most urgent. A module shows the most urgent state of its units. */
enum module_state {
    MODULE_LIVE,
    MODULE_WAITING,
    MODULE_CRASHED,
    MODULE_FAILED,
    MODULE_COMPILING,
};

/* A target of the build, or else an executable or a library. */
struct module {
    char *name;
    struct string_list files; /* its units' paths, borrowed */
    bool enabled;
    bool loaded; /* false for a plugin that has been unloaded */
    enum module_state state;
    unsigned generation; /* that last changed it, or 0 */
    double reloaded_at;  /* milliseconds since the epoch, or 0 */
    double ms;           /* that this reload took */
};
DEFINE_LIST(module_list, struct module *);

/* How a unit stands with the game. */
struct unit_status {
    struct unit *unit;
    struct live_unit *live; /* null while its plugin is unloaded */
    struct module *module;
    char *listed_file;               /* its entry in the module's files, which differs once its file is renamed */
    uint64_t applied_serial;         /* of the object that runs; 0 for the build's */
    struct diagnostic_list warnings; /* about the code that runs */

    /* About its edit, for the queue. */
    bool is_pending;                 /* it has an edit that has not gone in */
    bool is_awaited;                 /* it was saved, and no event has answered for that yet */
    bool was_refused_at_pause;       /* so trying the edit again would cost a pause */
    struct diagnostic_list problems; /* why the edit has not gone in */
};
DEFINE_LIST(unit_status_list, struct unit_status *);

struct modules;

/* `disabled` is null, or null-terminated. It may name modules that are not loaded yet. */
struct modules *modules_create(struct program *program, char *const *disabled);
void modules_destroy(struct modules *modules);

const struct module_list *modules_list(const struct modules *modules);
/* Null if there is none of that name. */
struct module *modules_find(const struct modules *modules, const char *name);
const struct unit_status_list *modules_units(const struct modules *modules);

/* The unit runs in the game as `live`. */
struct unit_status *modules_add_unit(struct modules *modules, struct unit *unit, struct live_unit *live);
/* Null for a unit that has never been added. */
struct unit_status *unit_status_of(const struct unit *unit);
/* Null unless the unit's module is loaded. A new file is added to its neighbour's module first. */
struct unit_status *modules_place_unit(struct modules *modules, struct unit *unit);
/* Takes note of the files that have been renamed or removed. */
void modules_follow_files(struct modules *modules);
/* Whether any of the image's units can be reloaded. */
bool modules_have_image(const struct modules *modules, const struct image *image);
