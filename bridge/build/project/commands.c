/* Keeps the databases current, and gives each unit its command. */
#include "base/file.h"
#include "base/memory.h"
#include "binary/arch/arch.h"
#include "build/commands/record.h"
#include "build/project/state.h"
#include "report/diagnostic.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char database_name[] = "compile_commands.json";

static void watch_folder_of(struct project *project, const char *path) {
    char *folder = path_directory(path);
    files_watch(project, folder, NULL);
    free(folder);
}

static bool is_loaded(const struct project *project, const char *path) {
    for (size_t i = 0; i < project->databases.count; i++)
        if (string_equal(project->databases.items[i]->path, path))
            return true;
    return false;
}

/* A database that can't be read is kept as an empty one, so that it is reported once and read again when it changes. */
static void load(struct project *project, const char *path) {
    watch_folder_of(project, path);
    struct database *database = database_create(path, &project->notices);
    if (!database) {
        database = memory_alloc(sizeof *database);
        *database = (struct database){.path = string_copy(path), .stamp = stamp_of(path)};
    }
    list_push(&project->databases, database);
    project_wake(project, 0);
}

static char *given_path(const struct project *project) {
    struct stat status;
    bool is_folder = stat(project->given_database, &status) == 0 ? S_ISDIR(status.st_mode)
                                                                 : !string_ends_with(project->given_database, ".json");
    return is_folder ? path_resolve(project->given_database, database_name) : string_copy(project->given_database);
}

void commands_load(struct project *project) {
    char *path = project->given_database ? given_path(project) : database_find(project->folder, project->program);
    if (path) {
        load(project, path);
    } else if (!project->has_fallback) {
        diagnostic_add(&project->notices, DIAGNOSTIC_DATABASE_MISSING,
                       (struct location){.file = project->program ? project->program : project->folder},
                       "No %s was found near the program or in %s, so Graft can't compile edits.", database_name,
                       project->folder);
        files_watch(project, project->folder, NULL);
        if (project->program)
            watch_folder_of(project, project->program);
    }
    free(path);
}

bool commands_concern(const struct project *project, const char *path) {
    return is_loaded(project, path) || (!project->databases.count && string_equal(path_name(path), database_name));
}

/* Appends the usable commands of all entries for the file. */
static void listed_commands(struct project *project, const char *file, struct command_list *commands,
                            struct diagnostic_list *problems) {
    for (size_t i = 0; i < project->databases.count; i++) {
        const struct database *database = project->databases.items[i];
        for (const struct database_entry *entry = map_get(&database->by_file, file); entry; entry = entry->next) {
            struct command *command = database_command(database, entry, &project->extra_flags, problems);
            if (command)
                list_push(commands, command);
        }
    }
}

/* Releases all but one. */
static struct command *keep_one(struct command_list *commands, size_t index) {
    struct command *kept = index < commands->count ? command_retain(commands->items[index]) : NULL;
    list_deinit(commands, command_release);
    return kept;
}

/* The listed command that writes `output`, else one of `target`; else, if `any`, the first. */
static struct command *find_listed(struct project *project, const char *file, const char *output, const char *target,
                                   bool any) {
    struct command_list commands = {0};
    struct diagnostic_list problems = {0};
    listed_commands(project, file, &commands, &problems);
    list_deinit(&problems, diagnostic_destroy);
    size_t best = any ? 0 : commands.count;
    for (size_t i = 0; i < commands.count; i++) {
        if (string_equal(commands.items[i]->output, output))
            return keep_one(&commands, i);
        if (command_has_target(commands.items[i], target))
            best = i;
    }
    return keep_one(&commands, best);
}

struct member *commands_target_mate(struct project *project, const char *file) {
    struct command_list commands = {0};
    struct diagnostic_list problems = {0};
    listed_commands(project, file, &commands, &problems);
    list_deinit(&problems, diagnostic_destroy);
    struct member *mate = NULL;
    for (size_t i = 0; i < commands.count; i++) {
        for (size_t m = 0; !mate && m < project->members.count; m++) {
            struct member *member = project->members.items[m];
            if (member->role == ROLE_CLAIMED && command_has_target(commands.items[i], member->unit.target))
                mate = member;
        }
    }
    list_deinit(&commands, command_release);
    return mate;
}

struct command *commands_for_unclaimed(struct project *project, const char *file, const struct member *neighbour) {
    struct command *command = find_listed(project, file, NULL, neighbour->unit.target, true);
    return command ? command : command_borrow(neighbour->command, file);
}

