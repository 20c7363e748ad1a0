#include "front/dap/host.h"

#include "base/file.h"
#include "base/memory.h"
#include "front/control/client.h"
#include "front/control/discovery.h"
#include "front/control/server.h"
#include "front/dap/message.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* A `graft run` that was suspended in its terminal must not freeze the debugger. */
    ANSWER_LIMIT_MS = 20000
};

struct host {
    uv_loop_t *loop;
    struct inbox *inbox;
    struct session *session; /* null if it is in another process */
    struct restarter *restarter;
    struct control_server *server;
    struct control_client *client;
    uv_timer_t timer;
    bool answered;
    cJSON *body;
    char *error;
};

static void on_event(void *user, const cJSON *event) {
    cJSON *copy = cJSON_Duplicate(event, true);
    inbox_put(((struct host *)user)->inbox, FROM_SESSION, copy);
    cJSON_Delete(copy);
}

static void on_ended(void *user) {
    inbox_put(((struct host *)user)->inbox, FROM_SESSION, NULL);
}

static void on_reply(void *user, const cJSON *body, const char *error) {
    struct host *host = user;
    host->answered = true;
    host->body = cJSON_Duplicate(body, true);
    host->error = string_copy(error);
    uv_stop(host->loop); /* before 1.45, libuv would go on to wait for input if a timer has brought this */
}

static void on_silence(uv_timer_t *timer) {
    struct host *host = timer->data;
    control_client_destroy(host->client);
    host->client = NULL;
    on_reply(host, NULL, "The Graft that runs this game doesn't answer.");
    on_ended(host);
}

cJSON *host_ask(struct host *host, const char *command, cJSON *arguments, char **error) {
    if (!host || !host->client) {
        cJSON_Delete(arguments);
        if (error)
            *error = string_copy("No game is running under Graft in this debug session.");
        return NULL;
    }
    host->answered = false;
    control_request(host->client, command, arguments, on_reply, host);
    if (!host->session)
        uv_timer_start(&host->timer, on_silence, ANSWER_LIMIT_MS, 0);
    while (!host->answered)
        uv_run(host->loop, UV_RUN_ONCE);
    uv_timer_stop(&host->timer);
    if (error)
        *error = host->error;
    else
        free(host->error);
    return host->body;
}

void host_tell(struct host *host, const char *command, cJSON *arguments) {
    cJSON_Delete(host_ask(host, command, arguments, NULL));
}

static struct host *allocate(uv_loop_t *loop, struct inbox *inbox) {
    struct host *host = memory_alloc(sizeof *host);
    *host = (struct host){.loop = loop, .inbox = inbox};
    uv_timer_init(loop, &host->timer);
    host->timer.data = host;
    return host;
}

/* The events of a session that is ready already begin as those of a new one do. One that is not may have said why. */
static struct host *subscribe(struct host *host, int bridge, char **error) {
    struct control_client_hooks hooks = {.user = host, .event = on_event, .ended = on_ended};
    host->client = bridge ? control_client_create(host->loop, bridge, hooks, error) : NULL;
    cJSON *status = host->client ? host_ask(host, "subscribe", NULL, error) : NULL;
    if (!status) {
        host_destroy(host);
        return NULL;
    }
    if (json_is_true(status, "ready")) {
        cJSON *ready = json_pair("event", cJSON_CreateString("ready"));
        on_event(host, ready);
        cJSON_Delete(ready);
        json_set_string(status, "event", "status");
        on_event(host, status);
    } else if (!host->session && cJSON_GetArraySize(json_member(status, "diagnostics"))) {
        cJSON *notice = json_pair("event", cJSON_CreateString("notice"));
        json_set(notice, "diagnostics", cJSON_Duplicate(json_member(status, "diagnostics"), true));
        on_event(host, notice);
        cJSON_Delete(notice);
        json_set_string(status, "event", "status");
        on_event(host, status);
    }
    cJSON_Delete(status);
    return host;
}

/* ---- The launch arguments that are Graft's ---- */

