#include "reload/steps/inputs.h"

#include "base/file.h"
#include "base/memory.h"
#include "patch/code/object.h"
#include "patch/code/running_code.h"
#include "reload/steps/lambda_answers.h"
#include "reload/steps/rewrites.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

/* A member of a static library, as a unit without source. */
struct archive_member {
    struct live_unit *unit;
    struct library_find place;
};
DEFINE_LIST(archive_member_list, struct archive_member);

struct reload_inputs {
    const struct reload_context *context;
    struct inputs_options options;
    struct object_file_list objects; /* retained */
    struct archive_member_list members;
    struct continuation_build_by_number builds; /* by unit; the context owns them */
    bool has_asked_for_builds;
    struct rewrites *rewrites;
    struct lambda_answers *lambdas;

    bool is_compiling; /* further units, or baseline objects for these units of this plan: */
    struct planned_unit_list baseline_units;
    struct plan *baseline_plan;
};

static void on_gathered(void *user) {
    const struct reload_inputs *inputs = user;
    inputs->options.gathered(inputs->options.user, EVENT_REFUSED);
}

struct reload_inputs *reload_inputs_create(const struct inputs_options *options) {
    struct reload_inputs *inputs = memory_alloc(sizeof *inputs);
    *inputs = (struct reload_inputs){options->context, *options,
                                     .rewrites = rewrites_create(options->context, on_gathered, inputs)};
    for (size_t i = 0; i < options->objects->count; i++)
        list_push(&inputs->objects, object_file_retain(options->objects->items[i]));
    inputs->lambdas = lambda_answers_create(options->context, &inputs->objects);
    return inputs;
}

void reload_inputs_destroy(struct reload_inputs *inputs) {
    if (!inputs)
        return;
    if (inputs->is_compiling)
        project_cancel_compile(inputs->context->project);
    continuations_await(inputs->context->continuations, NULL, NULL);
    lambda_answers_destroy(inputs->lambdas);
    rewrites_destroy(inputs->rewrites);
    map_clear(&inputs->builds);
    list_clear(&inputs->baseline_units);
    list_clear(&inputs->members);
    list_deinit(&inputs->objects, object_file_release);
    free(inputs);
}

void reload_inputs_reset(struct reload_inputs *inputs) {
    rewrites_destroy(inputs->rewrites);
    inputs->rewrites = rewrites_create(inputs->context, on_gathered, inputs);
    map_clear(&inputs->builds);
    continuations_drop_builds(inputs->context->continuations);
}

const struct object_file_list *reload_inputs_objects(const struct reload_inputs *inputs) {
    return &inputs->objects;
}

const struct object_file *reload_inputs_find(const struct reload_inputs *inputs, const struct unit *unit) {
    for (size_t i = 0; i < inputs->objects.count; i++)
        if (inputs->objects.items[i]->unit == unit)
            return inputs->objects.items[i];
    return NULL;
}

/* ---- Continuations ---- */

bool reload_inputs_await_continuations(struct reload_inputs *inputs) {
    bool is_draft = inputs->options.is_draft, is_waiting = false;
    for (size_t i = 0; i < inputs->objects.count; i++) {
        const struct object_file *object = inputs->objects.items[i];
        struct continuation_build *build = continuations_build_for(inputs->context->continuations, object, is_draft,
                                                                   !is_draft && !inputs->has_asked_for_builds);
        map_put(&inputs->builds, (uintptr_t)object->unit, build);
        is_waiting |= build && !build->is_done;
    }
    inputs->has_asked_for_builds = true;
    if (is_waiting && !is_draft)
        continuations_await(inputs->context->continuations, on_gathered, inputs);
    return is_waiting;
}

/* Null unless the unit has an object with continuations. */
static struct continuation_build *find_compiled(const struct reload_inputs *inputs, const struct unit *unit) {
    struct continuation_build *build = map_get(&inputs->builds, (uintptr_t)unit);
    return build && build->object ? build : NULL;
}

