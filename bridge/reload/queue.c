#include "reload/queue.h"

#include "base/memory.h"
#include "reload/edits.h"

#include <assert.h>
#include <stdlib.h>

struct queue {
    const struct reload_context *context;
    struct draft_links *drafts;
    bool is_connected;
    bool is_compiling;

    /* From the latest round of compiles. */
    struct pending_edit_list edits;
    struct string_list saved; /* the paths saved since the edits were last gone through */
    bool is_unchanged;        /* no edit has come of those saves */
    double detect_ms, compile_ms;
    uint64_t compiled_at; /* 0 once the edits are tried for another reason than that round */

    struct reload *reload; /* the one under way, or null */
    bool is_undo;
    unsigned undo_target;
    bool is_outdated; /* the edits or the modules have changed during its commit */
};

static void begin(struct queue *queue);
static void try_candidates(struct queue *queue);

struct queue *queue_create(const struct reload_context *context, struct draft_links *drafts) {
    return memory_copy(&(struct queue){context, .drafts = drafts}, sizeof(struct queue));
}

void queue_destroy(struct queue *queue) {
    reload_destroy(queue->reload);
    list_deinit(&queue->edits, pending_edit_destroy);
    list_deinit(&queue->saved, free);
    free(queue);
}

static void drop_reload(struct queue *queue) {
    reload_destroy(queue->reload);
    queue->reload = NULL;
    events_status_changed(queue->context->events);
}

/* Returns false if a commit is under way, which has to be seen through. */
static bool interrupt(struct queue *queue) {
    if (queue->reload && reload_is_committing(queue->reload) && queue->is_connected) {
        queue->is_outdated = true;
        return false;
    }
    drop_reload(queue);
    return true;
}

/* ---- After an edit has failed ---- */

static bool is_blamed(const struct pending_edit *edit, const struct reload_result *result) {
    for (size_t i = 0; i < edit->objects.count; i++)
        if (list_contains(&result->blamed, pending_edit_unit(edit, i)->live))
            return true;
    return false;
}

static void set_aside(struct pending_edit *edit, const struct reload_result *result) {
    edit->standing = result->event.kind == EVENT_QUEUED ? EDIT_DISABLED : EDIT_SET_ASIDE;
    for (size_t i = 0; i < edit->objects.count; i++) {
        struct unit_status *status = pending_edit_unit(edit, i);
        status->was_refused_at_pause = result->has_paused;
        list_deinit(&status->problems, diagnostic_destroy);
        diagnostics_merge(&status->problems, &result->event.diagnostics);
    }
}

/* Sets aside the edits that an error names; failing that, those of earlier saves; failing that, all. */
static void take_failure(struct queue *queue, const struct reload_result *result) {
    struct pending_edit_list blamed = {0}, earlier = {0}, all = {0};
    for (size_t i = 0; i < queue->edits.count; i++) {
        struct pending_edit *edit = queue->edits.items[i];
        if (edit->standing != EDIT_CANDIDATE)
            continue;
        if (is_blamed(edit, result))
            list_push(&blamed, edit);
        if (!pending_edit_is_awaited(edit))
            list_push(&earlier, edit);
        list_push(&all, edit);
    }
    const struct pending_edit_list *at_fault = blamed.count ? &blamed : earlier.count ? &earlier : &all;
    for (size_t i = 0; i < at_fault->count; i++)
        set_aside(at_fault->items[i], result);
    pending_edits_tell_failure(at_fault, queue->context->events, &result->event);
    list_clear(&blamed);
    list_clear(&earlier);
    list_clear(&all);
}

/* A new edit may have failed for lack of what a shelved one defines: one that is left out because it was refused at a
 * pause. Returns whether there is one to try it with. */
static bool take_from_shelf(struct queue *queue) {
    bool is_wanted = false, any = false;
    for (size_t i = 0; i < queue->edits.count; i++)
        is_wanted |=
            queue->edits.items[i]->standing == EDIT_CANDIDATE && pending_edit_is_awaited(queue->edits.items[i]);
    for (size_t i = 0; is_wanted && i < queue->edits.count; i++) {
        if (queue->edits.items[i]->standing == EDIT_SHELVED) {
            queue->edits.items[i]->standing = EDIT_CANDIDATE;
            any = true;
        }
    }
    return any;
}

