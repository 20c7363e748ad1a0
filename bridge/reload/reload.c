/* From objects to a linked generation. Planning starts over whenever it turns out that more units have to come along:
 * those that use a variable that moves, or that define something which the linker once dropped. */
#include "reload/reload.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/link/linker.h"
#include "patch/code/initializers.h"
#include "patch/code/object.h"
#include "patch/code/planned_unit.h"
#include "patch/code/review.h"
#include "patch/data/changes.h"
#include "reload/continuations.h"
#include "reload/running.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct reload *reload_create(struct session *session, const struct object_file_list *objects,
                             struct reload_hooks hooks) {
    struct reload *reload = memory_alloc(sizeof *reload);
    *reload = (struct reload){.session = session, .hooks = hooks, .stage_started = uv_hrtime()};
    for (size_t i = 0; i < objects->count; i++)
        list_push(&reload->objects, object_file_retain(objects->items[i]));
    rehearsals_order(session, &reload->objects);
    timeline_model(&session->timeline, (unsigned)session->timeline.steps.count);
    uv_timer_init(session->loop, &reload->timer);
    reload->timer.data = reload;
    return reload;
}

static void drop_plan(struct reload *reload) {
    migration_destroy(reload->migration);
    plan_destroy(reload->plan);
    reload->migration = NULL;
    reload->plan = NULL;
    list_deinit(&reload->diagnostics, diagnostic_destroy);
}

static void free_reload(uv_handle_t *timer) {
    free(timer->data);
}

static void drop_generation(struct reload *reload) {
    delivery_cancel(reload);
    process_cancel(reload->linker);
    marking_deinit(&reload->marking);
    if (reload->path)
        linker_clean_up(reload->path, reload->plan->units.count);
    if (reload->path && !reload->plan->applied)
        unlink(reload->path);
    free(reload->path);
}

void reload_start_over(struct reload *reload) {
    drop_generation(reload);
    continuations_forget(reload);
    reload->marking = (struct marking){0};
    reload->path = NULL;
    reload->phase = PHASE_PREPARING;
    reload->loaded = reload->was_rehearsed = false;
    reload_end_stage(reload, STAGE_APPLY);
    reload_start(reload);
}

void reload_destroy(struct reload *reload) {
    if (!reload)
        return;
    running_destroy(reload->running);
    drop_generation(reload);
    map_clear(&reload->rewritings);
    if (reload->compiling)
        project_cancel_compile(reload->session->project);
    drop_plan(reload);
    timeline_model(&reload->session->timeline, reload->session->timeline.running);
    list_deinit(&reload->objects, object_file_release);
    list_deinit(&reload->files, free);
    list_deinit(&reload->members, free);
    list_clear(&reload->twins);
    list_deinit(&reload->cautions, diagnostic_destroy);
    buffer_deinit(&reload->summary);
    uv_close((uv_handle_t *)&reload->timer, free_reload);
}

void reload_end_stage(struct reload *reload, enum stage stage) {
    uint64_t now = uv_hrtime();
    reload->stage_ms[stage] += (double)(now - reload->stage_started) / 1e6;
    reload->stage_started = now;
}

static void finish(struct reload *reload, enum event_kind outcome) {
    reload->hooks.finished(reload->hooks.user, outcome);
}

bool reload_ends_as_rehearsal(struct reload *reload) {
    if (reload->hooks.bound)
        finish(reload, EVENT_QUEUED);
    return reload->hooks.bound != NULL;
}

void reload_fail(struct reload *reload, enum event_kind outcome, enum diagnostic_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = string_vformat(format, arguments);
    va_end(arguments);
    const struct object_file *first = reload->objects.items[0];
    struct location place =
        kind == DIAGNOSTIC_NEEDS_SAFE_POINT ? safe_point_blame(reload->migration) : (struct location){0};
    diagnostic_add(&reload->diagnostics, kind, place.file ? place : (struct location){.file = first->unit->file}, "%s",
                   message);
    free(message);
    finish(reload, outcome);
}

