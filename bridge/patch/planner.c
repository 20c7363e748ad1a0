/* patch_plan(), at the end of this file, runs the phases in the order in which they stand here. A phase returns true to
 * go on, or else has set the verdict. */
#include "patch/planner.h"

#include "base/memory.h"
#include "patch/code/checks/dependents.h"
#include "patch/code/checks/review.h"
#include "patch/code/cpp/construction.h"
#include "patch/code/initializers.h"
#include "patch/code/numbered_names.h"
#include "patch/code/object.h"
#include "patch/data/member_helpers.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct planning {
    struct patch_request *request;
    struct patch *patch;
    struct diagnostic_list *diagnostics;
};

static bool need(struct patch *patch, enum patch_need what) {
    patch->verdict = VERDICT_NEEDS;
    patch->need = what;
    return false;
}

static bool need_rewrite(struct patch *patch, struct unit_rewrite rewrite) {
    patch->rewrite = rewrite;
    return need(patch, PATCH_NEEDS_REWRITE);
}

static bool refuse(struct patch *patch, bool is_build_error) {
    patch->verdict = VERDICT_REFUSED;
    patch->is_build_error = is_build_error;
    return false;
}

/* A member of an archive has no source to rewrite. */
static bool may_rewrite(const struct planning *planning, size_t index, enum rewrite_kind kind) {
    const struct patch_object *object = &planning->request->objects.items[index];
    return object->unit->source && !(object->rewrites & kind);
}

/* ---- The phases ---- */

static bool check_flags(struct planning *planning) {
    const struct patch_object_list *objects = &planning->request->objects;
    struct location edit = {.file = objects->items[0].unit->file};
    for (size_t i = 0; i < objects->count; i++) {
        const char *name = basename(objects->items[i].unit->file);
        if (objects->items[i].is_link_time_optimized)
            diagnostic_add(planning->diagnostics, DIAGNOSTIC_LINK_TIME_OPTIMIZED, edit,
                           "%s is built with -flto, so its code may have been copied into any other file's.", name);
        else if (objects->items[i].is_module_interface)
            diagnostic_add(planning->diagnostics, DIAGNOSTIC_MODULE_INTERFACE, edit,
                           "%s exports a C++20 module, and the files that import it would keep the old one.", name);
        else
            continue;
        return refuse(planning->patch, false);
    }
    return true;
}

static bool add_object(struct planning *planning, struct patch_object *object) {
    struct plan *plan = planning->patch->plan;
    if (object->read_error) {
        diagnostic_add(planning->diagnostics, DIAGNOSTIC_BAD_OBJECT, (struct location){.file = object->unit->file},
                       "The compiler's output for this file can't be read: %s.", strerror(object->read_error));
        return false;
    }
    if (!plan_add(plan, object->unit, object->path, &object->contents, planning->diagnostics))
        return false;
    if (object->unexpanded.size)
        plan_find(plan, object->unit)->after->unexpanded =
            object_create_image(object->path, &object->unexpanded, plan->program->sources);
    return true;
}

static bool match_definitions(struct planning *planning) {
    struct patch *patch = planning->patch;
    struct patch_object_list *objects = &planning->request->objects;
    for (size_t i = 0; i < objects->count && !patch->bad_object; i++)
        if (!add_object(planning, &objects->items[i]))
            patch->bad_object = objects->items[i].unit;
    plan_close(patch->plan);
    if (patch->bad_object)
        return refuse(patch, true);
    return !patch->lacks_lambdas || need(patch, PATCH_NEEDS_LAMBDAS);
}

/* Among a unit's warnings, the only error is that the front end could not read its lambdas. */
static bool check_lambdas(struct planning *planning) {
    const struct planned_unit_list *units = &planning->patch->plan->units;
    for (size_t i = 0; i < units->count; i++) {
        struct diagnostic_list *warnings = &units->items[i]->warnings;
        for (size_t j = 0; j < warnings->count; j++) {
            if (warnings->items[j]->severity != SEVERITY_ERROR)
                continue;
            units->items[i]->caused_error = true;
            diagnostics_merge(planning->diagnostics, &(struct diagnostic_list){warnings->items + j, 1, 1});
            return refuse(planning->patch, false);
        }
    }
    return true;
}

