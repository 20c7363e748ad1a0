#include "front/control/status.h"

#include "features/crash/recovery.h"
#include "front/protocol/json.h"
#include "patch/timeline.h"

#include <math.h>

static const char *const state_names[] = {
    [MODULE_LIVE] = "live",     [MODULE_COMPILING] = "compiling", [MODULE_WAITING] = "waiting",
    [MODULE_FAILED] = "failed", [MODULE_CRASHED] = "crashed",
};

static void add_text(cJSON *json, const char *name, const char *text) {
    cJSON_AddStringToObject(json, name, text ? text : "");
}

static cJSON *module_to_json(const struct module *module) {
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

static cJSON *skipped_call_to_json(const struct skipped_call *call) {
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

static cJSON *step_to_json(const struct timeline_step *step) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "generation", step->generation);
    cJSON_AddItemToObject(json, "files", strings_to_json(&step->files));
    cJSON_AddNumberToObject(json, "appliedAt", round(step->applied_at));
    if (step->barrier)
        add_text(json, "barrier", step->barrier);
    return json;
}

/* The status goes out after each reload, and must not grow with their number. */
static size_t first_to_send(size_t count) {
    const size_t limit = 50;
    return count > limit ? count - limit : 0;
}

static void add_history(cJSON *json, const struct timeline_step_list *steps) {
    cJSON_AddNumberToObject(json, "latest", steps ? (double)steps->count : 0);
    cJSON *history = cJSON_AddArrayToObject(json, "history"), *paths = cJSON_AddArrayToObject(json, "generations");
    for (size_t i = steps ? first_to_send(steps->count) : 0; steps && i < steps->count; i++) {
        cJSON_AddItemToArray(history, step_to_json(steps->items[i]));
        cJSON_AddItemToArray(paths, cJSON_CreateString(timeline_step_path(steps->items[i])));
    }
}

cJSON *status_to_json(const struct session_status *status) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddBoolToObject(json, "ready", status->ready);
    cJSON_AddBoolToObject(json, "busy", status->busy);
    cJSON_AddBoolToObject(json, "preparing", status->preparing);
    cJSON_AddBoolToObject(json, "scanning", status->scanning);
    cJSON_AddItemToObject(json, "drafts", strings_to_json(status->drafts ? status->drafts : &(struct string_list){0}));
    cJSON_AddNumberToObject(json, "pid", status->pid);
    add_text(json, "program", status->program);
    add_text(json, "folder", status->folder);
    cJSON_AddNumberToObject(json, "generation", status->generation);
    cJSON *modules = cJSON_AddArrayToObject(json, "modules");
    for (size_t i = 0; status->modules && i < status->modules->count; i++)
        cJSON_AddItemToArray(modules, module_to_json(status->modules->items[i]));
    cJSON *skipped = cJSON_AddArrayToObject(json, "skipped");
    for (size_t i = 0; status->skipped && i < status->skipped->count; i++)
        cJSON_AddItemToArray(skipped, skipped_call_to_json(status->skipped->items[i]));
    cJSON_AddItemToObject(json, "diagnostics", diagnostics_to_json(status->diagnostics));
    add_history(json, status->timeline);
    return json;
}
