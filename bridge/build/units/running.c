#include "build/units/running.h"

#include "base/memory.h"
#include "build/units/pending.h"

#include <assert.h>

static void choose_commands(struct unit_set *units, const struct unit_origin *origin, struct command_list *commands) {
    struct command_list taken = {0};
    for (struct unit *other = unit_set_first_of(units, origin->file); other; other = other->next_of_file)
        if (other->role == UNIT_CLAIMED && string_equal(other->image, origin->image))
            list_push(&taken, other->command);
    command_set_choose(units->commands, origin, &taken, commands);
    list_clear(&taken);
}

/* The unit of this file and image whose command writes the same object, or else a released one; or null. */
static struct unit *find_earlier(const struct unit_set *units, const struct unit_origin *origin,
                                 const struct command *command) {
    struct unit *released = NULL;
    for (struct unit *unit = unit_set_first_of(units, origin->file); unit; unit = unit->next_of_file) {
        if (!string_equal(unit->image, origin->image))
            continue;
        if (string_equal(unit->command->output, command->output))
            return unit;
        if (!released && unit->role == UNIT_IDLE)
            released = unit;
    }
    return released;
}

static void begin_as_built(struct unit *unit, int64_t linked) {
    /* Until the unit is scanned again, it is taken to have the headers that it had last time. */
    struct source_file_list sources = {0};
    list_push(&sources, unit->source);
    for (size_t i = 0; i < unit->running.inputs.count; i++)
        list_push_unique(&sources, unit->running.inputs.items[i].source);
    inputs_deinit(&unit->running.inputs);
    unit->role = UNIT_CLAIMED;
    /* A file that was changed between the compile and the link is not what runs either. */
    struct stamp object = stamp_of(unit->command->output);
    unit->running.built = object.inode && object.modified < linked ? object.modified : linked;
    unit->running.deoptimized = false;
    unit_drop_baseline(unit);
    unit->baseline = (struct unit_baseline){0};
    unit_learn_inputs(unit, &sources);
    list_clear(&sources);
}

struct unit *running_claim(struct unit_set *units, struct header_scan *scan, const struct unit_origin *origin) {
    struct command_list commands = {0};
    if (stamp_of(origin->file).inode)
        choose_commands(units, origin, &commands);
    struct command *command = commands.count ? commands.items[0] : NULL;
    struct source_file *source =
        command && command->language != LANGUAGE_OTHER ? file_set_add(units->files, origin->file) : NULL;
    struct unit *unit = source ? find_earlier(units, origin, command) : NULL;
    if (source && !(unit && unit->role == UNIT_CLAIMED)) {
        if (unit) {
            unit_replace_command(unit, command_retain(command));
        } else {
            unit = unit_set_add(units, source, command_retain(command));
            unit->image = string_copy(origin->image);
        }
        list_deinit(&unit->candidates, command_release);
        if (commands.count > 1)
            list_take(&unit->candidates, &commands);
        begin_as_built(unit, stamp_time(origin->built));
        header_scan_add(scan, unit);
    }
    list_deinit(&commands, command_release);
    return unit;
}

void running_release(struct unit *unit) {
    unit_retire(unit);
    const struct unit_list *all = &unit->set->all;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i]->neighbour == unit)
            unit_retire(all->items[i]);
}

void running_apply(struct object_file *object, unsigned generation) {
    struct unit *unit = object->unit;
    assert(unit);
    object_file_retain(object); /* the review releases the unit's reference */
    inputs_deinit(&unit->running.inputs);
    for (size_t i = 0; i < object->inputs.count; i++) {
        const struct unit_input *input = &object->inputs.items[i];
        /* No text of a removed file runs, so its unit is pending if the file comes back. */
        struct text *text = object->is_empty ? NULL : input->text;
        inputs_add(&unit->running.inputs, input->source, text);
        source_file_note_applied(input->source, text, generation);
    }
    unit_end_scan(unit);
    if (unit->neighbour)
        unit->role = UNIT_ADDED;
    unit->running.deoptimized = object->deoptimized;
    unit->set->hooks.changed(unit->set->hooks.user);
    bool was_pending = unit_is_pending(unit);
    unit_review(unit);
    /* The edit was taken back while it was on its way in. Going back to an older object, though, is meant to last. */
    if (unit_is_pending(unit) && !was_pending && !object->applied) {
        unit_touch(unit);
        save_log_open_round(&unit->set->saves);
    }
    object->applied = true;
    object_file_release(object);
}

bool running_deoptimize(struct unit_set *units, const char *file, bool enabled) {
    struct unit_list holders = {0};
    unit_set_find_holders(units, file, &holders);
    for (size_t i = 0; i < holders.count; i++) {
        struct unit *unit = holders.items[i];
        unit->deoptimized = enabled && command_optimizes(unit->command);
        if (unit->edit.object && unit->edit.object->deoptimized != unit->deoptimized)
            unit->edit.object->outdated = true;
        unit_review(unit);
        unit_touch(unit);
        save_log_add_path(&units->saves, unit->file);
        save_log_open_round(&units->saves);
    }
    bool found = holders.count > 0;
    list_clear(&holders);
    return found;
}
