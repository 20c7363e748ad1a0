/* The assembler writes a reference to a static as its section plus an offset. Each variable has a section to itself
 * (-fdata-sections), so the section alone tells which variable is meant, even where the offset lies outside the
 * variable, as in `table[i - 1]`. In a code section, only a function's entry counts as the function. Other addresses
 * there are labels, which jump tables point at. */
#include "patch/code/relocation_target.h"

#include "binary/dwarf/location.h"
#include "binary/program/version.h"
#include "patch/code/match_index.h"

#include <string.h>

struct relocation_target relocation_target_of(const struct planned_unit *unit, const struct object_section *section,
                                              const Elf64_Rela *relocation) {
    const struct object *object = unit->object;
    size_t index = ELF64_R_SYM(relocation->r_info);
    const Elf64_Sym *symbol = &object->symbols[index];
    uint64_t address = object_target(object, section, relocation);
    const char *name = object_symbol_name(object, symbol);
    bool is_overridden =
        ELF64_ST_BIND(symbol->st_info) == STB_WEAK && !match_index_by_symbol(unit->index, index) && !strchr(name, '.');
    if (index && (symbol->st_shndx == SHN_UNDEF || is_overridden))
        return (struct relocation_target){.undefined = name, .offset = (int64_t)(address - symbol->st_value)};

    const struct object_section *home = object_section_of(object, symbol);
    struct match *match = match_index_by_symbol(unit->index, index);
    if (!match && home && home->header->sh_addr) {
        bool is_code = home->header->sh_flags & SHF_EXECINSTR;
        bool is_section = ELF64_ST_TYPE(symbol->st_info) == STT_SECTION;
        const struct symbol *covering = is_code || !is_section ? NULL : image_symbol_at(object->image, address);
        match = match_index_by_address(unit->index, covering     ? covering->address
                                                    : is_section ? address
                                                                 : symbol->st_value);
        /* A label of no size, such as one that ends some data in assembly, only shares its address with a literal. */
        if (match && is_section && !is_code && !match->fresh->size && !match->fresh->has_die)
            match = NULL;
    }
    return (struct relocation_target){
        .match = match, .offset = match ? (int64_t)(address - match->fresh->symbol->address) : 0, .address = address};
}

struct location location_of_relocation(const struct planned_unit *unit, const struct object_section *section,
                                       const Elf64_Rela *relocation) {
    uint64_t address = section->header->sh_addr + relocation->r_offset;
    struct location location = location_of_address(unit->object->image, address);
    if (location.file && location.line)
        return location;
    const struct symbol *holder = image_symbol_at(unit->object->image, address);
    const struct match *match = holder ? match_index_by_address(unit->index, holder->address) : NULL;
    return match ? definition_location(match->fresh) : (struct location){.file = unit->unit->file};
}
