#include "features/debugger/service.h"

#include "base/json.h"
#include "base/memory.h"
#include "features/debugger/code.h"
#include "features/debugger/rewrite.h"
#include "features/debugger/targets.h"
#include "features/debugger/thread.h"

#include <stdlib.h>

struct debug_service {
    struct debuggee debuggee;
    const struct reload_context *context;
    void (*send_event)(void *user, const cJSON *event);
    void *user;
    bool holds, gated;
    struct waiting_generation waiting;
    struct history history;
    struct detours detours;
    struct image_list revealed; /* retired generations that the debugger has been given */
};

static bool on_waiting(void *user, struct image *generation) {
    struct debug_service *service = user;
    if (!string_equal(service->waiting.path, generation->path)) {
        waiting_generation_deinit(&service->waiting);
        waiting_generation_init(&service->waiting, generation);
    }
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
    history_deinit(&service->history);
    detours_deinit(&service->detours);
    list_clear(&service->revealed);
    free(service);
}

/* ---- The requests. Each returns null if its arguments are not what it needs. ---- */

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

static cJSON *versions(struct debug_service *service, const cJSON *arguments) {
    const char *file = json_string(arguments, "file");
    return file ? code_versions(service->context, &service->waiting, file, json_member(arguments, "active")) : NULL;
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
    return code_locate(service->context, json_address(arguments, "address"));
}

static cJSON *retired(struct debug_service *service, const cJSON *arguments) {
    const cJSON *frame;
    cJSON_ArrayForEach(frame, json_member(arguments, "frames")) {
        struct image *image = program_image_at(service->context->model->program, json_address(frame, "address"));
        if (!image || !image->retirement.at || !list_push_unique(&service->revealed, image))
            continue;
        cJSON *body = text_body("module", image->path);
        json_set(body, "bias", address_to_json(image->bias));
        return body;
    }
    return cJSON_CreateObject();
}

static cJSON *targets(struct debug_service *service, const cJSON *arguments) {
    struct const_string_list skipped = {0};
    service->debuggee.list_skipped(service->debuggee.user, &skipped);
    cJSON *body = targets_list(service->context, &service->detours, json_is_true(arguments, "standardLibrary"));
    for (size_t i = 0; i < skipped.count; i++)
        cJSON_AddItemToArray(json_open_array(body, "skipped"), cJSON_CreateString(skipped.items[i]));
    list_clear(&skipped);
    return body;
}

static cJSON *release(struct debug_service *service, const cJSON *arguments) {
    (void)arguments;
    targets_release(service->context, &service->detours);
    return cJSON_CreateObject();
}

static cJSON *newest(struct debug_service *service, const cJSON *arguments) {
    return targets_newest(service->context, json_address(arguments, "address"));
}

static cJSON *statics(struct debug_service *service, const cJSON *arguments) {
    return code_statics(service->context, json_address(arguments, "address"));
}

static cJSON *rewrite(struct debug_service *service, const cJSON *arguments) {
    const char *expression = json_string(arguments, "expression");
    if (!expression)
        return NULL;
    bool optional = true;
    char *rewritten = rewrite_expression(service->context->model->program, &service->history,
                                         json_address(arguments, "address"), expression, &optional);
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
