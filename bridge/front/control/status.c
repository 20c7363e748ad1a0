#include "front/control/status.h"

#include "binary/image.h"
#include "features/crash/recovery.h"
#include "features/history/timeline.h"
#include "front/protocol/json.h"

#include <math.h>

static const char *const state_names[] = {
    [MODULE_LIVE] = "live",     [MODULE_COMPILING] = "compiling", [MODULE_WAITING] = "waiting",
    [MODULE_FAILED] = "failed", [MODULE_CRASHED] = "crashed",
};

static void add_text(cJSON *json, const char *name, const char *text) {
    cJSON_AddStringToObject(json, name, text ? text : "");
}

static cJSON *module_to_json(const void *item) {
    const struct module *module = item;
    cJSON *json = cJSON_CreateObject();
    add_text(json, "name", module->name);
    cJSON_AddItemToObject(json, "files", strings_to_json(&module->files));
    cJSON_AddBoolToObject(json, "enabled", module->enabled);
    cJSON_AddBoolToObject(json, "loaded", module->loaded);
    add_text(json, "state", state_names[module->state]);
    cJSON_AddNumberToObject(json, "generation", module->generation);
    cJSON_AddNumberToObject(json, "reloadedAt", round(module->reloaded_at));
    cJSON_AddNumberToObject(json, "ms", round(module->ms * 1000) / 1000);
    return json;
}

static cJSON *skipped_call_to_json(const void *item) {
    const struct skipped_call *call = item;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "id", call->id);
    add_text(json, "function", call->function);
    add_text(json, "file", call->location.file);
    cJSON_AddNumberToObject(json, "line", call->location.line);
    add_text(json, "reason", call->reason);
    if (!call->all_objects)
        cJSON_AddItemToObject(json, "object", address_to_json(call->object));
    return json;
}

static cJSON *generation_to_json(const void *image) {
    return cJSON_CreateString(((const struct image *)image)->path);
}

static cJSON *step_to_json(const void *item) {
    const struct timeline_step *step = item;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "generation", step->generation);
    cJSON_AddItemToObject(json, "files", strings_to_json(&step->files));
    cJSON_AddNumberToObject(json, "appliedAt", round(step->applied_at));
    if (step->barrier)
        add_text(json, "barrier", step->barrier);
    return json;
}

/* The status goes out after each reload, and must not grow with their number. */
static struct list latest(const struct list *all) {
    const size_t limit = 50;
    size_t skipped = all && all->count > limit ? all->count - limit : 0;
    return all && all->count ? (struct list){.items = all->items + skipped, .count = all->count - skipped}
                             : (struct list){0};
}

static void add_list(cJSON *json, const char *name, const struct list *list, cJSON *(*convert)(const void *)) {
    cJSON *array = cJSON_AddArrayToObject(json, name);
    for (size_t i = 0; list && i < list->count; i++)
        cJSON_AddItemToArray(array, convert(list->items[i]));
}

cJSON *status_to_json(const struct session_status *status) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddBoolToObject(json, "ready", status->ready);
    cJSON_AddBoolToObject(json, "busy", status->busy);
    cJSON_AddBoolToObject(json, "preparing", status->preparing);
    cJSON_AddBoolToObject(json, "scanning", status->scanning);
    cJSON_AddItemToObject(json, "drafts", strings_to_json(status->drafts ? status->drafts : &(struct list){0}));
    cJSON_AddNumberToObject(json, "pid", status->pid);
    add_text(json, "program", status->program);
    add_text(json, "folder", status->folder);
    cJSON_AddNumberToObject(json, "generation", status->generation);
    add_list(json, "modules", status->modules, module_to_json);
    add_list(json, "skipped", status->skipped, skipped_call_to_json);
    cJSON_AddItemToObject(json, "diagnostics", diagnostics_to_json(status->diagnostics));
    struct list steps = latest(status->timeline), generations = latest(status->generations);
    cJSON_AddNumberToObject(json, "latest", status->timeline ? (double)status->timeline->count : 0);
    add_list(json, "history", &steps, step_to_json);
    add_list(json, "generations", &generations, generation_to_json);
    return json;
}
