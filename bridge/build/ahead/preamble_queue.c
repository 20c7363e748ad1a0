#include "build/ahead/preamble_queue.h"

#include "base/memory.h"
#include "build/ahead/baseline.h"

#include <stdlib.h>

enum {
    SAVE_DELAY_MS = 30, /* so as not to compete with the edit that is on its way in */
    OPEN_DELAY_MS = 20, /* the editor also sends a text as its save begins */
    UNIT_LIMIT = 8,     /* more files than this changed at once is a checkout, not someone typing */
};

struct preamble_queue {
    struct unit_set *units;
    struct drafts *drafts;
    struct unit_list waiting;
    uint64_t due_at;                 /* in the loop's time */
    struct number_set edited;        /* the addresses of the units in whose source the user works */
    struct number_set header_edited; /* and of those whose last edit was in a header */
};

struct preamble_queue *preamble_queue_create(struct unit_set *units, struct drafts *drafts) {
    struct preamble_queue *queue = memory_alloc(sizeof *queue);
    *queue = (struct preamble_queue){.units = units, .drafts = drafts};
    return queue;
}

void preamble_queue_destroy(struct preamble_queue *queue) {
    list_clear(&queue->waiting);
    set_clear(&queue->edited);
    set_clear(&queue->header_edited);
    free(queue);
}

/* Whether a source file, or else a header, has changed among the unit's inputs. */
static bool has_change(const struct unit *unit, bool in_source) {
    for (size_t i = 0; i < unit->running.inputs.count; i++) {
        const struct unit_input *input = &unit->running.inputs.items[i];
        if (input_is_changed(input) && (language_of(input->source->path) != LANGUAGE_OTHER) == in_source)
            return true;
    }
    return in_source && unit->role == UNIT_NEW;
}

void preamble_queue_add_saved(struct preamble_queue *queue) {
    const struct unit_set *units = queue->units;
    for (size_t i = 0; i < units->pending.count; i++) {
        struct unit *unit = units->pending.items[i];
        if (!unit->edit.fresh)
            continue;
        if (units->saves.paths.count <= UNIT_LIMIT && has_change(unit, true))
            set_add(&queue->edited, (uintptr_t)unit);
        bool has_edited_header = has_change(unit, false);
        if (has_edited_header)
            set_add(&queue->header_edited, (uintptr_t)unit);
        else
            set_remove(&queue->header_edited, (uintptr_t)unit);
        if (set_contains(&queue->edited, (uintptr_t)unit) || (has_edited_header && queue->waiting.count < UNIT_LIMIT))
            list_push_unique(&queue->waiting, unit);
    }
    queue->due_at = turn_now(units->turn) + SAVE_DELAY_MS;
}

void preamble_queue_add_open(struct preamble_queue *queue, const char *path) {
    struct unit_list holders = {0};
    unit_set_find_holders(queue->units, path, &holders);
    struct number_set *kind = language_of(path) != LANGUAGE_OTHER ? &queue->edited : &queue->header_edited;
    if (!queue->waiting.count)
        queue->due_at = turn_now(queue->units->turn) + OPEN_DELAY_MS;
    for (size_t i = 0; i < holders.count && i < UNIT_LIMIT; i++) {
        set_add(kind, (uintptr_t)holders.items[i]);
        list_push_unique(&queue->waiting, holders.items[i]);
    }
    list_clear(&holders);
}

static void prepare(const struct preamble_queue *queue, const struct unit *unit, enum preamble_extent extent) {
    struct command *command = unit_command_for(unit, extent == PREAMBLE_BASELINE ? OBJECT_BASELINE : OBJECT_GENERATION);
    const struct text *text = draft_list_text(drafts_held(queue->drafts), unit->source);
    compiler_prepare(queue->units->compiler, command, text->bytes, extent);
    command_release(command);
}

void preamble_queue_advance(struct preamble_queue *queue) {
    struct unit_set *units = queue->units;
    if (!queue->waiting.count || save_log_is_open(&units->saves))
        return;
    if (turn_now(units->turn) < queue->due_at) {
        turn_request(units->turn, queue->due_at - turn_now(units->turn));
        return;
    }
    drafts_drop_saved(queue->drafts);
    /* The compiler builds first the preamble that it was asked for last. */
    compiler_pause(units->compiler, true);
    size_t limit = (size_t)2 * UNIT_LIMIT, count = queue->waiting.count;
    for (size_t i = count > limit ? count - limit : 0; i < count; i++) {
        struct unit *unit = queue->waiting.items[i];
        bool is_edited = set_contains(&queue->edited, (uintptr_t)unit);
        if (is_edited && baseline_is_of_use(unit))
            prepare(queue, unit, PREAMBLE_BASELINE);
        if (is_edited)
            prepare(queue, unit, PREAMBLE_WHOLE);
        if (set_contains(&queue->header_edited, (uintptr_t)unit))
            prepare(queue, unit, PREAMBLE_LIBRARIES);
    }
    compiler_pause(units->compiler, false);
    list_clear(&queue->waiting);
}

bool preamble_queue_is_empty(const struct preamble_queue *queue) {
    return !queue->waiting.count;
}