/* ---- Edits ---- */

static void tell_applied(struct queue *queue, const struct reload_result *result) {
    struct event event = result->event;
    event.diagnostics = (struct diagnostic_list){0};
    for (size_t i = 0; i < result->objects->count; i++) {
        diagnostics_merge(&event.diagnostics, &result->objects->items[i]->diagnostics);
        event.reload.draft = result->objects->items[i]->drafted ? event.reload.draft : DRAFT_UNUSED;
    }
    diagnostics_merge(&event.diagnostics, &result->event.diagnostics);
    pending_edits_prune(&queue->edits, queue->context->modules);
    events_emit(queue->context->events, &event);
    list_deinit(&event.diagnostics, diagnostic_destroy);
}

static void on_edit_finished(void *user, struct reload_result *result) {
    struct queue *queue = user;
    struct reload *reload = queue->reload;
    queue->reload = NULL; /* a listener may ask for the status */
    if (result->event.kind == EVENT_RELOADED)
        tell_applied(queue, result);
    else if (!queue->is_outdated && (result->event.kind != EVENT_FAILED || !take_from_shelf(queue)))
        take_failure(queue, result);
    reload_destroy(reload);
    events_status_changed(queue->context->events);
    if (!queue->is_compiling)
        (queue->is_outdated ? begin : try_candidates)(queue);
}

static void on_edit_held(void *user, const char *why, const struct diagnostic_list *diagnostics) {
    const struct queue *queue = user;
    pending_edits_tell_held(&queue->edits, queue->context->events, why, diagnostics);
}

static void refuse_for_lost_game(struct queue *queue, const char *file) {
    struct reload_result result = {.event.kind = EVENT_REFUSED};
    diagnostic_add(&result.event.diagnostics, DIAGNOSTIC_OUT_OF_STEP, (struct location){.file = file},
                   "The connection to the game has ended.");
    take_failure(queue, &result);
    event_deinit(&result.event);
    try_candidates(queue);
}

static void try_candidates(struct queue *queue) {
    assert(!queue->reload);
    struct object_file_list objects = {0};
    struct string_list files = {0};
    for (size_t i = 0; i < queue->edits.count; i++) {
        const struct pending_edit *edit = queue->edits.items[i];
        if (edit->standing == EDIT_CANDIDATE) {
            list_append(&objects, edit->objects.items, edit->objects.count);
            strings_merge(&files, &edit->files);
        }
    }
    events_status_changed(queue->context->events);
    if (!objects.count) {
        loader_proceed(queue->context->loader);
    } else if (!queue->is_connected) {
        refuse_for_lost_game(queue, objects.items[0]->unit->file);
    } else {
        struct reload_request request = {.kind = RELOAD_EDIT,
                                         .objects = &objects,
                                         .files = &files,
                                         .draft_link = draft_links_take(queue->drafts, &objects),
                                         .detect_ms = queue->detect_ms,
                                         .compile_ms = queue->compile_ms,
                                         .compiled_at = queue->compiled_at,
                                         .user = queue,
                                         .held = on_edit_held,
                                         .finished = on_edit_finished};
        queue->is_undo = false;
        reload_start(queue->reload = reload_create(queue->context, &request));
    }
    list_clear(&objects);
    list_deinit(&files, free);
}

