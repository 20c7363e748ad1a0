/* The targets for what builds and compilers write. */
#include "base/file.h"
#include "base/memory.h"
#include "build/commands/database.h"
#include "build/compile/depfile.h"
#include "build/compile/messages.h"
#include "build/compile/messages_place.h"
#include "build/compile/words.h"
#include "build/units/ninja_log.h"
#include "front/protocol/json.h"
#include "fuzz/targets.h"

#include <stdlib.h>
#include <string.h>

static void put(const char *name, const char *bytes, size_t size) {
    if (!file_write(name, bytes, size))
        abort();
}

/* Words that are quoted as a shell would need them must split into the same words. */
static void check_round_trip(const struct string_list *words) {
    struct buffer line = {0};
    struct string_list again = {0};
    for (size_t i = 0; i < words->count; i++) {
        buffer_format(&line, " '");
        for (const char *at = words->items[i]; *at; at++)
            buffer_append(&line, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
        buffer_format(&line, "'");
    }
    if (!words_split(buffer_string(&line), QUOTING_SHELL, &again) || again.count != words->count)
        abort();
    for (size_t i = 0; i < words->count; i++)
        if (!string_equal(words->items[i], again.items[i]))
            abort();
    list_deinit(&again, free);
    buffer_deinit(&line);
}

static void use_command(struct command *command) {
    if (!command)
        return;
    struct string_list folders = {0};
    command_folders(command, "-I", &folders);
    command_hash(command);
    command_optimizes(command);
    command_has_target(command, "game");
    command_release(command_borrow(command, "other.cpp"));
    list_deinit(&folders, free);
    command_release(command);
}

/* It opens no file, so the slashes may stay. */
void fuzz_command(const char *bytes, size_t size) {
    char *line = memory_copy(bytes, size), *file = path_resolve(NULL, "unit.c");
    struct string_list words = {0};
    words_split(line, QUOTING_SHELL, &words);
    check_round_trip(&words);
    use_command(command_create(&words, ".", file));
    list_deinit(&words, free);
    free(file);
    free(line);
}

void fuzz_response_file(const char *bytes, size_t size) {
    char *text = fuzz_confine(bytes, size);
    struct string_list words = {0};
    put("flags", text, size);
    list_push(&words, string_copy("@flags"));
    free(words_expand_response_files(&words, "."));
    list_deinit(&words, free);
    free(text);
}

void fuzz_dependencies(const char *bytes, size_t size) {
    char *text = memory_copy(bytes, size);
    struct string_list files = {0};
    depfile_parse(text, &files);
    list_deinit(&files, free);
    free(text);
}

void fuzz_ninja_log(const char *bytes, size_t size) {
    struct string_list files = {0};
    int64_t recorded;
    put(".ninja_deps", bytes, size);
    struct ninja_log *log = ninja_log_create(".");
    ninja_log_find(log, "unit.o", &files, &recorded);
    ninja_log_destroy(log);
    list_deinit(&files, free);
}

void fuzz_database(const char *bytes, size_t size) {
    char *text = fuzz_confine(bytes, size);
    struct diagnostic_list diagnostics = {0};
    struct string_list maps = {0};
    put("database.json", text, size);
    struct database *database = database_create("database.json", &diagnostics);
    for (size_t i = 0; database && i < database->entries.count; i++)
        use_command(database_command(database, database->entries.items[i], &(struct string_list){0}, &diagnostics));
    if (database)
        database_prefix_maps(database, &maps);
    database_destroy(database);
    list_deinit(&maps, free);
    list_deinit(&diagnostics, diagnostic_destroy);
    free(text);
}

/* Whatever the compiler printed, the editor must get JSON. */
static void check_event(const struct diagnostic_list *diagnostics) {
    cJSON *event = event_to_json(&(struct event){.kind = EVENT_FAILED, .diagnostics = *diagnostics});
    char *text = json_print(event);
    cJSON *again = cJSON_Parse(text);
    if (!again)
        abort();
    cJSON_Delete(again);
    free(text);
    cJSON_Delete(event);
}

void fuzz_compiler_output(const char *bytes, size_t size) {
    char *text = fuzz_confine(bytes, size), *folder = path_resolve(NULL, "."), *file = path_resolve(NULL, "wrong.cpp");
    struct diagnostic_list messages = {0}, plain = {0};
    struct command command = {.directory = folder, .source = "wrong.cpp", .file = file};
    messages_read(text, &messages);
    messages_read(text + size / 2, &plain);
    messages_add_context(&messages, &plain);
    messages_have_optimizer_warning(&messages);
    messages_place(&messages, &(struct message_origin){.command = &command,
                                                       .folder = folder,
                                                       .scratch = "scratch",
                                                       .counts_mark = size & 1,
                                                       .counts_cells = size & 2});
    check_event(&messages);
    list_deinit(&plain, diagnostic_destroy);
    list_deinit(&messages, diagnostic_destroy);
    free(file);
    free(folder);
    free(text);
}