static char **borrow_strings(const cJSON *arguments, const char *name, struct string_list *strings) {
    const cJSON *item;
    cJSON_ArrayForEach(item, json_member(arguments, name)) {
        list_push(strings, item->valuestring);
    }
    return strings->items;
}

static bool is_array_of_strings(const cJSON *value) {
    const cJSON *item;
    bool valid = cJSON_IsArray(value);
    cJSON_ArrayForEach(item, value) {
        valid = valid && cJSON_IsString(item);
    }
    return valid;
}

static bool is_string(const cJSON *value) {
    return cJSON_IsString(value);
}

static bool is_boolean(const cJSON *value) {
    return cJSON_IsBool(value);
}

static const struct setting {
    const char *name, *option; /* in the request, and for `graft attach`, where a boolean's stands for false */
    bool (*valid)(const cJSON *value);
    const char *type;
} settings[] = {
    {"build", "--build", is_string, "a shell command, as a string"},
    {"compileCommands", "--compile-commands", is_string, "a path"},
    {"folder", "--folder", is_string, "a path"},
    {"watch", "--no-watch", is_boolean, "true or false"},
    {"extraFlags", "--extra-flag", is_array_of_strings, "an array of strings"},
    {"compiler", "--compiler", is_string, "a string"},
    {"flags", "--flag", is_array_of_strings, "an array of strings"},
    {"disabledModules", "--disable-module", is_array_of_strings, "an array of strings"},
    {"recoverUnguarded", "--no-recover-unguarded", is_boolean, "true or false"},
    {"safePoint", "--safe-point", is_string, "the name of a function"},
};

static bool check_settings(const cJSON *arguments, char **error) {
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        const cJSON *value = json_member(arguments, settings[i].name);
        if (value && !cJSON_IsNull(value) && !settings[i].valid(value)) {
            *error = string_format("In the debug configuration, `%s` must be %s.", settings[i].name, settings[i].type);
            return false;
        }
    }
    return true;
}

/* Editors write "" for a setting that is not set. */
const char *host_text_setting(const cJSON *arguments, const char *name) {
    const char *text = json_string(arguments, name);
    return text && *text ? text : NULL;
}

char *host_folder(const cJSON *arguments) {
    const char *given = host_text_setting(arguments, "folder");
    return path_resolve(NULL, given ? given : ".");
}

struct host *host_create(uv_loop_t *loop, struct inbox *inbox, const cJSON *arguments, char **error) {
    if (!check_settings(arguments, error))
        return NULL;
    struct string_list extra_flags = {0}, flags = {0}, disabled = {0};
    const char *given_program = host_text_setting(arguments, "program");
    char *folder = host_folder(arguments);
    char *program = given_program ? path_resolve(NULL, given_program) : NULL;
    struct session_options options = {
        .reloader.project = {.folder = folder,
                             .program = program,
                             .compile_commands = host_text_setting(arguments, "compileCommands"),
                             .extra_flags = borrow_strings(arguments, "extraFlags", &extra_flags),
                             .compiler = host_text_setting(arguments, "compiler"),
                             .flags = borrow_strings(arguments, "flags", &flags),
                             .watch = !cJSON_IsFalse(json_member(arguments, "watch"))},
        .reloader.disabled_modules = borrow_strings(arguments, "disabledModules", &disabled),
        .no_unguarded_recovery = cJSON_IsFalse(json_member(arguments, "recoverUnguarded")),
        .reloader.safe_point = host_text_setting(arguments, "safePoint"),
    };
    struct host *host = allocate(loop, inbox);
    host->session = session_create(loop, &options, error);
    if (host->session) {
        host->restarter =
            restarter_create(loop, session_reloader(host->session), host_text_setting(arguments, "build"), true);
        host->server = control_server_create(loop, host->session, host->restarter, error);
    }
    list_clear(&extra_flags);
    list_clear(&flags);
    list_clear(&disabled);
    free(program);
    free(folder);
    return subscribe(host, host->server ? getpid() : 0, error);
}

/* ---- A bridge of its own for a game that has none ---- */

