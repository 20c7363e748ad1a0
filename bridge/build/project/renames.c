/* A source file that is renamed while the game runs stays the same unit, so that its statics keep their values. It is
 * known by its text: a new file that defines a function of one that is gone.
 *
 * A unit also moves when the build names its file by a symbolic link, and the link is replaced. */
#include "base/file.h"
#include "base/memory.h"
#include "build/new_files/definitions.h"
#include "build/project/state.h"

#include <stdlib.h>
#include <sys/stat.h>

enum {
    FUNCTIONS_COMPARED = 8
};

static bool is_listed(const struct project *project, const char *path) {
    for (size_t i = 0; i < project->databases.count; i++)
        if (map_get(&project->databases.items[i]->by_file, path))
            return true;
    return false;
}

/* A unit also leaves a file that the build doesn't list, such as a copy that was set aside, for one that it does. */
static bool may_leave(const struct member *member, bool for_listed) {
    bool runs = member->role == ROLE_CLAIMED || member->role == ROLE_ADDED;
    return runs &&
           ((for_listed && !is_listed(member->project, member->unit.file)) || !stamp_of(member->unit.file).inode);
}

static struct member *find_predecessor(const struct project *project, const struct source *source) {
    struct string_list names = {0};
    text_unique_functions(source->text->bytes, FUNCTIONS_COMPARED, &names);
    bool listed = is_listed(project, source->path);
    struct member *found = NULL;
    for (size_t m = 0; !found && m < project->members.count; m++) {
        struct member *member = project->members.items[m];
        if (!may_leave(member, listed) || language_of(member->unit.file) != language_of(source->path))
            continue;
        bool alike = text_equal(member->source->text, source->text);
        for (size_t i = 0; !alike && i < names.count; i++)
            alike = text_defines(member->source->text->bytes, names.items[i]);
        found = alike ? member : NULL;
    }
    list_deinit(&names, free);
    return found;
}

static void leave_file(struct member *member) {
    struct project *project = member->project;
    const char *path = member->source->path;
    struct member *first = map_get(&project->members_by_file, path);
    if (first == member)
        map_put(&project->members_by_file, path, member->twin);
    for (struct member *other = first; other; other = other->twin)
        if (other->twin == member)
            other->twin = member->twin;
    loose_note(project, path, true);
    struct loose_file *file = map_get(&project->loose, path);
    if (file)
        file->is_new = true;
}

/* Takes over the command. */
static void move(struct member *member, struct source *source, struct command *command) {
    struct project *project = member->project;
    scan_remove(member);
    build_cancel(member->build);
    member->build = NULL;
    object_release(member->object);
    member->object = NULL;
    leave_file(member);

    /* The text that runs under the new name is not known, which makes it pending. */
    struct inputs running = {0};
    inputs_add(&running, source, NULL);
    for (size_t i = 0; i < member->running.count; i++)
        if (member->running.items[i].source != member->source)
            inputs_add(&running, member->running.items[i].source, member->running.items[i].text);
    inputs_deinit(&member->running);
    member->running = running;

    command_release(member->command);
    member->command = command;
    member->source = source;
    member->unit.file = source->path;
    member->twin = map_get(&project->members_by_file, source->path);
    map_put(&project->members_by_file, source->path, member);
    map_put(&source->users, (uintptr_t)member, member);
    member_review(member);
    round_touch(member);
}

bool renames_has_namesake(const struct project *project, const char *path) {
    for (size_t m = 0; m < project->members.count; m++) {
        const struct member *member = project->members.items[m];
        if (string_equal(path_name(member->unit.file), path_name(path)) && may_leave(member, false))
            return true;
    }
    return false;
}

bool renames_follow(struct project *project, const char *path) {
    struct source *source = stamp_of(path).inode ? files_add(project, path) : NULL;
    struct member *member = source ? find_predecessor(project, source) : NULL;
    if (!member)
        return false;
    /* A file may be in several modules. */
    member = map_get(&project->members_by_file, member->unit.file);
    for (struct member *twin; member; member = twin) {
        twin = member->twin;
        if (member_is_active(member))
            move(member, source, commands_for_unclaimed(project, source->path, member));
    }
    round_note_saved(project, path);
    return true;
}

void renames_note_link(struct member *member) {
    const struct command *command = member->command;
    char *parent = path_directory(command->source), *folder = path_resolve(command->directory, parent);
    char *path = string_format("%s/%s", folder, path_name(command->source));
    struct stat status;
    if (!member->link && lstat(path, &status) == 0 && S_ISLNK(status.st_mode)) {
        files_watch(member->project, folder, NULL);
        member->link = string_copy(path);
    }
    free(path);
    free(folder);
    free(parent);
}

/* The compiler is still given the link's name, beside which it looks for headers. */
static bool follow_link(struct member *member) {
    char *file = path_resolve(NULL, member->link);
    struct source *source =
        stamp_of(file).inode && !string_equal(file, member->unit.file) ? files_add(member->project, file) : NULL;
    free(file);
    if (!source)
        return false;
    source_refresh(source, true);
    struct command *command = command_borrow(member->command, source->path);
    free(command->source);
    command->source = string_copy(member->command->source);
    command->output = string_copy(member->command->output);
    move(member, source, command);
    round_note_saved(member->project, source->path);
    return true;
}

bool renames_follow_links(struct project *project) {
    bool any = false;
    for (size_t i = 0; i < project->members.count; i++) {
        struct member *member = project->members.items[i];
        any |= member->link && member_is_active(member) && follow_link(member);
    }
    return any;
}
