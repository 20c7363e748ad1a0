#include "patch/frames/transfer.h"

#include "base/memory.h"
#include "patch/data/changes.h"
#include "patch/frames/removed_locals.h"
#include "patch/frames/setup/dependencies.h"
#include "patch/frames/sites.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct planner {
    const struct transfer_request *request;
    struct transfer *transfer;
    struct activation *next;
    struct route old, new;
    struct types types;
    bool is_pending; /* the call has yet to enter its previous activation */
};

void transfer_rule_out(struct transfer *transfer, const struct syntax *syntax, uint32_t offset, char *clause) {
    if (transfer->outcome == TRANSFER_IMPOSSIBLE) {
        free(clause);
        return;
    }
    transfer->outcome = TRANSFER_IMPOSSIBLE;
    transfer->obstacle = clause;
    transfer->location = syntax_location(syntax, offset);
}

static bool goes_to_first_frame(const struct transfer_request *request) {
    return !request->destination.continuation && request->previous &&
           request->destination.function == request->previous->first.function &&
           (request->call->pending || request->call->function != request->destination.function);
}

uint64_t transfer_jump_address(const struct transfer_request *request, struct point point) {
    if (request->destination.continuation)
        return 0;
    if (point.call == NONE)
        return site_of_point(request->destination.syntax, request->destination.function, point);
    return goes_to_first_frame(request) && point_equal(point, request->previous->first.point)
               ? request->previous->first.pc
               : 0;
}

/* ---- Locals ---- */

static struct local_place *find_old_places(const struct planner *planner) {
    const struct transfer_request *request = planner->request;
    size_t count = (size_t)request->syntax->variable_count;
    if (planner->is_pending)
        return memory_copy(request->previous->places, (count + 1) * sizeof(struct local_place));
    struct local_place *places = places_find(request->syntax, request->function, request->call->frame, request->memory);
    for (size_t i = 0; request->call->entered && request->previous && i < count; i++)
        if (request->previous->places[i].address)
            places[i].address = request->previous->places[i].address;
    return places;
}

/* Two types of different names are taken for one that has been renamed if their layouts are the same. */
static bool is_renamed_type(void *user, int32_t old, int32_t new) {
    struct planner *planner = user;
    Dwarf_Die *then = &planner->transfer->old_places[old].die, *now = &planner->next->places[new].die;
    if (!then->addr || !now->addr)
        return false;
    const struct type *a = type_element(types_of(&planner->types, then)),
                      *b = type_element(types_of(&planner->types, now));
    while (a->kind == TYPE_POINTER && b->kind == TYPE_POINTER && a->target->kind != TYPE_VOID &&
           b->target->kind != TYPE_VOID) {
        a = a->target;
        b = b->target;
    }
    return type_same_layout(a, b) &&
           (!a->cpp.is_nontrivial || string_equal(a->name, b->name) || !strchr(b->name ? b->name : "", '<'));
}

static bool is_used(const struct syntax *syntax, int32_t variable) {
    for (size_t i = 0; i < syntax->uses.count; i++)
        if (syntax->uses.items[i].variable == variable)
            return true;
    return false;
}

/* Gives a new local the address of its old partner, if that has one. A C++ constant lives in the code, and a compiler
 * gives no address to a variable that nothing uses. */
static void keep_local(struct planner *planner, int32_t new) {
    struct transfer *transfer = planner->transfer;
    const struct syntax *syntax = planner->next->syntax;
    int32_t old = transfer->partners[new];
    struct local_place *place = &planner->next->places[new];
    bool was_constant = old != NONE && planner->request->syntax->variables[old].is_constant;
    if (old != NONE && was_constant && syntax->variables[new].is_constant)
        return;
    if (old != NONE && !was_constant && !syntax->variables[new].is_constant && transfer->old_places[old].address &&
        !transfer->old_places[old].is_unset) {
        place->address = transfer->old_places[old].address;
        transfer->changes_type |=
            place->die.addr && changes_between(types_of(&planner->types, &transfer->old_places[old].die),
                                               types_of(&planner->types, &place->die));
        return;
    }
    transfer->partners[new] = NONE;
    if (syntax->variables[new].statement == NONE && is_used(syntax, new))
        transfer_rule_out(transfer, syntax, syntax->variables[new].name_span.start,
                          string_format("it was called without the parameter `%s`", syntax_variable_name(syntax, new)));
}

static bool read_parameter(const void *user, int32_t variable, int64_t *value) {
    const struct planner *planner = user;
    int32_t number;
    bool is_read =
        target_read(planner->request->memory, planner->transfer->old_places[variable].address, &number, sizeof number);
    *value = is_read ? number : 0;
    return is_read;
}

