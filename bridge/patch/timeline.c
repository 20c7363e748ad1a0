#include "patch/timeline.h"

#include "base/memory.h"
#include "binary/elf/slots.h"
#include "binary/program/program_encoding.h"
#include "patch/code/initializers.h"
#include "patch/code/redirect.h"
#include "patch/code/relocation_target.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const char migration_barrier[] = "changed the layout of data";

/* What one step did to one function or variable. */
struct timeline_change {
    struct identity *identity;
    struct definition *before, *after;
    struct commit backward, forward; /* of a variable's initializer */
};

static void change_destroy(struct timeline_change *change) {
    commit_deinit(&change->backward);
    commit_deinit(&change->forward);
    free(change);
}

void timeline_step_destroy(struct timeline_step *step) {
    if (!step)
        return;
    list_deinit(&step->files, free);
    list_clear(&step->versions);
    list_deinit(&step->changes, change_destroy);
    free(step->barrier);
    free(step);
}

void timeline_deinit(struct timeline *timeline) {
    timeline_view(timeline, timeline_latest(timeline)); /* hands the versions back to their units */
    list_deinit(&timeline->steps, timeline_step_destroy);
}

/* Writes a part of a definition's initial value, with the pointers that the dynamic linker filled in. */
static bool write_initial(struct program *program, const struct definition *definition, struct merge merge,
                          struct commit *commit) {
    uint64_t start = definition->initial + merge.offset;
    const void *stored = image_bytes(definition->image, start, merge.size);
    uint8_t *bytes = stored ? memory_copy(stored, merge.size) : memory_alloc(merge.size);
    bool known = true;
    size_t count;
    const struct image_slot *slots = image_slots(definition->image, &count);
    for (const struct image_slot *slot = slots; slot < slots + count; slot++) {
        if (slot->address < start || slot->address + sizeof slot->value > start + merge.size)
            continue;
        struct resolution named = {0};
        if (slot->name)
            known &=
                program_resolve(program, merge.match->live->module, slot->name, &named) && !named.chosen_at_runtime;
        uint64_t pointer = program_follow_moves(program, named.address + slot->value);
        memcpy(bytes + (slot->address - start), &pointer, sizeof pointer);
    }
    if (merge.mask)
        commit_write_bits(commit, merge.match->live->address + merge.offset, bytes[0], merge.mask);
    else
        commit_write(commit, merge.match->live->address + merge.offset, bytes, merge.size);
    free(bytes);
    return known;
}

static struct timeline_change *add_change(struct timeline_step *step, const struct match *match) {
    struct timeline_change *change = memory_alloc(sizeof *change);
    *change = (struct timeline_change){.identity = match->live, .before = match->live->current, .after = match->fresh};
    list_push(&step->changes, change);
    return change;
}

static void record_initializers(struct timeline_step *step, const struct plan *plan) {
    for (size_t i = 0; i < plan->merges.count && !step->barrier; i++) {
        struct merge merge = plan->merges.items[i];
        struct timeline_change *change = add_change(step, merge.match);
        if (change->after->kind == DEFINITION_THREAD_LOCAL)
            step->barrier = string_copy("changed the initializer of a thread-local");
        else if (!write_initial(plan->program, change->before, merge, &change->backward) ||
                 !write_initial(plan->program, change->after, merge, &change->forward))
            step->barrier = string_copy("changed an initializer that only the dynamic linker can compute");
    }
}

struct timeline_step *timeline_step_create(const struct plan *plan, bool migrates, const struct string_list *files) {
    struct timeline_step *step = memory_alloc(sizeof *step);
    *step = (struct timeline_step){.generation = plan->generation,
                                   .image = plan->image,
                                   .barrier = migrates ? string_copy(migration_barrier) : NULL};
    for (size_t i = 0; i < files->count; i++)
        list_push(&step->files, string_copy(files->items[i]));
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct planned_unit *unit = plan->units.items[i];
        if (unit->before)
            list_push(&step->versions, unit->after);
        for (size_t j = 0; j < unit->matches.count; j++) {
            const struct match *match = unit->matches.items[j];
            if (!step->barrier && (match->moves || match->signature_changes))
                step->barrier =
                    string_copy(match->moves ? "moved a variable" : "changed a function's parameters or result");
            if (match->fresh->kind == DEFINITION_FUNCTION && match_is_bound(match))
                add_change(step, match);
        }
    }
    record_initializers(step, plan);
    return step;
}

void timeline_step_encode(struct encoder *encoder, const struct timeline_step *step) {
    encode_string(encoder, step->barrier);
    encode_number(encoder, step->files.count);
    for (size_t i = 0; i < step->files.count; i++)
        encode_string(encoder, step->files.items[i]);
    encode_number(encoder, step->versions.count);
    for (size_t i = 0; i < step->versions.count; i++)
        program_encode_version(encoder, step->versions.items[i]);
    encode_number(encoder, step->changes.count);
    for (size_t i = 0; i < step->changes.count; i++) {
        const struct timeline_change *change = step->changes.items[i];
        program_encode_definition(encoder, change->before);
        program_encode_definition(encoder, change->after);
        encode_block(encoder, change->backward.writes.bytes, change->backward.writes.size);
        encode_block(encoder, change->forward.writes.bytes, change->forward.writes.size);
    }
}

