#include "patch/data/orphans.h"

#include "base/memory.h"
#include "binary/version.h"
#include "patch/code/references.h"
#include "patch/data/old_code.h"

#include <dwarf.h>
#include <string.h>

/* Notes the identities that some unit defines once the edit is in. */
static void note_kept(const struct plan *plan, struct live_unit *unit, struct number_set *kept) {
    const struct planned_unit *planned = plan_find(plan, unit);
    const struct version *running = planned || unit->gone ? NULL : program_version(plan->program, unit);
    for (size_t i = 0; planned && i < planned->matches.count; i++)
        set_add(kept, (uintptr_t)planned->matches.items[i]->live);
    for (size_t i = 0; running && i < running->definitions.count; i++)
        set_add(kept, (uintptr_t)running->definitions.items[i]->identity);
}

/* What the C++ library makes for a std::function or a std::any is judged by the type that it serves. */
static bool is_the_games(const struct plan *plan, const struct definition *function) {
    return !string_starts_with(function->key, "_Z") ||
           plan->texts.read(plan->texts.user, definition_location(function).file, function->version->generation);
}

static bool has_history(const struct plan *plan, const struct live_unit *unit) {
    return unit->versions.count > 1 || unit->gone || plan_find(plan, unit);
}

/* Those of one unit follow each other. Unless it is `thorough`, which reads every unit, it may also list an inline
 * function that another unit still has. */
static struct definition_list list_orphans(const struct plan *plan, bool thorough) {
    const struct live_unit_list *units = &plan->program->units;
    struct definition_list orphans = {0};
    struct number_set kept = {0};
    for (size_t i = 0; i < units->count; i++)
        if (thorough || has_history(plan, units->items[i]))
            note_kept(plan, units->items[i], &kept);
    for (size_t i = 0; i < units->count; i++) {
        const struct live_unit *unit = units->items[i];
        for (size_t j = 0; has_history(plan, unit) && j < unit->versions.count; j++) {
            const struct definition_list *definitions = &unit->versions.items[j]->definitions;
            for (size_t k = 0; k < definitions->count; k++) {
                struct definition *function = definitions->items[k];
                if (function->kind == DEFINITION_FUNCTION && function->has_die && function->identity &&
                    function->identity->current == function && !set_contains(&kept, (uintptr_t)function->identity) &&
                    is_the_games(plan, function))
                    list_push(&orphans, function);
            }
        }
    }
    set_clear(&kept);
    return orphans;
}

/* Whether its unit has a type of pointer that fits it. */
static bool may_be_stored(struct definition *function) {
    struct types types = {0};
    bool fits = false;
    Dwarf_Die die;
    for (int end = dwarf_child(&function->version->die, &die); !end && !fits; end = dwarf_siblingof(&die, &die))
        fits = dwarf_tag(&die) == DW_TAG_subroutine_type &&
               type_same_layout(types_read(&types, &die), types_read(&types, &function->die));
    types_deinit(&types);
    return fits;
}

/* A mangled name has the scopes before the function's own name, and the parameters after it. */
static bool is_overload(const struct definition *function, const struct definition *other) {
    const char *name = string_equal(function->name, other->name) ? strstr(function->key, function->name) : NULL;
    return name && strncmp(function->key, other->key, (size_t)(name - function->key) + strlen(function->name)) == 0;
}

/* The new function that stands for it with other parameters, or one that it calls and whose parameters change. */
static const struct definition *find_stale_call(const struct plan *plan, struct definition *orphan) {
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct planned_unit *unit = plan->units.items[i];
        for (size_t j = 0; j < unit->matches.count; j++) {
            const struct match *match = unit->matches.items[j];
            bool succeeds = !match->live && match->fresh->kind == DEFINITION_FUNCTION && match->fresh->has_die &&
                            unit->unit == orphan->version->unit && is_overload(match->fresh, orphan);
            bool is_called = match->signature_changes && code_refers_to(orphan->image, orphan->address,
                                                                        orphan->address + orphan->size, match->live);
            if ((is_called || (succeeds && may_be_stored(match->fresh))) && may_be_stored(orphan))
                return match->fresh;
        }
    }
    return NULL;
}

