#include "build/commands/command_set.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/arch/arch.h"
#include "build/commands/build_output.h"
#include "build/commands/ranking.h"
#include "build/commands/record.h"
#include "build/compile/toolchain.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char database_name[] = "compile_commands.json";

struct command_set {
    struct folders *folders;
    struct turn *turn;
    struct diagnostic_list *notices;
    struct string_list extra_flags;
    char *fallback_compiler; /* null if there is no fallback */
    struct string_list fallback_flags;
    struct database_list databases;
    bool needs_refresh;
    struct build_image_by_number images; /* opened in this turn, to rank commands */
};

static bool is_loaded(const struct command_set *self, const char *path) {
    for (size_t i = 0; i < self->databases.count; i++)
        if (string_equal(self->databases.items[i]->path, path))
            return true;
    return false;
}

/* A database that can't be read is kept as an empty one, so that it is reported once and read again when it changes. */
static void load(struct command_set *self, const char *path) {
    folders_watch_parent(self->folders, path);
    struct database *database = database_create(path, self->notices);
    if (!database) {
        database = memory_alloc(sizeof *database);
        *database = (struct database){.path = string_copy(path), .stamp = stamp_of(path)};
    }
    list_push(&self->databases, database);
    turn_request(self->turn, 0);
}

/* The user may name the database or its folder, and neither need exist yet. */
static char *resolve_given(const char *root, const char *spelled) {
    char *given = path_resolve(root, spelled);
    struct stat status;
    bool is_folder = stat(given, &status) == 0 ? S_ISDIR(status.st_mode) : !string_ends_with(given, ".json");
    char *path = is_folder ? path_resolve(given, database_name) : string_copy(given);
    free(given);
    return path;
}

static void load_first(struct command_set *self, const char *given) {
    const char *root = folders_root(self->folders), *program = folders_program(self->folders);
    char *path = given && *given ? resolve_given(root, given) : database_find(root, program);
    if (path) {
        load(self, path);
    } else if (!self->fallback_compiler) {
        diagnostic_add(self->notices, DIAGNOSTIC_DATABASE_MISSING, (struct location){.file = program ? program : root},
                       "No %s was found near the program or in %s, so Graft can't compile edits.", database_name, root);
        folders_watch(self->folders, root, NULL);
        if (program)
            folders_watch_parent(self->folders, program);
    }
    free(path);
}

struct command_set *command_set_create(const struct command_set_options *options, struct folders *folders,
                                       struct turn *turn, struct diagnostic_list *notices) {
    struct command_set *self = memory_alloc(sizeof *self);
    *self = (struct command_set){.folders = folders, .turn = turn, .notices = notices};
    arguments_add_all(&self->extra_flags, (const char *const *)options->extra_flags);
    arguments_add_all(&self->fallback_flags, (const char *const *)options->flags);
    if (options->compiler && *options->compiler)
        self->fallback_compiler = string_copy(options->compiler);
    else if (self->fallback_flags.count)
        self->fallback_compiler = string_copy("cc");
    load_first(self, options->compile_commands);
    return self;
}

void command_set_destroy(struct command_set *self) {
    map_deinit(&self->images, build_image_destroy);
    list_deinit(&self->databases, database_destroy);
    list_deinit(&self->extra_flags, free);
    list_deinit(&self->fallback_flags, free);
    free(self->fallback_compiler);
    free(self);
}

bool command_set_note_written(struct command_set *self, const char *path) {
    bool is_database =
        is_loaded(self, path) || (!self->databases.count && string_equal(path_name(path), database_name));
    self->needs_refresh |= is_database;
    return is_database;
}

void command_set_check_stamps(struct command_set *self) {
    for (size_t i = 0; i < self->databases.count; i++)
        self->needs_refresh |= !stamp_equal(self->databases.items[i]->stamp, stamp_of(self->databases.items[i]->path));
}

/* While a database is missing or broken, its last good entries stay in use. */
static bool reread(struct command_set *self, size_t index, struct const_string_list *newly_listed) {
    struct database *old = self->databases.items[index];
    old->stamp = stamp_of(old->path);
    struct database *database = old->stamp.inode ? database_create(old->path, self->notices) : NULL;
    if (!database)
        return false;
    self->databases.items[index] = database;
    for (size_t i = 0; old->entries.count && i < database->entries.count; i++)
        if (!map_get(&old->by_file, database->entries.items[i]->file))
            list_push(newly_listed, database->entries.items[i]->file);
    database_destroy(old);
    return true;
}

