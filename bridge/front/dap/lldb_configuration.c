#include "front/dap/lldb_configuration.h"

#include "base/json.h"
#include "base/memory.h"
#include "features/debugger/leak_check.h"
#include "front/dap/stops.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Puts a command ahead of the user's own in the list `name`, so that theirs can override it. */
static void prepend_command(cJSON *arguments, const char *name, const char *command) {
    cJSON *commands = cJSON_CreateArray(), *users = json_open_array(arguments, name);
    cJSON_AddItemToArray(commands, cJSON_CreateString(command));
    while (users->child)
        cJSON_AddItemToArray(commands, cJSON_DetachItemFromArray(users, 0));
    json_set(arguments, name, commands);
}

void configuration_prepare(cJSON *arguments) {
    /* A leading ? keeps a command out of the console. */
    prepend_command(arguments, "initCommands",
                    "?settings append target.process.thread.step-avoid-libraries libgraft.so");
    /* lldb-dap 19 unwinds the whole stack for each trace, which after a stack overflow would take many seconds. */
    prepend_command(arguments, "initCommands", "?settings set target.process.thread.max-backtrace-depth 5000");
    if (cJSON_IsFalse(json_member(arguments, "disableASLR")))
        prepend_command(arguments, "initCommands", "?settings set target.disable-aslr false");
    prepend_command(arguments, "stopCommands", STOP_MARK);
    if (json_is_true(arguments, "noDebug")) {
        cJSON_DeleteItemFromObjectCaseSensitive(arguments, "stopOnEntry");
        /* Ctrl+C in the terminal is the game's. */
        prepend_command(arguments, "postRunCommands", "?process handle SIGINT --pass true --stop false --notify false");
    }
    cJSON_DeleteItemFromObjectCaseSensitive(arguments, "noDebug");
}

/* Appends "NAME=value" strings. The configuration gives them as an object or as an array. */
static void read_environment(const cJSON *given, struct string_list *variables) {
    const cJSON *item;
    cJSON_ArrayForEach(item, given) {
        if (cJSON_IsNull(item))
            continue;
        char *value = cJSON_IsString(item) ? string_copy(item->valuestring) : json_print(item);
        list_push(variables, item->string ? string_format("%s=%s", item->string, value) : string_copy(value));
        free(value);
    }
}

void configuration_add_environment(cJSON *arguments, const struct session_client *session) {
    static const char name[] = "LD_PRELOAD=";
    struct string_list users = {0}, grafts = {0};
    read_environment(json_member(arguments, "env"), &users);
    const char *preload = getenv("LD_PRELOAD");
    bool has_leak_options = getenv("LSAN_OPTIONS") != NULL;
    cJSON *environment = cJSON_CreateArray();
    for (size_t i = 0; i < users.count; i++) {
        const char *variable = users.items[i];
        has_leak_options |= string_starts_with(variable, "LSAN_OPTIONS=");
        if (string_starts_with(variable, name))
            preload = variable + sizeof name - 1;
        else
            cJSON_AddItemToArray(environment, cJSON_CreateString(variable));
    }
    session_client_environment(session, preload, &grafts);
    if (!has_leak_options && leak_check_is_linked(cJSON_GetStringValue(json_member(arguments, "program"))))
        list_push(&grafts, string_copy("LSAN_OPTIONS=detect_leaks=0"));
    for (size_t i = 0; i < grafts.count; i++)
        cJSON_AddItemToArray(environment, cJSON_CreateString(grafts.items[i]));
    json_set(arguments, "env", environment);
    list_deinit(&users, free);
    list_deinit(&grafts, free);
}

int configuration_take_pid(cJSON *arguments) {
    const cJSON *given = json_member(arguments, "pid");
    if (!given)
        return 0;
    char *end = "";
    double pid = cJSON_IsString(given) ? (double)strtol(given->valuestring, &end, 10) : json_number(arguments, "pid");
    if (*end || pid < 1 || pid > INT_MAX)
        return -1;
    json_set_number(arguments, "pid", (int)pid);
    return (int)pid;
}

char *configuration_explain_refusal(int level, int tracer) {
    if (tracer)
        return string_format("Process %d is debugging the game already. End that debug session first.", tracer);
    if (level >= 3)
        return string_copy("The setting kernel.yama.ptrace_scope is 3, which forbids all debugging. Lower it in "
                           "/etc/sysctl.d, and restart the computer.");
    if (level > 0)
        return string_format("The setting kernel.yama.ptrace_scope is %d, which keeps debuggers from attaching to a "
                             "running program. Run `sudo sysctl kernel.yama.ptrace_scope=0`, which lasts until the "
                             "computer restarts%s.",
                             level, level == 1 ? ", or launch the game from the editor" : "");
    return NULL;
}
