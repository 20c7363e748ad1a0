#include "front/control/debug_requests.h"

#include "base/json.h"
#include "base/memory.h"
#include "features/debugger/addresses.h"
#include "features/debugger/file_versions.h"
#include "features/debugger/rewrite.h"
#include "features/debugger/statics.h"
#include "features/debugger/step_targets.h"
#include "front/protocol/thread.h"

#include <stdlib.h>

struct debug_service {
    struct debuggee debuggee;
    const struct reload_context *context;
    void (*send_event)(void *user, const cJSON *event);
    void *user;
    bool holds, gated;
    struct waiting_generation waiting;
    struct type_history history;
    struct entry_hooks entry_hooks;
    struct image_list revealed; /* retired generations that the debugger has been given */
};

static bool on_waiting(void *user, struct image *generation) {
    struct debug_service *service = user;
    waiting_generation_set(&service->waiting, generation);
    if (!service->gated)
        return false;
    cJSON *event = json_pair("event", cJSON_CreateString("debug/waiting"));
    service->send_event(service->user, event);
    cJSON_Delete(event);
    return true;
}

struct debug_service *debug_service_create(struct debuggee debuggee, void (*send_event)(void *user, const cJSON *event),
                                           void *user) {
    struct debug_service *service = memory_alloc(sizeof *service);
    *service = (struct debug_service){
        .debuggee = debuggee, .context = reloader_context(debuggee.reloader), .send_event = send_event, .user = user};
    debugger_set_gate(service->context->debugger, on_waiting, service);
    return service;
}

void debug_service_destroy(struct debug_service *service) {
    if (!service)
        return;
    debugger_set_gate(service->context->debugger, NULL, NULL);
    reloader_debugger_proceed(service->debuggee.reloader);
    if (service->holds)
        reloader_debugger_stopped(service->debuggee.reloader, false);
    waiting_generation_deinit(&service->waiting);
    type_history_deinit(&service->history);
    entry_hooks_deinit(&service->entry_hooks);
    list_clear(&service->revealed);
    free(service);
}

/* ---- The requests. Each returns null if its arguments are not what it needs. ---- */

static struct program *program_of(const struct debug_service *service) {
    return service->context->model->program;
}

static cJSON *text_body(const char *name, const char *text) {
    return text ? json_pair(name, cJSON_CreateString(text)) : cJSON_CreateObject();
}

static cJSON *hold(struct debug_service *service, const cJSON *arguments) {
    if (service->holds != json_is_true(arguments, "stopped")) {
        service->holds = !service->holds;
        reloader_debugger_stopped(service->debuggee.reloader, service->holds);
    }
    return cJSON_CreateObject();
}

static cJSON *gate(struct debug_service *service, const cJSON *arguments) {
    service->gated = json_is_true(arguments, "enabled");
    return cJSON_CreateObject();
}

static cJSON *proceed(struct debug_service *service, const cJSON *arguments) {
    (void)arguments;
    reloader_debugger_proceed(service->debuggee.reloader);
    return cJSON_CreateObject();
}

static cJSON *version_to_json(const struct file_version *version) {
    cJSON *json = json_pair("generation", cJSON_CreateNumber(version->generation));
    json_set(json, "modules", cJSON_CreateStringArray(&version->module, 1));
    json_set_string(json, "spelling", version->spelling);
    cJSON_AddBoolToObject(json, "waiting", version->waiting);
    return json;
}

static cJSON *versions_to_json(const struct file_versions *found) {
    cJSON *body = cJSON_CreateObject(), *versions = json_open_array(body, "versions");
    for (size_t i = 0; i < found->generations.count; i++)
        cJSON_AddItemToArray(versions, version_to_json(&found->generations.items[i]));
    /* While no generation holds the file, the build's version is not limited, and so covers later plugins too. */
    cJSON *build = json_pair("generation", cJSON_CreateNumber(0));
    for (size_t i = 0; found->generations.count && i < found->build_modules.count; i++)
        cJSON_AddItemToArray(json_open_array(build, "modules"), cJSON_CreateString(found->build_modules.items[i]));
    cJSON_AddItemToArray(versions, build);
    for (size_t i = 0; i < found->known.count; i++)
        cJSON_AddItemToArray(json_open_array(body, "known"), cJSON_CreateNumber(found->known.items[i]));
    return body;
}

static cJSON *versions(struct debug_service *service, const cJSON *arguments) {
    const char *file = json_string(arguments, "file");
    if (!file)
        return NULL;
    struct uint32_list active = {0};
    const cJSON *number;
    cJSON_ArrayForEach(number, json_member(arguments, "active")) {
        list_push(&active, (uint32_t)number->valueint);
    }
    struct file_versions found = file_versions_find(program_of(service), &service->waiting, file, &active);
    cJSON *body = versions_to_json(&found);
    file_versions_deinit(&found);
    list_clear(&active);
    return body;
}

static cJSON *text(struct debug_service *service, const cJSON *arguments) {
    const char *file = json_string(arguments, "file");
    unsigned generation = (unsigned)json_integer(arguments, "generation");
    return file ? text_body("text", project_text(service->context->project, file, generation)) : NULL;
}

static cJSON *owns(struct debug_service *service, const cJSON *arguments) {
    const char *file = json_string(arguments, "file");
    return file ? json_pair("owned", cJSON_CreateBool(service->debuggee.owns(service->debuggee.user, file))) : NULL;
}