static void decode_change(struct decoder *decoder, struct timeline_step *step, struct program *program) {
    struct timeline_change *change = memory_alloc(sizeof *change);
    change->before = program_decode_definition(decoder, program);
    change->after = program_decode_definition(decoder, program);
    decode_buffer(decoder, &change->backward.writes);
    decode_buffer(decoder, &change->forward.writes);
    change->identity = change->after ? change->after->identity : NULL;
    if (change->before && change->after) /* else its plugin has been unloaded */
        list_push(&step->changes, change);
    else
        change_destroy(change);
}

struct timeline_step *timeline_step_decode(struct decoder *decoder, struct program *program, struct image *image) {
    struct timeline_step *step = memory_alloc(sizeof *step);
    const char *barrier = decode_string(decoder);
    *step = (struct timeline_step){image->generation, image, .barrier = barrier[0] ? string_copy(barrier) : NULL};
    for (size_t left = decode_count(decoder); left > 0; left--)
        list_push(&step->files, string_copy(decode_string(decoder)));
    for (size_t left = decode_count(decoder); left > 0; left--) {
        struct version *version = program_decode_version(decoder, program);
        if (version)
            list_push(&step->versions, version);
    }
    for (size_t left = decode_count(decoder); left > 0; left--)
        decode_change(decoder, step, program);
    return step;
}

void timeline_add(struct timeline *timeline, struct timeline_step *step, bool migrates, double applied_at) {
    assert(timeline->viewed == timeline_latest(timeline) && step->generation == timeline->viewed + 1);
    if (migrates && !step->barrier)
        step->barrier = string_copy(migration_barrier);
    step->applied_at = applied_at;
    list_push(&timeline->steps, step);
    timeline->running = timeline->viewed = step->generation;
}

const char *timeline_step_path(const struct timeline_step *step) {
    return step->image->path;
}

unsigned timeline_latest(const struct timeline *timeline) {
    return (unsigned)timeline->steps.count;
}

bool timeline_is_undone(const struct timeline *timeline) {
    return timeline->running < timeline_latest(timeline);
}

void timeline_forget_module(struct timeline *timeline, const struct image *module) {
    for (size_t i = 0; i < timeline->steps.count; i++) {
        struct timeline_change_list *changes = &timeline->steps.items[i]->changes;
        for (size_t j = changes->count; j-- > 0;) {
            struct timeline_change *change = changes->items[j];
            if (change->identity->module == module && list_remove(changes, change))
                change_destroy(change);
        }
    }
}

const struct timeline_step *timeline_barrier(const struct timeline *timeline, unsigned target) {
    for (unsigned generation = timeline->running; generation > target; generation--)
        if (timeline->steps.items[generation - 1]->barrier)
            return timeline->steps.items[generation - 1];
    return NULL;
}

static void write_step(const struct timeline_step *step, bool forward, struct commit *commit) {
    for (size_t i = 0; i < step->changes.count; i++) {
        const struct timeline_change *change = step->changes.items[i];
        const struct buffer *writes = forward ? &change->forward.writes : &change->backward.writes;
        struct identity then = *change->identity;
        then.current = forward ? change->after : change->before;
        if (then.current->kind == DEFINITION_FUNCTION)
            redirect_function(commit, &then, redirect_body(&then));
        buffer_append(&commit->writes, writes->bytes, writes->size);
    }
}

void timeline_write(const struct timeline *timeline, unsigned target, struct commit *commit) {
    for (unsigned generation = timeline->running; generation > target; generation--)
        write_step(timeline->steps.items[generation - 1], false, commit);
    for (unsigned generation = timeline->running; generation < target; generation++)
        write_step(timeline->steps.items[generation], true, commit);
}

static void view_step(const struct timeline_step *step, bool forward) {
    for (size_t i = 0; i < step->changes.count; i++) {
        const struct timeline_change *change = step->changes.items[i];
        change->identity->current = forward ? change->after : change->before;
    }
    for (size_t i = 0; i < step->versions.count; i++) {
        struct version *version = step->versions.items[i];
        if (forward)
            list_push(&version->unit->versions, version);
        else
            list_remove(&version->unit->versions, version);
    }
}

unsigned timeline_view(struct timeline *timeline, unsigned generation) {
    assert(generation <= timeline_latest(timeline));
    unsigned before = timeline->viewed;
    while (timeline->viewed > generation)
        view_step(timeline->steps.items[--timeline->viewed], false);
    while (timeline->viewed < generation)
        view_step(timeline->steps.items[timeline->viewed++], true);
    return before;
}