static void plan_locals(struct planner *planner) {
    const struct transfer_request *request = planner->request;
    struct transfer *transfer = planner->transfer;
    transfer->old_places = find_old_places(planner);
    planner->next->places = places_find(planner->next->syntax, planner->next->function, NULL, NULL);
    transfer->partners = pairing_variables(request->pairing, &planner->old, &planner->new, is_renamed_type, planner);
    for (size_t i = 0; i < planner->new.scope.count; i++)
        keep_local(planner, planner->new.scope.items[i]);
    removed_locals_update(transfer, request, &planner->old, &planner->new);
    planner->next->self = planner->is_pending
                              ? request->previous->self
                              : places_find_self(request->function, request->call->frame, request->memory);
    struct setup_record none = {0};
    setup_init(&planner->next->setup,
               &(struct setup_request){&planner->old, &planner->new, transfer->partners,
                                       request->previous ? &request->previous->setup.record : &none, read_parameter,
                                       planner});
}

/* ---- Frames ---- */

static uint64_t stack_end_of(const struct frame *frame) {
    return frame->registers[WIRE_SP] / WIRE_STACK_ALIGNMENT * WIRE_STACK_ALIGNMENT;
}

/* A continuation's frame is dropped, so that the stack doesn't grow, unless something that lasts is in it. */
static bool frame_must_stay(const struct planner *planner) {
    const struct running_call *call = planner->request->call;
    uint64_t low = call->frame->registers[WIRE_SP] - WIRE_RED_ZONE, size = call->frame->cfa - low;
    bool stays = !call->entered || planner->request->syntax->head->calls_alloca || route_lends_from_loop(&planner->old);
    for (int32_t i = 0; i < planner->next->syntax->variable_count; i++)
        stays |= planner->next->places[i].address - low < size;
    for (size_t i = 0; i < planner->next->removed.count; i++)
        stays |= planner->next->removed.items[i].place.address - low < size;
    return stays;
}

static void check_room(struct planner *planner) {
    const struct syntax *syntax = planner->next->syntax;
    const struct variable *largest = syntax->variables;
    uint64_t size = 0;
    for (const struct variable *variable = largest; variable < syntax->variables + syntax->variable_count; variable++) {
        size += variable->type.size;
        largest = variable->type.size > largest->type.size ? variable : largest;
    }
    if (!planner->request->make_stack_room(planner->request->user, planner->next->wire.stack, size))
        transfer_rule_out(
            planner->transfer, syntax, largest->name_span.start,
            string_copy("its thread's stack has no room for a second frame with this local. Make it static"));
}

/* For a destination with a continuation, which the runtime calls with the registers of the call's caller. */
static void plan_entry(struct planner *planner) {
    const struct transfer_request *request = planner->request;
    const struct running_call *call = request->call;
    const struct syntax *syntax = planner->next->syntax;
    struct wire_activation *wire = &planner->next->wire;
    struct point point = planner->next->point;
    wire->code = request->destination.function->address;
    wire->stack = stack_end_of(call->frame) - WIRE_RED_ZONE;
    if (planner->is_pending && !request->previous->wire.jumps)
        wire->stack = request->previous->wire.stack;
    else if (!frame_must_stay(planner))
        wire->stack = request->call->frame[1].registers[WIRE_SP] + WIRE_STACK_ALIGNMENT;
    check_room(planner);
    for (int i = 0; i < WIRE_REGISTER_COUNT; i++) {
        bool is_saved = WIRE_CALLEE_SAVED >> i & 1 && call->caller->saved_at[i] >= call->frame->registers[WIRE_SP];
        wire->saved_at[i] = is_saved ? call->caller->saved_at[i] : 0;
        wire->values[i] = call->caller->registers[i];
    }
    wire->point = point_number(point);
    wire->call = point_takes_result(syntax, point) ? (uint32_t)point.call + 1 : 0;
    wire->throw_point =
        syntax->head->is_cxx && point.call != NONE ? point_number(point_for_exception(syntax, point)) : 0;
    wire->set_up.progress = WIRE_SET_UP_DONE;
    for (int32_t i = 0; i < syntax->statement_count; i++)
        wire->set_up.progress = planner->next->setup.steps[i] ? WIRE_SET_UP_DUE : wire->set_up.progress;
}

/* Code without a continuation can't run one statement alone, so the bridge itself stores the numbers that an undo
 * brings back. */
static void store_constant(struct planner *planner, struct setup_task *task) {
    const struct syntax *syntax = planner->next->syntax;
    const struct store *store = task->store;
    if (store && store->variable != NONE && syntax->variables[store->variable].is_constant)
        return;
    if (!store_is_whole_bytes(store))
        transfer_rule_out(planner->transfer, syntax, syntax->statements[task->statement].span.start,
                          string_copy("the code that it began with can't run this statement again"));
    task->is_direct = store_is_whole_bytes(store);
}