static cJSON *locate(struct debug_service *service, const cJSON *arguments) {
    struct address_description found = address_describe(program_of(service), json_address(arguments, "address"));
    cJSON *body = json_pair("generation", cJSON_CreateNumber(found.generation));
    cJSON_AddBoolToObject(body, "known", found.known);
    cJSON_AddBoolToObject(body, "old", found.old);
    cJSON_AddBoolToObject(body, "isRuntime", found.is_runtime);
    cJSON_AddBoolToObject(body, "inStub", found.in_stub);
    json_set(body, "body", address_to_json(found.body));
    return body;
}

static cJSON *retired(struct debug_service *service, const cJSON *arguments) {
    const cJSON *frame;
    cJSON_ArrayForEach(frame, json_member(arguments, "frames")) {
        struct retired_generation found;
        if (!address_reveal_retired(program_of(service), json_address(frame, "address"), &service->revealed, &found))
            continue;
        cJSON *body = text_body("module", found.path);
        json_set(body, "bias", address_to_json(found.bias));
        return body;
    }
    return cJSON_CreateObject();
}

/* The entry of `modules` with this path, which is added if there is none. */
static cJSON *open_module(cJSON *modules, const char *path) {
    cJSON *module;
    cJSON_ArrayForEach(module, modules) {
        if (string_equal(json_string(module, "module"), path))
            return module;
    }
    module = text_body("module", path);
    cJSON_AddItemToArray(modules, module);
    return module;
}

static cJSON *targets(struct debug_service *service, const cJSON *arguments) {
    struct step_targets found =
        step_targets_find(service->context, &service->entry_hooks, json_is_true(arguments, "standardLibrary"));
    cJSON *body = json_pair("landing", address_to_json(found.landing));
    json_set(body, "guard", address_to_json(found.guard));
    for (size_t i = 0; i < found.functions.count; i++) {
        cJSON *module = open_module(json_open_array(body, "modules"), found.functions.items[i].module);
        cJSON_AddItemToArray(json_open_array(module, "symbols"), cJSON_CreateString(found.functions.items[i].symbol));
    }
    list_clear(&found.functions);
    struct const_string_list skipped = {0};
    service->debuggee.list_skipped(service->debuggee.user, &skipped);
    for (size_t i = 0; i < skipped.count; i++)
        cJSON_AddItemToArray(json_open_array(body, "skipped"), cJSON_CreateString(skipped.items[i]));
    list_clear(&skipped);
    return body;
}

static cJSON *release(struct debug_service *service, const cJSON *arguments) {
    (void)arguments;
    step_targets_release(service->context, &service->entry_hooks);
    return cJSON_CreateObject();
}

static cJSON *newest(struct debug_service *service, const cJSON *arguments) {
    struct step_target target = step_target_at(program_of(service), json_address(arguments, "address"));
    cJSON *body = text_body("module", target.module);
    if (target.symbol)
        json_set(body, "symbols", cJSON_CreateStringArray(&target.symbol, 1));
    return body;
}

static cJSON *statics(struct debug_service *service, const cJSON *arguments) {
    struct string_list mistaken = {0}, added = {0};
    statics_find(program_of(service), json_address(arguments, "address"), &mistaken, &added);
    cJSON *body = json_pair("names", strings_to_json(&mistaken));
    json_set(body, "added", strings_to_json(&added));
    list_deinit(&mistaken, free);
    list_deinit(&added, free);
    return body;
}

static cJSON *rewrite(struct debug_service *service, const cJSON *arguments) {
    const char *expression = json_string(arguments, "expression");
    if (!expression)
        return NULL;
    bool optional = true;
    char *rewritten = rewrite_expression(program_of(service), &service->history, json_address(arguments, "address"),
                                         expression, &optional);
    cJSON *body = text_body("expression", rewritten);
    cJSON_AddBoolToObject(body, "optional", optional);
    free(rewritten);
    return body;
}

static cJSON *predict(struct debug_service *service, const cJSON *arguments) {
    struct wire_thread thread;
    if (!thread_from_json(json_member(arguments, "thread"), &thread))
        return NULL;
    char *message =
        service->debuggee.predict_recovery(service->debuggee.user, &thread, json_integer(arguments, "signal"));
    cJSON *body = text_body("message", message);
    free(message);
    return body;
}

static cJSON *abandon(struct debug_service *service, const struct wire_thread *thread, char **error) {
    char *message = NULL;
    if (!service->debuggee.abandon(service->debuggee.user, thread, &message)) {
        *error = message ? message : string_copy("This call can't be abandoned.");
        return NULL;
    }
    cJSON *body = text_body("message", message);
    free(message);
    return body;
}

cJSON *debug_service_answer(struct debug_service *service, const char *command, const cJSON *arguments, char **error) {
    static const struct {
        const char *command;
        cJSON *(*answer)(struct debug_service *service, const cJSON *arguments);
    } requests[] = {
        {"debug/hold", hold},         {"debug/gate", gate},       {"debug/proceed", proceed},
        {"debug/versions", versions}, {"debug/text", text},       {"debug/owns", owns},
        {"debug/locate", locate},     {"debug/targets", targets}, {"debug/newest", newest},
        {"debug/statics", statics},   {"debug/rewrite", rewrite}, {"debug/predict", predict},
        {"debug/release", release},   {"debug/retired", retired},
    };
    struct wire_thread thread;
    if (string_equal(command, "debug/abandon") && thread_from_json(json_member(arguments, "thread"), &thread))
        return abandon(service, &thread, error);
    cJSON *body = NULL;
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        if (string_equal(command, requests[i].command))
            body = requests[i].answer(service, arguments);
    if (!body)
        *error = string_format("Graft %s has no request '%s' with these arguments.", GRAFT_VERSION, command);
    return body;
}