static void on_companions_compiled(void *user, const struct object_file_list *objects) {
    struct reload *reload = user;
    reload->compiling = false;
    reload_end_stage(reload, STAGE_COMPILE);
    bool good = true;
    for (size_t i = 0; i < objects->count; i++) {
        struct object_file *object = objects->items[i];
        good &= object->path != NULL;
        if (object->path)
            list_push(&reload->objects, object_file_retain(object));
        else
            diagnostics_merge(&reload->diagnostics, &object->diagnostics);
    }
    if (good)
        reload_start(reload);
    else
        finish(reload, EVENT_FAILED);
}

/* `units` holds struct unit. One with an edit of its own was left out of this reload for a reason. */
static void bring_along(struct reload *reload, const struct unit_list *units) {
    if (reload_ends_as_rehearsal(reload))
        return;
    for (size_t i = 0; i < units->count; i++) {
        struct unit *unit = units->items[i];
        const struct tracked_unit *tracked = unit->user;
        if (tracked && !tracked->module->enabled) {
            reload_fail(reload, EVENT_QUEUED, DIAGNOSTIC_MODULE_DISABLED,
                        "This edit also has to reload %s, so it waits for the disabled module `%s`.",
                        path_name(unit->file), tracked->module->name);
            return;
        }
        if (tracked && tracked->pending) {
            reload_fail(reload, EVENT_FAILED, DIAGNOSTIC_DEPENDS_ON_PENDING,
                        "This edit also has to reload %s, which has an edit that can't go in.", path_name(unit->file));
            return;
        }
    }
    reload_end_stage(reload, STAGE_BIND);
    reload->compiling = true;
    project_compile(reload->session->project, units, OBJECT_GENERATION, on_companions_compiled, reload);
}

static void on_linked(void *user, struct process_result *result) {
    struct reload *reload = user;
    reload->linker = NULL;
    reload_end_stage(reload, STAGE_LINK);
    if (process_succeeded(result)) {
        delivery_start(reload);
        return;
    }
    if (process_write_error(result)) {
        reload_fail(reload, EVENT_FAILED, DIAGNOSTIC_FOLDER_UNWRITABLE, "ld can't write to %s: %s.",
                    reload->session->folder, strerror(process_write_error(result)));
        return;
    }
    char *reason = linker_explain(result);
    reload_fail(reload, EVENT_FAILED, DIAGNOSTIC_LINK_FAILED, "%s", reason);
    free(reason);
}

/* These take their caller's __dso_handle, so that a plugin's handlers run, or go, when it is unloaded. */
static bool registers_handlers(const char *function) {
    return string_equal(function, "atexit") || string_equal(function, "at_quick_exit") ||
           string_equal(function, "pthread_atfork");
}

/* A generation has one handle. Returns false if its modules would need different ones. */
static bool choose_dso_handle(const struct binding *binding, uint64_t *handle) {
    bool chosen = false;
    for (size_t i = 0; i < binding->missing.count; i++) {
        const struct missing_symbol *missing = binding->missing.items[i];
        if (!registers_handlers(missing->name))
            continue;
        struct image *module = missing->unit->unit->module;
        const struct symbol *symbol = module->initial ? NULL : image_global(module, "__dso_handle");
        uint64_t own = symbol ? image_symbol_address(module, symbol) : 0;
        if (chosen && own != *handle)
            return false;
        chosen = true;
        *handle = own;
    }
    return true;
}

static void start_link(struct reload *reload, struct linking *linking) {
    struct session *session = reload->session;
    if (!choose_dso_handle(&linking->binding, &linking->dso_handle)) {
        reload_fail(reload, EVENT_REFUSED, DIAGNOSTIC_PLUGIN_EXIT_HANDLER,
                    "This edit spans a plugin and another module that both call atexit() or its kin, as neither did "
                    "when built.");
        return;
    }
    /* The loader and the debugger tell libraries apart by name, and a generation may take several tries. */
    reload->path = string_format("%s/generation-%u.%d.%u.so", journal_folder(session->journal),
                                 reload->plan->generation, getpid(), ++session->link_count);
    reload_end_stage(reload, STAGE_BIND);
    reload->was_rehearsed = rehearsals_take(session, &reload->objects, linking, reload->path);
    if (reload->was_rehearsed) {
        reload_end_stage(reload, STAGE_LINK);
        delivery_start(reload);
        return;
    }
    reload->linker = linking_start(linking, reload->path, PRIORITY_NORMAL, on_linked, reload);
    if (!reload->linker)
        reload_fail(reload, EVENT_FAILED, DIAGNOSTIC_FOLDER_UNWRITABLE, "An object can't be written to %s: %s.",
                    session->folder, strerror(errno));
}

