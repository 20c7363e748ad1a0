#include "front/dap/peers/settings.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"

#include <stdlib.h>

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

bool settings_check(const cJSON *arguments, char **error) {
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        const cJSON *value = json_member(arguments, settings[i].name);
        if (value && !cJSON_IsNull(value) && !settings[i].valid(value)) {
            *error = string_format("In the debug configuration, `%s` must be %s.", settings[i].name, settings[i].type);
            return false;
        }
    }
    return true;
}

const char *settings_text(const cJSON *arguments, const char *name) {
    const char *text = json_string(arguments, name);
    return text && *text ? text : NULL;
}

char *settings_folder(const cJSON *arguments) {
    const char *given = settings_text(arguments, "folder");
    return path_resolve(NULL, given ? given : ".");
}

struct session *settings_create_session(uv_loop_t *loop, const cJSON *arguments, char **error) {
    struct string_list extra_flags = {0}, flags = {0}, disabled = {0};
    const char *given_program = settings_text(arguments, "program");
    char *folder = settings_folder(arguments);
    char *program = given_program ? path_resolve(NULL, given_program) : NULL;
    struct session_options options = {
        .reloader.project = {.folder = folder,
                             .program = program,
                             .compile_commands = settings_text(arguments, "compileCommands"),
                             .extra_flags = borrow_strings(arguments, "extraFlags", &extra_flags),
                             .compiler = settings_text(arguments, "compiler"),
                             .flags = borrow_strings(arguments, "flags", &flags),
                             .watch = !cJSON_IsFalse(json_member(arguments, "watch"))},
        .reloader.disabled_modules = borrow_strings(arguments, "disabledModules", &disabled),
        .no_unguarded_recovery = cJSON_IsFalse(json_member(arguments, "recoverUnguarded")),
        .reloader.safe_point = settings_text(arguments, "safePoint"),
    };
    struct session *session = session_create(loop, &options, error);
    list_clear(&extra_flags);
    list_clear(&flags);
    list_clear(&disabled);
    free(program);
    free(folder);
    return session;
}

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

void settings_attach_command(const cJSON *arguments, int pid, struct string_list *command) {
    static const char *const start[] = {"attach", "--quiet", "--ready-fd", "3"};
    list_push(command, path_of_own_program());
    for (size_t i = 0; i < sizeof start / sizeof *start; i++)
        list_push(command, string_copy(start[i]));
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        add_option(command, settings[i].option, json_member(arguments, settings[i].name));
    list_push(command, string_format("%d", pid));
}
