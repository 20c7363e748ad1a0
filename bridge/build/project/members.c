/* The units of the game. A unit is pending when a file that went into its running code now reads differently. */
#include "base/file.h"
#include "base/memory.h"
#include "build/compile/lexer.h"
#include "build/project/state.h"
#include "build/units/texts.h"

#include <stdlib.h>
#include <string.h>

struct member *member_create(struct project *project, struct source *source, struct command *command) {
    struct member *member = memory_alloc(sizeof *member);
    *member = (struct member){.unit.file = source->path,
                              .unit.target = command->output ? target_of_object(command->output) : NULL,
                              .project = project,
                              .source = source,
                              .command = command,
                              .twin = map_get(&project->members_by_file, source->path)};
    list_push(&project->members, member);
    map_put(&project->members_by_file, source->path, member);
    map_put(&source->users, (uintptr_t)member, member);
    uint64_t compiler = memory_hash(0, command->compiler, strlen(command->compiler));
    if (!set_contains(&project->identified, compiler)) {
        set_add(&project->identified, compiler);
        compile_start(project->compiler, &(struct compile_request){.command = command, .goal = COMPILE_IDENTITY}, NULL,
                      NULL);
    }
    return member;
}

void member_destroy(struct member *self) {
    object_release(self->object);
    object_release(self->as_built.object);
    inputs_deinit(&self->running);
    command_release(self->command);
    list_deinit(&self->rivals, command_release);
    free(self->unit.target);
    free(self->image);
    free(self->link);
    free(self);
}

bool member_is_active(const struct member *member) {
    return member->role != ROLE_IDLE;
}

bool member_is_gone(const struct member *member) {
    return !member->source->stamp.inode && !saves_is_writing(member->project, member->source);
}

bool member_uses(const struct member *member, const struct source *source) {
    return member->source == source || inputs_find(&member->running, source) ||
           (member->object && inputs_find(&member->object->inputs, source));
}

void member_review(struct member *member) {
    bool pending = member_is_active(member) && !member_is_gone(member) &&
                   (member->role == ROLE_NEW || member->forced || member->deoptimized != member->runs_deoptimized ||
                    !inputs_are_current(&member->running) || !inputs_find(&member->running, member->source));
    if (member->build && (!pending || build_is_outdated(member->build))) {
        build_cancel(member->build);
        member->build = NULL;
    }
    if (!pending || (member->as_built.build && build_is_outdated(member->as_built.build)))
        twin_drop(member);
    if (pending && !member->pending)
        list_push(&member->project->pending, member);
    if (!pending) {
        if (member->pending)
            list_remove(&member->project->pending, member);
        object_release(member->object);
        member->object = NULL;
        member->fresh = false;
        member->batch = 0;
    }
    member->pending = pending;
}

/* Whether the difference between a file and the build is one that the user saved while the game ran. */
static bool was_saved(const struct project *project, const struct source *source) {
    return project->watch ? source->stamp.changed > project->created
                          : map_get(&project->reported, source->path) != NULL;
}

void member_learn(struct member *member, const struct source_list *sources) {
    struct project *project = member->project;
    uint64_t known = ++project->clock;
    for (size_t i = 0; i < member->running.count; i++)
        member->running.items[i].source->mark = known;
    bool saved = false;
    drafts_review(project);
    for (size_t i = 0; i < sources->count; i++) {
        struct source *source = sources->items[i];
        if (source->mark == known)
            continue;
        if (map_get(&project->written, source->path) && stamp_of(source->path).changed <= member->built)
            saves_check(project, source); /* a plugin was built from a change that is not yet taken */
        struct text *text = source_text_at(source, member->built);
        inputs_add(&member->running, source, text);
        map_put(&source->users, (uintptr_t)member, member);
        source_record_run(source, text, 0);
        if (text_equal(text, source->text))
            continue;
        if (was_saved(project, source)) {
            saved = true;
            round_note_saved(project, source->path);
        } else if (source->stamp.changed <= project->created) {
            list_push_unique(&project->scan.newer, source);
        }
    }
    member_review(member);
    if (saved) {
        round_touch(member);
        round_open(project);
    }
}

/* A released unit of this file and image, preferably with the same object. */
static struct member *find_released(struct project *project, const struct unit_origin *origin,
                                    const struct command *command) {
    struct member *found = NULL;
    for (struct member *member = map_get(&project->members_by_file, origin->file); member; member = member->twin) {
        if (!string_equal(member->image, origin->image))
            continue;
        bool same_object = string_equal(member->command->output, command->output);
        if (same_object || (!found && member->role == ROLE_IDLE))
            found = member;
        if (same_object)
            break;
    }
    return found;
}

static void begin_as_built(struct member *member, int64_t built) {
    /* Until it is scanned again, the headers that it had last time are the best guess. */
    struct source_list sources = {0};
    list_push(&sources, member->source);
    for (size_t i = 0; i < member->running.count; i++)
        list_push_unique(&sources, member->running.items[i].source);
    inputs_deinit(&member->running);
    member->role = ROLE_CLAIMED;
    /* A file that was changed between the compile and the link is not what runs either. */
    struct stamp object = stamp_of(member->command->output);
    member->built = object.inode && object.modified < built ? object.modified : built;
    member->runs_deoptimized = false;
    twin_drop(member);
    member->as_built = (struct twin){0};
    member_learn(member, &sources);
    list_clear(&sources);
    scan_add(member);
}

