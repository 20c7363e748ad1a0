#include "reload/parts/modules.h"

#include "base/memory.h"

#include <stdlib.h>

struct modules {
    struct program *program;
    struct module_list all;
    struct unit_status_list units;
    struct string_list disabled; /* the names of those that start so */
};

struct modules *modules_create(struct program *program, char *const *disabled) {
    struct modules *modules = memory_alloc(sizeof *modules);
    modules->program = program;
    for (char *const *name = disabled; name && *name; name++)
        list_push(&modules->disabled, string_copy(*name));
    return modules;
}

static void unit_status_destroy(struct unit_status *status) {
    list_deinit(&status->warnings, diagnostic_destroy);
    list_deinit(&status->problems, diagnostic_destroy);
    free(status);
}

static void module_destroy(struct module *module) {
    list_clear(&module->files);
    free(module->name);
    free(module);
}

void modules_destroy(struct modules *modules) {
    list_deinit(&modules->units, unit_status_destroy);
    list_deinit(&modules->all, module_destroy);
    list_deinit(&modules->disabled, free);
    free(modules);
}

const struct module_list *modules_list(const struct modules *modules) {
    return &modules->all;
}

const struct unit_status_list *modules_units(const struct modules *modules) {
    return &modules->units;
}

struct module *modules_find(const struct modules *modules, const char *name) {
    for (size_t i = 0; i < modules->all.count; i++)
        if (string_equal(modules->all.items[i]->name, name))
            return modules->all.items[i];
    return NULL;
}

static struct module *find_or_add(struct modules *modules, const char *name) {
    struct module *known = modules_find(modules, name);
    if (known)
        return known;
    struct module module = {.name = string_copy(name), .enabled = !list_contains_string(&modules->disabled, name)};
    return *list_push(&modules->all, memory_copy(&module, sizeof module));
}

struct unit_status *unit_status_of(const struct unit *unit) {
    return unit->user;
}

/* `module` is taken unless the build names a target for the unit. */
static struct unit_status *add_unit(struct modules *modules, struct unit *unit, struct live_unit *live,
                                    const char *module) {
    if (!unit->user) {
        struct unit_status status = {.unit = unit,
                                     .module = find_or_add(modules, unit->target ? unit->target : module),
                                     .listed_file = unit->file};
        list_push(&status.module->files, unit->file);
        unit->user = *list_push(&modules->units, memory_copy(&status, sizeof status));
    }
    struct unit_status *status = unit_status_of(unit);
    status->live = live;
    status->applied_serial = 0;
    live->source = unit;
    return status;
}

struct unit_status *modules_add_unit(struct modules *modules, struct unit *unit, struct live_unit *live) {
    return add_unit(modules, unit, live, live->module->name);
}

struct unit_status *modules_place_unit(struct modules *modules, struct unit *unit) {
    struct unit_status *status = unit_status_of(unit);
    if (status && status->live)
        return status;
    const struct unit_status *neighbour = unit->neighbour ? modules_place_unit(modules, unit->neighbour) : NULL;
    return neighbour ? add_unit(modules, unit, program_add_unit(modules->program, neighbour->live->module, unit->file),
                                neighbour->module->name)
                     : NULL;
}

void modules_follow_files(struct modules *modules) {
    for (size_t i = 0; i < modules->units.count; i++) {
        struct unit_status *status = modules->units.items[i];
        if (!status->live)
            continue;
        status->live->gone = unit_is_gone(status->unit);
        if (status->listed_file == status->unit->file)
            continue;
        list_remove(&status->module->files, status->listed_file);
        list_push(&status->module->files, status->listed_file = status->unit->file);
        free(status->live->file);
        status->live->file = string_copy(status->unit->file);
    }
}

bool modules_have_image(const struct modules *modules, const struct image *image) {
    for (size_t i = 0; i < modules->units.count; i++)
        if (modules->units.items[i]->live && modules->units.items[i]->live->module == image)
            return true;
    return false;
}