static void add_option(struct string_list *command, const char *option, const cJSON *value) {
    if (cJSON_IsFalse(value))
        list_push(command, string_copy(option));
    if (cJSON_IsString(value) && *value->valuestring) {
        list_push(command, string_copy(option));
        list_push(command, string_copy(value->valuestring));
    }
    const cJSON *item;
    cJSON_ArrayForEach(item, value) {
        add_option(command, option, item);
    }
}

static void attach_command(const cJSON *arguments, int pid, struct string_list *command) {
    static const char *const start[] = {"attach", "--quiet", "--ready-fd", "3"};
    list_push(command, path_of_own_program());
    for (size_t i = 0; i < sizeof start / sizeof *start; i++)
        list_push(command, string_copy(start[i]));
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        add_option(command, settings[i].option, json_member(arguments, settings[i].name));
    list_push(command, string_format("%d", pid));
}

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

/* It outlives the debug session, and with it what has been reloaded. Returns its process id, or 0. */
static int start_bridge(uv_loop_t *loop, const cJSON *arguments, int pid, char **error) {
    struct string_list command = {0};
    attach_command(arguments, pid, &command);
    uv_file ready[2] = {-1, -1};
    uv_pipe(ready, 0, 0);
    uv_stdio_container_t streams[4] = {[3] = {.flags = UV_INHERIT_FD, .data.fd = ready[1]}};
    uv_process_options_t options = {.file = command.items[0],
                                    .args = command.items,
                                    .flags = UV_PROCESS_DETACHED,
                                    .stdio_count = 4,
                                    .stdio = streams};
    uv_process_t *process = memory_alloc(sizeof *process);
    int failure = uv_spawn(loop, process, &options), bridge = process->pid;
    uv_close((uv_handle_t *)process, free_handle);
    list_deinit(&command, free);
    close(ready[1]);

    char answer[1024] = "";
    bool answered = read(ready[0], answer, sizeof answer - 1) > 0;
    close(ready[0]);
    if (string_equal(answer, "ok\n"))
        return bridge;
    answer[strcspn(answer, "\n")] = '\0';
    *error = answered ? string_copy(answer)
                      : string_format("Can't start `graft attach %d`: %s.", pid,
                                      failure ? uv_strerror(failure) : "it ended at once");
    return 0;
}

struct host *host_attach(uv_loop_t *loop, struct inbox *inbox, const cJSON *arguments, int pid, char **error) {
    if (!check_settings(arguments, error))
        return NULL;
    char *not_found = NULL;
    int bridge = discovery_find_by_pid(pid, &not_found);
    free(not_found);
    if (!bridge && discovery_game_listens(pid))
        bridge = start_bridge(loop, arguments, pid, error);
    else if (!bridge)
        *error = string_format("Process %d doesn't have Graft's runtime in it. Start the game with `graft run`, or "
                               "build it with `graft build -- COMMAND`.",
                               pid);
    return subscribe(allocate(loop, inbox), bridge, error);
}

static void on_closed(uv_handle_t *timer) {
    free(timer->data);
}

void host_destroy(struct host *host) {
    if (!host)
        return;
    control_client_destroy(host->client);
    control_server_destroy(host->server);
    restarter_destroy(host->restarter);
    session_destroy(host->session);
    inbox_discard(host->inbox, FROM_SESSION);
    uv_close((uv_handle_t *)&host->timer, on_closed);
}

char *host_restart(struct host *host, const cJSON *arguments) {
    char *error = NULL;
    if (!check_settings(arguments, &error))
        return error;
    restarter_set_command(host->restarter, host_text_setting(arguments, "build"));
    cJSON_Delete(host_ask(host, "restart", NULL, &error));
    return error;
}

void host_environment(const struct host *host, const char *preload, struct string_list *variables) {
    reloader_environment(session_reloader(host->session), preload, variables);
}

void host_game_exited(struct host *host, int status) {
    if (host && host->session)
        reloader_game_exited(session_reloader(host->session), status);
    host_tell(host, "status", NULL);
}
