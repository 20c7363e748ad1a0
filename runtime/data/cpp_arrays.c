/* A std::vector's block ends in spare capacity, which holds no objects. A block from new[] begins with an array cookie,
 * a word with the number of elements, if the elements have a destructor. */
#include "data/cpp_arrays.h"

static const struct vector_bounds *find_vector(const struct inventory *inventory, const struct region *block) {
    return find_sorted(inventory->vectors.items, inventory->vectors.count, sizeof(struct vector_bounds), block->start);
}

bool is_vector_storage(const struct inventory *inventory, const struct region *block) {
    return find_vector(inventory, block) != NULL;
}

uint64_t size_in_use(const struct inventory *inventory, const struct region *block) {
    const struct vector_bounds *vector = find_vector(inventory, block);
    return vector && vector->end - block->start < block->size ? vector->end - block->start : block->size;
}

bool cookie_cut_off(struct region *block, const struct wire_type *type, uint64_t address) {
    uint64_t size = block->size - sizeof(uint64_t);
    if (!(type->flags & WIRE_HAD_DESTRUCTOR) || !(type->flags & WIRE_CHANGED) ||
        address != block->start + sizeof(uint64_t) || block->type != WIRE_NO_TYPE ||
        block->flags & (REGION_VARIABLE | REGION_DECLARED | REGION_IS_ARENA | REGION_AFTER_COOKIE) ||
        type->alignment > sizeof(uint64_t) || size % type->old.size || load_word(block->start) != size / type->old.size)
        return false;
    block->start = address;
    block->size = size;
    block->flags |= REGION_AFTER_COOKIE;
    return true;
}

void cookie_check_pointer(struct migration *migration, uint64_t address) {
    const struct region *block = regions_find(&migration->inventory.blocks, address + sizeof(uint64_t));
    if (block && block->flags & REGION_AFTER_COOKIE && !migration->lenient)
        refuse(migration, WIRE_REFUSED_CONFLICTING_TYPES, type_of(migration, block), block);
}

void cookie_check_block(struct migration *migration, const struct region *block) {
    const struct wire_type *type = type_of(migration, block);
    bool has_cookie = block->flags & REGION_AFTER_COOKIE, needs_cookie = type->flags & WIRE_HAS_DESTRUCTOR;
    bool may_be_from_new = !(type->flags & WIRE_HAD_DESTRUCTOR) && is_inferred_array(migration, block) &&
                           migration->plan.sites[block->origin].kind != WIRE_SITE_PLAIN &&
                           !is_vector_storage(&migration->inventory, block);
    if (has_cookie ? !needs_cookie || type->alignment > sizeof(uint64_t) : needs_cookie && may_be_from_new)
        refuse(migration, WIRE_REFUSED_ARRAY_FROM_NEW, type, block);
}
