/* Looks for types that the game keeps only in raw memory, as in `struct state *state = memory->storage`. This is a
 * heuristic, and can only refuse.
 *
 * Some function has a pointer to such a type, so objects of it exist at times. Yet no variable or block leads to the
 * type, and no function holds one by value. If the game has raw memory with data in it, the objects may be there. */
#include "data/cast_only_types.h"

#include "data/walk.h"

enum {
    SEARCH_LIMIT = 1 << 20 /* memory that begins with this many zeros counts as unused */
};

struct search {
    struct migration *migration;
    const struct wire_type *type;             /* the unreachable type that is being looked for */
    ARRAY_OF(uint8_t) reachable;              /* for each type: whether a variable, a block or a local leads to it */
    ARRAY_OF(const struct wire_type *) queue; /* reachable types whose parts are yet to be marked */
};

static void mark(struct search *search, const struct wire_type *type) {
    struct migration *migration = search->migration;
    uint8_t *marks = search->reachable.items;
    if (!marks[type - migration->plan.types]) {
        marks[type - migration->plan.types] = 1;
        *MIGRATION_PUSH(migration, &search->queue) = type;
    }
}

static void mark_parts(struct search *search, const struct wire_type *type) {
    struct migration *migration = search->migration;
    if (type->kind == WIRE_TYPE_POINTER || type->kind == WIRE_TYPE_ARRAY)
        mark(search, &migration->plan.types[type->target]);
    if (type->container.kind)
        mark(search, &migration->plan.types[type->container.node]);
    for (uint32_t i = 0; type->kind == WIRE_TYPE_STRUCT && i < type->count; i++)
        if (migration->plan.fields[type->first + i].state != WIRE_FIELD_ADDED)
            mark(search, &migration->plan.types[migration->plan.fields[type->first + i].type]);
}

static void mark_region(void *user, struct region *region) {
    struct search *search = user;
    struct migration *migration = search->migration;
    if (region->type != WIRE_NO_TYPE)
        mark(search, type_of(migration, region));
}

static void mark_reachable(struct search *search) {
    struct migration *migration = search->migration;
    size_t count = plan_count(&migration->plan, WIRE_TYPES);
    if (!ARRAY_ADD(&migration->scratch, &search->reachable, count))
        refuse(migration, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
    for_each_region(&migration->inventory, mark_region, search);
    for (size_t i = 0; i < count; i++)
        if (migration->plan.types[i].flags & WIRE_HELD_BY_LOCAL)
            mark(search, &migration->plan.types[i]);
    while (search->queue.count)
        mark_parts(search, search->queue.items[--search->queue.count]);
}

static bool is_reachable(const struct search *search, const struct wire_type *type) {
    const struct migration *migration = search->migration;
    for (size_t i = 0; i < search->reachable.count; i++)
        if (search->reachable.items[i] && migration->plan.types[i].old.id == type->old.id)
            return true;
    return false;
}

/* Whether the bytes hold more than zeros and lines of text. */
static bool holds_data(uint64_t start, uint64_t size) {
    const unsigned char *bytes = (const unsigned char *)start;
    bool ended = false;
    for (uint64_t i = 0; i < size && i < SEARCH_LIMIT; i++) {
        if (bytes[i] && (ended || (bytes[i] < ' ' && bytes[i] != '\n')))
            return true;
        ended |= !bytes[i];
    }
    return false;
}

static void check_bytes(void *user, uint64_t start, uint64_t size) {
    struct search *search = user;
    struct migration *migration = search->migration;
    if (size >= search->type->old.size && size > sizeof(uint64_t) && holds_data(start, size) &&
        mappings_cover(&migration->inventory.mappings, start, size, true))
        refuse(migration, WIRE_REFUSED_ONLY_CAST, search->type, migration->current);
}

/* Refuses if a void * or char * leads to memory with data that the game has mapped for itself. */
static void check_pointer(void *user, uint64_t slot, const struct wire_type *target, unsigned hints) {
    struct search *search = user;
    struct migration *migration = search->migration;
    (void)hints;
    uint64_t address = load_word(slot);
    const struct mapping *mapping =
        is_untyped(&migration->plan, target) ? mappings_find(&migration->inventory.mappings, address) : NULL;
    if (mapping && mapping->anonymous && mapping->writable && !mapping->heap && !mapping->stack &&
        !region_at(&migration->inventory, address) && !variable_or_block_at(&migration->inventory, address - 1) &&
        holds_data(address, mapping->end - address))
        refuse(migration, WIRE_REFUSED_ONLY_CAST, search->type,
               &(struct region){.start = address, .flags = REGION_IN_ARENA});
}

/* Whether a library may have allocated the block for the game and keep the only pointer to it, as SDL3 does with an
 * application's state. */
static bool may_be_user_data(const struct search *search, const struct region *region) {
    const struct migration *migration = search->migration;
    return region->flags & REGION_BY_WORD && !(region->flags & (REGION_VARIABLE | REGION_DECLARED)) &&
           region->size == search->type->old.size && migration->plan.sites[region->origin].serves_the_game;
}

static void check_region(void *user, struct region *region) {
    struct search *search = user;
    struct migration *migration = search->migration;
    const struct walker walker = {migration, search, .pointer = check_pointer, .words = check_bytes,
                                  .only_storage = true};
    if (region->flags & (REGION_OWN | REGION_IS_ARENA) || is_removed(migration, region))
        return;
    migration->current = region;
    if (region->type != WIRE_NO_TYPE)
        walk(&walker, type_of(migration, region), region->start, region->size, 0);
    else if (region->flags & (REGION_BY_VOID | REGION_BY_BYTES) && !(region->flags & REGION_VARIABLE) &&
             migration->plan.sites[region->origin].kind != WIRE_SITE_FOREIGN)
        check_bytes(search, region->start, region->size);
    else if (may_be_user_data(search, region))
        refuse(migration, WIRE_REFUSED_AMBIGUOUS_BLOCK, search->type, region);
}

void check_cast_only_types(struct migration *migration) {
    struct search search = {.migration = migration};
    for (size_t i = 0; i < plan_count(&migration->plan, WIRE_TYPES); i++) {
        search.type = &migration->plan.types[i];
        if (!(search.type->flags & WIRE_POINTED_AT_BY_LOCAL))
            continue;
        if (!search.reachable.count)
            mark_reachable(&search);
        if (!is_reachable(&search, search.type))
            for_each_region(&migration->inventory, check_region, &search);
    }
    migration->current = NULL;
}
