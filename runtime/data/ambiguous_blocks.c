/* malloc() doesn't know types, so a block that only a void * leads to could hold anything. These are heuristics: they
 * weigh the block's size, its allocation site and its first bytes. If a block may be of a changed type, and something
 * still points at it, the migration is refused. */
#include "data/ambiguous_blocks.h"

#include "data/locate.h"
#include "data/sites.h"
#include "data/vptrs.h"
#include "system/machine.h"

enum {
    NEARBY_BYTES = 32,
};

const struct wire_type *evident_type(const struct migration *migration, const struct region *block,
                                     const struct wire_type *part, uint64_t offset) {
    if (part->kind != WIRE_TYPE_STRUCT || migration->plan.sites[block->origin].kind != WIRE_SITE_PLAIN)
        return NULL;
    for (size_t i = 0; i < migration->inventory.candidates.count; i++) {
        const struct wire_type *type = migration->inventory.candidates.items[i];
        uint64_t ignored;
        if (type->old.size == block->size && site_mentions(&migration->plan, block, type) &&
            !site_suggests_other(&migration->plan, block, type) &&
            !(site_mentions(&migration->plan, block, part) && type_fits(&migration->plan, part, block->size)) &&
            locate(&migration->plan, type, block->size, offset, part, &ignored) < FOUND_RAW)
            return type;
    }
    return NULL;
}

/* Whether the type that the block was given may be only the first member of `type`. */
static bool may_extend_to(const struct migration *migration, const struct region *block, const struct wire_type *type) {
    const struct wire_type *held = type_of(migration, block);
    if (type->old.size < held->old.size || held->old.id == type->old.id || held->kind == WIRE_TYPE_POINTER ||
        vptr_rules_out(&migration->plan, block, type))
        return false;
    if (type->old.size == held->old.size && type->new.size == held->new.size)
        return false;
    if (!type_fits(&migration->plan, type, block->size) || !begins_with(&migration->plan, type, held))
        return false;
    if (held->kind == WIRE_TYPE_STRUCT && block->size == type->old.size)
        return site_allows(&migration->plan, block, type);
    return site_mentions(&migration->plan, block, type) && !site_mentions(&migration->plan, block, held) &&
           (held->kind == WIRE_TYPE_STRUCT || block->size == type->old.size);
}

/* Whether the block's type may come from a stale pointer, while a void * is its true owner. */
static bool may_be_mistaken(const struct migration *migration, const struct region *block,
                            const struct wire_type *type) {
    return block->flags & REGION_BY_VOID && block->size == type->old.size &&
           !vptr_rules_out(&migration->plan, block, type) && type_of(migration, block)->old.id != type->old.id &&
           site_mentions(&migration->plan, block, type) &&
           !site_mentions(&migration->plan, block, type_of(migration, block));
}

