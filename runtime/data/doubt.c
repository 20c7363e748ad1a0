/* Weighs the evidence on blocks whose pointers don't settle their type. A block has a size and a call site, and the
 * bridge says of each site which changed types its unit defines, and which types its function has pointers to. A block
 * that may be of a changed type, and that something still points at, stops the migration. */
#include "data/mappings.h"
#include "data/regions.h"
#include "data/run.h"
#include "system/machine.h"
#include "wire/migration.h"

enum {
    NEARBY = 32,
};

static bool lists(const struct run *run, uint32_t first, uint32_t count, const struct wire_type *type) {
    for (uint32_t i = first; i < first + count; i++)
        if (run->types[run->type_lists[i]].old.id == type->old.id)
            return true;
    return false;
}

bool site_mentions(const struct run *run, const struct region *block, const struct wire_type *type) {
    const struct wire_site *site = &run->sites[block->origin];
    return lists(run, site->first_mentioned, site->mentioned_count, type);
}

bool site_allows(const struct run *run, const struct region *block, const struct wire_type *type) {
    const struct wire_site *site = &run->sites[block->origin];
    return site->kind != WIRE_SITE_PLAIN || !(type->flags & WIRE_CANDIDATE) ||
           lists(run, site->first_known, site->known_count, type);
}

static const struct wire_type *candidate(const struct run *run, size_t index) {
    return &run->types[((const uint32_t *)run->candidates.items)[index]];
}

/* Whether the site's function has a pointer to another struct of just this size. */
static bool site_suggests_other(const struct run *run, const struct region *block, const struct wire_type *type) {
    const struct wire_site *site = &run->sites[block->origin];
    for (uint32_t i = site->first_mentioned; i < site->first_mentioned + site->mentioned_count; i++) {
        const struct wire_type *other = &run->types[run->type_lists[i]];
        if (other->kind == WIRE_TYPE_STRUCT && other->old.size == block->size && other->old.id != type->old.id)
            return true;
    }
    return false;
}

const struct wire_type *evident_type(const struct run *run, const struct region *block, const struct wire_type *part,
                                     uint64_t offset) {
    if (part->kind != WIRE_TYPE_STRUCT || run->sites[block->origin].kind != WIRE_SITE_PLAIN)
        return NULL;
    for (size_t i = 0; i < run->candidates.count; i++) {
        const struct wire_type *type = candidate(run, i);
        uint64_t ignored;
        if (type->old.size == block->size && site_mentions(run, block, type) &&
            !site_suggests_other(run, block, type) &&
            !(site_mentions(run, block, part) && type_fits(run, part, block->size)) &&
            locate(run, type, block->size, offset, part, &ignored) < FOUND_RAW)
            return type;
    }
    return NULL;
}

/* The block was claimed by pointers to what may be only the first member of `type`. */
static bool may_extend_to(const struct run *run, const struct region *block, const struct wire_type *type) {
    const struct wire_type *held = type_of(run, block);
    if (type->old.size < held->old.size || held->old.id == type->old.id || held->kind == WIRE_TYPE_POINTER ||
        vptr_rules_out(run, block, type))
        return false;
    if (type->old.size == held->old.size && type->new.size == held->new.size)
        return false;
    if (!type_fits(run, type, block->size) || !begins_with(run, type, held))
        return false;
    if (held->kind == WIRE_TYPE_STRUCT && block->size == type->old.size)
        return site_allows(run, block, type);
    return site_mentions(run, block, type) && !site_mentions(run, block, held) &&
           (held->kind == WIRE_TYPE_STRUCT || block->size == type->old.size);
}

/* A void * may be the true owner of a block that only a stale pointer has claimed. */
static bool may_be_mistaken(const struct run *run, const struct region *block, const struct wire_type *type) {
    return block->flags & REGION_BY_VOID && block->size == type->old.size && !vptr_rules_out(run, block, type) &&
           type_of(run, block)->old.id != type->old.id && site_mentions(run, block, type) &&
           !site_mentions(run, block, type_of(run, block));
}

bool is_beside_a_stride(const struct run *run, uint64_t slot) {
    for (uint64_t at = slot - NEARBY; at <= slot + NEARBY; at += sizeof(uint32_t)) {
        uint32_t number = 0;
        if (at / MACHINE_PAGE_SIZE == slot / MACHINE_PAGE_SIZE &&
            (at + 3) / MACHINE_PAGE_SIZE == slot / MACHINE_PAGE_SIZE)
            memcpy(&number, (const void *)at, sizeof number);
        for (size_t i = 0; i < run->candidates.count; i++)
            if (number == candidate(run, i)->old.size)
                return true;
    }
    return false;
}

