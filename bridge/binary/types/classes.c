/* Debug info gives the place of a virtual base only as a way to look it up in an object's vtable. In a complete object
 * the virtual bases follow all else, in the order of a walk through the bases, so the places are worked out here. The
 * places are trusted only if they add up to the class's size. */
#include "binary/types/classes.h"

#include "base/memory.h"

#include <dwarf.h>
#include <stdlib.h>

static uint64_t round_up(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/* Where the data of a base class ends. A plain struct keeps its padding, but debug info doesn't say which are plain. */
static uint64_t end_of_data(const struct type *type, bool padded) {
    uint64_t end = type->cpp.has_vptr ? 8 : 0;
    for (const struct member *member = type->members; member < type->members + type->member_count; member++) {
        uint64_t size = member->is_base    ? end_of_data(member->type, padded)
                        : member->bit_size ? (member->bit_offset + member->bit_size + 7) / 8
                                           : member->type->size;
        if (!member->is_virtual && size && member->offset + size > end)
            end = member->offset + size;
    }
    return end && padded && !type->cpp.has_vptr ? type->size : end;
}

static void list_virtual_bases(const struct type *type, struct member_value_list *found) {
    for (const struct member *base = type->members; base < type->members + type->member_count; base++) {
        bool is_new = base->is_virtual;
        for (size_t i = 0; i < found->count; i++)
            is_new &= !found->items[i].is_virtual || found->items[i].type != base->type;
        if (is_new)
            list_push(found, *base);
        if (base->is_base && (is_new || !base->is_virtual))
            list_virtual_bases(base->type, found);
    }
}

static bool is_wholly_known(const struct type *type) {
    for (size_t i = 0; i < type->member_count; i++)
        if (type->members[i].type->incomplete || (type->members[i].is_base && !is_wholly_known(type->members[i].type)))
            return false;
    return !type->cpp.has_unplaced_bases;
}

/* ---- Virtual bases that are only a vptr, and share it with a class that derives from them ---- */

bool type_is_only_vptr(const struct type *type) {
    return type->cpp.has_vptr && end_of_data(type, false) == 8;
}

static const struct type *shared_base_of(const struct type *type);

/* Whether some base of the class already shares its vptr with `shared`. */
static bool is_taken(const struct type *type, const struct type *shared) {
    for (const struct member *base = type->members; base < type->members + type->member_count; base++)
        if (base->is_base && (shared_base_of(base->type) == shared || is_taken(base->type, shared)))
            return true;
    return false;
}

/* The ABI's primary base, if that is a virtual one. */
static const struct type *shared_base_of(const struct type *type) {
    const struct type *first = NULL;
    for (const struct member *base = type->members; base < type->members + type->member_count; base++) {
        if (base->is_base && !base->is_virtual && base->type->cpp.has_vptr)
            return NULL;
        if (!base->is_virtual || !type_is_only_vptr(base->type))
            continue;
        if (!is_taken(type, base->type))
            return base->type;
        first = first ? first : base->type;
    }
    return first;
}

/* Counts the parts at and below `offset` that would share their vptr with `shared`, and tells where the first is. */
static size_t find_sharers(const struct type *type, uint64_t offset, const struct type *shared, uint64_t *first) {
    size_t count = 0;
    for (size_t i = type->member_count; i-- > 0;)
        if (type->members[i].is_base && !type->members[i].is_virtual)
            count += find_sharers(type->members[i].type, offset + type->members[i].offset, shared, first);
    if (shared_base_of(type) != shared)
        return count;
    *first = offset;
    return count + 1;
}

/* Places a base where its first sharer is. False if a virtual base would share with it too, since the order between
 * the two is not known here. */
static bool place_shared(const struct type *type, struct member *shared) {
    uint64_t ignored;
    find_sharers(type, 0, shared->type, &shared->offset);
    for (const struct member *base = type->members; base < type->members + type->member_count; base++)
        if (base->is_virtual && find_sharers(base->type, 0, shared->type, &ignored))
            return false;
    return true;
}

void type_place_virtual_bases(struct type *type) {
    struct member_value_list all = {0};
    for (size_t i = 0; i < type->member_count; i++)
        if (!type->members[i].is_virtual)
            list_push(&all, type->members[i]);
    size_t first = all.count;
    list_virtual_bases(type, &all);
    free(type->members);
    type->members = all.items;
    type->member_count = all.count;

    uint64_t unpadded_end = end_of_data(type, false), padded_end = end_of_data(type, true);
    bool is_sure = true;
    for (struct member *base = type->members + first; base < type->members + type->member_count; base++) {
        uint64_t size = end_of_data(base->type, false);
        base->offset = size ? round_up(unpadded_end, base->type->alignment) : 0;
        if (!size)
            continue;
        if (shared_base_of(type) == base->type || is_taken(type, base->type)) {
            is_sure &= place_shared(type, base);
            continue;
        }
        is_sure &= base->offset == round_up(padded_end, base->type->alignment) && base->type->alignment <= 8;
        unpadded_end = base->offset + size;
        padded_end = base->offset + end_of_data(base->type, true);
    }
    type->cpp.has_unplaced_bases =
        first < type->member_count &&
        !(is_sure && is_wholly_known(type) && round_up(unpadded_end, type->alignment) == type->size);
}

/* ---- Virtual functions ---- */

/* A virtual function's index in the vtable. Compilers don't tell a destructor's, but that can't change without shifting
 * another function. */
static bool read_slot(Dwarf_Die *method, uint64_t *slot) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(method, DW_AT_vtable_elem_location, &attribute) || !dwarf_diename(method) ||
        dwarf_diename(method)[0] == '~' || dwarf_getlocation(&attribute, &operations, &count) != 0 || count != 1)
        return false;
    *slot = operations->number;
    return true;
}

static const char *linkage_name(Dwarf_Die *method) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(method, DW_AT_linkage_name, &attribute));
}

/* Whether the class, or a base that it inherits the slot from, has the function `wanted` in that slot. */
static bool has_in_slot(const struct type *type, Dwarf_Die *wanted, uint64_t wanted_slot, bool is_inherited) {
    Dwarf_Die method = type->die;
    uint64_t slot;
    for (int end = dwarf_child(&method, &method); !end; end = dwarf_siblingof(&method, &method))
        if (read_slot(&method, &slot) && slot == wanted_slot)
            return string_equal(dwarf_diename(&method), dwarf_diename(wanted)) &&
                   (is_inherited || string_equal(linkage_name(&method), linkage_name(wanted)));
    for (const struct member *base = type->members; base < type->members + type->member_count; base++)
        if (base->is_base && (!base->offset || (base->is_virtual && type->cpp.has_unplaced_bases)) &&
            has_in_slot(base->type, wanted, wanted_slot, true))
            return true;
    return type->incomplete;
}

static bool has_virtuals_of(const struct type *type, const struct type *other) {
    Dwarf_Die method = other->die;
    uint64_t slot;
    for (int end = dwarf_child(&method, &method); !end; end = dwarf_siblingof(&method, &method))
        if (read_slot(&method, &slot) && !has_in_slot(type, &method, slot, false))
            return false;
    return true;
}

bool type_same_virtuals(const struct type *a, const struct type *b) {
    return a == b || !a->cpp.has_vptr || !b->cpp.has_vptr || (has_virtuals_of(a, b) && has_virtuals_of(b, a));
}
