#include "build/new_files/neighbours.h"

#include "base/memory.h"
#include "build/units/unit_commands.h"

#include <assert.h>

/* Each source file of a unit counts, since in a unity build the nearest one is not the unit's own. */
struct unit *neighbour_find_nearest(const struct unit_set *units, const char *path, bool *beside) {
    struct unit *best = NULL;
    size_t best_score = 0, depth = path_count_shared_folders(path, path);
    for (size_t u = 0; u < units->all.count; u++) {
        struct unit *unit = units->all.items[u];
        for (size_t i = 0; unit->role == UNIT_CLAIMED && i < unit->running.inputs.count; i++) {
            const char *other = unit->running.inputs.items[i].source->path;
            if (language_of(other) == LANGUAGE_OTHER)
                continue;
            size_t shared = path_count_shared_folders(path, other);
            bool same_folder = shared == depth && path_count_shared_folders(other, other) == depth;
            size_t score = 4 * shared + 2 * (size_t)same_folder + (language_of(other) == language_of(path));
            if (beside)
                *beside |= same_folder;
            if (score > best_score) {
                best = unit;
                best_score = score;
            }
        }
    }
    return best;
}

struct unit *neighbour_find_in_target(const struct unit_set *units, const char *path) {
    struct command_list commands = {0};
    command_set_find_all(units->commands, path, &commands);
    struct unit *found = NULL;
    for (size_t i = 0; i < commands.count; i++) {
        for (size_t u = 0; !found && u < units->all.count; u++) {
            struct unit *unit = units->all.items[u];
            if (unit->role == UNIT_CLAIMED && command_has_target(commands.items[i], unit->target))
                found = unit;
        }
    }
    list_deinit(&commands, command_release);
    return found;
}

struct unit *neighbour_add_unit(struct unit *neighbour, const char *path) {
    struct unit_set *units = neighbour->set;
    struct source_file *source = file_set_add(units->files, path);
    if (!source)
        return NULL;
    if (neighbour->neighbour)
        neighbour = neighbour->neighbour;
    assert(neighbour->image);
    struct unit *unit = unit_set_first_of(units, path);
    while (unit && !unit->neighbour)
        unit = unit->next_of_file;
    if (unit && unit_is_active(unit))
        return unit;
    struct command *command = unit_commands_for_unclaimed(path, neighbour);
    if (unit) {
        unit_replace_command(unit, command);
    } else {
        unit = unit_set_add(units, source, command);
        unit->running.has_headers = true; /* no code of it runs */
    }
    unit->neighbour = neighbour;
    if (!unit->target)
        unit->target = string_copy(neighbour->target);
    return unit;
}

struct unit *neighbour_add_unit_nearby(struct unit_set *units, const char *path) {
    struct unit *neighbour = neighbour_find_in_target(units, path);
    if (!neighbour)
        neighbour = neighbour_find_nearest(units, path, NULL);
    return neighbour ? neighbour_add_unit(neighbour, path) : NULL;
}