/* An undo leads back to the call's first frame, whose code expects everything to be as it left it. */
static void check_first_frame(struct planner *planner) {
    const struct syntax *syntax = planner->next->syntax;
    const struct first_frame *first = &planner->next->first;
    for (size_t i = 0; i < planner->new.scope.count; i++) {
        int32_t variable = planner->new.scope.items[i];
        if (!syntax->variables[variable].is_constant && first->places[variable].address &&
            planner->next->places[variable].address != first->places[variable].address)
            transfer_rule_out(planner->transfer, syntax, syntax->variables[variable].name_span.start,
                              string_format("`%s` is no longer where the code that it began with has it",
                                            syntax_variable_name(syntax, variable)));
    }
    for (size_t i = 0; i < planner->next->removed.count; i++)
        if (planner->next->removed.items[i].destructor &&
            planner->next->removed.items[i].anchor != WIRE_DESTROY_AT_RESUME)
            transfer_rule_out(planner->transfer, syntax, syntax->head->span.start,
                              string_format("the code that it began with would not destroy `%s`",
                                            dwarf_diename(&planner->next->removed.items[i].place.die)));
    struct setup_task *tasks = planner->next->setup.tasks.items;
    for (size_t i = 0; i < planner->next->setup.tasks.count; i++)
        store_constant(planner, &tasks[i]);
}

/* For a destination without a continuation, which the runtime jumps into. */
static void plan_jump(struct planner *planner) {
    const struct transfer_request *request = planner->request;
    struct wire_activation *wire = &planner->next->wire;
    const uint64_t *registers =
        planner->transfer->stays ? request->call->frame->registers : planner->next->first.registers;
    memcpy(wire->values, registers, sizeof wire->values);
    wire->stack = registers[WIRE_SP] / WIRE_STACK_ALIGNMENT * WIRE_STACK_ALIGNMENT;
    wire->code = transfer_jump_address(request, planner->next->point);
    wire->jumps = true;
    wire->set_up.progress = WIRE_SET_UP_DONE;
    if (!planner->transfer->stays)
        check_first_frame(planner);
}

static void note_first_frame(struct planner *planner) {
    const struct transfer_request *request = planner->request;
    const struct frame *frame = request->call->frame;
    struct first_frame first = {request->function,
                                request->syntax,
                                request->point,
                                frame->pc,
                                .places = planner->transfer->old_places,
                                .left_in = request->generation};
    memcpy(first.registers, frame->registers, sizeof first.registers);
    bool is_there = !request->previous || (!request->call->entered && !planner->is_pending);
    first_frame_copy(&planner->next->first, is_there ? &first : &request->previous->first);
}

static void check_result(struct planner *planner) {
    const struct transfer_request *request = planner->request;
    if (!type_same_layout(types_of(&planner->types, &request->function->die),
                          types_of(&planner->types, &request->destination.function->die)))
        transfer_rule_out(planner->transfer, planner->next->syntax, planner->next->syntax->head->span.start,
                          string_copy("its caller expects another type of result"));
}

struct transfer *transfer_create(const struct transfer_request *request) {
    assert(request->pairing->old == request->syntax && request->pairing->new == request->destination.syntax);
    struct transfer *transfer = memory_alloc(sizeof *transfer);
    struct activation *next = memory_alloc(sizeof *next);
    const struct destination_code *destination = &request->destination;
    *transfer = (struct transfer){.call = request->call,
                                  .previous = request->previous,
                                  .next = next,
                                  .stays = !destination->continuation && !goes_to_first_frame(request)};
    *next = (struct activation){.wire = {.thread = request->call->stack->thread->id,
                                         .frame_address = request->call->caller->registers[WIRE_SP]},
                                .function = destination->function,
                                .syntax = syntax_retain(destination->syntax),
                                .point = pairing_point(request->pairing, request->point)};
    struct planner planner = {request, transfer, next,
                              .is_pending = request->previous && request->previous->record == request->call->pending};
    route_init(&planner.old, request->syntax, request->point);
    route_init(&planner.new, next->syntax, next->point);
    check_result(&planner);
    plan_locals(&planner);
    note_first_frame(&planner);
    if (destination->continuation)
        transfer->has_slot = continuation_list_slots(destination->continuation);
    (destination->continuation ? plan_entry : plan_jump)(&planner);
    route_deinit(&planner.old);
    route_deinit(&planner.new);
    types_deinit(&planner.types);
    return transfer;
}

void transfer_destroy(struct transfer *self) {
    activation_destroy(self->next);
    free(self->obstacle);
    free(self->old_places);
    free(self->partners);
    free(self->has_slot);
    free(self);
}