static bool holds_text(const struct region *block) {
    const unsigned char *text = (const unsigned char *)block->start;
    size_t length = 0;
    while (length < block->size && (text[length] >= ' ' || text[length] == '\n'))
        length++;
    return length >= 2 && length < block->size && !text[length] && text[0] < 0xf0;
}

static bool is_in_constants(const struct run *run, uint64_t address) {
    const struct mapping *mapping = mappings_find(&run->mappings, address);
    return mapping && !mapping->anonymous && !mapping->writable;
}

static bool may_hold(const struct run *run, const struct region *block, const struct wire_type *type) {
    bool exact = block->size == type->old.size, by_pointer = block->flags & (REGION_BY_VOID | REGION_BY_PART);
    if (block->size < type->old.size || !(type_fits(run, type, block->size) || type->flags & WIRE_OPEN_ENDED))
        return false;
    bool is_foreign = run->sites[block->origin].kind == WIRE_SITE_FOREIGN;
    /* A vtable that the bridge couldn't place still lies in an image. So does the function or string that many of a C
     * library's blocks begin with. */
    if (type->flags & WIRE_DYNAMIC)
        return (vptr_find(run, load_word(block->start)) ||
                (!is_foreign && is_in_constants(run, load_word(block->start)))) &&
               !vptr_rules_out(run, block, type);
    if (is_foreign)
        return exact && by_pointer;
    if (!site_allows(run, block, type))
        return block->flags & REGION_BY_CONTAINER || (exact && block->flags & REGION_BY_VOID);
    if (!by_pointer && block->flags & REGION_BY_BYTES)
        return exact && !holds_text(block);
    if (site_mentions(run, block, type))
        return true;
    return !site_suggests_other(run, block, type) && (exact || block->flags & REGION_BY_VOID);
}

static void doubt_block(struct run *run, const struct region *block) {
    if (block->flags & REGION_DISPUTED) {
        const struct wire_type *held = type_of(run, block);
        refuse(run, WIRE_REFUSED_CONFLICTING_TYPES, held->flags & WIRE_CHANGED ? held : &run->types[block->fresh],
               block);
    }
    for (size_t i = 0; block->type != WIRE_NO_TYPE && i < run->candidates.count; i++)
        if (may_extend_to(run, block, candidate(run, i)) || may_be_mistaken(run, block, candidate(run, i)))
            refuse(run, WIRE_REFUSED_AMBIGUOUS_BLOCK, candidate(run, i), block);
}

static bool are_alike(const struct region *a, const struct region *b) {
    return a->size == b->size && a->flags == b->flags && a->type == b->type && a->origin == b->origin;
}

void doubt_typed(struct run *run) {
    const struct region *blocks = run->blocks.all.items;
    run->current = NULL;
    for (size_t i = 0; i < run->blocks.all.count; i++)
        if (!(blocks[i].flags & REGION_DECLARED) && (!i || !are_alike(&blocks[i - 1], &blocks[i])))
            doubt_block(run, &blocks[i]);
}

static void doubt_if_reached(struct run *run, struct region *block) {
    if (block->type != WIRE_NO_TYPE || block->flags & (REGION_VARIABLE | REGION_HOST | REGION_OWN) ||
        !(block->flags & (REGION_BY_VOID | REGION_BY_BYTES | REGION_BY_WORD | REGION_BY_PART)) ||
        regions_find(&run->declared, block->start))
        return;
    for (size_t i = 0; i < run->candidates.count; i++)
        if (may_hold(run, block, candidate(run, i)))
            refuse(run, WIRE_REFUSED_AMBIGUOUS_BLOCK, candidate(run, i), block);
}

void doubt_untyped(struct run *run) {
    run->current = NULL;
    for_each_staying(run, doubt_if_reached);
    /* The game must be finding such a block from the arena's base, which doesn't move. */
    const struct region *guests = run->declared.all.items;
    for (size_t i = 0; i < run->declared.all.count; i++)
        if ((guests[i].flags & (REGION_FIRST_GUEST | REGION_REBUILT | REGION_IN_PLACE | REGION_BY_TYPE)) ==
            (REGION_FIRST_GUEST | REGION_REBUILT))
            refuse(run, WIRE_REFUSED_ARENA_START, type_of(run, &guests[i]), &guests[i]);
}