bool command_set_refresh(struct command_set *self, struct const_string_list *newly_listed) {
    map_deinit(&self->images, build_image_destroy);
    if (!self->needs_refresh)
        return false;
    self->needs_refresh = false;
    bool changed = false;
    for (size_t i = 0; i < self->databases.count; i++)
        changed |= reread(self, i, newly_listed);
    char *appeared =
        self->databases.count ? NULL : database_find(folders_root(self->folders), folders_program(self->folders));
    if (appeared)
        load(self, appeared);
    changed |= appeared != NULL;
    free(appeared);
    return changed;
}

static void find_all(const struct command_set *self, const char *file, struct command_list *commands,
                     struct diagnostic_list *problems) {
    for (size_t i = 0; i < self->databases.count; i++) {
        const struct database *database = self->databases.items[i];
        for (const struct database_entry *entry = map_get(&database->by_file, file); entry; entry = entry->next) {
            struct command *command = database_command(database, entry, &self->extra_flags, problems);
            if (command)
                list_push(commands, command);
        }
    }
}

static struct command *fallback_command(struct command_set *self, const struct unit_origin *origin) {
    struct database_entry entry = {.file = (char *)origin->file, .directory = (char *)folders_root(self->folders)};
    list_push(&entry.arguments, self->fallback_compiler);
    /* What `graft flags` gave the build. */
    char *include = path_in_installation("include");
    for (const char *const *flag = arch.entry_room_flags; *flag; flag++)
        list_push(&entry.arguments, (char *)*flag);
    list_push(&entry.arguments, "-idirafter");
    list_push(&entry.arguments, include);
    for (size_t i = 0; i < self->fallback_flags.count; i++)
        list_push(&entry.arguments, self->fallback_flags.items[i]);
    struct command *command = database_command(NULL, &entry, &self->extra_flags, self->notices);
    list_clear(&entry.arguments);
    free(include);
    /* One compiler serves both languages here; the debug info says which this unit was. */
    if (command && command->language == LANGUAGE_CXX && language_of(origin->file) == LANGUAGE_C && origin->producer &&
        string_starts_with(origin->producer, "GNU C") && !string_starts_with(origin->producer, "GNU C++"))
        command->language = LANGUAGE_C;
    return command;
}

void command_set_choose(struct command_set *self, const struct unit_origin *origin, const struct command_list *taken,
                        struct command_list *commands) {
    struct diagnostic_list problems = {0};
    find_all(self, origin->file, commands, &problems);
    /* A plugin or library may come from a build folder of its own. */
    char *(*const searches[])(const char *directory) = {record_find_above, database_find_above};
    bool has_directory = origin->directory && origin->directory[0] == '/';
    for (size_t i = 0; i < 2 && has_directory && !commands->count && !problems.count; i++) {
        char *path = searches[i](origin->directory);
        if (path && !is_loaded(self, path)) {
            load(self, path);
            find_all(self, origin->file, commands, &problems);
        }
        free(path);
    }
    if (!commands->count)
        diagnostics_merge(self->notices, &problems);
    list_deinit(&problems, diagnostic_destroy);
    turn_request(self->turn, 0);
    ranking_keep_best(commands, origin, taken, &self->images);
    bool falls_back = !commands->count && self->fallback_compiler && folders_is_inside(self->folders, origin->file);
    struct command *fallback = falls_back ? fallback_command(self, origin) : NULL;
    if (fallback)
        list_push(commands, fallback);
}

bool command_set_lists(const struct command_set *self, const char *file) {
    for (size_t i = 0; i < self->databases.count; i++)
        if (map_get(&self->databases.items[i]->by_file, file))
            return true;
    return false;
}

void command_set_find_all(const struct command_set *self, const char *file, struct command_list *commands) {
    struct diagnostic_list problems = {0};
    find_all(self, file, commands, &problems);
    list_deinit(&problems, diagnostic_destroy);
}

struct command *command_set_find(const struct command_set *self, const char *file, const char *output,
                                 const char *target, bool any) {
    struct command_list commands = {0};
    command_set_find_all(self, file, &commands);
    struct command *best = any && commands.count ? commands.items[0] : NULL;
    for (size_t i = 0; i < commands.count; i++) {
        bool writes_output = string_equal(commands.items[i]->output, output);
        if (writes_output || command_has_target(commands.items[i], target))
            best = commands.items[i];
        if (writes_output)
            break;
    }
    if (best)
        command_retain(best);
    list_deinit(&commands, command_release);
    return best;
}

const struct database_list *command_set_databases(const struct command_set *self) {
    return &self->databases;
}

struct command *command_set_parse(const struct command_set *self, const struct database *database,
                                  const struct database_entry *entry) {
    struct diagnostic_list problems = {0};
    struct command *command = database_command(database, entry, &self->extra_flags, &problems);
    list_deinit(&problems, diagnostic_destroy);
    return command;
}