/* A unit whose entry is gone keeps the command that it had. */
static void renew_command(struct member *member) {
    struct project *project = member->project;
    const char *file = member->unit.file;
    struct command *command = member->unit.neighbour
                                  ? commands_for_unclaimed(project, file, (struct member *)member->unit.neighbour)
                                  : find_listed(project, file, member->command->output, member->unit.target, false);
    if (!command)
        return;
    bool differs = command_hash(command) != command_hash(member->command);
    command_release(member->command);
    member->command = command;
    if (differs)
        drafts_review(member->project);
    if (!differs || !member->pending)
        return;
    twin_drop(member);
    build_cancel(member->build);
    member->build = NULL;
    if (member->object)
        member->object->outdated = true;
    /* The new flags may be just what a failed edit lacked. */
    if (member->object && !member->object->file.path && project->watch) {
        member->fresh = true;
        round_open(project);
    }
}

/* While a database is missing or broken, its last good entries stay in use. */
static bool reread(struct project *project, size_t index) {
    struct database *old = project->databases.items[index];
    struct stamp stamp = stamp_of(old->path);
    struct database *database = stamp.inode ? database_create(old->path, &project->notices) : NULL;
    old->stamp = stamp;
    if (!database)
        return false;
    project->databases.items[index] = database;
    for (size_t i = 0; old->entries.count && i < database->entries.count; i++) {
        const struct database_entry *entry = database->entries.items[i];
        if (!map_get(&old->by_file, entry->file))
            loose_listed(project, entry->file);
    }
    database_destroy(old);
    return true;
}

void commands_refresh(struct project *project) {
    if (!project->databases_changed)
        return;
    project->databases_changed = false;
    bool changed = false;
    for (size_t i = 0; i < project->databases.count; i++)
        changed |= reread(project, i);
    char *appeared = project->databases.count ? NULL : database_find(project->folder, project->program);
    if (appeared)
        load(project, appeared);
    changed |= appeared != NULL;
    free(appeared);
    for (size_t i = 0; changed && i < project->members.count; i++)
        renew_command(project->members.items[i]);
    project->databases_reread |= changed;
}

static struct command *fallback_command(struct project *project, const struct unit_origin *origin) {
    const char *compiler = project->fallback_compiler ? project->fallback_compiler : "cc";
    struct database_entry entry = {.file = (char *)origin->file, .directory = project->folder};
    list_push(&entry.arguments, (char *)compiler);
    /* What `graft flags` gave the build. */
    char *include = path_in_installation("include");
    for (const char *const *flag = arch.entry_room_flags; *flag; flag++)
        list_push(&entry.arguments, (char *)*flag);
    list_push(&entry.arguments, "-idirafter");
    list_push(&entry.arguments, include);
    for (size_t i = 0; i < project->fallback_flags.count; i++)
        list_push(&entry.arguments, project->fallback_flags.items[i]);
    struct command *command = database_command(NULL, &entry, &project->extra_flags, &project->notices);
    list_clear(&entry.arguments);
    free(include);
    /* One compiler serves both languages here; the debug info says which this unit was. */
    if (command && command->language == LANGUAGE_CXX && language_of(origin->file) == LANGUAGE_C && origin->producer &&
        string_starts_with(origin->producer, "GNU C") && !string_starts_with(origin->producer, "GNU C++"))
        command->language = LANGUAGE_C;
    return command;
}

void commands_choose(struct project *project, const struct unit_origin *origin, struct command_list *commands) {
    struct diagnostic_list problems = {0};
    listed_commands(project, origin->file, commands, &problems);
    /* A plugin or library may come from a build folder of its own. */
    char *(*const searches[])(const char *directory) = {record_find_above, database_find_above};
    bool has_directory = origin->directory && origin->directory[0] == '/';
    for (size_t i = 0; i < 2 && has_directory && !commands->count && !problems.count; i++) {
        char *path = searches[i](origin->directory);
        if (path && !is_loaded(project, path)) {
            load(project, path);
            listed_commands(project, origin->file, commands, &problems);
        }
        free(path);
    }
    if (!commands->count)
        diagnostics_merge(&project->notices, &problems);
    list_deinit(&problems, diagnostic_destroy);
    project_wake(project, 0);
    choice_narrow(project, origin, commands);
    bool falls_back = !commands->count && project->has_fallback && files_is_inside(project, origin->file);
    struct command *fallback = falls_back ? fallback_command(project, origin) : NULL;
    if (fallback)
        list_push(commands, fallback);
}
