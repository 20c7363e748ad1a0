#include "build/compile/tools.h"

#include "base/list.h"
#include "base/memory.h"
#include "base/process.h"
#include "binary/arch/arch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    COMPILER_TIMEOUT_MS = 30000,
    /* The first to have -fpatchable-function-entry on x86-64. */
    OLDEST_GCC = 8,
    OLDEST_CLANG = 10
};

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *tool_find(const char *name) {
    if (strchr(name, '/'))
        return is_program(name) ? string_copy(name) : NULL;
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        int size = (int)strcspn(at, ":");
        char *path = size ? string_format("%.*s/%s", size, at, name) : string_format("./%s", name);
        if (is_program(path))
            return path;
        free(path);
        at += size;
        if (!*at)
            return NULL;
    }
}

/* The command may carry flags for C or for C++, which the other language rejects. Assembly takes both. */
static bool print_macros(const char *command, struct process_result *result) {
    char *words = string_copy(command), *rest = NULL;
    const char *separators = is_program(command) ? "" : " \t";
    struct string_list arguments = {0};
    for (char *word = strtok_r(words, separators, &rest); word; word = strtok_r(NULL, separators, &rest))
        list_push(&arguments, word);
    for (char **word = (char *[]){"-dM", "-E", "-x", "assembler-with-cpp", "/dev/null", NULL}; *word; word++)
        list_push(&arguments, *word);
    struct process_options options = {.arguments = arguments.items, .timeout_ms = COMPILER_TIMEOUT_MS};
    bool succeeded = process_run(&options, result);
    list_clear(&arguments);
    free(words);
    return succeeded;
}

static char *read_facts(const char *command, const char *macros, struct toolchain *facts) {
    *facts = toolchain_identify(macros);
    if (!facts->version)
        return string_format("The compiler '%s' is neither gcc nor clang.", command);
    if (!strstr(macros, arch.macro) || !strstr(macros, "#define __linux__ 1"))
        return string_format("The compiler '%s' does not build for Linux on %s.", command, arch.name);
    if (facts->version < (facts->is_clang ? OLDEST_CLANG : OLDEST_GCC))
        return string_format("The compiler '%s' is version %d, too old to leave room in functions for a reload.",
                             command, facts->version);
    return NULL;
}

bool compiler_examine(const char *command, struct toolchain *facts, char **error) {
    struct process_result result;
    if (print_macros(command, &result))
        *error = read_facts(command, buffer_string(&result.output), facts);
    else if (result.error)
        *error = string_format("Can't run the compiler '%s': %s.", command, uv_strerror(result.error));
    else
        *error = string_format("The compiler '%s' failed to preprocess an empty file.", command);
    process_result_deinit(&result);
    return !*error;
}

void compiler_add_arguments(const struct command *command, struct string_list *arguments) {
    if (command->environment.count)
        arguments_add(arguments, "env", NULL);
    for (size_t i = 0; i < command->environment.count; i++)
        arguments_add(arguments, command->environment.items[i], NULL);
    arguments_add(arguments, command->compiler, NULL);
    for (size_t i = 0; i < command->flags.count; i++)
        arguments_add(arguments, command->flags.items[i], NULL);
    for (size_t i = 0; i < command->includes.count; i++)
        arguments_add(arguments, "-include", command->includes.items[i], NULL);
    arguments_add(arguments, "-w", "-x", command->language == LANGUAGE_CXX ? "c++" : "c", command->source, NULL);
}

/* Both compilers give each symbol that they define a .type or a .comm. */
bool compiler_finds_nothing(const struct command *command) {
    struct string_list arguments = {0};
    compiler_add_arguments(command, &arguments);
    arguments_add(&arguments, "-S", "-o", "-", NULL);
    struct process_options options = {
        .arguments = arguments.items, .directory = command->directory, .timeout_ms = COMPILER_TIMEOUT_MS};
    struct process_result result;
    bool compiled = process_run(&options, &result);
    const char *assembly = buffer_string(&result.output);
    bool is_empty = compiled && !strstr(assembly, "\t.type\t") && !strstr(assembly, "\t.comm\t");
    process_result_deinit(&result);
    list_deinit(&arguments, free);
    return is_empty;
}