const struct continuation_build *reload_inputs_continuations(const struct reload_inputs *inputs,
                                                             const struct unit *unit) {
    return map_get(&inputs->builds, (uintptr_t)unit);
}

/* ---- Planning ---- */

/* A rewritten text is made from the one with continuations, which is made from the saved one. The last compile wins. */
static struct patch_object read_object(struct reload_inputs *inputs, const struct object_file *object) {
    struct live_unit *live = modules_place_unit(inputs->context->modules, object->unit)->live;
    struct continuation_build *build = find_compiled(inputs, object->unit);
    const char *unexpanded = build ? build->object : object->path;
    const char *rewritten = rewrites_object(inputs->rewrites, object->unit);
    struct patch_object read = {live, object->path, .rewrites = rewrites_done(inputs->rewrites, object->unit),
                                .is_link_time_optimized = unit_is_link_time_optimized(object->unit),
                                .is_module_interface = unit_is_module_interface(object->unit)};
    live->has_unknown_inputs |= !object_file_list_inputs(object, &live->inputs);
    if (!file_read(rewritten ? rewritten : unexpanded, OBJECT_SIZE_LIMIT, &read.contents)) {
        read.read_error = errno;
        return read;
    }
    if (rewritten)
        file_read(unexpanded, OBJECT_SIZE_LIMIT, &read.unexpanded);
    if (build) {
        continuation_build_mend_object(build, object->path, &read.contents);
        continuations_reserve_storage(inputs->context->continuations);
    }
    return read;
}

struct patch *reload_inputs_plan(struct reload_inputs *inputs) {
    const struct reload_context *context = inputs->context;
    struct patch_request request = {.model = context->model,
                                    .texts = lambda_answers_texts(inputs->lambdas),
                                    .tls_room = game_hello(context->game)->tls_room,
                                    .is_draft = inputs->options.is_draft};
    modules_follow_files(context->modules);
    for (size_t i = 0; i < inputs->objects.count; i++)
        list_push(&request.objects, read_object(inputs, inputs->objects.items[i]));
    for (size_t i = 0; i < inputs->members.count; i++) {
        const struct archive_member *member = &inputs->members.items[i];
        struct patch_object object = {.unit = member->unit, .path = member->place.path};
        buffer_append(&object.contents, member->place.member, member->place.member_size);
        list_push(&request.objects, object);
    }
    struct patch *patch = patch_plan(&request, inputs->options.diagnostics);
    for (size_t i = 0; patch->bad_object && i < inputs->objects.count; i++)
        if (inputs->objects.items[i]->unit == patch->bad_object->source)
            object_file_distrust(inputs->objects.items[i]);
    return patch;
}

/* ---- What the planners need ---- */

void reload_inputs_ask_lambdas(struct reload_inputs *inputs) {
    lambda_answers_ask(inputs->lambdas, on_gathered, inputs);
}

void reload_inputs_ask_lambdas_ahead(struct reload_inputs *inputs, void (*done)(void *user, struct answer *answer),
                                     void *user) {
    lambda_answers_ask_ahead(inputs->lambdas, done, user);
}

bool reload_inputs_rewrite(struct reload_inputs *inputs, struct patch *patch) {
    const struct continuation_build *build = find_compiled(inputs, patch->rewrite.unit->unit->source);
    return rewrites_start(inputs->rewrites, patch, build ? &build->overlay : NULL, inputs->options.diagnostics);
}

void reload_inputs_list_removed(const struct reload_inputs *inputs, struct unit_list *units) {
    const struct diagnostic_list *diagnostics = inputs->options.diagnostics;
    const struct unit_status_list *all = modules_units(inputs->context->modules);
    bool lacks_unit = false;
    for (size_t i = 0; i < diagnostics->count; i++)
        lacks_unit |= diagnostics->items[i]->kind == DIAGNOSTIC_LAYOUT_NOT_SHARED ||
                      diagnostics->items[i]->kind == DIAGNOSTIC_STALE_CALLER;
    for (size_t i = 0; lacks_unit && i < all->count; i++) {
        struct unit *unit = all->items[i]->unit;
        if (all->items[i]->live && unit_is_left_behind(unit) && !reload_inputs_find(inputs, unit))
            list_push(units, unit);
    }
}

