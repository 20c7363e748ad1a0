/* One compile of one unit. Its object records the text of every project file that went into it; if one of them was
 * written while the compiler ran, nobody knows which text it read, and the result is thrown away. */
#include "base/file.h"
#include "base/memory.h"
#include "build/commands/record.h"
#include "build/project/state.h"
#include "report/diagnostic.h"

#include <stdlib.h>
#include <unistd.h>

struct build {
    struct member *member;
    struct compile *compile;
    uint64_t started_at; /* on the project's clock */
    bool deoptimized, is_empty;
    build_callback *done;
    void *user;
};

struct object_file *object_file_retain(struct object_file *object) {
    ((struct object *)object)->references++;
    return object;
}

void object_file_release(struct object_file *object) {
    object_release((struct object *)object);
}

void object_release(struct object *object) {
    if (!object || --object->references)
        return;
    if (object->file.path)
        unlink(object->file.path);
    free(object->file.path);
    list_deinit(&object->file.diagnostics, diagnostic_destroy);
    inputs_deinit(&object->inputs);
    free(object);
}

void object_file_distrust(struct object_file *object) {
    ((struct object *)object)->compiler_failed = true;
}

const char *object_file_text(const struct object_file *object, const char *file) {
    const struct inputs *inputs = &((const struct object *)object)->inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].text && string_equal(inputs->items[i].source->path, file))
            return inputs->items[i].text->bytes;
    return NULL;
}

static void list_inputs(const struct inputs *inputs, struct string_set *paths) {
    for (size_t i = 0; i < inputs->count; i++)
        set_add(paths, inputs->items[i].source->path);
}

bool object_file_list_inputs(const struct object_file *object, struct string_set *paths) {
    const struct member *member = (const struct member *)object->unit;
    list_inputs(&((const struct object *)object)->inputs, paths);
    list_inputs(&member->running, paths);
    return member->scanned;
}

bool object_is_current(const struct object *object) {
    return object && !object->outdated && inputs_are_current(&object->inputs);
}

static bool was_written(const struct inputs *inputs, uint64_t since) {
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].source->written_at > since)
            return true;
    return false;
}

bool build_is_outdated(const struct build *build) {
    const struct member *member = build->member;
    return build->deoptimized != member->deoptimized || member->source->written_at > build->started_at ||
           was_written(&member->running, build->started_at) ||
           (member->object && was_written(&member->object->inputs, build->started_at));
}

/* A compile that failed may have stopped before it had read, or listed, all that it depends on. */
static void add_likely_inputs(struct member *member, const struct compile_result *result, struct source_list *sources) {
    struct project *project = member->project;
    struct string_list paths = {0}, folders = {0};
    for (size_t i = 0; i < member->running.count; i++)
        list_push(&paths, member->running.items[i].source->path);
    for (size_t i = 0; member->object && i < member->object->inputs.count; i++)
        list_push(&paths, member->object->inputs.items[i].source->path);
    for (size_t i = 0; i < result->diagnostics.count; i++)
        list_push(&paths, (char *)result->diagnostics.items[i]->location.file);
    files_resolve(project, project->folder, &paths, sources);
    list_clear(&paths);
    /* A missing header may be about to appear in any of these. */
    command_folders(member->command, "-I", &folders);
    command_folders(member->command, "-iquote", &folders);
    for (size_t i = 0; i < folders.count; i++)
        if (files_is_inside(project, folders.items[i]) && access(folders.items[i], X_OK) == 0)
            files_watch(project, folders.items[i], NULL);
    list_deinit(&folders, free);
}

/* The first of the sources that was last written during a `graft build`, or null. */
static const struct source *find_generated(const struct project *project, const struct source_list *sources) {
    bool built_program;
    char *commands = record_find(project->folder, project->program, &built_program);
    char *record_folder = commands ? path_directory(commands) : NULL;
    cJSON *times = commands ? record_read(record_folder, RECORD_TIMES) : NULL;
    const struct source *generated = NULL;
    for (size_t i = 0; i < sources->count && !generated; i++)
        if (record_spans(times, sources->items[i]->stamp.modified))
            generated = sources->items[i];
    cJSON_Delete(times);
    free(record_folder);
    free(commands);
    return generated;
}

/* A good edit fails if it needs what the build has yet to generate. */
static void suggest_build(const struct member *member, const struct source_list *sources,
                          struct compile_result *result) {
    const struct source *generated = result->compiler_failed ? NULL : find_generated(member->project, sources);
    for (size_t i = 0; generated && i < result->diagnostics.count; i++) {
        const struct diagnostic *error = result->diagnostics.items[i];
        if (error->severity != SEVERITY_ERROR)
            continue;
        diagnostic_add(&result->diagnostics, DIAGNOSTIC_GENERATED_FILE, error->location,
                       "%s is generated by the build, and may be out of date.", path_name(generated->path));
        return;
    }
}

