#include "patch/data/changes.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/types/classes.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

static bool has_no_layout(const struct type *type) {
    return type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION;
}

/* Whether two pointers point at different types. Of a struct, union or enum only the name counts here, since its layout
 * is compared by itself. */
static bool targets_differ(const struct type *old, const struct type *new) {
    for (int step = 0; step < TYPE_DEPTH_LIMIT; step++, old = old->target, new = new->target) {
        if (has_no_layout(old) || has_no_layout(new))
            return false;
        if (type_has_tag(old) && type_has_tag(new))
            return !string_equal(dwarf_diename((Dwarf_Die *)&old->die), dwarf_diename((Dwarf_Die *)&new->die)) ||
                   (old->name && new->name && !string_equal(old->name, new->name));
        if (old->kind != new->kind || old->size != new->size)
            return true;
        if (old->kind != TYPE_POINTER && old->kind != TYPE_ARRAY)
            return !type_same_layout(old, new);
    }
    return false;
}

static bool pointers_differ(const struct type *old, const struct type *new) {
    if (old->kind == TYPE_POINTER)
        return targets_differ(old->target, new->target);
    if (old->kind == TYPE_ARRAY)
        return !type_has_tag(old->target) && pointers_differ(old->target, new->target);
    for (size_t i = 0; old->kind == TYPE_STRUCT && i < old->member_count; i++)
        if (!type_has_tag(old->members[i].type) && pointers_differ(old->members[i].type, new->members[i].type))
            return true;
    return false;
}

bool changes_between(const struct type *old, const struct type *new) {
    return !type_same_layout(old, new) || pointers_differ(old, new) || !type_same_virtuals(old, new);
}

struct type *changes_old_type(struct changes *changes, Dwarf_Die *variable) {
    return types_of(&changes->layouts->catalogs.types, variable);
}

struct type *changes_new_type(struct changes *changes, Dwarf_Die *variable) {
    return types_of(&changes->fresh.types, variable);
}

struct type *changes_type_beside(struct changes *changes, const struct type *near, Dwarf_Die *die) {
    bool is_new = map_get(&changes->fresh.types.by_die, (uintptr_t)near->die.addr) == near;
    return is_new ? changes_new_type(changes, die) : changes_old_type(changes, die);
}

/* The live type that a new one takes the place of, or null. A type that is new to its unit may still have objects in
 * the game, from a unit that has stopped using it. */
static struct catalog_entry *find_old(struct changes *changes, const struct catalog *before,
                                      struct catalog_entry *entry) {
    struct catalog_entry *old = before ? catalog_counterpart(before, entry) : NULL;
    if (!old && map_get(&changes->layouts->chains, entry->key))
        old = layouts_newest(changes->layouts, entry->key, entry_file(entry));
    return old;
}

static bool any_variable_differs(struct changes *changes, struct planned_unit *unit) {
    for (size_t i = 0; i < unit->matches.count; i++) {
        struct match *match = unit->matches.items[i];
        if (match->moves && string_starts_with(match->fresh->key, "_ZT"))
            return true;
        if (!match->live || match->fresh->kind == DEFINITION_FUNCTION || !match->fresh->has_die ||
            !match->live->current->has_die)
            continue;
        if (match->moves || changes_between(changes_old_type(changes, &match->live->current->die),
                                            changes_new_type(changes, &match->fresh->die)))
            return true;
    }
    return false;
}

static bool any_type_differs(struct changes *changes, struct planned_unit *unit) {
    struct catalog *before = layouts_learn(changes->layouts, unit->unit);
    struct catalog *after = catalogs_get(&changes->fresh, &unit->after->die);
    for (size_t i = 0; i < after->entries.count; i++) {
        struct catalog_entry *entry = after->entries.items[i];
        struct catalog_entry *old = entry->in_library ? NULL : find_old(changes, before, entry);
        if (old && changes_between(entry_type(old), entry_type(entry)))
            return true;
    }
    return false;
}

bool changes_init(struct changes *changes, struct layouts *layouts, struct plan *plan) {
    *changes = (struct changes){.layouts = layouts, .plan = plan, .fresh.sources = plan->program->sources};
    for (size_t i = 0; i < plan->program->units.count; i++) {
        struct live_unit *unit = plan->program->units.items[i];
        if (unit->versions.count > 1)
            layouts_learn(layouts, unit);
    }
    for (size_t i = 0; i < plan->units.count; i++)
        layouts_learn(layouts, plan->units.items[i]->unit);
    for (size_t i = 0; i < plan->units.count; i++)
        if (any_type_differs(changes, plan->units.items[i]) || any_variable_differs(changes, plan->units.items[i]))
            return true;
    return false;
}