bool is_beside_a_stride(const struct migration *migration, uint64_t slot) {
    for (uint64_t at = slot - NEARBY_BYTES; at <= slot + NEARBY_BYTES; at += sizeof(uint32_t)) {
        uint32_t number = 0;
        if (at / MACHINE_PAGE_SIZE == slot / MACHINE_PAGE_SIZE &&
            (at + 3) / MACHINE_PAGE_SIZE == slot / MACHINE_PAGE_SIZE)
            memcpy(&number, (const void *)at, sizeof number);
        for (size_t i = 0; i < migration->inventory.candidates.count; i++)
            if (number == migration->inventory.candidates.items[i]->old.size)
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

static bool is_in_constants(const struct migration *migration, uint64_t address) {
    const struct mapping *mapping = mappings_find(&migration->inventory.mappings, address);
    return mapping && !mapping->anonymous && !mapping->writable;
}

static bool may_hold(const struct migration *migration, const struct region *block, const struct wire_type *type) {
    bool exact = block->size == type->old.size, by_pointer = block->flags & (REGION_BY_VOID | REGION_BY_PART);
    if (block->size < type->old.size ||
        !(type_fits(&migration->plan, type, block->size) || type->flags & WIRE_OPEN_ENDED))
        return false;
    bool is_foreign = migration->plan.sites[block->origin].kind == WIRE_SITE_FOREIGN;
    /* A vptr that the plan doesn't list still points into an image's constants. So does the function or string that
     * many blocks of C libraries begin with, which is why those are left out. */
    if (type->flags & WIRE_DYNAMIC)
        return (vptr_find(&migration->plan, load_word(block->start)) ||
                (!is_foreign && is_in_constants(migration, load_word(block->start)))) &&
               !vptr_rules_out(&migration->plan, block, type);
    if (is_foreign)
        return exact && by_pointer;
    if (!site_allows(&migration->plan, block, type))
        return block->flags & REGION_BY_CONTAINER || (exact && block->flags & REGION_BY_VOID);
    if (!by_pointer && block->flags & REGION_BY_BYTES)
        return exact && !holds_text(block);
    if (site_mentions(&migration->plan, block, type))
        return true;
    return !site_suggests_other(&migration->plan, block, type) && (exact || block->flags & REGION_BY_VOID);
}

static void check_typed_block(struct migration *migration, const struct region *block) {
    if (block->flags & REGION_CONFLICT) {
        const struct wire_type *held = type_of(migration, block);
        refuse(migration, WIRE_REFUSED_CONFLICTING_TYPES,
               held->flags & WIRE_CHANGED ? held : &migration->plan.types[block->other_type], block);
    }
    for (size_t i = 0; block->type != WIRE_NO_TYPE && i < migration->inventory.candidates.count; i++)
        if (may_extend_to(migration, block, migration->inventory.candidates.items[i]) ||
            may_be_mistaken(migration, block, migration->inventory.candidates.items[i]))
            refuse(migration, WIRE_REFUSED_AMBIGUOUS_BLOCK, migration->inventory.candidates.items[i], block);
}

static bool are_alike(const struct region *a, const struct region *b) {
    return a->size == b->size && a->flags == b->flags && a->type == b->type && a->origin == b->origin;
}

void check_typed_blocks(struct migration *migration) {
    const struct region *blocks = migration->inventory.blocks.all.items;
    migration->current = NULL;
    for (size_t i = 0; i < migration->inventory.blocks.all.count; i++)
        if (!(blocks[i].flags & REGION_DECLARED) && (!i || !are_alike(&blocks[i - 1], &blocks[i])))
            check_typed_block(migration, &blocks[i]);
}

static void check_untyped_block(struct migration *migration, struct region *block) {
    if (block->type != WIRE_NO_TYPE || block->flags & (REGION_VARIABLE | REGION_IS_ARENA | REGION_OWN) ||
        !(block->flags & (REGION_BY_VOID | REGION_BY_BYTES | REGION_BY_WORD | REGION_BY_PART)) ||
        regions_find(&migration->inventory.declared, block->start))
        return;
    for (size_t i = 0; i < migration->inventory.candidates.count; i++)
        if (may_hold(migration, block, migration->inventory.candidates.items[i]))
            refuse(migration, WIRE_REFUSED_AMBIGUOUS_BLOCK, migration->inventory.candidates.items[i], block);
}

void check_untyped_blocks(struct migration *migration) {
    migration->current = NULL;
    for (size_t i = 0; i < migration->inventory.kept.count; i++)
        check_untyped_block(migration, migration->inventory.kept.items[i]);
    /* No typed pointer leads to this moved block at the start of an arena. So the game must be finding it through the
     * arena's base address, which doesn't move. */
    const struct region *declared_blocks = migration->inventory.declared.all.items;
    for (size_t i = 0; i < migration->inventory.declared.all.count; i++)
        if ((declared_blocks[i].flags & (REGION_STARTS_ARENA | REGION_REBUILT | REGION_IN_PLACE | REGION_BY_TYPE)) ==
            (REGION_STARTS_ARENA | REGION_REBUILT))
            refuse(migration, WIRE_REFUSED_ARENA_START, type_of(migration, &declared_blocks[i]), &declared_blocks[i]);
}