struct unit *project_claim(struct project *project, const struct unit_origin *origin) {
    struct command_list rivals = {0};
    if (stamp_of(origin->file).inode)
        commands_choose(project, origin, &rivals);
    struct command *command = rivals.count ? command_retain(rivals.items[0]) : NULL;
    struct source *source = command && command->language != LANGUAGE_OTHER ? files_add(project, origin->file) : NULL;
    struct member *member = source ? find_released(project, origin, command) : NULL;
    if (!source || (member && member->role == ROLE_CLAIMED)) {
        command_release(command);
        list_deinit(&rivals, command_release);
        return member ? &member->unit : NULL;
    }
    if (member) {
        command_release(member->command);
        member->command = command;
    } else {
        member = member_create(project, source, command);
        member->image = string_copy(origin->image);
    }
    list_deinit(&member->rivals, command_release);
    if (rivals.count > 1)
        list_take(&member->rivals, &rivals);
    list_deinit(&rivals, command_release);
    renames_note_link(member);
    begin_as_built(member, stamp_time(origin->built));
    return &member->unit;
}

void member_retire(struct member *member) {
    member->role = ROLE_IDLE;
    member->forced = false;
    scan_remove(member);
    member_review(member);
    project_wake(member->project, 0);
}

void project_release(struct project *project, struct unit *unit) {
    member_retire((struct member *)unit);
    for (size_t i = 0; i < project->members.count; i++) {
        struct member *member = project->members.items[i];
        if (member->unit.neighbour == unit)
            member_retire(member);
    }
}

bool unit_is_pending(const struct unit *unit) {
    return ((const struct member *)unit)->pending;
}

void project_applied(struct project *project, struct object_file *object, unsigned generation) {
    struct object *own = (struct object *)object_file_retain(object);
    struct member *member = (struct member *)object->unit;
    inputs_deinit(&member->running);
    for (size_t i = 0; i < own->inputs.count; i++) {
        const struct input *input = &own->inputs.items[i];
        /* No text of a removed file runs, so it is pending if it comes back. */
        struct text *text = own->is_empty ? NULL : input->text;
        inputs_add(&member->running, input->source, text);
        source_record_run(input->source, text, generation);
    }
    scan_remove(member);
    if (member->unit.neighbour)
        member->role = ROLE_ADDED;
    member->runs_deoptimized = own->deoptimized;
    twin_note_applied(member);
    drafts_review(project);
    bool was_pending = member->pending;
    member_review(member);
    /* The edit was taken back while it was on its way in. Going back to an older object, though, is meant to last. */
    if (member->pending && !was_pending && !own->applied) {
        round_touch(member);
        round_open(project);
    }
    own->applied = true;
    object_file_release(object);
}

bool unit_is_gone(const struct unit *unit) {
    return !((const struct member *)unit)->source->stamp.inode;
}

bool unit_is_left_behind(const struct unit *unit) {
    const struct member *member = (const struct member *)unit;
    /* It may have been removed before its headers were known. */
    bool is_outdated = member->running.count <= 1 || !inputs_are_current(&member->running);
    return unit_is_gone(unit) && is_outdated;
}

const char *unit_compiler(const struct unit *unit) {
    return ((const struct member *)unit)->command->compiler;
}

void members_holding(const struct project *project, const char *file, struct member_list *holders) {
    char *path = path_resolve(project->folder, file);
    const struct source *source = map_get(&project->sources, path);
    size_t count_before = holders->count;
    for (struct member *member = map_get(&project->members_by_file, path); member; member = member->twin)
        if (member_is_active(member))
            list_push(holders, member);
    bool is_included = source && holders->count == count_before;
    size_t cursor = 0;
    for (struct member *member; is_included && (member = map_next(&source->users, &cursor));)
        if (member_is_active(member) && member_uses(member, source))
            list_push(holders, member);
    free(path);
}

bool project_deoptimize(struct project *project, const char *file, bool enabled) {
    struct member_list holders = {0};
    members_holding(project, file, &holders);
    for (size_t i = 0; i < holders.count; i++) {
        struct member *member = holders.items[i];
        member->deoptimized = enabled && command_optimizes(member->command);
        if (member->object && member->object->deoptimized != member->deoptimized)
            member->object->outdated = true;
        member_review(member);
        round_touch(member);
        round_note_saved(project, member->unit.file);
        round_open(project);
    }
    bool found = holders.count > 0;
    list_clear(&holders);
    return found;
}

bool unit_is_module_interface(const struct unit *unit) {
    const struct member *member = (const struct member *)unit;
    const char *text =
        member->command->language == LANGUAGE_CXX ? project_saved_text(member->project, unit->file) : NULL;
    struct lexer lexer = lexer_start(text && strstr(text, "export") ? text : "");
    for (struct token last = {0}, token; (token = lexer_next(&lexer)).kind != TOKEN_END; last = token)
        if (last.kind == TOKEN_WORD && token_is(last, "export") && token_is(token, "module"))
            return true;
    return false;
}

bool unit_is_link_time_optimized(const struct unit *unit) {
    return ((const struct member *)unit)->command->link_time_optimized;
}
