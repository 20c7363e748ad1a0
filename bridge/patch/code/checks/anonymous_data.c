#include "patch/code/checks/anonymous_data.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "patch/code/object.h"
#include "patch/code/relocation_target.h"

#include <dwarf.h>

static bool is_writable(const struct object_section *section) {
    return section && section->header->sh_flags & SHF_WRITE;
}

/* Whether a pointer variable leads to data that may be written. A const anywhere past the first pointer makes it
 * constant, so that a table of `const char *` counts as constant too. */
static bool points_at_mutable(Dwarf_Die die) {
    Dwarf_Attribute type;
    bool is_past_pointer = false;
    for (int i = 0; i < TYPE_DEPTH_LIMIT && dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &type), &die);
         i++) {
        int tag = dwarf_tag(&die);
        if (is_past_pointer && tag == DW_TAG_const_type)
            return false;
        is_past_pointer |= tag == DW_TAG_pointer_type;
    }
    return is_past_pointer;
}

/* The compound literal that a pointer is initialized with, if it is in a writable section; otherwise null. */
static const struct symbol *find_literal(const struct match *pointer, struct object_section *section) {
    const struct object *object = pointer->unit->object;
    uint64_t offset = pointer->fresh->symbol->address - section->header->sh_addr;
    size_t count;
    const Elf64_Rela *const *relocation = object_relocations(section, offset, offset + 1, &count);
    struct relocation_target target =
        count ? relocation_target_of(pointer->unit, section, *relocation) : (struct relocation_target){0};
    return target.address && !target.match && is_writable(object_section_at(object, target.address))
               ? image_symbol_at(object->image, target.address)
               : NULL;
}

static bool is_used_by_code(const struct object *object, const struct symbol *literal) {
    for (const struct object_section *code = object->sections; code < object->sections + object->section_count; code++)
        for (size_t i = 0; code->header->sh_flags & SHF_EXECINSTR && i < code->relocation_count; i++)
            if (object_target(object, code, &code->relocations[i]) - literal->address < literal->size)
                return true;
    return false;
}

void anonymous_data_check(const struct match *match, struct types *types, struct diagnostic_list *diagnostics) {
    struct definition *fresh = match->fresh;
    const struct object *object = match->unit->object;
    struct object_section *section = object_section_of(object, &object->symbols[match->symbol_index]);
    if (!fresh->has_die) { /* a structured binding, or an anonymous union */
        if (match->moves && is_writable(section) && !string_starts_with(fresh->key, "_ZT") &&
            !string_starts_with(fresh->key, "_ZG"))
            diagnostic_add(diagnostics, DIAGNOSTIC_NAMELESS_STATE, definition_location(fresh),
                           "`%s` changes size, but the debug info doesn't describe it.", fresh->name);
        return;
    }
    /* Each generation has its own literals. That does no harm while code gets at them through the live pointer. */
    const struct symbol *literal = section && fresh->size == sizeof(uint64_t) ? find_literal(match, section) : NULL;
    if (literal && types_of(types, &fresh->die)->kind == TYPE_POINTER && points_at_mutable(fresh->die) &&
        is_used_by_code(object, literal))
        diagnostic_add(diagnostics, DIAGNOSTIC_NAMELESS_STATE, definition_location(fresh),
                       "New code would use a fresh copy of the compound literal that `%s` points at. If nothing writes "
                       "there, point at const.",
                       fresh->name);
}
