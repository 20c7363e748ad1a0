#include "build/new_files/renames.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/new_files/definitions.h"
#include "build/units/pending.h"
#include "build/units/unit_commands.h"

#include <stdlib.h>

/* A unit leaves a file that is gone. For a file that the build lists, it also leaves one that the build doesn't, such
 * as a copy that was set aside. */
static bool may_leave_file(const struct unit *unit, bool for_listed) {
    bool runs = unit->role == UNIT_CLAIMED || unit->role == UNIT_ADDED;
    return runs && ((for_listed && !command_set_lists(unit->set->commands, unit->file)) || !stamp_of(unit->file).inode);
}

static struct unit *find_predecessor(const struct unit_set *units, const struct source_file *source) {
    struct string_list names = {0};
    text_unique_functions(source->text->bytes, FUNCTIONS_COMPARED, &names);
    bool listed = command_set_lists(units->commands, source->path);
    struct unit *found = NULL;
    for (size_t u = 0; !found && u < units->all.count; u++) {
        struct unit *unit = units->all.items[u];
        if (!may_leave_file(unit, listed) || language_of(unit->file) != language_of(source->path))
            continue;
        bool alike = text_equal(unit->source->text, source->text);
        for (size_t i = 0; !alike && i < names.count; i++)
            alike = text_defines(unit->source->text->bytes, names.items[i]);
        found = alike ? unit : NULL;
    }
    list_deinit(&names, free);
    return found;
}

/* Takes over the command. */
static void move(struct unit *unit, struct source_file *source, struct command *command) {
    unit_end_scan(unit);
    unit_drop_object(unit);
    /* Should the old name come back, it is a new file. */
    struct unlisted_file *old = folders_note_unlisted(unit->set->files->folders, unit->file, true);
    if (old)
        old->is_new = true;

    /* The text that runs under the new name is not known, which makes the unit pending. */
    struct unit_input_list inputs = {0};
    inputs_add(&inputs, source, NULL);
    for (size_t i = 0; i < unit->running.inputs.count; i++) {
        const struct unit_input *input = &unit->running.inputs.items[i];
        if (input->source != unit->source)
            inputs_add(&inputs, input->source, input->text);
    }
    inputs_deinit(&unit->running.inputs);
    unit->running.inputs = inputs;

    unit_replace_command(unit, command);
    unit_set_move(unit->set, unit, source);
    unit_review(unit);
    unit_touch(unit);
}

bool renames_follow(struct unit_set *units, const char *path) {
    struct source_file *source = stamp_of(path).inode ? file_set_add(units->files, path) : NULL;
    const struct unit *predecessor = source ? find_predecessor(units, source) : NULL;
    if (!predecessor)
        return false;
    for (struct unit *unit = unit_set_first_of(units, predecessor->file), *next; unit; unit = next) {
        next = unit->next_of_file;
        if (unit_is_active(unit))
            move(unit, source, unit_commands_for_unclaimed(source->path, unit));
    }
    save_log_add_path(&units->saves, path);
    return true;
}

bool renames_lost_file_named(const struct unit_set *units, const char *name) {
    for (size_t i = 0; i < units->all.count; i++)
        if (string_equal(path_name(units->all.items[i]->file), name) && may_leave_file(units->all.items[i], false))
            return true;
    return false;
}

void source_links_add(struct source_link_list *links, struct unit *unit) {
    for (size_t i = 0; i < links->count; i++)
        if (links->items[i].unit == unit)
            return;
    char *path = path_of_link(unit->command->directory, unit->command->source);
    if (!path)
        return;
    folders_watch_parent(unit->set->files->folders, path);
    list_push(links, (struct source_link){unit, path});
}

static bool follow_link(struct unit *unit, const char *link) {
    char *file = path_resolve(NULL, link);
    struct source_file *source =
        stamp_of(file).inode && !string_equal(file, unit->file) ? file_set_add(unit->set->files, file) : NULL;
    free(file);
    if (!source)
        return false;
    source_file_refresh(source, true);
    /* The compiler is still given the link's name, since it looks for headers beside that. */
    struct command *command = command_borrow(unit->command, source->path);
    free(command->source);
    command->source = string_copy(unit->command->source);
    command->output = string_copy(unit->command->output);
    move(unit, source, command);
    save_log_add_path(&unit->set->saves, source->path);
    return true;
}

bool source_links_follow(const struct source_link_list *links) {
    bool any = false;
    for (size_t i = 0; i < links->count; i++)
        any |= unit_is_active(links->items[i].unit) && follow_link(links->items[i].unit, links->items[i].path);
    return any;
}

void source_links_deinit(struct source_link_list *links) {
    for (size_t i = 0; i < links->count; i++)
        free(links->items[i].path);
    list_clear(links);
}