/* An archive's member, as a unit without source. */
struct member_object {
    struct live_unit *unit;
    struct library_find place;
};

static bool find_spares(struct reload *reload, const char *symbol, struct unit *user, struct unit_list *spares) {
    struct unit_list found = {0};
    bool exists = false;
    project_find_spare(reload->session->project, symbol, user, &found);
    for (size_t i = 0; i < found.count; i++) {
        const struct tracked_unit *tracked = found.items[i]->user;
        /* The build's object may have had the symbol, and the source have lost it since. */
        if (!tracked || !plan_find(reload->plan, tracked->live)) {
            list_push_unique(spares, found.items[i]);
            exists = true;
        }
    }
    list_clear(&found);
    return exists;
}

static void add_member(struct reload *reload, struct image *module, struct library_find place) {
    for (size_t i = 0; i < reload->members.count; i++)
        if (reload->members.items[i]->place.member == place.member)
            return;
    struct member_object member = {program_add_unit(reload->session->program, module, place.path), place};
    list_push(&reload->members, memory_copy(&member, sizeof member));
}

static void find_missing(struct reload *reload, const struct missing_symbol *missing, struct linking *linking,
                         struct unit_list *spares) {
    struct session *session = reload->session;
    const struct live_unit *unit = missing->unit->unit;
    struct unit *user = unit->source ? unit->source : reload->objects.items[0]->unit;
    /* What the game once defined and the edit removes is still in the build's libraries. */
    const struct identity *former = program_external(session->program, unit->module, missing->name);
    struct library_find found;
    if (find_spares(reload, missing->name, user, spares))
        return;
    if (former || !linking_find(linking, user, missing->name, &found)) {
        missing->unit->blamed = true;
        diagnostic_add(&reload->diagnostics, DIAGNOSTIC_UNDEFINED_SYMBOL, missing->location, "Nothing defines `%s`.",
                       missing->name);
    } else if (found.member) {
        add_member(reload, unit->module, found);
    }
}

static void complete_link(struct reload *reload, struct linking *linking, bool bound) {
    struct unit_list spares = {0};
    size_t members_before = reload->members.count;
    for (size_t i = 0; bound && i < linking->binding.missing.count; i++)
        find_missing(reload, linking->binding.missing.items[i], linking, &spares);
    if (spares.count)
        bring_along(reload, &spares);
    else if (reload->members.count > members_before)
        reload_start(reload);
    else if (diagnostics_have_error(&reload->diagnostics))
        finish(reload, bound ? EVENT_FAILED : EVENT_REFUSED);
    else
        start_link(reload, linking);
    list_clear(&spares);
}

static void bind_and_link(struct reload *reload) {
    struct linking linking;
    plan_merge_initializers(reload->plan, &reload->diagnostics);
    bool bound = linking_init(&linking, reload->session, reload->plan, &reload->diagnostics);
    if (reload->hooks.bound && bound && !linking.binding.missing.count)
        reload->hooks.bound(reload->hooks.user, &linking);
    else if (!reload_ends_as_rehearsal(reload))
        complete_link(reload, &linking, bound);
    linking_deinit(&linking);
}

static bool add_member_object(struct reload *reload, const struct member_object *member) {
    struct buffer contents = {0};
    buffer_append(&contents, member->place.member, member->place.member_size);
    return plan_add(reload->plan, member->unit, member->place.path, &contents, &reload->diagnostics);
}