static void begin(struct queue *queue) {
    const struct reload_context *context = queue->context;
    bool is_awaited = false;
    queue->is_outdated = false;
    pending_edits_prune(&queue->edits, context->modules);
    for (size_t i = 0; i < queue->edits.count; i++) {
        pending_edit_judge(queue->edits.items[i]);
        is_awaited |= pending_edit_is_awaited(queue->edits.items[i]);
    }
    bool is_unchanged = queue->is_unchanged || (queue->saved.count && !is_awaited);
    /* After an undo the saved text is not what runs, so saving it again is a redo. */
    bool catches_up = is_unchanged && timeline_is_undone(&context->model->timeline);
    if (is_unchanged && !catches_up)
        events_emit(context->events, &(struct event){.kind = EVENT_UNCHANGED, .files = queue->saved});
    queue->is_unchanged = false;
    list_deinit(&queue->saved, free);
    pending_edits_tell_untried(&queue->edits, context->events);
    try_candidates(queue);
    if (catches_up && !queue->reload)
        free(queue_go_to(queue, timeline_latest(&context->model->timeline)));
}

void queue_expect_round(struct queue *queue) {
    queue->is_compiling = true;
    interrupt(queue);
    events_status_changed(queue->context->events);
}

void queue_take_round(struct queue *queue, const struct project_round *round) {
    bool is_free = interrupt(queue);
    queue->is_compiling = false;
    queue->is_unchanged = true;
    list_deinit(&queue->edits, pending_edit_destroy);
    for (size_t i = 0; i < round->edits.count; i++) {
        queue->is_unchanged &= !round->edits.items[i]->fresh;
        list_push(&queue->edits, pending_edit_create(queue->context->modules, round->edits.items[i]));
    }
    strings_merge(&queue->saved, &round->saved);
    /* A draft's compile has begun, and may have ended, before the save. */
    uint64_t started = round->compile_started_at > round->saved_at ? round->compile_started_at : round->saved_at;
    uint64_t ended = round->compiled_at > started ? round->compiled_at : started;
    queue->detect_ms = round->saved_at ? (double)(started - round->saved_at) / 1e6 : 0;
    queue->compile_ms = round->saved_at ? (double)(ended - started) / 1e6 : 0;
    queue->compiled_at = round->saved_at ? ended : 0;
    if (is_free)
        begin(queue);
}

void queue_reconsider(struct queue *queue) {
    for (size_t i = 0; i < queue->edits.count; i++) {
        const struct pending_edit *edit = queue->edits.items[i];
        for (size_t j = 0; edit->standing == EDIT_DISABLED && j < edit->objects.count; j++)
            pending_edit_unit(edit, j)->is_awaited = true;
    }
    if (queue->is_compiling || !interrupt(queue))
        return;
    queue->detect_ms = queue->compile_ms = 0;
    queue->compiled_at = 0;
    begin(queue);
}

void queue_set_connected(struct queue *queue, bool is_connected) {
    queue->is_connected = is_connected;
    if (!is_connected)
        interrupt(queue);
}

/* ---- Undo and redo ---- */

static void on_undo_held(void *user, const char *why, const struct diagnostic_list *diagnostics) {
    const struct queue *queue = user;
    (void)diagnostics;
    if (!reload_was_held(queue->reload))
        events_emit(queue->context->events, &(struct event){.kind = EVENT_QUEUED, .message = why});
}

static void on_undo_finished(void *user, struct reload_result *result) {
    struct queue *queue = user;
    struct reload *reload = queue->reload;
    struct event event = result->event;
    unsigned latest = timeline_latest(&queue->context->model->timeline);
    char *message =
        event.reload.generation == latest
            ? string_copy("The game runs the saved code again")
            : string_format("The game runs generation %u of %u, not the saved code", event.reload.generation, latest);
    event.message = event.kind == EVENT_RELOADED ? message : NULL;
    queue->reload = NULL;
    events_emit(queue->context->events, &event);
    free(message);
    reload_destroy(reload);
    events_status_changed(queue->context->events);
    if (queue->is_outdated && !queue->is_compiling)
        begin(queue);
}

