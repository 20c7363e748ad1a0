#include "build/units/pending.h"

#include <assert.h>

bool unit_stays_gone(const struct unit *unit) {
    return unit_is_gone(unit) && !writes_is_open(&unit->set->files->writes, unit->source);
}

static bool differs_from_running(const struct unit *unit) {
    const struct unit_running *running = &unit->running;
    return unit->role == UNIT_NEW || unit->edit.forced || unit->deoptimized != running->deoptimized ||
           !inputs_are_current(&running->inputs) || !inputs_find(&running->inputs, unit->source);
}

void unit_review(struct unit *unit) {
    struct unit_edit *edit = &unit->edit;
    bool was_pending = edit->is_pending;
    edit->is_pending = unit_is_active(unit) && !unit_stays_gone(unit) && differs_from_running(unit);
    if (edit->is_pending) {
        if (unit_compile_is_outdated(&edit->compile))
            unit_compile_cancel(&edit->compile);
        if (unit_compile_is_outdated(&unit->baseline.compile))
            unit_drop_baseline(unit);
        if (!was_pending)
            list_push(&unit->set->pending, unit);
        return;
    }
    unit_drop_object(unit);
    unit_drop_baseline(unit);
    edit->fresh = false;
    edit->batch = 0;
    if (was_pending) {
        bool was_listed = list_remove(&unit->set->pending, unit);
        assert(was_listed);
    }
}

void unit_touch(struct unit *unit) {
    const struct unit_list *pending = &unit->set->pending;
    uint64_t batch = save_log_join_batch(&unit->set->saves), earlier = unit->edit.batch;
    /* The units that an earlier save tied to this one come along. */
    for (size_t i = 0; earlier && earlier != batch && i < pending->count; i++) {
        struct unit_edit *other = &pending->items[i]->edit;
        if (other->batch == earlier) {
            other->batch = batch;
            other->fresh = true;
        }
    }
    unit->edit.batch = batch;
    unit->edit.fresh = true;
}

void unit_learn_inputs(struct unit *unit, const struct source_file_list *sources) {
    struct unit_set *units = unit->set;
    struct unit_running *running = &unit->running;
    uint64_t known = file_set_tick(units->files);
    for (size_t i = 0; i < running->inputs.count; i++)
        running->inputs.items[i].source->mark = known;
    bool saved = false;
    units->hooks.changed(units->hooks.user);
    for (size_t i = 0; i < sources->count; i++) {
        struct source_file *source = sources->items[i];
        if (source->mark == known)
            continue;
        /* A plugin may have been built from a write that has not been taken as a save yet. */
        if (writes_is_waiting(&units->files->writes, source->path) && stamp_of(source->path).changed <= running->built)
            pending_check_file(units, source);
        struct text *text = source_file_text_at(source, running->built);
        inputs_add(&running->inputs, source, text);
        source_file_add_user(source, unit);
        source_file_note_applied(source, text, 0);
        if (text_equal(text, source->text))
            continue;
        if (file_set_was_saved(units->files, source)) {
            saved = true;
            save_log_add_path(&units->saves, source->path);
        } else if (source->stamp.changed <= units->files->created) {
            list_push_unique(&units->newer, source);
        }
    }
    unit_review(unit);
    if (saved) {
        unit_touch(unit);
        save_log_open_round(&units->saves);
    }
}

void unit_end_scan(struct unit *unit) {
    if (unit->running.has_headers)
        return;
    unit->running.has_headers = true;
    unit->set->hooks.needs_no_scan(unit->set->hooks.user, unit);
}

void unit_retire(struct unit *unit) {
    unit->role = UNIT_IDLE;
    unit->edit.forced = false;
    unit_end_scan(unit);
    unit_review(unit);
    turn_request(unit->set->turn, 0);
}

bool pending_note_saved(struct unit_set *units, struct source_file *source, enum refresh refresh) {
    if (refresh != REFRESH_SAME)
        source->written_at = file_set_tick(units->files);
    bool is_used = false;
    size_t cursor = 0;
    compiler_pause(units->compiler, true);
    for (struct unit *unit; (unit = map_next(&source->users, &cursor));) {
        if (!unit_is_active(unit) || !unit_uses(unit, source))
            continue;
        is_used = true;
        const struct unit_input *running = inputs_find(&unit->running.inputs, source);
        /* Saving a file that has no edit, as Save All does, says nothing of the edits in a unit's other files. */
        bool is_edited = refresh == REFRESH_CHANGED || !running || input_is_changed(running);
        struct object_file *object = unit->edit.object;
        if (is_edited && object_file_has_failed(object))
            object->outdated |= refresh != REFRESH_SAME || object->compiler_failed;
        /* This comes before the review, so that taking one file back frees the units that were saved with it. */
        if (is_edited || !unit_is_pending(unit))
            unit_touch(unit);
        unit_review(unit);
    }
    compiler_pause(units->compiler, false);
    return is_used;
}

bool pending_check_file(struct unit_set *units, struct source_file *source) {
    enum refresh refresh = source_file_refresh(source, false);
    if (refresh == REFRESH_SAME)
        return false;
    if (pending_note_saved(units, source, refresh) && refresh == REFRESH_CHANGED) {
        save_log_add_path(&units->saves, source->path);
        if (units->files->writes_are_saves)
            save_log_open_round(&units->saves);
    }
    return true;
}

bool pending_runs_unknown_text(const struct source_file *source) {
    size_t cursor = 0;
    for (const struct unit *unit; (unit = map_next(&source->users, &cursor));) {
        const struct unit_input *running = unit_is_pending(unit) ? inputs_find(&unit->running.inputs, source) : NULL;
        if (running && !running->text)
            return true;
    }
    return false;
}
