/* The game's modules, and the status that editors show. */
#include "reload/state.h"

#include "base/memory.h"

#include <stdlib.h>

static struct module *find_module(const struct session *session, const char *name) {
    for (size_t i = 0; i < session->modules.count; i++)
        if (string_equal(session->modules.items[i]->name, name))
            return session->modules.items[i];
    return NULL;
}

static struct module *module_named(struct session *session, const char *name) {
    struct module *module = find_module(session, name);
    if (!module) {
        module = memory_alloc(sizeof *module);
        *module =
            (struct module){.name = string_copy(name), .enabled = !list_contains_string(&session->disabled, name)};
        list_push(&session->modules, module);
    }
    return module;
}

static struct tracked_unit *track(struct session *session, struct unit *source, struct module *module) {
    struct tracked_unit *tracked = source->user = memory_alloc(sizeof *tracked);
    *tracked = (struct tracked_unit){.source = source, .module = module, .listed_file = source->file};
    list_push(&session->units, tracked);
    list_push(&module->files, source->file);
    return tracked;
}

struct tracked_unit *modules_track(struct session *session, struct unit *source, struct live_unit *live) {
    struct tracked_unit *tracked = source->user;
    if (!tracked)
        tracked = track(session, source, module_named(session, source->target ? source->target : live->module->name));
    tracked->live = live;
    tracked->applied_serial = 0;
    live->source = source;
    return tracked;
}

struct tracked_unit *modules_find_unit(struct session *session, struct unit *source) {
    struct tracked_unit *tracked = source->user;
    if (tracked && tracked->live)
        return tracked;
    struct tracked_unit *neighbour = source->neighbour ? modules_find_unit(session, source->neighbour) : NULL;
    if (!neighbour)
        return NULL;
    if (!tracked)
        track(session, source, source->target ? module_named(session, source->target) : neighbour->module);
    return modules_track(session, source, program_add_unit(session->program, neighbour->live->module, source->file));
}

void modules_follow_files(struct session *session) {
    for (size_t i = 0; i < session->units.count; i++) {
        struct tracked_unit *tracked = session->units.items[i];
        if (!tracked->live)
            continue;
        tracked->live->gone = unit_is_gone(tracked->source);
        if (tracked->listed_file == tracked->source->file)
            continue;
        list_remove(&tracked->module->files, tracked->listed_file);
        list_push(&tracked->module->files, tracked->listed_file = tracked->source->file);
        free(tracked->live->file);
        tracked->live->file = string_copy(tracked->source->file);
    }
}

void modules_find_removed(struct session *session, const struct plan *plan, const struct diagnostic_list *diagnostics,
                          struct unit_list *units) {
    bool lacks_unit = false;
    for (size_t i = 0; i < diagnostics->count; i++) {
        enum diagnostic_kind kind = diagnostics->items[i]->kind;
        lacks_unit |= kind == DIAGNOSTIC_LAYOUT_NOT_SHARED || kind == DIAGNOSTIC_STALE_CALLER;
    }
    for (size_t i = 0; lacks_unit && i < session->units.count; i++) {
        const struct tracked_unit *tracked = session->units.items[i];
        if (tracked->live && unit_is_left_behind(tracked->source) && !plan_find(plan, tracked->live))
            list_push(units, tracked->source);
    }
}

bool modules_have_image(const struct session *session, const struct image *image) {
    for (size_t i = 0; i < session->units.count; i++) {
        const struct tracked_unit *tracked = session->units.items[i];
        if (tracked->live && tracked->live->module == image)
            return true;
    }
    return false;
}

static void tracked_unit_destroy(struct tracked_unit *self) {
    list_deinit(&self->warnings, diagnostic_destroy);
    list_deinit(&self->problems, diagnostic_destroy);
    free(self);
}

static void module_destroy(struct module *self) {
    list_clear(&self->files);
    free(self->name);
    free(self);
}

void modules_deinit(struct session *session) {
    list_deinit(&session->units, tracked_unit_destroy);
    list_deinit(&session->modules, module_destroy);
    list_deinit(&session->disabled, free);
    list_deinit(&session->standing, diagnostic_destroy);
}

bool session_enable_module(struct session *session, const char *name, bool enabled) {
    struct module *module = find_module(session, name);
    if (module && module->enabled != enabled) {
        module->enabled = enabled;
        round_reconsider(session->round);
        session_status_changed(session);
    }
    return module != NULL;
}

static enum module_state state_of(struct session *session, const struct tracked_unit *tracked) {
    bool is_worked_on = tracked->awaiting || (!tracked->pending && unit_is_pending(tracked->source)) ||
                        (tracked->pending && round_is_compiling(session->round));
    if (round_is_busy(session->round) && is_worked_on)
        return MODULE_COMPILING;
    if (tracked->pending)
        return round_has_failed(session->round, tracked) ? MODULE_FAILED : MODULE_WAITING;
    const struct skipped_call_list *skipped = recovery_skipped(session->recovery);
    for (size_t i = 0; i < skipped->count; i++)
        if (((struct skipped_call *)skipped->items[i])->unit == tracked->live)
            return MODULE_CRASHED;
    return MODULE_LIVE;
}

static int urgency(enum module_state state) {
    static const int order[] = {
        [MODULE_LIVE] = 0, [MODULE_WAITING] = 1, [MODULE_CRASHED] = 2, [MODULE_FAILED] = 3, [MODULE_COMPILING] = 4};
    return order[state];
}

static void refresh(struct session *session) {
    for (size_t i = 0; i < session->modules.count; i++) {
        struct module *module = session->modules.items[i];
        module->loaded = false;
        module->state = MODULE_LIVE;
    }
    list_deinit(&session->standing, diagnostic_destroy);
    diagnostics_merge(&session->standing, &session->notices);
    diagnostics_merge(&session->standing, &session->project_notices);
    diagnostics_merge(&session->standing, &session->build_errors);
    diagnostics_merge(&session->standing, recovery_diagnostics(session->recovery));
    diagnostics_merge(&session->standing, &session->snippet_diagnostics);
    assets_diagnostics(session->assets, &session->standing);
    round_diagnostics(session->round, &session->standing);
    for (size_t i = 0; i < session->units.count; i++) {
        const struct tracked_unit *tracked = session->units.items[i];
        if (!tracked->live)
            continue;
        enum module_state state = state_of(session, tracked);
        tracked->module->loaded = true;
        if (urgency(state) > urgency(tracked->module->state))
            tracked->module->state = state;
        diagnostics_merge(&session->standing, tracked->pending ? &tracked->problems : &tracked->warnings);
    }
}

struct session_status session_status(struct session *session) {
    refresh(session);
    list_clear(&session->drafted_files);
    project_drafted_files(session->project, &session->drafted_files);
    const struct image *executable = session->program->images.count ? session->program->images.items[0] : NULL;
    return (struct session_status){.ready = session->ready,
                                   .preparing = project_is_preparing(session->project) ||
                                                rehearsals_are_linking(session) ||
                                                front_end_is_busy(session->front_end),
                                   .scanning = project_is_scanning(session->project),
                                   .drafts = &session->drafted_files,
                                   .busy = round_is_busy(session->round),
                                   .pid = game_hello(session->game)->pid,
                                   .program = executable ? executable->path : session->program_path,
                                   .folder = session->project_folder,
                                   .generation = session->timeline.running,
                                   .timeline = &session->timeline.steps,
                                   .modules = &session->modules,
                                   .skipped = recovery_skipped(session->recovery),
                                   .diagnostics = &session->standing,
                                   .generations = &session->generations};
}
