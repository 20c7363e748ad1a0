#include "patch/frames/removed_locals.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "patch/data/changes.h"

struct remover {
    struct transfer *transfer;
    const struct transfer_request *request;
    const struct route *old;
    struct types types;
};

/* The local that a removed one is destroyed just ahead of: the last of the old ones up to `limit` that is kept, and
 * that the continuation gives a guard. */
static int32_t find_anchor(const struct remover *remover, int32_t limit) {
    int32_t anchor = WIRE_DESTROY_AT_RETURN;
    for (size_t i = 0; i < remover->old->scope.count && remover->old->scope.items[i] <= limit; i++) {
        int32_t new = pairing_successor(remover->transfer->next->syntax, remover->transfer->partners,
                                        remover->old->scope.items[i]);
        const struct variable *variable = new == NONE ? NULL : &remover->transfer->next->syntax->variables[new];
        if (variable && variable->statement != NONE && !variable->is_constant && !variable->type.is_reference)
            anchor = new;
    }
    return anchor;
}

static uint64_t find_symbol(const struct transfer_request *request, uint32_t name) {
    const char *symbol = answer_string(request->destructors, name);
    struct live_unit *unit = request->function->version->unit;
    const struct definition *own = version_find(request->function->version, symbol, false);
    struct resolution found;
    if (own)
        return own->identity ? own->identity->address : own->address;
    return program_resolve(request->program, unit->module, symbol, &found) ? found.address : 0;
}

static void find_destructor(struct remover *remover, int32_t variable, struct removed_local *local) {
    const struct transfer_request *request = remover->request;
    const struct type *type = type_element(types_of(&remover->types, &local->place.die));
    if (!request->syntax->variables[variable].type.may_have_destructor)
        return;
    if (!request->destructors) {
        if (remover->transfer->outcome == TRANSFER_READY)
            remover->transfer->outcome = TRANSFER_NEEDS_DESTRUCTORS;
        return;
    }
    const struct destructor *rows = request->destructors->destructors.items;
    for (size_t i = 0; i < request->destructors->destructors.count; i++) {
        if (rows[i].variable != variable)
            continue;
        local->count = rows[i].count;
        local->destructor = find_symbol(request, rows[i].symbol);
        local->destructor = local->destructor ? local->destructor : find_symbol(request, rows[i].base_symbol);
    }
    if (!local->destructor && (type->cpp.has_destructor || type->incomplete))
        transfer_rule_out(remover->transfer, remover->transfer->next->syntax,
                          remover->transfer->next->syntax->head->span.start,
                          string_format("the destructor of `%s`, which the edit removes, can't be found",
                                        syntax_variable_name(request->syntax, variable)));
}

static void remove_variable(struct remover *remover, int32_t index, int32_t anchor) {
    const struct syntax *syntax = remover->request->syntax;
    const struct variable *variable = &syntax->variables[index];
    struct removed_local local = {pairing_variable_key(syntax, index), remover->transfer->old_places[index],
                                  variable->type.size, .anchor = anchor};
    if (variable->statement == NONE || variable->is_constant || !local.place.address || local.place.is_unset)
        return;
    find_destructor(remover, index, &local);
    if (local.destructor || syntax_loop_around(syntax, variable->statement) == NONE)
        list_push(&remover->transfer->next->removed, local);
}

/* The loop iteration that has crashed is left as by an exception, so its locals are destroyed at once. */
static void remove_crashed_pass(struct remover *remover) {
    struct route crashed;
    route_init(&crashed, remover->request->syntax, (struct point){remover->request->crashed_in, false, NONE});
    for (size_t i = remover->old->scope.count; i < crashed.scope.count; i++)
        remove_variable(remover, crashed.scope.items[i], WIRE_DESTROY_AT_RESUME);
    route_deinit(&crashed);
}

/* Gives a removed local back to a new text that declares it again. Its type must be unchanged, since one without a
 * destructor is not migrated. */
static bool revive(struct remover *remover, const struct route *new, struct removed_local *local) {
    struct transfer *transfer = remover->transfer;
    for (size_t i = 0; local->anchor != WIRE_DESTROY_AT_RESUME && i < new->scope.count; i++) {
        int32_t variable = new->scope.items[i];
        struct local_place *place = &transfer->next->places[variable];
        if (transfer->partners[variable] == NONE && place->die.addr &&
            pairing_variable_key(new->syntax, variable) == local->key &&
            !changes_between(types_of(&remover->types, &local->place.die), types_of(&remover->types, &place->die))) {
            transfer->partners[variable] = REVIVED;
            place->address = local->place.address;
            return true;
        }
    }
    return false;
}

void removed_locals_update(struct transfer *transfer, const struct transfer_request *request, const struct route *old,
                           const struct route *new) {
    struct remover remover = {transfer, request, old, {{0}, {0}, {0}}};
    for (size_t i = 0; request->previous && !transfer->stays && i < request->previous->removed.count; i++) {
        struct removed_local local = request->previous->removed.items[i];
        local.anchor = local.anchor < 0 ? local.anchor : find_anchor(&remover, local.anchor);
        if (local.place.address && !revive(&remover, new, &local))
            list_push(&transfer->next->removed, local);
    }
    for (size_t i = 0; i < old->scope.count; i++)
        if (pairing_successor(new->syntax, transfer->partners, old->scope.items[i]) == NONE)
            remove_variable(&remover, old->scope.items[i], find_anchor(&remover, old->scope.items[i]));
    if (request->crashed_in != NONE)
        remove_crashed_pass(&remover);
    types_deinit(&remover.types);
}