static char *find_objection(const struct queue *queue, int64_t target) {
    const struct timeline *timeline = &queue->context->model->timeline;
    if (!queue->is_connected)
        return string_copy("The game is not ready for reloads. `graft status` tells what is known.");
    if (queue->is_compiling || (queue->reload && (!queue->is_undo || reload_is_committing(queue->reload))))
        return string_copy("Another change is on its way into the game. Try again when it is in.");
    if (target < 0 || target > timeline_latest(timeline))
        return string_copy(target < 0 ? "There is nothing to undo: the game runs the code that it was built with."
                                      : "There is nothing to redo: the game runs the latest generation.");
    const struct timeline_step *step = timeline_barrier(timeline, (unsigned)target);
    return step ? string_format("Generation %u %s, which can't be undone. Take the edit back in the file and save it.",
                                step->generation, step->barrier)
                : NULL;
}

char *queue_go_to(struct queue *queue, int64_t generation) {
    char *objection = find_objection(queue, generation);
    if (objection)
        return objection;
    drop_reload(queue);
    queue->is_undo = true;
    queue->undo_target = (unsigned)generation;
    struct reload_request request = {RELOAD_UNDO, .generation = queue->undo_target, .user = queue, .held = on_undo_held,
                                     .finished = on_undo_finished};
    reload_start(queue->reload = reload_create(queue->context, &request));
    return NULL;
}

char *queue_step(struct queue *queue, int steps) {
    unsigned from = queue->reload && queue->is_undo ? queue->undo_target : queue->context->model->timeline.running;
    return queue_go_to(queue, (int64_t)from + steps);
}

/* ---- Questions ---- */

struct reload *queue_reload(const struct queue *queue) {
    return queue->reload;
}

bool queue_is_compiling(const struct queue *queue) {
    return queue->is_compiling;
}

bool queue_has_work(const struct queue *queue) {
    return queue->is_compiling || queue->reload;
}

bool queue_is_busy(const struct queue *queue) {
    return queue->is_compiling || (queue->reload && !reload_was_held(queue->reload));
}

const char *queue_find_pending_file(const struct queue *queue, const struct string_list *files) {
    for (size_t i = 0; i < queue->edits.count; i++)
        for (size_t j = 0; j < files->count; j++)
            if (list_contains_string(&queue->edits.items[i]->files, files->items[j]))
                return files->items[j];
    return NULL;
}

/* Whether the unit's pending edit has failed or was refused, rather than waiting. */
static bool has_failed(const struct queue *queue, const struct unit_status *status) {
    for (size_t i = 0; i < queue->edits.count; i++) {
        const struct pending_edit *edit = queue->edits.items[i];
        for (size_t j = 0; j < edit->objects.count; j++)
            if (pending_edit_unit(edit, j) == status)
                return edit->standing == EDIT_SET_ASIDE || edit->standing == EDIT_SHELVED;
    }
    return false;
}

static enum module_state state_of(const struct queue *queue, const struct unit_status *status,
                                  const struct live_unit_list *crashed) {
    bool is_worked_on =
        status->is_awaited || (status->is_pending ? queue->is_compiling : unit_is_pending(status->unit));
    if (is_worked_on && queue_is_busy(queue))
        return MODULE_COMPILING;
    if (status->is_pending)
        return has_failed(queue, status) ? MODULE_FAILED : MODULE_WAITING;
    return list_contains(crashed, status->live) ? MODULE_CRASHED : MODULE_LIVE;
}

void queue_update_status(struct queue *queue, const struct live_unit_list *crashed,
                         struct diagnostic_list *diagnostics) {
    const struct module_list *modules = modules_list(queue->context->modules);
    const struct unit_status_list *units = modules_units(queue->context->modules);
    for (size_t i = 0; i < modules->count; i++) {
        modules->items[i]->loaded = false;
        modules->items[i]->state = MODULE_LIVE;
    }
    pending_edits_list_diagnostics(&queue->edits, diagnostics);
    for (size_t i = 0; i < units->count; i++) {
        const struct unit_status *status = units->items[i];
        if (!status->live)
            continue;
        enum module_state state = state_of(queue, status, crashed);
        status->module->loaded = true;
        status->module->state = state > status->module->state ? state : status->module->state;
        diagnostics_merge(diagnostics, status->is_pending ? &status->problems : &status->warnings);
    }
}