static bool check_numbered_names(struct planning *planning) {
    const struct planned_unit_list *units = &planning->patch->plan->units;
    for (size_t i = 0; i < units->count; i++)
        if (may_rewrite(planning, i, REWRITE_NAMES) && numbered_need_renaming(units->items[i]))
            return need_rewrite(planning->patch,
                                (struct unit_rewrite){REWRITE_NAMES, units->items[i], .keeps_optimization = true});
    return true;
}

static bool review_code(struct planning *planning) {
    bool is_build_error = true;
    return plan_review(planning->patch->plan, &is_build_error, planning->diagnostics) ||
           refuse(planning->patch, is_build_error);
}

static bool construct_new_globals(struct planning *planning) {
    struct plan *plan = planning->patch->plan;
    for (size_t i = 0; i < plan->units.count; i++) {
        struct planned_unit *unit = plan->units.items[i];
        enum construction construction = construction_plan(plan, unit, planning->diagnostics);
        if (construction == CONSTRUCTION_REFUSED)
            return refuse(planning->patch, false);
        if (construction == CONSTRUCTION_NEEDS_MARKS)
            return need_rewrite(
                planning->patch,
                (struct unit_rewrite){REWRITE_MARKS, unit, .purpose = "set this new global apart from the live ones",
                                      .question = QUESTION_GLOBALS, .reading = READING_PREPROCESSED_DECLARATIONS,
                                      .location = construction_location(plan, unit)});
    }
    return true;
}

static bool changes_types(struct layouts *layouts, struct plan *plan) {
    struct changes changes;
    bool any = changes_init(&changes, layouts, plan);
    changes_deinit(&changes);
    return any;
}

static bool plan_migration(struct planning *planning) {
    struct patch *patch = planning->patch;
    struct layouts *layouts = planning->request->model->layouts;
    if (planning->request->is_draft && changes_types(layouts, patch->plan))
        return need(patch, PATCH_NEEDS_SAVE);
    patch->migration = migration_create(layouts, patch->plan, planning->diagnostics);
    return !diagnostics_have_error(planning->diagnostics) || refuse(patch, false);
}

static bool find_dependents(struct planning *planning) {
    struct patch *patch = planning->patch;
    if (!plan_find_dependents(patch->plan, &patch->units, planning->diagnostics))
        return refuse(patch, false);
    return !patch->units.count || need(patch, PATCH_NEEDS_UNITS);
}

static struct unit_rewrite describe_helpers(struct planned_unit *unit, struct helper_needs needs) {
    return (struct unit_rewrite){
        .kind = REWRITE_HELPERS,
        .unit = unit,
        .keeps_optimization = !unit->after->is_marked,
        .if_broken = "A member that is added can't be constructed without arguments, or one that is removed can't be "
                     "destroyed.",
        .purpose = needs.adds ? "read the initial values of this class's new members" : NULL,
        .question = QUESTION_CLASSES,
        .reading = needs.in_function ? READING_PREPROCESSED : READING_PREPROCESSED_DECLARATIONS,
        .location = needs.location.file ? needs.location : (struct location){.file = unit->unit->file}};
}

static bool construct_new_members(struct planning *planning) {
    struct patch *patch = planning->patch;
    for (size_t i = 0; patch->migration && i < patch->plan->units.count; i++) {
        struct planned_unit *unit = patch->plan->units.items[i];
        if (!may_rewrite(planning, i, REWRITE_HELPERS))
            continue;
        struct helper_needs needs = helpers_survey(migration_changes(patch->migration), unit);
        if (needs.any)
            return need_rewrite(patch, describe_helpers(unit, needs));
    }
    return true;
}

static bool bind_to_game(struct planning *planning) {
    struct patch *patch = planning->patch;
    plan_merge_initializers(patch->plan, planning->diagnostics);
    return binding_init(&patch->binding, patch->plan, planning->request->tls_room, planning->diagnostics) ||
           refuse(patch, false);
}

/* These take their caller's __dso_handle, so that a plugin's handlers run, or are dropped, when it is unloaded. */
static bool registers_handlers(const char *function) {
    return string_equal(function, "atexit") || string_equal(function, "at_quick_exit") ||
           string_equal(function, "pthread_atfork");
}