static bool add_object(struct reload *reload, struct object_file *object) {
    struct tracked_unit *tracked = modules_find_unit(reload->session, object->unit);
    struct buffer contents = {0};
    tracked->live->has_unknown_inputs |= !object_file_list_inputs(object, &tracked->live->inputs);
    const char *marked = marking_path(&reload->marking, object);
    bool good = file_read(marked ? marked : continuations_object(reload, object), OBJECT_SIZE_LIMIT, &contents);
    if (good) {
        continuations_read_object(reload, object, &contents);
        good = plan_add(reload->plan, tracked->live, object->path, &contents, &reload->diagnostics);
        if (good && marked)
            plan_find(reload->plan, tracked->live)->after->unexpanded =
                object_read_image(continuations_object(reload, object), reload->session->program->sources);
    } else {
        diagnostic_add(&reload->diagnostics, DIAGNOSTIC_BAD_OBJECT, (struct location){.file = object->unit->file},
                       "The compiler's output for this file can't be read: %s.", strerror(errno));
    }
    if (!good)
        object_file_distrust(object);
    buffer_deinit(&contents);
    return good;
}

static const char *read_text(void *user, const char *file, unsigned generation) {
    const struct reload *reload = user;
    const char *text = NULL;
    if (!project_owns(reload->session->project, file))
        return NULL;
    for (size_t i = 0; generation == reload->plan->generation && i < reload->objects.count && !text; i++)
        text = object_file_text(reload->objects.items[i], file);
    return text ? text : project_text(reload->session->project, file, generation);
}

/* Planning a migration studies the whole game, which is too much to spend on text that may never be saved. */
static bool is_too_much_to_rehearse(struct reload *reload) {
    if (!reload->hooks.bound)
        return false;
    struct changes changes;
    bool moves_data = changes_init(&changes, reload->session->layouts, reload->plan);
    changes_deinit(&changes);
    return moves_data && reload_ends_as_rehearsal(reload);
}

/* Before giving up, tries again without the code of removed files that are in the way. */
static void reject(struct reload *reload, enum event_kind outcome) {
    struct unit_list removed = {0};
    modules_find_removed(reload->session, reload->plan, &reload->diagnostics, &removed);
    if (removed.count)
        bring_along(reload, &removed);
    else
        finish(reload, outcome);
    list_clear(&removed);
}

void reload_start(struct reload *reload) {
    struct session *session = reload->session;
    drop_plan(reload);
    reload->plan = plan_create(session->program, (struct plan_texts){read_text, reload, marking_lambdas});
    for (size_t i = 0; i < reload->objects.count; i++) {
        const struct unit *unit = reload->objects.items[i]->unit;
        if (unit_is_link_time_optimized(unit)) {
            reload_fail(reload, EVENT_REFUSED, DIAGNOSTIC_LINK_TIME_OPTIMIZED,
                        "%s is built with -flto, so its code may have been copied into any other file's.",
                        path_name(unit->file));
            return;
        }
        if (unit_is_module_interface(unit)) {
            reload_fail(reload, EVENT_REFUSED, DIAGNOSTIC_MODULE_INTERFACE,
                        "%s exports a C++20 module, and the files that import it would keep the old one.",
                        path_name(unit->file));
            return;
        }
    }
    if (!continuations_supply(reload))
        return;
    modules_follow_files(session);
    bool good = true, fails = true;
    for (size_t i = 0; i < reload->objects.count && good; i++)
        good = add_object(reload, reload->objects.items[i]);
    for (size_t i = 0; i < reload->members.count && good; i++)
        good = add_member_object(reload, reload->members.items[i]);
    plan_close(reload->plan);
    if (good && !marking_rename(reload))
        return;
    if (!good || !plan_review(reload->plan, &fails, &reload->diagnostics)) {
        reject(reload, fails ? EVENT_FAILED : EVENT_REFUSED);
        return;
    }
    if (!marking_settle(reload) || is_too_much_to_rehearse(reload))
        return;
    reload->migration = migration_create(session->layouts, reload->plan, &reload->diagnostics);
    struct live_unit_list dependents = {0};
    if (diagnostics_have_error(&reload->diagnostics) ||
        !plan_find_dependents(reload->plan, &dependents, &reload->diagnostics)) {
        reject(reload, EVENT_REFUSED);
    } else if (dependents.count) {
        struct unit_list units = {0};
        for (size_t i = 0; i < dependents.count; i++)
            list_push(&units, dependents.items[i]->source);
        bring_along(reload, &units);
        list_clear(&units);
    } else if (marking_add_helpers(reload)) {
        bind_and_link(reload);
    }
    list_clear(&dependents);
}
