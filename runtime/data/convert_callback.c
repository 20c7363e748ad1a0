/* Runs a game's GRAFT_CONVERT() callback, and gives it the old object's fields by name. */
#include "data/convert_callback.h"

#include "crash/guard.h"
#include "data/follow.h"
#include "data/number.h"

#include <graft.h>

struct graft_old {
    struct migration *migration;
    const struct wire_type *type;
    uint64_t from, to;
    volatile bool returned;
};

static const struct wire_field *find_member(const struct migration *migration, const struct wire_type *type,
                                            const char *name, size_t length) {
    for (uint32_t i = 0; type->kind == WIRE_TYPE_STRUCT && i < type->count; i++) {
        const struct wire_field *field = &migration->plan.fields[type->first + i];
        const char *own = migration->plan.names + field->name;
        if (field->state != WIRE_FIELD_ADDED && strncmp(own, name, length) == 0 && !own[length])
            return field;
    }
    return NULL;
}

static const struct wire_field *find_field(const struct graft_old *old, const char *path, uint64_t *address) {
    const struct wire_type *type = old->type;
    *address = old->from;
    for (;;) {
        size_t length = strcspn(path, ".");
        const struct wire_field *field = find_member(old->migration, type, path, length);
        if (!field)
            return NULL;
        *address += field->old_offset;
        if (!path[length])
            return field;
        type = &old->migration->plan.types[field->type];
        path += length + 1;
    }
}

bool graft_old_number(const struct graft_old *old, const char *field, double *value) {
    uint64_t address;
    const struct wire_field *found = find_field(old, field, &address);
    const struct wire_type *type = &old->migration->plan.types[found ? found->type : WIRE_NO_TYPE];
    *value = 0;
    if (!found || type->kind != WIRE_TYPE_NUMBER || type->old.number == WIRE_NUMBER_NONE)
        return false;
    struct number_format format = {type->old.number, (unsigned)type->old.size, found->old_shift, found->old_bits};
    *value = (double)number_real(number_load(address, format));
    return true;
}

void *graft_old_pointer(const struct graft_old *old, const char *field) {
    uint64_t address;
    const struct wire_field *found = find_field(old, field, &address);
    const struct wire_type *types = old->migration->plan.types;
    if (!found || types[found->type].kind != WIRE_TYPE_POINTER)
        return NULL;
    return (void *)follow_pointer(old->migration, address, &types[types[found->type].target], found->hints);
}

const void *graft_old_field(const struct graft_old *old, const char *field, size_t *size) {
    uint64_t address = old->from;
    const struct wire_field *found = *field ? find_field(old, field, &address) : NULL;
    const struct wire_type *type = found ? &old->migration->plan.types[found->type] : old->type;
    bool exists = found ? !found->old_bits : !*field;
    if (size)
        *size = exists ? type->old.size : 0;
    return exists ? (const void *)address : NULL;
}

static void call(void *argument) {
    struct graft_old *old = argument;
    ((void (*)(void *, const struct graft_old *))old->type->callback)((void *)old->to, old);
    old->returned = true;
}

void convert_callback_run(struct migration *migration, const struct wire_type *type, uint64_t to, uint64_t from) {
    struct graft_old old = {migration, type, from, to, false};
    migration->lenient = true; /* refuse() must not jump out of the guard */
    guard_call_callback(call, &old);
    migration->lenient = false;
    if (!old.returned)
        refuse(migration, WIRE_REFUSED_CALLBACK_CRASHED, type, migration->current);
}
