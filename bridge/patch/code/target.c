/* The assembler writes a reference to a static as its section plus an offset. Since each variable has a section to
 * itself, the section alone tells which is meant, even where the offset lies outside it, as in `table[i - 1]`. In code
 * only a function's entry is the function: the rest are labels, which jump tables point at. */
#include "patch/code/target.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/program/program.h"

#include <stdlib.h>
#include <string.h>

bool match_is_bound(const struct match *match) {
    return match->live && !match->moves && !match->by_itself;
}

struct target target_of(const struct planned_unit *unit, const struct object_section *section,
                        const Elf64_Rela *relocation) {
    const struct object *object = unit->object;
    size_t index = ELF64_R_SYM(relocation->r_info);
    const Elf64_Sym *symbol = &object->symbols[index];
    uint64_t address = object_target(object, section, relocation);
    const char *name = object_symbol_name(object, symbol);
    bool is_overridden = ELF64_ST_BIND(symbol->st_info) == STB_WEAK && !unit->by_symbol[index] && !strchr(name, '.');
    if (index && (symbol->st_shndx == SHN_UNDEF || is_overridden))
        return (struct target){.undefined = name, .offset = (int64_t)(address - symbol->st_value)};

    const struct object_section *home = object_section_of(object, symbol);
    struct match *match = unit->by_symbol[index];
    if (!match && home && home->header->sh_addr) {
        bool is_code = home->header->sh_flags & SHF_EXECINSTR;
        bool is_section = ELF64_ST_TYPE(symbol->st_info) == STT_SECTION;
        const struct symbol *covering = is_code || !is_section ? NULL : image_symbol_at(object->image, address);
        match = map_get(&unit->by_address, covering ? covering->address : is_section ? address : symbol->st_value);
        /* A label of no size, such as one that ends some data in assembly, only shares its address with a literal. */
        if (match && is_section && !is_code && !match->fresh->size && !match->fresh->has_die)
            match = NULL;
    }
    return (struct target){
        .match = match, .offset = match ? (int64_t)(address - match->fresh->symbol->address) : 0, .address = address};
}

struct match *plan_external(const struct plan *plan, const struct image *module, const char *name, bool anywhere) {
    const struct match_list *all = map_get(&plan->externals, name);
    struct match *found = NULL;
    for (size_t i = 0; all && i < all->count; i++) {
        struct match *match = all->items[i];
        bool fits = match->unit->unit->module == module || (anywhere && !match->fresh->symbol->hidden);
        if (fits && (!found || (definition_is_shared(found->fresh) && !definition_is_shared(match->fresh))))
            found = match;
    }
    return found;
}

struct match *match_guarded_by(const struct match *guard) {
    if (!string_starts_with(guard->fresh->key, "_ZGV"))
        return NULL;
    const char *rest = guard->fresh->key + strlen("_ZGV");
    char *name = string_format("_Z%s", rest);
    struct match *match = map_get(&guard->unit->by_key, name);
    free(name);
    /* Outside namespaces, a variable's own name is not mangled. */
    return match ? match : map_get(&guard->unit->by_key, rest + strspn(rest, "0123456789"));
}

struct match *match_guard_of(const struct match *variable) {
    const char *key = variable->fresh->key;
    char *name =
        string_starts_with(key, "_Z") ? string_format("_ZGV%s", key + 2) : string_format("_ZGV%zu%s", strlen(key), key);
    struct match *match = map_get(&variable->unit->by_key, name);
    free(name);
    return match;
}

struct location location_of_relocation(const struct planned_unit *unit, const struct object_section *section,
                                       const Elf64_Rela *relocation) {
    uint64_t address = section->header->sh_addr + relocation->r_offset;
    struct location location = location_of_address(unit->object->image, address);
    if (location.file && location.line)
        return location;
    const struct symbol *holder = image_symbol_at(unit->object->image, address);
    const struct match *match = holder ? map_get(&unit->by_address, holder->address) : NULL;
    return match ? definition_location(match->fresh) : (struct location){.file = unit->unit->file};
}
