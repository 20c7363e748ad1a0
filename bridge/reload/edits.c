#include "reload/edits.h"

#include "base/memory.h"

#include <stdlib.h>

struct pending_edit *pending_edit_create(struct modules *modules, const struct edit *edit) {
    struct pending_edit *pending = memory_alloc(sizeof *pending);
    for (size_t i = 0; i < edit->objects.count; i++) {
        struct unit_status *status = modules_place_unit(modules, edit->objects.items[i]->unit);
        list_push(&pending->objects, object_file_retain(edit->objects.items[i]));
        if (status && edit->fresh) {
            status->is_awaited = true;
            list_deinit(&status->problems, diagnostic_destroy);
        }
    }
    strings_merge(&pending->files, &edit->files);
    return pending;
}

void pending_edit_destroy(struct pending_edit *edit) {
    list_deinit(&edit->objects, object_file_release);
    list_deinit(&edit->files, free);
    list_deinit(&edit->waiting, diagnostic_destroy);
    free(edit);
}

struct unit_status *pending_edit_unit(const struct pending_edit *edit, size_t index) {
    return unit_status_of(edit->objects.items[index]->unit);
}

bool pending_edit_is_awaited(const struct pending_edit *edit) {
    for (size_t i = 0; i < edit->objects.count; i++)
        if (pending_edit_unit(edit, i)->is_awaited)
            return true;
    return false;
}

void pending_edit_judge(struct pending_edit *edit) {
    const struct module *disabled = NULL;
    bool has_enabled = false, compiles = true, was_refused = false;
    for (size_t i = 0; i < edit->objects.count; i++) {
        const struct unit_status *status = pending_edit_unit(edit, i);
        disabled = status->module->enabled ? disabled : status->module;
        has_enabled |= status->module->enabled;
        compiles &= edit->objects.items[i]->path != NULL;
        was_refused |= status->was_refused_at_pause;
    }
    const char *file = edit->files.count ? edit->files.items[0] : edit->objects.items[0]->unit->file;
    list_deinit(&edit->waiting, diagnostic_destroy);
    if (disabled)
        diagnostic_add(&edit->waiting, DIAGNOSTIC_MODULE_DISABLED, (struct location){.file = file},
                       has_enabled ? "This edit spans several modules, and waits whole for the disabled module `%s`."
                                   : "This edit waits, because reloading is disabled for the module `%s`.",
                       disabled->name);
    edit->standing = !compiles                                       ? EDIT_SET_ASIDE
                     : disabled                                      ? EDIT_DISABLED
                     : was_refused && !pending_edit_is_awaited(edit) ? EDIT_SHELVED
                                                                     : EDIT_CANDIDATE;
}

void pending_edits_prune(struct pending_edit_list *edits, struct modules *modules) {
    const struct unit_status_list *units = modules_units(modules);
    for (size_t i = 0; i < units->count; i++)
        units->items[i]->is_pending = false;
    for (size_t i = edits->count; i-- > 0;) {
        struct pending_edit *edit = edits->items[i];
        for (size_t j = edit->objects.count; j-- > 0;) {
            struct object_file *object = edit->objects.items[j];
            struct unit_status *status = modules_place_unit(modules, object->unit);
            if (status && status->applied_serial != object->serial)
                status->is_pending = true;
            else if (list_remove(&edit->objects, object))
                object_file_release(object);
        }
        if (!edit->objects.count && list_remove(edits, edit))
            pending_edit_destroy(edit);
    }
    for (size_t i = 0; i < units->count; i++) {
        struct unit_status *status = units->items[i];
        if (!status->is_pending) {
            status->is_awaited = status->was_refused_at_pause = false;
            list_deinit(&status->problems, diagnostic_destroy);
        }
    }
}

static void add_compiler_diagnostics(const struct pending_edit *edit, struct diagnostic_list *diagnostics) {
    for (size_t i = 0; i < edit->objects.count; i++)
        diagnostics_merge(diagnostics, &edit->objects.items[i]->diagnostics);
}

void pending_edits_list_diagnostics(const struct pending_edit_list *edits, struct diagnostic_list *diagnostics) {
    for (size_t i = 0; i < edits->count; i++) {
        add_compiler_diagnostics(edits->items[i], diagnostics);
        diagnostics_merge(diagnostics, &edits->items[i]->waiting);
    }
}

/* ---- Events ---- */

/* Adds an edit to an event that is being put together. Returns false, and adds nothing, if the edit is not awaited. */
static bool answer(struct pending_edit *edit, struct event *event) {
    if (!pending_edit_is_awaited(edit))
        return false;
    for (size_t i = 0; i < edit->objects.count; i++)
        pending_edit_unit(edit, i)->is_awaited = false;
    strings_merge(&event->files, &edit->files);
    add_compiler_diagnostics(edit, &event->diagnostics);
    return true;
}

static void emit_and_deinit(struct events *events, struct event *event, bool is_wanted) {
    if (is_wanted)
        events_emit(events, event);
    event_deinit(event);
}

void pending_edits_tell_untried(const struct pending_edit_list *edits, struct events *events) {
    struct event failed = {.kind = EVENT_FAILED}, queued = {.kind = EVENT_QUEUED};
    bool any_failed = false;
    for (size_t i = 0; i < edits->count; i++) {
        struct pending_edit *edit = edits->items[i];
        if (edit->standing == EDIT_SET_ASIDE) {
            any_failed |= answer(edit, &failed);
        } else if (edit->standing == EDIT_DISABLED && answer(edit, &queued)) {
            diagnostics_merge(&queued.diagnostics, &edit->waiting);
            queued.message = edit->waiting.items[0]->message;
        }
    }
    emit_and_deinit(events, &failed, any_failed);
    emit_and_deinit(events, &queued, queued.message != NULL);
}

void pending_edits_tell_held(const struct pending_edit_list *edits, struct events *events, const char *why,
                             const struct diagnostic_list *diagnostics) {
    struct event event = {.kind = EVENT_QUEUED, .message = why};
    bool is_news = false;
    for (size_t i = 0; i < edits->count; i++) {
        struct pending_edit *edit = edits->items[i];
        if (edit->standing != EDIT_CANDIDATE)
            continue;
        is_news |= !edit->was_told_held && pending_edit_is_awaited(edit);
        edit->was_told_held = true;
        strings_merge(&event.files, &edit->files);
        add_compiler_diagnostics(edit, &event.diagnostics);
    }
    diagnostics_merge(&event.diagnostics, diagnostics);
    emit_and_deinit(events, &event, is_news);
}

void pending_edits_tell_failure(const struct pending_edit_list *edits, struct events *events,
                                const struct event *failure) {
    struct event event = {.kind = failure->kind};
    bool is_awaited = false;
    for (size_t i = 0; i < edits->count; i++)
        is_awaited |= answer(edits->items[i], &event);
    diagnostics_merge(&event.diagnostics, &failure->diagnostics);
    if (failure->kind == EVENT_QUEUED)
        event.message = failure->diagnostics.items[failure->diagnostics.count - 1]->message;
    emit_and_deinit(events, &event, is_awaited);
}
