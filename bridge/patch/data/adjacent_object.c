#include "patch/data/adjacent_object.h"

#include "base/memory.h"
#include "binary/types/type.h"

#include <dwarf.h>

/* A compound literal, or a temporary that a reference keeps alive. */
static bool is_nameless_object(const struct symbol *symbol) {
    return string_starts_with(symbol->name, "__compound_literal.") ||
           string_starts_with(symbol->name, ".compoundliteral") || string_starts_with(symbol->name, "_ZGR");
}

/* Whether the symbol is a global that the game can point at, such as one of a library without debug info. Guards and
 * vtables don't count. Neither does a generation's unused copy of a variable, or the place that a variable has moved
 * away from. */
static bool is_live_global(struct program *program, struct image *module, const struct symbol *symbol,
                           uint64_t address) {
    struct resolution resolution;
    return !string_starts_with(symbol->name, "_ZGV") && !string_starts_with(symbol->name, "_ZT") &&
           program_resolve(program, module, symbol->name, &resolution) && resolution.address == address;
}

/* The size of a variable's characters if they are wide, or else 0. In C, only the name of a typedef tells. */
static uint8_t wide_character_size(Dwarf_Die die) {
    Dwarf_Attribute type;
    for (int i = 0; i < TYPE_DEPTH_LIMIT && dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &type), &die) &&
                    dwarf_tag(&die) != DW_TAG_pointer_type;
         i++) {
        const char *name = dwarf_diename(&die);
        if (string_equal(name, "wchar_t") || string_equal(name, "char32_t"))
            return 4;
        if (string_equal(name, "char16_t"))
            return 2;
    }
    return 0;
}

void adjacent_object_describe(struct program *program, const struct identity *variable, struct wire_root *wire) {
    struct image *home = variable->home;
    uint64_t end = wire->address + wire->size;
    GElf_Shdr section;
    if (variable->current->kind != DEFINITION_VARIABLE || !image_section_at(home, wire->address, &section) ||
        end >= home->bias + section.sh_addr + section.sh_size)
        return;
    const struct symbol *symbol = image_symbol_at(home, end);
    if (symbol && image_symbol_address(home, symbol) == end &&
        (is_nameless_object(symbol) || is_live_global(program, variable->current->version->unit->module, symbol, end)))
        wire->neighbour_size = symbol->size;
    else
        wire->may_precede_text = !(section.sh_flags & SHF_WRITE);
    wire->character_size = wide_character_size(variable->current->die);
}