static bool has_other_signatures(const struct plan *plan) {
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct match_list *matches = &plan->units.items[i]->matches;
        for (size_t j = 0; j < matches->count; j++) {
            const struct match *match = matches->items[j];
            if (match->signature_changes || (!match->live && match->fresh->kind == DEFINITION_FUNCTION))
                return true;
        }
    }
    return false;
}

bool orphans_have_stale_call(const struct plan *plan) {
    struct definition_list orphans =
        has_other_signatures(plan) ? list_orphans(plan, false) : (struct definition_list){0};
    bool found = false;
    for (size_t i = 0; i < orphans.count && !found; i++)
        found = find_stale_call(plan, orphans.items[i]) != NULL;
    list_clear(&orphans);
    return found;
}

/* One orphan may call another, so what any of a unit's depends on counts for all. They start at index `first`. */
static const struct pair *find_cause(struct roots *roots, const struct definition_list *orphans, size_t first) {
    const struct live_unit *unit = orphans->items[first]->version->unit;
    const struct pair *cause = old_code_change_seen_by(roots, unit);
    for (size_t i = first; !cause && i < orphans->count; i++) {
        const struct definition *function = orphans->items[i];
        if (function->version->unit != unit)
            break;
        cause = old_code_moved_variable(roots, function->image, function->address, function->address + function->size);
    }
    return cause;
}

/* The new initializer can't name a function that is gone. */
static void note_replaced_slots(struct roots *roots, const struct root *root, const struct number_set *addresses) {
    struct program *program = roots->pairs->changes->plan->program;
    const struct identity *variable = root->identity;
    const struct definition *old = variable->current;
    if (!root->match || old->kind != DEFINITION_VARIABLE || !image_bytes(old->image, old->initial, old->size))
        return;
    for (uint64_t at = 0; at + sizeof at <= old->size; at += sizeof at) {
        struct image_slot slot = image_pointer(old->image, old->initial + at);
        const struct identity *named = slot.name ? program_external(program, variable->module, slot.name) : NULL;
        struct wire_range range = {variable->address + at, variable->address + at + sizeof at, WIRE_RANGE_REPLACED};
        if (set_contains(addresses, named ? named->address : slot.value))
            list_push(&roots->replaced, range);
    }
}

static char *describe(const struct definition *orphan, const struct definition *callee) {
    if (string_equal(orphan->name, "_FUN") || string_equal(orphan->name, "__invoke"))
        return string_copy("a pointer to a lambda that keeps its old code");
    return string_format("a pointer to %s(), which %s and keeps its old code", orphan->name,
                         callee && is_overload(callee, orphan) ? "has the old parameters"
                                                               : "has been removed or renamed");
}

void orphans_find(struct roots *roots, struct old_code_list *all) {
    const struct plan *plan = roots->pairs->changes->plan;
    struct definition_list orphans = list_orphans(plan, true);
    struct number_set addresses = {0};
    const struct pair *cause = NULL;
    for (size_t i = 0; i < orphans.count; i++) {
        struct definition *function = orphans.items[i];
        if (!i || function->version->unit != orphans.items[i - 1]->version->unit)
            cause = find_cause(roots, &orphans, i);
        struct old_code code = {.address = program_pointer_to(plan->program, function->identity),
                                .callee = find_stale_call(plan, function),
                                .is_pointer = true};
        code.cause = code.callee ? NULL : cause;
        if (!code.cause && !code.callee)
            continue;
        code.text = describe(function, code.callee);
        list_push(all, memory_copy(&code, sizeof code));
        set_add(&addresses, function->identity->address);
    }
    for (size_t i = 0; addresses.count && i < roots->statics.count; i++)
        note_replaced_slots(roots, roots->statics.items[i], &addresses);
    set_clear(&addresses);
    list_clear(&orphans);
}