/* A generation has only one handle, so its modules must agree on it. */
static bool choose_dso_handle(struct planning *planning) {
    struct patch *patch = planning->patch;
    bool is_chosen = false;
    for (size_t i = 0; i < patch->binding.missing.count; i++) {
        const struct missing_symbol *missing = patch->binding.missing.items[i];
        if (!registers_handlers(missing->name))
            continue;
        struct image *module = missing->unit->unit->module;
        const struct symbol *symbol = module->initial ? NULL : image_global(module, "__dso_handle");
        uint64_t handle = symbol ? image_symbol_address(module, symbol) : 0;
        if (is_chosen && handle != patch->dso_handle) {
            diagnostic_add(planning->diagnostics, DIAGNOSTIC_PLUGIN_EXIT_HANDLER, patch_location(patch),
                           "This edit spans a plugin and another module that both call atexit() or its kin, as "
                           "neither did when built.");
            return refuse(patch, false);
        }
        is_chosen = true;
        patch->dso_handle = handle;
    }
    return true;
}

/* ---- The planner ---- */

static const char *read_text(void *user, const char *file, unsigned generation) {
    const struct patch *patch = user;
    return patch->texts.read(patch->texts.user, file, generation);
}

/* Matching goes on after an answer is found missing, so that the caller learns of all that are at once. */
static const struct answer *find_lambdas(void *user, const struct live_unit *unit, const char *file,
                                         unsigned generation) {
    struct patch *patch = user;
    const struct answer *answer = patch->texts.lambdas(patch->texts.user, unit, file, generation);
    patch->lacks_lambdas |= !answer && unit->source;
    return answer;
}

struct patch *patch_plan(struct patch_request *request, struct diagnostic_list *diagnostics) {
    static bool (*const phases[])(struct planning *) = {
        check_flags,           match_definitions,     check_lambdas,     check_numbered_names,
        review_code,           construct_new_globals, plan_migration,    find_dependents,
        construct_new_members, bind_to_game,          choose_dso_handle,
    };
    assert(request->objects.count > 0);
    struct patch *patch = memory_alloc(sizeof *patch);
    patch->texts = request->texts;
    patch->plan = plan_create(request->model->program,
                              (struct plan_texts){read_text, patch, request->texts.lambdas ? find_lambdas : NULL});
    struct planning planning = {request, patch, diagnostics};
    for (size_t i = 0; i < sizeof phases / sizeof *phases && phases[i](&planning); i++)
        assert(patch->verdict == VERDICT_READY);
    assert(patch->verdict != VERDICT_REFUSED || diagnostics_have_error(diagnostics));
    for (size_t i = 0; i < request->objects.count; i++) {
        buffer_deinit(&request->objects.items[i].contents);
        buffer_deinit(&request->objects.items[i].unexpanded);
    }
    list_clear(&request->objects);
    return patch;
}

void patch_destroy(struct patch *patch) {
    if (!patch)
        return;
    binding_deinit(&patch->binding);
    list_clear(&patch->units);
    migration_destroy(patch->migration);
    plan_destroy(patch->plan);
    free(patch);
}

char *patch_rewrite(struct patch *patch, const char *preprocessed, const struct answer *answer,
                    struct diagnostic_list *diagnostics) {
    assert(patch->verdict == VERDICT_NEEDS && patch->need == PATCH_NEEDS_REWRITE);
    struct planned_unit *unit = patch->rewrite.unit;
    if (patch->rewrite.kind == REWRITE_NAMES)
        return numbered_rename(patch->plan, unit, preprocessed);
    if (patch->rewrite.kind == REWRITE_MARKS)
        return construction_mark(patch->plan, unit, preprocessed, answer, diagnostics);
    return helpers_insert(migration_changes(patch->migration), unit, preprocessed, answer, diagnostics);
}

struct location patch_location(const struct patch *patch) {
    return (struct location){.file = patch->plan->units.items[0]->unit->file};
}

struct location patch_migration_location(const struct patch *patch) {
    struct location place = migration_location(patch->migration);
    return place.file ? place : patch_location(patch);
}
