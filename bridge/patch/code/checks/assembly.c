#include "patch/code/checks/assembly.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "patch/code/compare.h"
#include "patch/code/object.h"
#include "patch/code/relocation_target.h"

static bool has_same_bytes(struct plan *plan, const struct match *match, uint64_t size) {
    const struct definition *old = match->live->current;
    struct comparison comparison = {.plan = plan, .unit = match->unit, .image = old->image};
    bool same = compare_range(&comparison, match->fresh->symbol->address, old->initial, size);
    comparison_deinit(&comparison);
    return same;
}

static size_t section_index(const struct match *match) {
    return match->unit->object->symbols[match->symbol_index].st_shndx;
}

static bool is_label(const struct match *match) {
    return match->live && !match->fresh->has_die && !match->fresh->size && !match->live->current->size;
}

/* gcc puts string literals in the same section, so a literal may begin at the label that marks the end of some data. */
static bool begins_a_literal(const struct match *label) {
    const struct object *object = label->unit->object;
    for (const struct object_section *from = object->sections; from < object->sections + object->section_count; from++)
        for (size_t i = 0; from->header->sh_addr && i < from->relocation_count; i++)
            if (object_target(object, from, &from->relocations[i]) == label->fresh->symbol->address &&
                !relocation_target_of(label->unit, from, &from->relocations[i]).match)
                return true;
    return false;
}

/* Compares the bytes from a label up to the next one. The distances between labels must stay too, since the game may
 * use one as a size. */
static bool is_same_data(struct plan *plan, const struct match *label, const Elf64_Shdr *section) {
    uint64_t address = label->fresh->symbol->address, room = section->sh_addr + section->sh_size - address;
    bool is_last = true;
    for (size_t i = 0; i < label->unit->matches.count; i++) {
        const struct match *other = label->unit->matches.items[i];
        uint64_t distance = other->fresh->symbol->address - address;
        if (!is_label(other) || section_index(other) != section_index(label) || other->live->home != label->live->home)
            continue;
        if (other->live->address - label->live->address != distance)
            return false;
        if (distance && distance <= room)
            room = distance, is_last = false;
    }
    if (is_last && room)
        room = begins_a_literal(label) ? 0 : object_extent(label->unit->object, address);
    return has_same_bytes(plan, label, room);
}

void assembly_check(struct plan *plan, const struct match *match, struct diagnostic_list *diagnostics) {
    const struct symbol *symbol = match->fresh->symbol;
    const struct object *object = match->unit->object;
    const struct object_section *section = object_section_of(object, &object->symbols[match->symbol_index]);
    bool is_generated = string_starts_with(symbol->name, "_Z") || string_starts_with(symbol->name, "__clang_");
    if (!match->live || match->fresh->has_die || is_generated || !section)
        return;
    const Elf64_Shdr *header = section->header;
    if (header->sh_flags & SHF_EXECINSTR) {
        if (!has_same_bytes(plan, match,
                            symbol->size ? symbol->size : header->sh_addr + header->sh_size - symbol->address))
            diagnostic_add(diagnostics, DIAGNOSTIC_ASSEMBLY_FUNCTION, definition_location(match->fresh),
                           "`%s` is written in assembly, and has no room for a redirection.", symbol->name);
    } else if (is_label(match) && !is_same_data(plan, match, header)) {
        diagnostic_add(diagnostics, DIAGNOSTIC_ASSEMBLY_DATA, definition_location(match->fresh),
                       "The data at the assembly label `%s` has changed, and nothing gives its size or type.",
                       symbol->name);
    }
}
