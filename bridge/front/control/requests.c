#include "front/control/requests.h"

#include "base/buffer.h"
#include "base/json.h"
#include "base/memory.h"
#include "front/control/status.h"

#include <stdlib.h>

struct request {
    struct session *session;
    struct restarter *restarter;
    const cJSON *arguments;
    char *error;
};

/* Takes over `error`. */
static cJSON *refuse(struct request *request, char *error) {
    request->error = error;
    return NULL;
}

static cJSON *unless_refused(struct request *request, char *objection) {
    return objection ? refuse(request, objection) : cJSON_CreateObject();
}

static cJSON *needs(struct request *request, const char *arguments) {
    return refuse(request, string_format("The request needs %s.", arguments));
}

static cJSON *perform_status(struct request *request) {
    struct session_status status = session_status(request->session);
    return status_to_json(&status);
}

static cJSON *pass_files(struct request *request, void (*take)(struct session *, const struct string_list *)) {
    const cJSON *files = json_member(request->arguments, "files"), *file;
    struct string_list paths = {0};
    bool valid = cJSON_IsArray(files);
    cJSON_ArrayForEach(file, files) {
        valid = valid && cJSON_IsString(file);
        list_push(&paths, file->valuestring);
    }
    if (valid)
        take(request->session, &paths);
    list_clear(&paths);
    return valid ? cJSON_CreateObject() : needs(request, "`files`, an array of paths");
}

static cJSON *perform_saving(struct request *request) {
    return pass_files(request, session_saving);
}

static cJSON *perform_saved(struct request *request) {
    return pass_files(request, session_saved);
}

static cJSON *perform_draft(struct request *request) {
    const char *file = json_string(request->arguments, "file"), *text = json_string(request->arguments, "text");
    if (!file || (!text && !cJSON_IsNull(json_member(request->arguments, "text"))))
        return needs(request, "the strings `file` and `text`");
    /* With `breakpoints`, the text is not compiled: it only tells the debug adapter which text the breakpoints'
     * lines count in. */
    if (!json_is_true(request->arguments, "breakpoints") &&
        !project_draft(session_project(request->session), file, text))
        return refuse(request, string_format("A draft may have %d MB at most. This file is compiled when it is saved.",
                                             DRAFT_SIZE_LIMIT >> 20));
    return cJSON_CreateObject();
}

static cJSON *perform_reload(struct request *request) {
    bool all = json_is_true(request->arguments, "all");
    if (json_is_true(request->arguments, "build"))
        return unless_refused(request, restarter_build_and_reload(request->restarter, all));
    if (!reloader_reload(session_reloader(request->session), all))
        return refuse(request, string_copy("The game is not ready for reloads. `graft status` tells what is known."));
    return cJSON_CreateObject();
}

static cJSON *perform_restart(struct request *request) {
    return unless_refused(request, restarter_restart(request->restarter));
}

static char *describe_missing_module(struct session *session, const char *name) {
    const struct module_list *modules = session_status(session).modules;
    struct buffer text = {0};
    buffer_format(&text, "The game has no module '%s'", name);
    for (size_t i = 0; modules && i < modules->count; i++)
        buffer_format(&text, "%s%s", i ? ", " : ". It has: ", modules->items[i]->name);
    buffer_format(&text, ".");
    return buffer_release(&text);
}

static cJSON *perform_module(struct request *request) {
    const char *name = json_string(request->arguments, "name");
    const cJSON *enabled = json_member(request->arguments, "enabled");
    if (!name || !cJSON_IsBool(enabled))
        return needs(request, "the string `name` and the boolean `enabled`");
    if (!reloader_enable_module(session_reloader(request->session), name, cJSON_IsTrue(enabled)))
        return refuse(request, describe_missing_module(request->session, name));
    return cJSON_CreateObject();
}

static cJSON *perform_retry(struct request *request) {
    const cJSON *given = json_member(request->arguments, "id");
    int id = json_integer(request->arguments, "id");
    if (id < 0 || (given && !cJSON_IsNumber(given)))
        return needs(request, "`id` to be the number of a skipped call");
    if (session_retry(request->session, (unsigned)id))
        return cJSON_CreateObject();
    return refuse(request, id ? string_format("No skipped call has the id %d. `graft status` lists them.", id)
                              : string_copy("No call is being skipped."));
}

static cJSON *perform_deoptimize(struct request *request) {
    const char *file = json_string(request->arguments, "file");
    const cJSON *enabled = json_member(request->arguments, "enabled");
    if (!file || !cJSON_IsBool(enabled))
        return needs(request, "the string `file` and the boolean `enabled`");
    if (!project_deoptimize(session_project(request->session), file, cJSON_IsTrue(enabled)))
        return refuse(request, string_format("%s is not one of the game's units. Choose a source file.", file));
    return cJSON_CreateObject();
}

static cJSON *perform_undo(struct request *request) {
    return unless_refused(request, reloader_step(session_reloader(request->session), -1));
}

static cJSON *perform_redo(struct request *request) {
    return unless_refused(request, reloader_step(session_reloader(request->session), 1));
}

static cJSON *perform_go_to(struct request *request) {
    if (!cJSON_IsNumber(json_member(request->arguments, "generation")))
        return needs(request, "the number `generation`");
    return unless_refused(
        request, reloader_go_to(session_reloader(request->session), json_integer(request->arguments, "generation")));
}

static cJSON *perform_eval(struct request *request) {
    const char *file = json_string(request->arguments, "file"), *text = json_string(request->arguments, "text");
    if (!file == !text)
        return needs(request, "one of the strings `file` and `text`");
    int timeout = json_integer(request->arguments, "timeout");
    if (json_member(request->arguments, "timeout") && timeout < 1)
        return needs(request, "`timeout` to be a number of seconds, from 1 up");
    struct evaluation evaluation = {file, text, json_string(request->arguments, "scope"), (unsigned)timeout};
    unsigned id = snippets_evaluate(session_snippets(request->session), &evaluation, &request->error);
    cJSON *body = id ? cJSON_CreateObject() : NULL;
    cJSON_AddNumberToObject(body, "id", id);
    return body;
}

static const struct {
    const char *command;
    cJSON *(*perform)(struct request *request);
} handlers[] = {
    {"status", perform_status},   {"saving", perform_saving},
    {"saved", perform_saved},     {"draft", perform_draft},
    {"reload", perform_reload},   {"module", perform_module},
    {"retry", perform_retry},     {"deoptimize", perform_deoptimize},
    {"undo", perform_undo},       {"redo", perform_redo},
    {"goTo", perform_go_to},      {"eval", perform_eval},
    {"restart", perform_restart},
};

cJSON *request_perform(struct session *session, struct restarter *restarter, const char *command,
                       const cJSON *arguments, char **error) {
    for (size_t i = 0; i < sizeof handlers / sizeof *handlers; i++) {
        if (!string_equal(command, handlers[i].command))
            continue;
        struct request request = {.session = session, .restarter = restarter, .arguments = arguments};
        cJSON *body = handlers[i].perform(&request);
        *error = request.error;
        return body;
    }
    *error = string_format("Graft %s has no request '%s'.", GRAFT_VERSION, command ? command : "");
    return NULL;
}
