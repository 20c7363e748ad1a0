#include "build/units/build_dependencies.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/depfile.h"
#include "build/compile/lexer.h"
#include "build/compile/system_paths.h"

#include <stdlib.h>
#include <string.h>

/* gcc lists nothing of a precompiled header, not even its name. Only a unit's first include can be one. */
static bool hides_precompiled(const struct unit *unit, const struct string_list *listed) {
    struct lexer lexer = lexer_start(unit->source->text->bytes);
    char *first = NULL;
    bool hides = lexer_next_leading_include(&lexer, &first) && first;
    for (size_t i = 0; hides && i < listed->count; i++)
        hides = !string_equal(path_name(listed->items[i]), path_name(first));
    free(first);
    return hides;
}

/* -MMD leaves out what -isystem finds, which may be the project's own third-party code. */
static bool hides_system_folders(const struct unit *unit, const struct string_list *listed) {
    const struct folders *folders = unit->set->files->folders;
    bool omits = true;
    for (size_t i = 0; omits && i < listed->count; i++)
        omits = !path_is_system(folders_root(folders), listed->items[i]);
    if (!omits && !unit->command->omits_system)
        return false;
    struct string_list search = {0};
    command_folders(unit->command, "-isystem", &search);
    bool hides = false;
    for (size_t i = 0; i < search.count; i++)
        hides |= folders_is_inside(folders, search.items[i]);
    list_deinit(&search, free);
    return hides;
}

/* Frees `listed`. A list is from an earlier build if one of its files was changed after it, yet before the link. */
static bool take_list(const struct unit *unit, struct string_list *listed, int64_t listed_at,
                      struct source_file_list *sources) {
    bool good = listed->count && !hides_precompiled(unit, listed) && !hides_system_folders(unit, listed) &&
                file_set_resolve(unit->set->files, unit->command->directory, listed, sources) &&
                list_contains(sources, unit->source);
    for (size_t i = 0; good && i < sources->count; i++) {
        int64_t modified = sources->items[i]->first_from;
        good = modified <= listed_at || modified > unit->running.built;
    }
    if (!good)
        list_clear(sources);
    list_deinit(listed, free);
    return good;
}

static bool take_depfile(const struct unit *unit, const char *path, struct source_file_list *sources) {
    struct string_list listed = {0};
    return path && depfile_read(path, &listed) && take_list(unit, &listed, stamp_of(path).modified, sources);
}

static bool take_ninja_log(const struct unit *unit, struct ninja_log_by_number *logs,
                           struct source_file_list *sources) {
    const struct command *command = unit->command;
    uint64_t key = memory_hash(0, command->directory, strlen(command->directory));
    if (!map_get(logs, key))
        map_put(logs, key, ninja_log_create(command->directory));
    struct string_list listed = {0};
    int64_t listed_at = 0;
    if (!ninja_log_find(map_get(logs, key), command->output, &listed, &listed_at))
        list_deinit(&listed, free);
    return take_list(unit, &listed, listed_at, sources);
}

bool build_dependencies_read(const struct unit *unit, struct ninja_log_by_number *logs,
                             struct source_file_list *sources) {
    const struct command *command = unit->command;
    if (!command->output || command->includes.count || command->precompiled)
        return false;
    /* CMake's database leaves the dependency flags out of its commands. */
    char *beside = string_format("%s.d", command->output);
    bool found = take_ninja_log(unit, logs, sources) || take_depfile(unit, command->depfile, sources) ||
                 take_depfile(unit, beside, sources);
    free(beside);
    return found;
}