void changes_deinit(struct changes *changes) {
    map_clear(&changes->live);
    map_clear(&changes->successors);
    map_clear(&changes->predecessors);
    list_deinit(&changes->changed, free);
    list_clear(&changes->matches);
    catalogs_deinit(&changes->fresh);
}

struct type *changes_live(struct changes *changes, struct type *old) {
    if (!type_has_tag(old))
        return old;
    struct type *live = map_get(&changes->live, (uintptr_t)old);
    if (!live) {
        live = layouts_live(changes->layouts, changes->plan->program, old);
        map_put(&changes->live, (uintptr_t)old, live);
    }
    return live;
}

/* The live description of a type of the game or of the plan. A type that is new stands for itself. */
static struct type *live_counterpart(struct changes *changes, struct type *type) {
    struct type *predecessor = map_get(&changes->predecessors, (uintptr_t)type);
    struct catalog_entry *declared = !predecessor && type->incomplete ? catalogs_entry(&changes->fresh, type) : NULL;
    struct catalog_entry *defined =
        declared ? layouts_definition(changes->layouts, changes->plan->program, declared->key) : NULL;
    if (defined)
        return entry_type(defined);
    return predecessor ? predecessor : changes_live(changes, type);
}

struct type *changes_after(struct changes *changes, struct type *type) {
    struct type *live = live_counterpart(changes, type);
    struct type *successor = map_get(&changes->successors, (uintptr_t)live);
    return successor ? successor : live;
}

bool changes_shift_virtuals(struct changes *changes, struct type *type) {
    struct type *live = changes_live(changes, type);
    for (size_t i = 0; live->cpp.has_vptr && i < live->member_count; i++)
        if (live->members[i].is_base && changes_shift_virtuals(changes, live->members[i].type))
            return true;
    return !type_same_virtuals(live, changes_after(changes, live));
}

uint64_t changes_identify(struct changes *changes, struct type *type) {
    struct type *live = live_counterpart(changes, type);
    if (catalogs_entry(&changes->layouts->catalogs, live))
        return (uintptr_t)live;
    uint64_t traits[] = {type->kind, type_has_tag(type) ? 0 : type->size, type->encoding == DW_ATE_float,
                         type->kind == TYPE_ARRAY ? changes_identify(changes, type->target) : 0};
    uint64_t hash = memory_hash(0, traits, sizeof traits);
    return type_has_tag(type) && type->name ? memory_hash(hash, type->name, strlen(type->name)) : hash;
}

bool changes_derives_from(struct changes *changes, struct type *type, uint64_t base) {
    type = changes_live(changes, type);
    for (size_t i = 0; i < type->member_count; i++)
        if (type->members[i].is_base && changes_derives_from(changes, type->members[i].type, base))
            return true;
    return changes_identify(changes, type) == base;
}

bool changes_is_library(struct changes *changes, struct type *type) {
    const struct catalog_entry *entry = catalogs_entry(&changes->fresh, type);
    entry = entry ? entry : catalogs_entry(&changes->layouts->catalogs, type);
    return entry && entry->in_library;
}

static struct planned_unit *planned(const struct changes *changes, const struct live_unit *unit, const char *file) {
    for (size_t i = 0; i < changes->plan->units.count; i++) {
        struct planned_unit *candidate = changes->plan->units.items[i];
        if (candidate->unit == unit || string_equal(candidate->unit->file, file))
            return candidate;
    }
    return NULL;
}

/* True only if that is certain. Paths may be spelled in several ways, so the header must be among some unit's inputs
 * under this spelling. */
static bool does_not_include(const struct changes *changes, const struct live_unit *unit, const char *header) {
    if (!unit->inputs.count || unit->has_unknown_inputs || set_contains(&unit->inputs, header))
        return false;
    for (size_t i = 0; i < changes->plan->units.count; i++)
        if (set_contains(&changes->plan->units.items[i]->unit->inputs, header))
            return true;
    return false;
}

/* A unit that no longer includes the type's header is not reloaded with it. But the functions that it has lost since it
 * did are still in the game. */
