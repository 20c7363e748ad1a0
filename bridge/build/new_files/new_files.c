#include "build/new_files/new_files.h"

#include "base/file.h"
#include "build/commands/build_output.h"
#include "build/new_files/definitions.h"
#include "build/new_files/neighbours.h"
#include "build/new_files/renames.h"
#include "build/units/pending.h"
#include "build/units/unit_commands.h"

#include <stdlib.h>

static bool has_entry_point(const char *text) {
    return text_defines(text, "main") || text_defines(text, "snippet");
}

/* Another program or a snippet has its own entry point, and a copy of a file defines what the original does. */
static bool is_unrelated(const struct unit_set *units, const char *text) {
    struct string_list names = {0};
    text_unique_functions(text, FUNCTIONS_COMPARED, &names);
    bool unrelated = has_entry_point(text);
    for (size_t u = 0; !unrelated && u < units->all.count; u++) {
        const struct unit *unit = units->all.items[u];
        for (size_t i = 0; !unrelated && unit_is_active(unit) && i < names.count; i++)
            unrelated = text_defines(unit->source->text->bytes, names.items[i]) && stamp_of(unit->file).inode;
    }
    list_deinit(&names, free);
    return unrelated;
}

static void adopt(struct unit_set *units, const char *path) {
    if (unit_set_holds(units, path, NULL) || renames_follow(units, path))
        return;
    bool beside = false;
    struct unit *nearest = neighbour_find_nearest(units, path, &beside);
    struct unit *in_target = neighbour_find_in_target(units, path);
    struct source_file *source = in_target || beside ? file_set_add(units->files, path) : NULL;
    if (!source || !stamp_of(path).inode || is_unrelated(units, source->text->bytes))
        return;
    struct unit *unit = neighbour_add_unit(in_target ? in_target : nearest, path);
    unit->role = UNIT_NEW;
    inputs_deinit(&unit->running.inputs);
    unit_review(unit);
    unit_touch(unit);
    save_log_add_path(&units->saves, path);
}

void new_files_adopt(struct new_files *self) {
    /* A unit that the newest save lets in belongs to that save's batch. */
    if (self->saved.count)
        save_log_prolong_batch(&self->units->saves);
    for (size_t i = 0; i < self->saved.count; i++)
        adopt(self->units, self->saved.items[i]->path);
}

void new_files_dismiss(struct new_files *self) {
    struct unit_set *units = self->units;
    for (size_t i = units->pending.count; i-- > 0;) {
        struct unit *unit = units->pending.items[i];
        if (unit->role == UNIT_NEW && (unit_is_gone(unit) || unit_set_holds(units, unit->file, unit) ||
                                       has_entry_point(unit->source->text->bytes)))
            unit_retire(unit);
    }
}

void new_files_end_round(struct new_files *self) {
    list_clear(&self->saved);
}

bool new_files_note_listed(struct new_files *self, const char *path) {
    struct file_set *files = self->units->files;
    struct unlisted_file *file = folders_note_unlisted(files->folders, path, false);
    if (!file || unit_set_holds(self->units, path, NULL))
        return false;
    file->is_new |= stamp_of(path).changed > files->created;
    return true;
}

/* A file that defined nothing leaves no trace in the image, though the build has linked it. */
static bool was_built_empty(const struct unit_set *units, const char *path) {
    struct unit *neighbour = neighbour_find_nearest(units, path, NULL);
    struct command *command = neighbour ? unit_commands_for_unclaimed(path, neighbour) : NULL;
    bool empty = command && command->output && build_object_is_empty(command->output);
    command_release(command);
    return empty;
}

/* As a spare, the file may now have what an edit that compiled but did not link was missing. Returns whether there is
 * such an edit to try again. */
static bool retry_compiled_edits(struct unit_set *units, const char *path) {
    struct buffer text = {0};
    bool useful = file_read(path, SOURCE_SIZE_LIMIT, &text) && !is_unrelated(units, buffer_string(&text));
    buffer_deinit(&text);
    bool any = false;
    for (size_t i = 0; useful && i < units->pending.count; i++) {
        struct unit_edit *edit = &units->pending.items[i]->edit;
        if (edit->object && edit->object->path)
            edit->fresh = any = true;
    }
    return any;
}

bool new_files_note_saved(struct new_files *self, const char *path) {
    struct unit_set *units = self->units;
    struct folders *folders = units->files->folders;
    size_t pending_before = units->pending.count;
    if (!stamp_of(path).inode) {
        new_files_dismiss(self);
        return units->pending.count < pending_before;
    }
    char *folder = path_directory(path);
    bool watched = folders_is_watched(folders, folder);
    free(folder);
    struct unlisted_file *file = watched || folders_is_inside(folders, path)
                                     ? folders_note_unlisted(folders, path, watched)
                                     : folders_find_unlisted(folders, path);
    if (!file)
        return false;
    file->is_new = file->is_new || was_built_empty(units, path) || renames_lost_file_named(units, path_name(path));
    if (file->is_new) {
        list_push_unique(&self->saved, file);
        adopt(units, path);
    }
    if (units->pending.count > pending_before || (file->is_new && unit_set_holds(units, path, NULL)))
        return true;
    return pending_before && retry_compiled_edits(units, path);
}
