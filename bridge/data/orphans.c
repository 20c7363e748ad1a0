#include "data/orphans.h"

#include "base/memory.h"
#include "data/old_code.h"
#include "program/version.h"

static void list_orphans(struct program *program, struct live_unit *unit, bool is_planned, const struct map *kept,
                         struct list *orphans) {
    if (!is_planned && !unit->gone && unit->versions.count < 2)
        return;
    const struct version *running = program_version(program, unit);
    for (size_t i = 0; i < unit->versions.count; i++) {
        const struct version *version = unit->versions.items[i];
        for (size_t j = 0; (version != running || is_planned || unit->gone) && j < version->definitions.count; j++) {
            struct definition *function = version->definitions.items[j];
            if (function->kind == DEFINITION_FUNCTION && function->has_die && !definition_is_shared(function) &&
                function->identity && function->identity->current == function &&
                !map_get_number(kept, (uintptr_t)function->identity))
                list_push(orphans, function);
        }
    }
}

/* One orphan may call another, so what any of a unit's depends on counts for all. */
static const struct pair *find_cause(struct roots *roots, const struct live_unit *unit, const struct list *orphans) {
    const struct pair *cause = orphans->count ? old_code_change_seen_by(roots, unit) : NULL;
    for (size_t i = 0; !cause && i < orphans->count; i++) {
        const struct definition *function = orphans->items[i];
        cause = old_code_moved_variable(roots, function->image, function->address, function->address + function->size);
    }
    return cause;
}

/* The new initializer can't name a function that is gone. */
static void note_replaced_slots(struct roots *roots, const struct root *root, const struct map *addresses) {
    const struct definition *old = root->identity->current;
    if (!root->match || old->kind != DEFINITION_VARIABLE || !image_bytes(old->image, old->initial, old->size))
        return;
    for (uint64_t at = 0; at + sizeof at <= old->size; at += sizeof at) {
        struct image_slot slot = image_pointer(old->image, old->initial + at);
        const struct identity *named =
            slot.name ? program_external(roots->pairs->changes->plan->program, root->identity->module, slot.name)
                      : NULL;
        if (map_get_number(addresses, named ? named->address : slot.value))
            buffer_append(&roots->replaced,
                          &(struct wire_range){root->identity->address + at, root->identity->address + at + sizeof at,
                                               WIRE_RANGE_REPLACED},
                          sizeof(struct wire_range));
    }
}

void orphans_find(struct roots *roots, struct list *all) {
    const struct plan *plan = roots->pairs->changes->plan;
    struct map kept = {0}, addresses = {0};
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct list *matches = &((struct planned_unit *)plan->units.items[i])->matches;
        for (size_t j = 0; j < matches->count; j++)
            map_put_number(&kept, (uintptr_t)((struct match *)matches->items[j])->live, matches->items[j]);
    }
    for (size_t i = 0; i < plan->program->units.count; i++) {
        struct live_unit *unit = plan->program->units.items[i];
        struct list orphans = {0};
        list_orphans(plan->program, unit, plan_find(plan, unit) != NULL, &kept, &orphans);
        const struct pair *cause = find_cause(roots, unit, &orphans);
        for (size_t j = 0; cause && j < orphans.count; j++) {
            struct definition *function = orphans.items[j];
            struct old_code code = {
                .address = program_pointer_to(plan->program, function->identity),
                .cause = cause,
                .text = string_format("a pointer to %s(), which has been removed or renamed and keeps its old code",
                                      function->name),
                .is_pointer = true};
            list_push(all, memory_copy(&code, sizeof code));
            map_put_number(&addresses, function->identity->address, function);
        }
        list_deinit(&orphans, NULL);
    }
    for (size_t i = 0; addresses.count && i < roots->statics.count; i++)
        note_replaced_slots(roots, roots->statics.items[i], &addresses);
    map_deinit(&addresses, NULL);
    map_deinit(&kept, NULL);
}
