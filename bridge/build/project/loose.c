/* Source files that no unit in the game holds.
 *
 * One that appears while the game runs, beside its sources or in one of its targets, is a new file: it becomes a unit
 * at once, with the flags of its nearest neighbour until the database lists it. Any other may be a stray (a tool, an
 * old copy, another platform's code), so it is only a spare, which comes in when an edit needs a symbol that it
 * defines. */
#include "base/file.h"
#include "base/memory.h"
#include "build/commands/build_output.h"
#include "build/new_files/definitions.h"
#include "build/project/state.h"
#include "report/diagnostic.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    FUNCTIONS_COMPARED = 8
};

bool loose_could_be_unit(const char *path) {
    return language_of(path) != LANGUAGE_OTHER &&
           fnmatch("@(.*|#*|*.snippet.*|*.@(orig|bak|old|tmp).*|*_@(BASE|LOCAL|REMOTE|BACKUP)_[0-9]*|flycheck_*)",
                   path_name(path), FNM_EXTMATCH) != 0;
}

void loose_note(struct project *project, const char *path, bool is_new) {
    if (!loose_could_be_unit(path) || map_get(&project->loose, path))
        return;
    struct loose_file *file = memory_alloc(sizeof *file);
    *file = (struct loose_file){string_copy(path), is_new};
    map_put(&project->loose, file->path, file);
}

void loose_file_destroy(struct loose_file *file) {
    free(file->path);
    free(file);
}

/* Whether a unit in the game other than `except` has the file among its inputs. */
static bool is_held(const struct project *project, const char *path, const struct member *except) {
    const struct source *source = map_get(&project->sources, path);
    size_t cursor = 0;
    for (const struct member *user; source && (user = map_next(&source->users, &cursor));)
        if (user != except && member_is_active(user) && member_uses(user, source))
            return true;
    return false;
}