/* ---- The commit ---- */

void transfer_list_locals(struct transfer *transfer, struct resumed_local_list *locals) {
    struct activation *next = transfer->next;
    const char *function = syntax_name(next->syntax);
    int32_t unfinished =
        point_equal(next->point, point_for_exception(next->syntax, next->point)) ? NONE : next->point.statement;
    for (int32_t i = 0; i < next->syntax->variable_count; i++) {
        struct local_place *place = &next->places[i];
        int32_t old = transfer->partners[i];
        Dwarf_Die die = old >= 0 ? transfer->old_places[old].die : place->die;
        if (place->address && die.addr && (unfinished == NONE || next->syntax->variables[i].statement != unfinished))
            list_push(locals, (struct resumed_local){function, die, place->die, &place->address, .can_move = true});
    }
    for (size_t i = 0; i < next->removed.count; i++) {
        struct removed_local *local = &next->removed.items[i];
        if (local->destructor)
            list_push(locals, (struct resumed_local){function, local->place.die, .address = &local->place.address,
                                                     .size = &local->size, .can_move = true});
    }
    if (next->self.address)
        list_push(locals, (struct resumed_local){function, next->self.die, .address = &next->self.address});
}

static bool is_in_use(const struct activation *next, uint64_t address) {
    for (int32_t i = 0; i < next->syntax->variable_count; i++)
        if (next->places[i].address == address)
            return true;
    for (size_t i = 0; i < next->removed.count; i++)
        if (next->removed.items[i].place.address == address)
            return true;
    return false;
}

/* A local of a loop that is not in scope reuses the storage that it had, or else each edit would take more. */
static uint64_t find_spare_slot(const struct transfer *transfer, struct types *types, int32_t variable, uint64_t size) {
    const struct activation *previous = transfer->previous;
    const struct syntax *syntax = transfer->next->syntax;
    uint64_t key = pairing_variable_key(syntax, variable);
    bool is_in_loop = syntax->variables[variable].statement != NONE &&
                      syntax_loop_around(syntax, syntax->variables[variable].statement) != NONE;
    for (int32_t i = 0; is_in_loop && previous && i < previous->syntax->variable_count; i++) {
        struct local_place *place = &previous->places[i];
        if (place->address && place->die.addr && pairing_variable_key(previous->syntax, i) == key &&
            types_of(types, &place->die)->size == size && !is_in_use(transfer->next, place->address))
            return place->address;
    }
    return 0;
}

/* Gives storage to each local that has a slot but no address. gcc may leave the size of a library's class out of the
 * debug info, so the front end's size counts too. */
static bool give_slots(struct transfer *transfer, struct storage *storage) {
    struct activation *next = transfer->next;
    struct types types = {0};
    bool has_room = true;
    for (int32_t i = 0; transfer->has_slot && i < next->syntax->variable_count; i++) {
        struct local_place *place = &next->places[i];
        const struct variable *variable = &next->syntax->variables[i];
        if (!transfer->has_slot[i] || place->address)
            continue;
        const struct type *type = place->die.addr ? types_of(&types, &place->die) : NULL;
        uint64_t size = type && type->size > variable->type.size ? type->size : variable->type.size;
        uint64_t alignment =
            type && type->alignment > variable->type.alignment ? type->alignment : variable->type.alignment;
        place->address = find_spare_slot(transfer, &types, i, size);
        place->address = place->address ? place->address : storage_take(storage, size, alignment);
        has_room &= place->address != 0;
    }
    types_deinit(&types);
    return has_room;
}

static void write_constants(const struct activation *next, struct commit *commit) {
    const struct setup_task *tasks = next->setup.tasks.items;
    for (size_t i = 0; i < next->setup.tasks.count; i++) {
        const struct store *store = tasks[i].store;
        if (tasks[i].is_direct && next->places[store->variable].address)
            commit_write(commit, next->places[store->variable].address + store->first_bit / 8, &store->bits,
                         store->bit_count / 8);
    }
}

bool transfer_write(struct transfer *transfer, struct running_calls *calls, const struct target_memory *memory,
                    struct storage *storage, struct commit *commit) {
    const struct running_call *call = transfer->call;
    assert(transfer->outcome == TRANSFER_READY);
    int trap = call->trap == NONE ? running_calls_take_trap(calls, memory) : call->trap;
    if (trap == NONE || !give_slots(transfer, storage) || !activation_write(transfer->next, storage, commit))
        return false;
    write_constants(transfer->next, commit);
    running_calls_set_trap(calls, trap, (struct wire_return_trap){call->frame->pc, call->slot, transfer->next->record},
                           commit);
    return true;
}
