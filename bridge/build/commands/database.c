#include "build/commands/database.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "build/commands/record.h"
#include "build/compile/words.h"
#include "report/diagnostic.h"

#include <cJSON.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

char *database_find_above(const char *directory) {
    char *folder = path_resolve(NULL, directory);
    for (;;) {
        char *path = path_resolve(folder, "compile_commands.json");
        bool found = stamp_of(path).inode != 0, at_root = string_equal(folder, "/");
        char *parent = found || at_root ? NULL : path_directory(folder);
        free(folder);
        if (found)
            return path;
        free(path);
        if (!parent)
            return NULL;
        folder = parent;
    }
}

static char *newest_in_build_folders(const char *folder) {
    static const char *const patterns[] = {".",   "*[Bb]uild*", ".build",      "*[Bb]uild*/*",
                                           "out", "out/*",      "out/build/*", ".vscode"};
    struct buffer escaped = {0};
    for (const char *at = folder; *at; at++)
        buffer_format(&escaped, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    char *newest = NULL;
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns && !(i == 1 && newest); i++) {
        char *pattern = string_format("%s/%s/compile_commands.json", buffer_string(&escaped), patterns[i]);
        glob_t found = {0};
        glob(pattern, 0, NULL, &found);
        for (size_t n = 0; n < found.gl_pathc; n++) {
            if (stamp_of(found.gl_pathv[n]).modified > stamp_of(newest).modified) {
                free(newest);
                newest = path_resolve(NULL, found.gl_pathv[n]);
            }
        }
        globfree(&found);
        free(pattern);
    }
    buffer_deinit(&escaped);
    return newest;
}

static char *find_exported(const char *folder, const char *program) {
    char *beside = program ? path_directory(program) : NULL;
    char *above = beside ? database_find_above(beside) : NULL;
    free(beside);
    /* One that lies above the project's folder is more likely some other project's than one inside it. */
    char *above_folder = above ? path_directory(above) : NULL;
    bool encloses = above && string_starts_with(folder, above_folder) && strlen(folder) > strlen(above_folder);
    free(above_folder);
    char *inside = !above || encloses ? newest_in_build_folders(folder) : NULL;
    if (!inside)
        return above ? above : database_find_above(folder);
    free(above);
    return inside;
}

char *database_find(const char *folder, const char *program) {
    bool built_program;
    char *recorded = record_find(folder, program, &built_program);
    char *exported = built_program ? NULL : find_exported(folder, program);
    if (!exported)
        return recorded;
    free(recorded);
    return exported;
}

static void entry_destroy(struct database_entry *entry) {
    list_deinit(&entry->arguments, free);
    free(entry->file);
    free(entry->directory);
    free(entry->output);
    free(entry->line);
    free(entry);
}

static struct database_entry *read_entry(const cJSON *item, const char *base) {
    const char *directory = json_string(item, "directory"), *file = json_string(item, "file");
    const char *line = json_string(item, "command"), *output = json_string(item, "output");
    const cJSON *arguments = cJSON_GetObjectItemCaseSensitive(item, "arguments"), *argument;
    if (!file || (!line && !cJSON_IsArray(arguments)))
        return NULL;
    struct database_entry *entry = memory_alloc(sizeof *entry);
    entry->directory =
        directory && directory[0] == '/' ? string_copy(directory) : path_resolve(base, directory ? directory : ".");
    entry->file = path_resolve(entry->directory, file);
    entry->output = output ? path_resolve(entry->directory, output) : NULL;
    cJSON_ArrayForEach(argument, arguments) {
        if (cJSON_IsString(argument))
            list_push(&entry->arguments, string_copy(argument->valuestring));
    }
    entry->line = entry->arguments.count ? NULL : string_copy(line);
    return entry;
}

static void add_entry(struct database *database, struct database_entry *entry) {
    enum {
        ENTRIES_PER_FILE_LIMIT = 64
    };
    list_push(&database->entries, entry);
    /* Bear also records the front end that clang's driver runs. */
    if (entry->arguments.count > 1 && string_equal(entry->arguments.items[1], "-cc1"))
        return;
    if (entry->output && (string_ends_with(entry->output, ".gch") || string_ends_with(entry->output, ".pch")))
        list_push(&database->precompiled, entry);
    struct database_entry *last = map_get(&database->by_file, entry->file);
    if (!last) {
        map_put(&database->by_file, entry->file, entry);
        return;
    }
    for (int count = 1; last->next; last = last->next)
        if (++count == ENTRIES_PER_FILE_LIMIT)
            return;
    last->next = entry;
}

