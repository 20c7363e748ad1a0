/* The parts are taken from a queue, since recursion is what the depth limit avoids. The hash leaves out what DWARF 4
 * and 5 spell differently. */
#include "binary/types/digest.h"

#include "base/map.h"
#include "base/memory.h"
#include "binary/dwarf/die.h"

#include <dwarf.h>
#include <string.h>

struct digest {
    uint64_t hash;
    struct die_list queue;
    struct number_set queued;
};

static void add_facts(struct digest *digest, Dwarf_Die *die) {
    static const unsigned names[] = {DW_AT_bit_size, DW_AT_encoding,  DW_AT_const_value,         DW_AT_upper_bound,
                                     DW_AT_count,    DW_AT_byte_size, DW_AT_data_member_location};
    /* Only DWARF 4 gives a bit-field the last two of those attributes. */
    size_t count = sizeof names / sizeof *names - (dwarf_hasattr(die, DW_AT_bit_size) ? 2 : 0);
    const char *name = dwarf_diename(die);
    digest->hash = memory_hash(digest->hash + (uint64_t)dwarf_tag(die), name, name ? strlen(name) : 0);
    for (size_t i = 0; i < count; i++) {
        uint64_t value = die_number(die, names[i], 0);
        digest->hash = memory_hash(digest->hash, &value, sizeof value);
    }
}

static void add_type_of(struct digest *digest, Dwarf_Die *holder) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (!dwarf_formref_die(dwarf_attr(holder, DW_AT_type, &attribute), &type) || dwarf_peel_type(&type, &type) != 0)
        return;
    add_facts(digest, &type);
    if (set_contains(&digest->queued, (uintptr_t)type.addr))
        return;
    set_add(&digest->queued, (uintptr_t)type.addr);
    list_push(&digest->queue, type);
}

static void add_parts(struct digest *digest, Dwarf_Die *type) {
    Dwarf_Die part;
    if (dwarf_tag(type) == DW_TAG_array_type)
        add_type_of(digest, type);
    for (int end = dwarf_child(type, &part); !end; end = dwarf_siblingof(&part, &part)) {
        int tag = dwarf_tag(&part);
        bool is_held = (tag == DW_TAG_member && !dwarf_hasattr(&part, DW_AT_declaration)) || tag == DW_TAG_inheritance;
        if (is_held || tag == DW_TAG_enumerator || tag == DW_TAG_subrange_type)
            add_facts(digest, &part);
        if (is_held)
            add_type_of(digest, &part);
    }
}

uint64_t type_digest(const Dwarf_Die *die) {
    struct digest digest = {0};
    list_push(&digest.queue, *die);
    for (size_t i = 0; i < digest.queue.count; i++) {
        Dwarf_Die type = digest.queue.items[i];
        add_parts(&digest, &type);
    }
    list_clear(&digest.queue);
    set_clear(&digest.queued);
    return digest.hash | 1;
}
