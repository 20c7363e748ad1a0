#include "features/debugger/service.h"

#include "base/json.h"
#include "base/memory.h"
#include "features/debugger/code.h"
#include "features/debugger/rewrite.h"
#include "features/debugger/targets.h"
#include "features/debugger/thread.h"

#include <stdlib.h>

struct debug_service {
    struct session *session;
    void (*send_event)(void *user, const cJSON *event);
    void *user;
    bool holds, gated;
    struct waiting_generation waiting;
    struct history history;
    struct detours detours;
    struct image_list revealed; /* retired generations that the debugger has been given */
};

static void on_waiting(void *user, struct image *generation) {
    struct debug_service *service = user;
    if (!string_equal(service->waiting.path, generation->path)) {
        waiting_generation_deinit(&service->waiting);
        waiting_generation_init(&service->waiting, generation);
    }
    if (!service->gated) {
        session_debugger_proceed(service->session);
        return;
    }
    cJSON *event = json_pair("event", cJSON_CreateString("debug/waiting"));
    service->send_event(service->user, event);
    cJSON_Delete(event);
}

struct debug_service *debug_service_create(struct session *session, void (*send_event)(void *user, const cJSON *event),
                                           void *user) {
    struct debug_service *service = memory_alloc(sizeof *service);
    *service = (struct debug_service){.session = session, .send_event = send_event, .user = user};
    session_debugger_gate(session, on_waiting, service);
    return service;
}

void debug_service_destroy(struct debug_service *service) {
    if (!service)
        return;
    session_debugger_gate(service->session, NULL, NULL);
    if (service->holds)
        session_debugger_stopped(service->session, false);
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
        session_debugger_stopped(service->session, service->holds);
    }
    return cJSON_CreateObject();
}

static cJSON *gate(struct debug_service *service, const cJSON *arguments) {
    service->gated = json_is_true(arguments, "enabled");
    return cJSON_CreateObject();
}

static cJSON *proceed(struct debug_service *service, const cJSON *arguments) {
    (void)arguments;
    session_debugger_proceed(service->session);
    return cJSON_CreateObject();
}

static cJSON *versions(struct debug_service *service, const cJSON *arguments) {
    const char *file = json_string(arguments, "file");
    return file ? code_versions(service->session, &service->waiting, file, json_member(arguments, "active")) : NULL;
}

static cJSON *text(struct debug_service *service, const cJSON *arguments) {
    const char *file = json_string(arguments, "file");
    unsigned generation = (unsigned)json_integer(arguments, "generation");
    return file ? text_body("text", session_text(service->session, file, generation)) : NULL;
}

static cJSON *owns(struct debug_service *service, const cJSON *arguments) {
    const char *file = json_string(arguments, "file");
    return file ? json_pair("owned", cJSON_CreateBool(session_owns(service->session, file))) : NULL;
}

static cJSON *locate(struct debug_service *service, const cJSON *arguments) {
    return code_locate(service->session, json_address(arguments, "address"));
}

static cJSON *retired(struct debug_service *service, const cJSON *arguments) {
    const cJSON *frame;
    cJSON_ArrayForEach(frame, json_member(arguments, "frames")) {
        struct image *image = program_image_at(session_program(service->session), json_address(frame, "address"));
        if (!image || !image->retirement.at || !list_push_unique(&service->revealed, image))
            continue;
        cJSON *body = text_body("module", image->path);
        json_set(body, "bias", address_to_json(image->bias));
        return body;
    }
    return cJSON_CreateObject();
}

static cJSON *targets(struct debug_service *service, const cJSON *arguments) {
    return targets_list(service->session, &service->detours, json_is_true(arguments, "standardLibrary"));
}

static cJSON *release(struct debug_service *service, const cJSON *arguments) {
    (void)arguments;
    targets_release(service->session, &service->detours);
    return cJSON_CreateObject();
}

static cJSON *newest(struct debug_service *service, const cJSON *arguments) {
    return targets_newest(service->session, json_address(arguments, "address"));
}

static cJSON *statics(struct debug_service *service, const cJSON *arguments) {
    return code_statics(service->session, json_address(arguments, "address"));
}

static cJSON *rewrite(struct debug_service *service, const cJSON *arguments) {
    const char *expression = json_string(arguments, "expression");
    if (!expression)
        return NULL;
    bool optional = true;
    char *rewritten = rewrite_expression(session_program(service->session), &service->history,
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
    char *message = session_predict_recovery(service->session, &thread, json_integer(arguments, "signal"));
    cJSON *body = text_body("message", message);
    free(message);
    return body;
}

static cJSON *abandon(struct debug_service *service, const struct wire_thread *thread, char **error) {
    char *message = NULL;
    if (!session_abandon(service->session, thread, &message)) {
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