static void on_units_compiled(void *user, const struct object_file_list *objects) {
    struct reload_inputs *inputs = user;
    inputs->is_compiling = false;
    for (size_t i = 0; i < objects->count; i++) {
        if (objects->items[i]->path)
            list_push(&inputs->objects, object_file_retain(objects->items[i]));
        else
            diagnostics_merge(inputs->options.diagnostics, &objects->items[i]->diagnostics);
    }
    inputs->options.gathered(inputs->options.user, EVENT_FAILED);
}

/* A unit with an edit of its own was left out of this reload for a reason. */
bool reload_inputs_add_units(struct reload_inputs *inputs, const struct unit_list *units, enum event_kind *failure) {
    assert(units->count > 0 && !inputs->is_compiling);
    struct location edit = {.file = inputs->objects.items[0]->unit->file};
    for (size_t i = 0; i < units->count; i++) {
        const struct unit_status *status = unit_status_of(units->items[i]);
        const char *name = path_name(units->items[i]->file);
        if (status && !status->module->enabled)
            diagnostic_add(inputs->options.diagnostics, DIAGNOSTIC_MODULE_DISABLED, edit,
                           "This edit also has to reload %s, so it waits for the disabled module `%s`.", name,
                           status->module->name);
        else if (status && status->is_pending)
            diagnostic_add(inputs->options.diagnostics, DIAGNOSTIC_DEPENDS_ON_PENDING, edit,
                           "This edit also has to reload %s, which has an edit that can't go in.", name);
        else
            continue;
        *failure = status->module->enabled ? EVENT_FAILED : EVENT_QUEUED;
        return false;
    }
    list_deinit(inputs->options.diagnostics, diagnostic_destroy); /* they are of a plan that will be made anew */
    inputs->is_compiling = true;
    project_compile(inputs->context->project, units, OBJECT_GENERATION, on_units_compiled, inputs);
    return true;
}

bool reload_inputs_add_member(struct reload_inputs *inputs, struct image *module, struct library_find member) {
    for (size_t i = 0; i < inputs->members.count; i++)
        if (inputs->members.items[i].place.member == member.member)
            return false;
    list_push(&inputs->members,
              (struct archive_member){program_add_unit(inputs->context->model->program, module, member.path), member});
    return true;
}

/* One that has failed is empty, and then all of its unit's code counts as edited. */
static void on_baselines_compiled(void *user, const struct object_file_list *objects) {
    struct reload_inputs *inputs = user;
    inputs->is_compiling = false;
    for (size_t i = 0; i < objects->count; i++) {
        struct buffer contents = {0};
        if (objects->items[i]->path)
            file_read(objects->items[i]->path, OBJECT_SIZE_LIMIT, &contents);
        plan_add_baseline(inputs->baseline_plan, inputs->baseline_units.items[i], &contents);
    }
    list_clear(&inputs->baseline_units);
    on_gathered(inputs);
}

void reload_inputs_add_baselines(struct reload_inputs *inputs, struct plan *plan,
                                 const struct planned_unit_list *units) {
    assert(units->count > 0 && !inputs->is_compiling);
    struct unit_list sources = {0};
    for (size_t i = 0; i < units->count; i++) {
        list_push(&inputs->baseline_units, units->items[i]);
        list_push(&sources, units->items[i]->unit->source);
    }
    inputs->baseline_plan = plan;
    inputs->is_compiling = true;
    project_compile(inputs->context->project, &sources, OBJECT_BASELINE, on_baselines_compiled, inputs);
    list_clear(&sources);
}