static bool read_settled_texts(const struct build *build, const struct source_list *sources, int64_t started) {
    struct project *project = build->member->project;
    bool settled = true;
    for (size_t i = 0; i < sources->count; i++) {
        struct source *source = sources->items[i];
        saves_check(project, source);
        /* Of a file that nobody watched when the compile began, only its stamp can tell. */
        bool unwatched = source->found_at > build->started_at;
        settled &= source->written_at <= build->started_at && !(unwatched && source->stamp.changed >= started);
    }
    return settled;
}

struct object *object_from_result(struct member *member, struct compile_result *result,
                                  const struct source_list *sources, const struct draft_list *drafts) {
    struct object *object = memory_alloc(sizeof *object);
    *object = (struct object){.file = {.unit = &member->unit, .serial = ++member->project->clock},
                              .references = 1,
                              .compiler_failed = result->compiler_failed};
    list_take(&object->file.diagnostics, &result->diagnostics);
    if (choice_report(member, &object->file.diagnostics) && result->succeeded) {
        object->file.path = result->object;
        result->object = NULL;
    }
    for (size_t i = 0; i < sources->count; i++)
        inputs_add(&object->inputs, sources->items[i], drafts_text(drafts, sources->items[i]));
    return object;
}

void object_enlist(const struct object *object) {
    struct member *member = (struct member *)object->file.unit;
    struct source_list sources = {0};
    for (size_t i = 0; i < object->inputs.count; i++) {
        list_push(&sources, object->inputs.items[i].source);
        map_put(&object->inputs.items[i].source->users, (uintptr_t)member, member);
    }
    if (object->file.path && !member->scanned) {
        scan_remove(member);
        member_learn(member, &sources);
    }
    list_clear(&sources);
}

static void on_compiled(void *user, struct compile_result *result) {
    struct build build = *(struct build *)user;
    struct member *member = build.member;
    /* What follows may review the member, which must not find this build to cancel. */
    if (member->build == user)
        member->build = NULL;
    if (member->as_built.build == user)
        member->as_built.build = NULL;
    free(user);
    struct source_list sources = {0};
    list_push(&sources, member->source);
    files_resolve(member->project, member->command->directory, &result->dependencies, &sources);
    if (result->succeeded && !member->scanned) {
        scan_remove(member);
        member_learn(member, &sources);
    }
    if (!result->succeeded) {
        add_likely_inputs(member, result, &sources);
        suggest_build(member, &sources, result);
    }
    watcher_drain(member->project->watcher);
    bool settled = read_settled_texts(&build, &sources, result->started);
    struct object *object = settled ? object_from_result(member, result, &sources, &(struct draft_list){0}) : NULL;
    if (object) {
        object->deoptimized = build.deoptimized;
        object->is_empty = build.is_empty;
        object_enlist(object);
    }
    list_clear(&sources);
    build.done(build.user, object);
}

struct command *generation_command(const struct member *member) {
    if (!member->deoptimized)
        return command_retain(member->command);
    struct command *command = command_borrow(member->command, member->unit.file);
    list_push(&command->flags, string_copy("-O0"));
    list_push(&command->flags, string_copy("-Wp,-U_FORTIFY_SOURCE"));
    list_push(&command->flags, string_copy("-Wno-error"));
    return command;
}

/* When an edit needs a removed file to come along, its unit loses all that it defined, as it would in the build. */
static struct command *empty_command(const struct member *member) {
    struct command *command = command_borrow(member->command, "/dev/null");
    command->language = member->command->language;
    list_push(&command->flags, string_copy("-w"));
    return command;
}

static struct command *choose_command(const struct member *member, enum object_flavor flavor) {
    if (unit_is_gone(&member->unit))
        return empty_command(member);
    return flavor == OBJECT_BASELINE ? command_retain(member->command) : generation_command(member);
}

struct build *build_start(struct member *member, enum object_flavor flavor, build_callback *done, void *user) {
    struct build *build = memory_alloc(sizeof *build);
    *build = (struct build){member, NULL, ++member->project->clock, member->deoptimized, unit_is_gone(&member->unit),
                            done,   user};
    choice_settle(member);
    struct compile_request request = {.command = choose_command(member, flavor),
                                      .goal = flavor == OBJECT_BASELINE ? COMPILE_AS_BUILT : COMPILE_GENERATION};
    build->compile = compile_start(member->project->compiler, &request, on_compiled, build);
    command_release(request.command);
    return build;
}

void build_cancel(struct build *build) {
    if (!build)
        return;
    compile_cancel(build->compile);
    free(build);
}