static size_t shared_folders(const char *a, const char *b) {
    size_t count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

/* The claimed unit that has the file's language and is nearest in the tree, with the file of it that is nearest: in a
 * unity build that is not its own. */
struct member *loose_find_neighbour(const struct project *project, const char *path, bool *beside) {
    struct member *best = NULL;
    size_t best_score = 0, depth = shared_folders(path, path);
    for (size_t m = 0; m < project->members.count; m++) {
        struct member *member = project->members.items[m];
        for (size_t i = 0; member->role == ROLE_CLAIMED && i < member->running.count; i++) {
            const char *other = member->running.items[i].source->path;
            if (language_of(other) == LANGUAGE_OTHER)
                continue;
            size_t shared = shared_folders(path, other);
            bool same_folder = shared == depth && shared_folders(other, other) == depth;
            size_t score = 4 * shared + 2 * (size_t)same_folder + (language_of(other) == language_of(path));
            *beside |= same_folder;
            if (score > best_score) {
                best = member;
                best_score = score;
            }
        }
    }
    return best;
}

static bool runs_by_itself(const char *text) {
    return text_defines(text, "main") || text_defines(text, "snippet");
}

/* Another program or a snippet has its own entry, and a copy of a file defines what the original does. */
static bool is_stray(const struct project *project, const char *text) {
    struct string_list names = {0};
    text_unique_functions(text, FUNCTIONS_COMPARED, &names);
    bool stray = runs_by_itself(text);
    for (size_t m = 0; !stray && m < project->members.count; m++) {
        const struct member *member = project->members.items[m];
        for (size_t i = 0; !stray && member_is_active(member) && i < names.count; i++)
            stray = text_defines(member->source->text->bytes, names.items[i]) && stamp_of(member->unit.file).inode;
    }
    list_deinit(&names, free);
    return stray;
}

/* The unit of a file that is in no image. Null if the file can't be read. */
static struct member *enlist(struct project *project, const char *path, struct member *neighbour) {
    struct source *source = files_add(project, path);
    if (!source)
        return NULL;
    if (neighbour->unit.neighbour)
        neighbour = (struct member *)neighbour->unit.neighbour;
    struct member *member = map_get(&project->members_by_file, path);
    while (member && !member->unit.neighbour)
        member = member->twin;
    if (member && member_is_active(member))
        return member;
    struct command *command = commands_for_unclaimed(project, path, neighbour);
    if (member) {
        command_release(member->command);
        member->command = command;
    } else {
        member = member_create(project, source, command);
        member->scanned = true;
    }
    member->unit.neighbour = &neighbour->unit;
    if (!member->unit.target)
        member->unit.target = string_copy(neighbour->unit.target);
    return member;
}

struct member *loose_enlist_nearest(struct project *project, const char *path) {
    bool beside = false;
    struct member *mate = commands_target_mate(project, path);
    struct member *neighbour = mate ? mate : loose_find_neighbour(project, path, &beside);
    return neighbour ? enlist(project, path, neighbour) : NULL;
}

static void adopt(struct project *project, const char *path) {
    bool beside = false;
    if (is_held(project, path, NULL) || renames_follow(project, path))
        return;
    struct member *neighbour = loose_find_neighbour(project, path, &beside),
                  *mate = commands_target_mate(project, path);
    if (mate)
        neighbour = mate;
    struct source *source = mate || beside ? files_add(project, path) : NULL;
    if (!source || !stamp_of(path).inode || is_stray(project, source->text->bytes))
        return;
    struct member *member = enlist(project, path, neighbour);
    member->role = ROLE_NEW;
    inputs_deinit(&member->running);
    member_review(member);
    round_touch(member);
    round_note_saved(project, path);
}

/* A function that moves to a new file is defined twice until the old file's save arrives, so each save looks again. */
void loose_adopt(struct project *project) {
    for (size_t i = 0; i < project->arrivals.count; i++)
        adopt(project, project->arrivals.items[i]->path);
}

void loose_listed(struct project *project, const char *path) {
    loose_note(project, path, false);
    struct loose_file *file = map_get(&project->loose, path);
    if (!file || is_held(project, path, NULL))
        return;
    file->is_new |= stamp_of(path).changed > project->created;
    saves_on_disk_event(project, WATCH_WRITTEN, path);
}

void loose_dismiss(struct project *project) {
    for (size_t i = project->pending.count; i-- > 0;) {
        struct member *member = project->pending.items[i];
        if (member->role == ROLE_NEW && (!member->source->stamp.inode || is_held(project, member->unit.file, member) ||
                                         runs_by_itself(member->source->text->bytes)))
            member_retire(member);
    }
}

/* A file that defined nothing leaves no trace in the image, though the build has linked it. */
static bool was_built_empty(struct project *project, const char *path) {
    bool beside = false;
    struct member *neighbour = loose_find_neighbour(project, path, &beside);
    struct command *command = neighbour ? commands_for_unclaimed(project, path, neighbour) : NULL;
    bool empty = command && command->output && build_object_is_empty(command->output);
    command_release(command);
    return empty;
}

bool loose_saved(struct project *project, const char *path) {
    size_t pending = project->pending.count;
    if (!stamp_of(path).inode) {
        loose_dismiss(project);
        return project->pending.count < pending;
    }
    char *folder = path_directory(path);
    bool watched = watcher_has(project->watcher, folder);
    free(folder);
    if (watched || files_is_inside(project, path))
        loose_note(project, path, watched);
    struct loose_file *file = map_get(&project->loose, path);
    if (!file)
        return false;
    file->is_new = file->is_new || was_built_empty(project, path) || renames_has_namesake(project, path);
    if (file->is_new) {
        list_push_unique(&project->arrivals, file);
        adopt(project, path);
    }
    if (project->pending.count > pending || (file->is_new && is_held(project, path, NULL)))
        return true;
    /* As a spare, it may now have what an edit that compiled but did not link was missing. */
    struct buffer text = {0};
    bool useful = pending && file_read(path, SOURCE_SIZE_LIMIT, &text) && !is_stray(project, buffer_string(&text));
    buffer_deinit(&text);
    bool any = false;
    for (size_t i = 0; useful && i < project->pending.count; i++) {
        struct member *member = project->pending.items[i];
        if (member->object && member->object->file.path)
            member->fresh = any = true;
    }
    return any;
}

struct spare_search {
    struct project *project;
    const char *symbol;
    char *identifier;
    const char *found;
    size_t score;
    const char *near;
};

static bool text_offers(const struct spare_search *search, const char *path) {
    struct buffer text = {0};
    bool offers = file_read(path, SOURCE_SIZE_LIMIT, &text) && text_defines(buffer_string(&text), search->identifier) &&
                  !text_defines(buffer_string(&text), "main");
    buffer_deinit(&text);
    return offers;
}

/* The build's object decides, unless there is none or the text is newer. The build's word outranks nearness. */
static void consider(struct spare_search *search, const char *path, const char *object) {
    enum {
        LISTED = 1 << 16,
        BUILT = 1 << 17
    };
    struct stamp built = stamp_of(object);
    bool current = built.inode && built.modified >= stamp_of(path).modified;
    size_t score = (current ? BUILT : 0) + (object ? LISTED : 0) + shared_folders(path, search->near);
    if (score <= search->score)
        return;
    if (current ? build_object_defines(object, search->symbol) && !build_object_defines(object, "main")
                : text_offers(search, path)) {
        search->found = path;
        search->score = score;
    }
}

static void consider_listed(struct spare_search *search, const struct database *database) {
    struct diagnostic_list problems = {0};
    for (size_t i = 0; i < database->entries.count; i++) {
        const struct database_entry *entry = database->entries.items[i];
        if (language_of(entry->file) == LANGUAGE_OTHER || is_held(search->project, entry->file, NULL))
            continue;
        struct command *command = database_command(database, entry, &search->project->extra_flags, &problems);
        if (command)
            consider(search, entry->file, command->output);
        command_release(command);
    }
    list_deinit(&problems, diagnostic_destroy);
}

/* With --gc-sections the linker drops single functions and variables from a unit that it keeps. */
static bool find_stripped(const struct spare_search *search, const struct member *user, struct unit_list *units) {
    const char *image = ((const struct member *)(user->unit.neighbour ? user->unit.neighbour : &user->unit))->image;
    for (size_t m = 0; m < search->project->members.count; m++) {
        struct member *member = search->project->members.items[m];
        const char *object = member->command->output;
        if (member->role == ROLE_CLAIMED && string_equal(member->image, image) && object &&
            build_object_defines(object, search->symbol)) {
            list_push_unique(units, &member->unit);
            return true;
        }
    }
    return false;
}

bool project_find_spare(struct project *project, const char *symbol, struct unit *user, struct unit_list *units) {
    struct spare_search search = {project, symbol, symbol_identifier(symbol), .near = user->file};
    for (size_t i = 0; i < project->databases.count; i++)
        consider_listed(&search, project->databases.items[i]);
    size_t cursor = 0;
    for (const struct loose_file *file; (file = map_next(&project->loose, &cursor));)
        if (!is_held(project, file->path, NULL))
            consider(&search, file->path, NULL);
    free(search.identifier);
    if (!search.found)
        return find_stripped(&search, (struct member *)user, units);
    bool beside = false;
    struct member *member = enlist(project, search.found, (struct member *)user);
    struct member *nearest = loose_find_neighbour(project, search.found, &beside);
    /* A file that the database lacks is compiled like those beside it, wherever it is called from. */
    if (member && beside && !member->command->output) {
        command_release(member->command);
        member->command = command_borrow(nearest->command, search.found);
    }
    if (member) {
        loose_note(project, search.found, false);
        list_push_unique(units, &member->unit);
    }
    return member != NULL;
}
