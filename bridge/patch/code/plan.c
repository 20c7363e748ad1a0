#include "patch/code/plan.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "binary/program/version.h"
#include "patch/code/address_table.h"
#include "patch/code/bind.h"
#include "patch/code/object.h"
#include "patch/code/planned_unit.h"
#include "patch/code/running_code.h"

#include <assert.h>
#include <stdlib.h>

struct plan *plan_create(struct program *program, struct plan_texts texts) {
    struct plan *plan = memory_alloc(sizeof *plan);
    *plan = (struct plan){
        .program = program, .texts = texts, .generation = program->generation + 1, .tls_used = program->tls_used};
    return plan;
}

static void destroy_match_list(struct match_list *list) {
    list_clear(list);
    free(list);
}

void plan_destroy(struct plan *plan) {
    if (!plan)
        return;
    for (size_t i = 0; plan->applied && i < plan->units.count; i++)
        plan->units.items[i]->after = NULL;
    map_deinit(&plan->externals, destroy_match_list);

    list_deinit(&plan->units, planned_unit_destroy);
    list_clear(&plan->merges);
    if (!plan->applied)
        image_destroy(plan->image);
    free(plan);
}

bool plan_add(struct plan *plan, struct live_unit *unit, const char *path, struct buffer *object,
              struct diagnostic_list *diagnostics) {
    assert(!plan->externals.count); /* not closed yet */
    const char *error = NULL;
    struct planned_unit *planned = planned_unit_create(plan, unit, path, object, &error);
    if (!planned) {
        diagnostic_add(diagnostics, DIAGNOSTIC_BAD_OBJECT, (struct location){.file = unit->file},
                       "The compiler's output for this file can't be used: %s.", error);
        return false;
    }
    planned->after->index = (unsigned)plan->units.count;
    list_push(&plan->units, planned);
    return true;
}

static void for_each_external(struct plan *plan, void (*visit)(struct plan *, struct match *)) {
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct match_list *matches = &plan->units.items[i]->matches;
        for (size_t j = matches->count; j-- > 0;)
            if (matches->items[j]->fresh->external)
                visit(plan, matches->items[j]);
    }
}

static void index_external(struct plan *plan, struct match *match) {
    struct match_list *same = map_get(&plan->externals, match->fresh->symbol->name);
    if (!same)
        map_put(&plan->externals, match->fresh->symbol->name, same = memory_alloc(sizeof *same));
    list_push(same, match);
}

/* A weak definition gives way to a strong one. It also gives way to the weak one that the build's linker chose, unless
 * it is a copy of an inline function or a template instance, since those copies are all alike. */
static void drop_if_overridden(struct plan *plan, struct match *match) {
    const struct object_section *section = object_section_at(match->unit->object, match->fresh->symbol->address);
    if (match->fresh->symbol->binding != STB_WEAK || !section)
        return;
    const struct match *chosen = plan_external(plan, match->unit->unit->module, match->fresh->key, false);
    bool is_copy = section->header->sh_flags & SHF_GROUP;
    if (!is_copy && match->live)
        program_disown(plan->program, match->live, match->unit->unit);
    const struct definition *live = match->live && !match->live->removed ? match->live->current : NULL;
    const struct planned_unit *owner = live && live->version ? plan_find(plan, live->version->unit) : NULL;
    bool stays = live && owner != match->unit && (!owner || planned_unit_find(owner, live));
    if (!definition_is_shared(chosen->fresh) || (stays && (!is_copy || !definition_is_shared(live)))) {
        list_remove(map_get(&plan->externals, match->fresh->key), match);
        planned_unit_drop(match->unit, match);
    }
}

/* An inline function's static gets another symbol when the function's parameters change. Only a unit that had the
 * function before can match that static (see cpp/renamed_statics.h), so the other units take their match from it. */
static void share_renamed_static(struct plan *plan, struct match *match) {
    const struct match_list *same = map_get(&plan->externals, match->fresh->symbol->name);
    for (size_t i = 0; !match->live && match->fresh->kind != DEFINITION_FUNCTION && i < same->count; i++) {
        const struct match *other = same->items[i];
        if (other->live && other->unit->unit->module == match->unit->unit->module &&
            !string_equal(other->live->current->key, other->fresh->key)) {
            match->live = other->live;
            match->moves = other->moves;
        }
    }
}

void plan_close(struct plan *plan) {
    for_each_external(plan, index_external);
    for_each_external(plan, share_renamed_static);
    for_each_external(plan, drop_if_overridden);
}

struct planned_unit *plan_find(const struct plan *plan, const struct live_unit *unit) {
    for (size_t i = 0; i < plan->units.count; i++)
        if (plan->units.items[i]->unit == unit)
            return plan->units.items[i];
    return NULL;
}

struct match *plan_external(const struct plan *plan, const struct image *module, const char *name, bool anywhere) {
    const struct match_list *all = map_get(&plan->externals, name);
    struct match *found = NULL;
    for (size_t i = 0; all && i < all->count; i++) {
        struct match *match = all->items[i];
        bool fits = match->unit->unit->module == module || (anywhere && !match->fresh->symbol->hidden);
        if (fits && (!found || (definition_is_shared(found->fresh) && !definition_is_shared(match->fresh))))
            found = match;
    }
    return found;
}

const struct match_list *plan_externals_like(const struct plan *plan, const struct match *external) {
    const struct match_list *same = map_get(&plan->externals, external->fresh->key);
    assert(same && same->count);
    return same;
}

bool match_is_bound(const struct match *match) {
    return match->live && !match->moves && !match->is_generation_local;
}

bool plan_locate(struct plan *plan, struct image *generation) {
    assert(!plan->image);
    plan->image = generation;
    generation->generation = plan->generation;
    generation->sources = plan->program->sources;
    return address_table_read(plan);
}

void plan_adopt(struct plan *plan) {
    assert(plan->image && !plan->applied);
    struct version_list versions = {0};
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct planned_unit *unit = plan->units.items[i];
        list_push(&versions, unit->after);
        for (size_t j = 0; j < unit->matches.count; j++) {
            const struct match *match = unit->matches.items[j];
            match->fresh->identity = match->is_generation_local ? NULL : match->live;
            if (match->moves)
                program_move(plan->program, match->live, match->fresh);
        }
        baseline_remember(unit->baseline);
    }
    program_add_generation(plan->program, plan->image, &versions);
    plan->program->tls_used = plan->tls_used;
    plan->applied = true;
    list_clear(&versions);
}

void plan_adopt_snippet(struct plan *plan, const char *file) {
    const struct planned_unit *unit = plan->units.items[0];
    program_add_snippet_code(plan->program, program_add_snippet_unit(plan->program, unit->unit->module, file),
                             plan->image, unit->after);
    plan->program->tls_used = plan->tls_used;
    plan->applied = true;
}