static bool had_type_before(const struct changes *changes, const struct change *change, const struct live_unit *unit) {
    if (entry_file(change->entry) && set_contains(&unit->inputs, entry_file(change->entry)))
        return true;
    /* The build's headers are not among its inputs if the unit was edited before they had been found. */
    for (size_t i = 0; i + 1 < unit->versions.count; i++) {
        const struct catalog *catalog = catalogs_get(&changes->layouts->catalogs, &unit->versions.items[i]->die);
        struct catalog_entry *same = map_get(&catalog->by_key, change->entry->key);
        if (same && string_equal(entry_file(same), entry_file(change->entry)))
            return true;
    }
    return false;
}

bool changes_may_reach(const struct changes *changes, const struct change *change, const struct live_unit *unit) {
    struct planned_unit *reloaded = planned(changes, unit, NULL);
    if (!reloaded)
        return had_type_before(changes, change, unit);
    const char *file = entry_file(change->entry);
    if (string_equal(file, unit->file) || (!planned(changes, NULL, file) && !does_not_include(changes, unit, file)))
        return true;
    const struct catalog *after = map_get(&changes->fresh.by_unit, (uintptr_t)reloaded->after->die.addr);
    struct catalog_entry *same = map_get(&after->by_key, change->entry->key);
    return same && string_equal(entry_file(same), file);
}

/* ---- The whole game ---- */

/* Records that `entry` takes the place of `old`. Returns false, with an error, if another unit gives it another
 * layout. */
static bool add_successor(struct changes *changes, struct catalog_entry *old, struct catalog_entry *entry,
                          const struct live_unit *unit, struct diagnostic_list *diagnostics) {
    struct type *live = changes_live(changes, entry_type(old)), *new = entry_type(entry);
    struct type *rival = map_get(&changes->successors, (uintptr_t)live);
    map_put(&changes->predecessors, (uintptr_t) new, live);
    if (rival && !type_same_layout(rival, new) && !entry->in_library) {
        diagnostic_add(diagnostics, DIAGNOSTIC_LAYOUT_NOT_SHARED, location_of_die(changes->fresh.sources, &entry->die),
                       "%s would have one layout in %s, and another elsewhere.", entry->key, unit->file);
        return false;
    }
    if (rival)
        return true;
    map_put(&changes->successors, (uintptr_t)live, new);
    if (changes_between(live, new) || entry->in_library) {
        struct change *change = memory_alloc(sizeof *change);
        *change = (struct change){live, new, entry};
        list_push(&changes->changed, change);
    }
    return true;
}

/* Code that isn't recompiled would go on using the old layout. */
static bool check_other_units(struct changes *changes, const struct change *change,
                              struct diagnostic_list *diagnostics) {
    struct catalog_entry *old = catalogs_entry(&changes->layouts->catalogs, change->old);
    if (!old || old->in_library ||
        (type_same_layout(change->old, change->new) && type_same_virtuals(change->old, change->new)))
        return true;
    for (struct catalog_entry *user = map_get(&changes->layouts->chains, old->key); user; user = user->next) {
        struct live_unit *unit = user->catalog->version->unit;
        if (planned(changes, unit, NULL) || user->catalog->version != program_version(changes->plan->program, unit) ||
            changes_live(changes, entry_type(user)) != change->old)
            continue;
        diagnostic_add(diagnostics, DIAGNOSTIC_LAYOUT_NOT_SHARED,
                       location_of_die(changes->fresh.sources, &change->entry->die),
                       "%s changes, but %s in %s uses it too, and is not part of this reload.", change->entry->key,
                       unit->file, unit->module->name);
        return false;
    }
    return true;
}

bool changes_complete(struct changes *changes, struct diagnostic_list *diagnostics) {
    struct plan *plan = changes->plan;
    for (size_t i = 0; i < plan->program->units.count; i++) {
        struct live_unit *unit = plan->program->units.items[i];
        if (!unit->module->is_runtime)
            layouts_learn(changes->layouts, unit);
    }
    for (size_t i = 0; i < plan->units.count; i++) {
        struct planned_unit *unit = plan->units.items[i];
        struct catalog *before = layouts_learn(changes->layouts, unit->unit);
        struct catalog *after = catalogs_get(&changes->fresh, &unit->after->die);
        list_append(&changes->matches, unit->matches.items, unit->matches.count);
        for (size_t j = 0; j < after->entries.count; j++) {
            struct catalog_entry *entry = after->entries.items[j], *old = find_old(changes, before, entry);
            if (old && !add_successor(changes, old, entry, unit->unit, diagnostics))
                return false;
        }
    }
    for (size_t i = 0; i < changes->changed.count; i++)
        if (!check_other_units(changes, changes->changed.items[i], diagnostics))
            return false;
    return true;
}