static struct location place_in(const char *path, const char *text, const char *at) {
    struct location location = {.file = path, .line = 1};
    for (; text < at; text++)
        location.line += *text == '\n';
    return location;
}

static cJSON *parse(const char *path, struct diagnostic_list *diagnostics) {
    struct buffer text = {0};
    struct location top = {.file = path};
    cJSON *json = NULL;
    if (stamp_of(path).size > DATABASE_SIZE_LIMIT) {
        diagnostic_add(diagnostics, DIAGNOSTIC_DATABASE_BROKEN, top, "The database is over the limit of %d MB.",
                       DATABASE_SIZE_LIMIT >> 20);
    } else if (!file_read(path, DATABASE_SIZE_LIMIT, &text)) {
        diagnostic_add(diagnostics, errno == ENOENT ? DIAGNOSTIC_DATABASE_MISSING : DIAGNOSTIC_DATABASE_BROKEN, top,
                       "%s can't be read: %s.", path, strerror(errno));
    } else {
        const char *start = buffer_string(&text), *end = start;
        json = cJSON_ParseWithOpts(start, &end, true);
        if (!cJSON_IsArray(json)) {
            diagnostic_add(diagnostics, DIAGNOSTIC_DATABASE_BROKEN, json ? top : place_in(path, start, end),
                           "The database is not %s.", json ? "a list of commands" : "valid JSON");
            cJSON_Delete(json);
            json = NULL;
        }
    }
    buffer_deinit(&text);
    return json;
}

struct database *database_create(const char *path, struct diagnostic_list *diagnostics) {
    struct stamp stamp = stamp_of(path);
    cJSON *json = parse(path, diagnostics), *item;
    if (!json)
        return NULL;
    struct database *database = memory_alloc(sizeof *database);
    *database = (struct database){.path = string_copy(path), .stamp = stamp};
    char *base = path_directory(path);
    size_t number = 0, first_bad = 0;
    cJSON_ArrayForEach(item, json) {
        struct database_entry *entry = read_entry(item, base);
        number++;
        if (entry)
            add_entry(database, entry);
        else if (!first_bad)
            first_bad = number;
    }
    if (first_bad)
        diagnostic_add(diagnostics, DIAGNOSTIC_DATABASE_BROKEN, (struct location){.file = path},
                       "Entry %zu of the database lacks its \"file\" or its \"command\", and is passed over.",
                       first_bad);
    free(base);
    cJSON_Delete(json);
    return database;
}

void database_destroy(struct database *self) {
    if (!self)
        return;
    map_clear(&self->by_file);
    list_clear(&self->precompiled);
    list_deinit(&self->entries, entry_destroy);
    free(self->path);
    free(self);
}

/* The header from which the build made `precompiled`, or null. */
static const char *header_of(const struct database *database, const char *precompiled) {
    for (size_t i = 0; i < database->precompiled.count; i++) {
        const struct database_entry *entry = database->precompiled.items[i];
        if (string_equal(entry->output, precompiled))
            return entry->file;
    }
    return NULL;
}

/* Graft reads the build's precompiled header as text, but Meson's commands name only its precompiled form. */
static void name_precompiled_headers(const struct database *database, struct command *command) {
    char *objects = path_directory(command->output);
    for (size_t i = 0; i < command->includes.count; i++) {
        char *precompiled = string_format("%s/%s.gch", objects, command->includes.items[i]);
        const char *header = header_of(database, precompiled);
        if (header) {
            free(command->includes.items[i]);
            command->includes.items[i] = string_copy(header);
        }
        free(precompiled);
    }
    free(objects);
    if (!command->precompiled)
        return;
    char *precompiled = path_resolve(command->directory, command->precompiled);
    const char *header = header_of(database, precompiled), *extension = strrchr(precompiled, '.');
    char *plain = memory_copy(precompiled, extension ? (size_t)(extension - precompiled) : 0);
    char *found = stamp_of(plain).inode ? path_resolve(NULL, plain) : string_copy(header);
    struct string_list includes = {0};
    if (found)
        list_push(&includes, found);
    for (size_t i = 0; i < command->includes.count; i++) {
        char *include = path_resolve(command->directory, command->includes.items[i]);
        if (!string_equal(include, found))
            list_push(&includes, string_copy(command->includes.items[i]));
        free(include);
    }
    list_deinit(&command->includes, free);
    command->includes = includes;
    free(plain);
    free(precompiled);
}

