/* The bridge has the compiler make a helper function for each member that needs a constructor or a destructor. A helper
 * is new code, so the calls are only noted during the conversion. They are made once the migration is stored and the
 * new code is in. */
#include "data/members.h"

#include "crash/guard.h"
#include "data/relink.h"

void members_add_call(struct migration *migration, const struct wire_field *field, uint64_t to, uint64_t from) {
    const struct region *region = migration->current;
    struct member_call call = {field->helper, from + field->old_offset, CALL_LAST};
    if (field->state == WIRE_FIELD_ADDED) {
        /* A constant initializer or GRAFT_DEFAULTS may have set the member already. */
        if (!field->new_bits && !is_zero(to + field->new_offset, migration->plan.types[field->type].new.size))
            return;
        call.object =
            field->old_offset + (region->flags & REGION_IN_PLACE ? region->start + (to - region->new_address) : to);
        call.time = field->hints & WIRE_HINT_LITERAL ? CALL_DURING_PAUSE : CALL_AFTER_PAUSE;
    } else {
        relink_removed(migration, &migration->plan.types[field->type], call.object);
    }
    *MIGRATION_PUSH(migration, &migration->calls) = call;
}

static void make_call(void *argument) {
    const struct member_call *call = argument;
    ((void (*)(void *))call->helper)((void *)call->object);
}

void members_run_calls(struct migration *migration, enum call_time time) {
    struct member_call *calls = migration->calls.items;
    for (size_t i = 0; i < migration->calls.count; i++)
        if (calls[i].time == time)
            guard_call_callback(make_call, &calls[i]);
}
