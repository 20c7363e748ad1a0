/* Looks for types that the game keeps only in raw memory, such as `struct state *state = memory->storage`.
 *
 * Some function has a pointer to such a type, so it has objects at times. Yet no variable or block leads to it, and no
 * function holds one by value. If the game has raw memory with something in it, the objects may be there. */
#include "data/mappings.h"
#include "data/pile.h"
#include "data/regions.h"
#include "data/run.h"
#include "wire/migration.h"

enum {
    SEARCH_LIMIT = 1 << 20 /* memory that begins with this many zeros counts as unused */
};

static void mark(struct run *run, const struct wire_type *type) {
    uint8_t *marks = run->accounted.items;
    if (!marks[type - run->types]) {
        marks[type - run->types] = 1;
        *(const struct wire_type **)run_add(run, &run->queue, sizeof(struct wire_type *)) = type;
    }
}

static void mark_parts(struct run *run, const struct wire_type *type) {
    if (type->kind == WIRE_TYPE_POINTER || type->kind == WIRE_TYPE_ARRAY)
        mark(run, &run->types[type->target]);
    if (type->container.kind)
        mark(run, &run->types[type->container.node]);
    for (uint32_t i = 0; type->kind == WIRE_TYPE_STRUCT && i < type->count; i++)
        if (run->fields[type->first + i].state != WIRE_FIELD_ADDED)
            mark(run, &run->types[run->fields[type->first + i].type]);
}

static void mark_region(struct run *run, struct region *region) {
    if (region->type != WIRE_NO_TYPE)
        mark(run, type_of(run, region));
}

static void mark_accounted(struct run *run) {
    size_t count = run->plan->tables[WIRE_TYPES].count;
    if (!pile_add(&run->accounted, count, 1))
        refuse(run, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
    for_each_region(run, mark_region);
    for (size_t i = 0; i < count; i++)
        if (run->types[i].flags & WIRE_HELD_BY_LOCAL)
            mark(run, &run->types[i]);
    while (run->queue.count)
        mark_parts(run, ((const struct wire_type **)run->queue.items)[--run->queue.count]);
}

static bool is_accounted_for(const struct run *run, const struct wire_type *type) {
    for (size_t i = 0; i < run->accounted.count; i++)
        if (((const uint8_t *)run->accounted.items)[i] && run->types[i].old.id == type->old.id)
            return true;
    return false;
}

/* Whether there is more in it than zeros and lines of text. */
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

static void doubt_bytes(struct run *run, uint64_t start, uint64_t size) {
    if (size >= run->homeless->old.size && size > sizeof(uint64_t) && holds_data(start, size) &&
        mappings_cover(&run->mappings, start, size, true))
        refuse(run, WIRE_REFUSED_ONLY_CAST, run->homeless, run->current);
}

static void pass_pointer(struct run *run, uint64_t slot, const struct wire_type *target, unsigned hints) {
    (void)hints;
    uint64_t address = load_word(slot);
    const struct mapping *mapping = is_untyped(run, target) ? mappings_find(&run->mappings, address) : NULL;
    if (mapping && mapping->anonymous && mapping->writable && !mapping->heap && !mapping->stack &&
        !region_at(run, address) && !host_at(run, address - 1) && holds_data(address, mapping->end - address))
        refuse(run, WIRE_REFUSED_ONLY_CAST, run->homeless, &(struct region){.start = address, .flags = REGION_GUEST});
}

/* A library has allocated it for the game and keeps the only pointer, as SDL3 does with an application's state. */
static bool may_be_user_data(const struct run *run, const struct region *region) {
    return region->flags & REGION_BY_WORD && !(region->flags & (REGION_VARIABLE | REGION_DECLARED)) &&
           region->size == run->homeless->old.size && run->sites[region->origin].serves_the_game;
}

static void doubt_region(struct run *run, struct region *region) {
    static const struct visitor visitor = {.pointer = pass_pointer, .words = doubt_bytes, .only_storage = true};
    if (region->flags & (REGION_OWN | REGION_HOST) || is_removed(run, region))
        return;
    run->current = region;
    if (region->type != WIRE_NO_TYPE)
        walk(run, &visitor, type_of(run, region), region->start, region->size, 0);
    else if (region->flags & (REGION_BY_VOID | REGION_BY_BYTES) && !(region->flags & REGION_VARIABLE) &&
             run->sites[region->origin].kind != WIRE_SITE_FOREIGN)
        doubt_bytes(run, region->start, region->size);
    else if (may_be_user_data(run, region))
        refuse(run, WIRE_REFUSED_AMBIGUOUS_BLOCK, run->homeless, region);
}

void doubt_casts(struct run *run) {
    for (size_t i = 0; i < run->plan->tables[WIRE_TYPES].count; i++) {
        run->homeless = &run->types[i];
        if (!(run->homeless->flags & WIRE_POINTED_AT_BY_LOCAL))
            continue;
        if (!run->accounted.count)
            mark_accounted(run);
        if (!is_accounted_for(run, run->homeless))
            for_each_region(run, doubt_region);
    }
    run->current = NULL;
}
