#include "patch/frames/activation.h"

#include "base/memory.h"
#include "patch/commit.h"

#include <stdlib.h>

void activation_destroy(struct activation *self) {
    if (!self)
        return;
    syntax_release(self->syntax);
    syntax_release(self->first.syntax);
    setup_deinit(&self->setup);
    list_clear(&self->removed);
    free(self->places);
    free(self->first.places);
    free(self);
}

void first_frame_copy(struct first_frame *copy, const struct first_frame *first) {
    *copy = *first;
    copy->syntax = syntax_retain(first->syntax);
    copy->places = memory_copy(first->places, (size_t)first->syntax->variable_count * sizeof *first->places);
}

/* Updates the record of the set-up with how far its tasks have got. */
static void note_unfinished(struct activation *activation, const struct target_memory *memory) {
    const struct syntax *syntax = activation->syntax;
    uint8_t *done = memory_alloc((size_t)syntax->statement_count);
    target_read(memory, activation->wire.set_up.done, done, (size_t)syntax->statement_count);
    struct setup_record *record = &activation->setup.record;
    const struct setup_task *tasks = activation->setup.tasks.items;
    for (size_t i = 0; i < activation->setup.tasks.count; i++) {
        set_remove(&record->not_run, tasks[i].key);
        set_remove(&record->interrupted, tasks[i].key);
        if (!tasks[i].is_direct)
            set_add(done[tasks[i].statement] ? &record->interrupted : &record->not_run, tasks[i].key);
    }
    free(done);
}

static bool is_unconstructed(const struct activation *activation, const struct target_memory *memory,
                             int32_t variable) {
    int32_t statement = activation->syntax->variables[variable].statement;
    uint8_t done = true;
    if (activation->wire.set_up.progress != WIRE_SET_UP_DONE && statement != NONE &&
        activation->setup.steps[statement] == WIRE_STEP_RUN)
        target_read(memory, activation->wire.set_up.done + (uint64_t)statement, &done, sizeof done);
    return !done;
}

void activation_refresh(struct activation *activation, const struct target_memory *memory) {
    uint32_t before = activation->wire.set_up.progress;
    target_read(memory, activation->record + offsetof(struct wire_activation, set_up.progress),
                &activation->wire.set_up.progress, sizeof activation->wire.set_up.progress);
    if (before != WIRE_SET_UP_DONE) {
        note_unfinished(activation, memory);
        for (int32_t i = 0; i < activation->syntax->variable_count; i++)
            activation->places[i].is_unset = is_unconstructed(activation, memory, i);
    }
    if (activation->wire.set_up.progress == WIRE_SET_UP_DONE)
        set_clear(&activation->setup.record.interrupted);
    uint64_t row = activation->wire.removed;
    for (size_t i = 0; i < activation->removed.count; i++) {
        struct removed_local *local = &activation->removed.items[i];
        if (local->destructor)
            target_read(memory, row, &local->place.address, sizeof local->place.address);
        row += local->destructor ? sizeof(struct wire_removed_local) : 0;
    }
}

static void list_local(const struct activation *activation, struct local_place *place, uint64_t *size,
                       struct resumed_local_list *locals) {
    struct resumed_local local = {syntax_name(activation->syntax), place->die, .address = &place->address,
                                  .size = size};
    if (place->address && place->die.addr && !place->is_unset)
        list_push(locals, local);
}

void activation_list_locals(struct activation *activation, bool is_pending, struct resumed_local_list *locals) {
    for (size_t i = 0; i < activation->removed.count; i++)
        if (activation->removed.items[i].destructor)
            list_local(activation, &activation->removed.items[i].place, &activation->removed.items[i].size, locals);
    if (!is_pending)
        return;
    struct route route;
    route_init(&route, activation->syntax, point_for_exception(activation->syntax, activation->point));
    for (size_t i = 0; i < route.scope.count; i++)
        list_local(activation, &activation->places[route.scope.items[i]], NULL, locals);
    list_local(activation, &activation->self, NULL, locals);
    route_deinit(&route);
}

void activation_forget_plain_locals(struct activation *activation) {
    for (size_t i = 0; i < activation->removed.count; i++)
        if (!activation->removed.items[i].destructor)
            activation->removed.items[i].place.address = 0;
}

uint64_t storage_take(struct storage *storage, uint64_t size, uint64_t alignment) {
    alignment = alignment < 16 ? 16 : alignment;
    uint64_t start = (storage->used + alignment - 1) / alignment * alignment;
    if (!storage->start || size >= WIRE_STORAGE_SIZE || start >= WIRE_STORAGE_SIZE - size)
        return 0;
    storage->used = start + size + 1; /* so that a pointer past the end leads to no neighbour */
    return storage->start + start;
}

struct writer {
    struct storage *storage;
    struct commit *commit;
    bool has_room;
};

/* Takes storage and writes the bytes there. With null for `bytes`, it stays zeroed. */
static uint64_t place(struct writer *writer, const void *bytes, size_t size) {
    uint64_t address = storage_take(writer->storage, size, 0);
    writer->has_room &= address != 0;
    if (address && bytes && size)
        commit_write(writer->commit, address, bytes, size);
    return address;
}

DEFINE_LIST(wire_removed_local_list, struct wire_removed_local);

bool activation_write(struct activation *activation, struct storage *storage, struct commit *commit) {
    struct writer writer = {storage, commit, true};
    struct wire_activation *wire = &activation->wire;
    struct number_list slots = {0};
    struct wire_removed_local_list removed = {0};
    for (int32_t i = 0; i <= activation->syntax->variable_count; i++)
        list_push(&slots, activation->places[i].address);
    for (size_t i = 0; i < activation->removed.count; i++) {
        const struct removed_local *local = &activation->removed.items[i];
        if (local->destructor)
            list_push(&removed, (struct wire_removed_local){local->place.address, local->destructor, local->count,
                                                            local->size / local->count, local->anchor});
    }
    wire->self = activation->self.address;
    wire->slots = place(&writer, slots.items, list_size(&slots));
    wire->set_up.steps = place(&writer, activation->setup.steps, (size_t)activation->syntax->statement_count);
    wire->set_up.done = place(&writer, NULL, (size_t)activation->syntax->statement_count);
    wire->set_up.merges = place(&writer, activation->setup.merges.items, list_size(&activation->setup.merges));
    wire->set_up.merge_count = activation->setup.merges.count;
    wire->removed = place(&writer, removed.items, list_size(&removed));
    wire->removed_count = removed.count;
    activation->record = place(&writer, wire, sizeof *wire);
    list_clear(&slots);
    list_clear(&removed);
    return writer.has_room;
}
