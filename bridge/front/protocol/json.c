#include "front/protocol/json.h"

#include <math.h>

static const char *const event_names[] = {
    [EVENT_READY] = "ready",           [EVENT_COMPILING] = "compiling",
    [EVENT_RELOADED] = "reloaded",     [EVENT_FAILED] = "failed",
    [EVENT_REFUSED] = "refused",       [EVENT_QUEUED] = "queued",
    [EVENT_UNCHANGED] = "unchanged",   [EVENT_CRASHED] = "crashed",
    [EVENT_NOTICE] = "notice",         [EVENT_STATUS] = "status",
    [EVENT_EXITED] = "exited",         [EVENT_EVALUATED] = "evaluated",
    [EVENT_ASSETS] = "assets",         [EVENT_OPEN] = "open",
    [EVENT_BUILDING] = "building",     [EVENT_BUILT] = "built",
    [EVENT_RESTARTING] = "restarting",
};

static const char *const stage_names[STAGE_COUNT] = {
    [STAGE_DETECT] = "detect", [STAGE_COMPILE] = "compile", [STAGE_BIND] = "bind",
    [STAGE_LINK] = "link",     [STAGE_LOAD] = "load",       [STAGE_APPLY] = "apply",
};

static const char *const severity_names[] = {
    [SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_INFO] = "info"};

static cJSON *place_to_json(const struct diagnostic *diagnostic) {
    const struct location *location = &diagnostic->location;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "file", location->file ? location->file : "");
    cJSON_AddNumberToObject(json, "line", location->line);
    cJSON_AddNumberToObject(json, "column", location->column);
    if (location->end_line > 0 && location->end_column > 0) {
        cJSON_AddNumberToObject(json, "endLine", location->end_line);
        cJSON_AddNumberToObject(json, "endColumn", location->end_column);
    }
    cJSON_AddStringToObject(json, "message", diagnostic->message);
    return json;
}

cJSON *diagnostics_to_json(const struct diagnostic_list *diagnostics) {
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; diagnostics && i < diagnostics->count; i++) {
        const struct diagnostic *diagnostic = diagnostics->items[i];
        cJSON *json = place_to_json(diagnostic);
        cJSON_AddStringToObject(json, "severity", severity_names[diagnostic->severity]);
        cJSON_AddStringToObject(json, "code", diagnostic_describe(diagnostic->kind)->code);
        cJSON *notes = cJSON_AddArrayToObject(json, "notes");
        for (size_t j = 0; j < diagnostic->notes.count; j++)
            cJSON_AddItemToArray(notes, place_to_json(diagnostic->notes.items[j]));
        cJSON_AddItemToArray(array, json);
    }
    return array;
}

static void add_milliseconds(cJSON *json, const char *name, double ms) {
    cJSON_AddNumberToObject(json, name, round(ms * 1000) / 1000);
}

static void add_reload(cJSON *json, const struct reload_report *reload) {
    cJSON_AddNumberToObject(json, "generation", reload->generation);
    add_milliseconds(json, "ms", reload->ms);
    add_milliseconds(json, "pauseMs", reload->pause_ms);
    if (reload->draft != DRAFT_UNUSED)
        cJSON_AddStringToObject(json, "draft", reload->draft == DRAFT_LINKED ? "linked" : "compiled");
    cJSON *stages = cJSON_AddObjectToObject(json, "stages");
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        add_milliseconds(stages, stage_names[stage], reload->stage_ms[stage]);
}

cJSON *event_to_json(const struct event *event) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "event", event_names[event->kind]);
    bool has_files = true, has_diagnostics = true;
    switch (event->kind) {
    case EVENT_EXITED:
        cJSON_AddNumberToObject(json, "status", event->exit_status);
        has_files = has_diagnostics = false;
        break;
    case EVENT_OPEN:
        cJSON_AddStringToObject(json, "file", event->function.location.file);
        cJSON_AddNumberToObject(json, "line", event->function.location.line);
        cJSON_AddNumberToObject(json, "column", event->function.location.column);
        cJSON_AddStringToObject(json, "function", event->function.name);
        return json;
    case EVENT_BUILDING:
        if (event->build_output)
            cJSON_AddStringToObject(json, "output", event->build_output);
        has_files = has_diagnostics = false;
        break;
    case EVENT_RESTARTING:
        has_files = has_diagnostics = false;
        break;
    case EVENT_BUILT:
    case EVENT_READY:
    case EVENT_STATUS:
        return json;
    case EVENT_COMPILING:
        cJSON_AddNumberToObject(json, "done", event->progress.done);
        cJSON_AddNumberToObject(json, "total", event->progress.total);
        has_diagnostics = false;
        break;
    case EVENT_UNCHANGED:
        has_diagnostics = false;
        break;
    case EVENT_RELOADED:
        add_reload(json, &event->reload);
        break;
    case EVENT_EVALUATED:
        cJSON_AddNumberToObject(json, "id", event->snippet.id);
        cJSON_AddBoolToObject(json, "ran", event->snippet.ran);
        cJSON_AddNumberToObject(json, "ms", round(event->snippet.ms));
        cJSON_AddStringToObject(json, "output", event->snippet.output ? event->snippet.output : "");
        if (event->snippet.value)
            cJSON_AddStringToObject(json, "value", event->snippet.value);
        break;
    case EVENT_CRASHED:
    case EVENT_NOTICE:
        has_files = false;
        break;
    default:
        break;
    }
    if (event->of_build)
        cJSON_AddTrueToObject(json, "build");
    if (has_files)
        cJSON_AddItemToObject(json, "files", strings_to_json(&event->files));
    if (event->message)
        cJSON_AddStringToObject(json, "message", event->message);
    if (has_diagnostics)
        cJSON_AddItemToObject(json, "diagnostics", diagnostics_to_json(&event->diagnostics));
    return json;
}