struct command *database_command(const struct database *database, const struct database_entry *entry,
                                 const struct string_list *extra_flags, struct diagnostic_list *diagnostics) {
    struct string_list words = {0};
    for (size_t i = 0; i < entry->arguments.count; i++)
        list_push(&words, string_copy(entry->arguments.items[i]));
    bool closed = !entry->line || words_split(entry->line, QUOTING_SHELL, &words);
    for (size_t i = 0; words.count && i < extra_flags->count; i++)
        list_push(&words, string_copy(extra_flags->items[i]));
    char *problem =
        closed ? words_expand_response_files(&words, entry->directory) : string_copy("a quote is not closed");
    struct command *command = problem ? NULL : command_create(&words, entry->directory, entry->file);
    if (command && database)
        name_precompiled_headers(database, command);
    if (!command)
        diagnostic_add(diagnostics, DIAGNOSTIC_COMMAND_UNUSABLE, (struct location){.file = entry->file},
                       "The command for %s can't be used: %s.", path_name(entry->file),
                       problem ? problem : "it names no compiler");
    free(problem);
    list_deinit(&words, free);
    return command;
}

char *target_of_file_name(const char *name) {
    const char *end = strstr(name, ".so.");
    if (!end && (string_ends_with(name, ".so") || string_ends_with(name, ".a")))
        end = strrchr(name, '.');
    if (!end)
        return string_copy(name);
    name += string_starts_with(name, "lib") && end > name + 3 ? 3 : 0;
    return memory_copy(name, (size_t)(end - name));
}

char *target_of_object(const char *object) {
    static const char cmake[] = "/CMakeFiles/";
    for (const char *at = strstr(object, cmake); at; at = strstr(at + 1, cmake)) {
        const char *name = at + strlen(cmake), *end = strstr(name, ".dir/");
        if (end && end + strlen(".dir") == strchr(name, '/'))
            return memory_copy(name, (size_t)(end - name));
    }
    /* Meson keeps a target's objects in a folder named for its file, such as libengine.a.p. */
    char *folder = path_directory(object), *target = NULL;
    if (string_ends_with(folder, ".p")) {
        folder[strlen(folder) - strlen(".p")] = 0;
        target = target_of_file_name(path_name(folder));
    }
    free(folder);
    return target;
}

bool command_has_target(const struct command *command, const char *target) {
    char *own = command->output ? target_of_object(command->output) : NULL;
    bool same = own && string_equal(own, target);
    free(own);
    return same;
}

static void add_prefix_map(const struct database_entry *entry, const char *word, struct string_list *maps) {
    const char *value = string_starts_with(word, "-f") ? strchr(word, '=') : NULL;
    char *map = NULL;
    if (value && fnmatch("-f@(file|debug)-prefix-map=*=*", word, FNM_EXTMATCH) == 0)
        map = string_copy(value + 1);
    else if (value && fnmatch("-f@(file|debug)-compilation-dir=*", word, FNM_EXTMATCH) == 0)
        map = string_format("%s%s", entry->directory, value);
    if (map && !list_contains_string(maps, map))
        list_push(maps, map);
    else
        free(map);
}

void database_prefix_maps(const struct database *database, struct string_list *maps) {
    for (size_t i = 0; i < database->entries.count; i++) {
        const struct database_entry *entry = database->entries.items[i];
        struct string_list split = {0};
        if (entry->line && (strstr(entry->line, "-prefix-map=") || strstr(entry->line, "-compilation-dir=")))
            words_split(entry->line, QUOTING_SHELL, &split);
        const struct string_list *words = entry->line ? &split : &entry->arguments;
        for (size_t j = 0; j < words->count; j++)
            add_prefix_map(entry, words->items[j], maps);
        list_deinit(&split, free);
    }
}
