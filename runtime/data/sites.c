/* Looks a block's allocation site up in the plan. For each function that may call malloc(), the bridge lists the
 * changed types that its unit defines, and the types that it has pointers to. */
#include "data/sites.h"

uint32_t site_at(const struct plan *plan, uint64_t address) {
    const struct wire_site *site = plan->sites;
    for (size_t count = plan_count(plan, WIRE_SITES); count > 1; count -= count / 2)
        site += site[count / 2].start < address ? count / 2 : 0;
    return address > site->start && address <= site->end ? (uint32_t)(site - plan->sites) : 0;
}

static bool is_listed(const struct plan *plan, uint32_t first, uint32_t count, const struct wire_type *type) {
    for (uint32_t i = first; i < first + count; i++)
        if (plan->types[plan->type_lists[i]].old.id == type->old.id)
            return true;
    return false;
}

bool site_mentions(const struct plan *plan, const struct region *block, const struct wire_type *type) {
    const struct wire_site *site = &plan->sites[block->origin];
    return is_listed(plan, site->first_mentioned, site->mentioned_count, type);
}

bool site_allows(const struct plan *plan, const struct region *block, const struct wire_type *type) {
    const struct wire_site *site = &plan->sites[block->origin];
    return site->kind != WIRE_SITE_PLAIN || !(type->flags & WIRE_CANDIDATE) ||
           is_listed(plan, site->first_known, site->known_count, type);
}

bool site_suggests_other(const struct plan *plan, const struct region *block, const struct wire_type *type) {
    const struct wire_site *site = &plan->sites[block->origin];
    for (uint32_t i = site->first_mentioned; i < site->first_mentioned + site->mentioned_count; i++) {
        const struct wire_type *other = &plan->types[plan->type_lists[i]];
        if (other->kind == WIRE_TYPE_STRUCT && other->old.size == block->size && other->old.id != type->old.id)
            return true;
    }
    return false;
}
