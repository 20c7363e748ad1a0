#include "build/units/unit_set.h"

#include "base/file.h"
#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void unit_set_cancel_compiles(struct unit_set *units) {
    for (size_t i = 0; i < units->all.count; i++) {
        unit_compile_cancel(&units->all.items[i]->edit.compile);
        unit_drop_baseline(units->all.items[i]);
    }
}

static void unit_destroy(struct unit *unit) {
    assert(!unit_compile_is_running(&unit->edit.compile) && !unit->baseline.object);
    object_file_release(unit->edit.object);
    inputs_deinit(&unit->running.inputs);
    command_release(unit->command);
    list_deinit(&unit->candidates, command_release);
    free(unit->target);
    free(unit->image);
    free(unit);
}

void unit_set_deinit(struct unit_set *units) {
    list_deinit(&units->all, unit_destroy);
    map_clear(&units->by_file);
    set_clear(&units->compilers);
    list_clear(&units->pending);
    list_deinit(&units->saves.paths, free);
    list_clear(&units->newer);
}

static void link_to_file(struct unit_set *units, struct unit *unit, struct source_file *source) {
    unit->source = source;
    unit->file = source->path;
    unit->next_of_file = unit_set_first_of(units, source->path);
    map_put(&units->by_file, source->path, unit);
    source_file_add_user(source, unit);
}

/* Asks each compiler once what it is, so that the first save doesn't have to. */
static void identify_compiler(struct unit_set *units, struct command *command) {
    uint64_t key = memory_hash(0, command->compiler, strlen(command->compiler));
    if (set_contains(&units->compilers, key))
        return;
    set_add(&units->compilers, key);
    compile_start(units->compiler, &(struct compile_request){.command = command, .goal = COMPILE_IDENTITY}, NULL, NULL);
}

struct unit *unit_set_add(struct unit_set *units, struct source_file *source, struct command *command) {
    struct unit *unit = memory_alloc(sizeof *unit);
    *unit = (struct unit){
        .target = command->output ? target_of_object(command->output) : NULL, .set = units, .command = command};
    list_push(&units->all, unit);
    link_to_file(units, unit, source);
    identify_compiler(units, command);
    return unit;
}

void unit_set_move(struct unit_set *units, struct unit *unit, struct source_file *source) {
    struct unit *first = unit_set_first_of(units, unit->file);
    assert(first);
    if (first == unit)
        map_put(&units->by_file, unit->file, unit->next_of_file);
    for (struct unit *other = first; other; other = other->next_of_file)
        if (other->next_of_file == unit)
            other->next_of_file = unit->next_of_file;
    link_to_file(units, unit, source);
}

struct unit *unit_set_first_of(const struct unit_set *units, const char *path) {
    return map_get(&units->by_file, path);
}

void unit_set_find_holders(const struct unit_set *units, const char *file, struct unit_list *holders) {
    char *path = path_resolve(folders_root(units->files->folders), file);
    const struct source_file *source = file_set_find(units->files, path);
    size_t count_before = holders->count;
    for (struct unit *unit = unit_set_first_of(units, path); unit; unit = unit->next_of_file)
        if (unit_is_active(unit))
            list_push(holders, unit);
    bool is_included = source && holders->count == count_before;
    size_t cursor = 0;
    for (struct unit *unit; is_included && (unit = map_next(&source->users, &cursor));)
        if (unit_is_active(unit) && unit_uses(unit, source))
            list_push(holders, unit);
    free(path);
}

bool unit_set_holds(const struct unit_set *units, const char *path, const struct unit *except) {
    const struct source_file *source = file_set_find(units->files, path);
    size_t cursor = 0;
    for (const struct unit *user; source && (user = map_next(&source->users, &cursor));)
        if (user != except && unit_is_active(user) && unit_uses(user, source))
            return true;
    return false;
}
