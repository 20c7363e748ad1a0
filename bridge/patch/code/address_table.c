#include "patch/code/address_table.h"

#include "patch/code/cpp/startup.h"

#include <string.h>

static const char section_name[] = ".debug_graft";

static void add_entry(struct relocation_list *entries, Elf64_Rela entry) {
    entry.r_offset = entries->count * sizeof(uint64_t);
    list_push(entries, entry);
}

void address_table_add(const struct planned_unit *unit, struct object_editor *editor) {
    struct relocation_list entries = {0};
    for (size_t i = 0; i < startup_call_count(unit); i++)
        add_entry(&entries, *startup_call_entry(unit, i));
    for (size_t i = 0; i < unit->matches.count; i++) {
        const struct match *match = unit->matches.items[i];
        unsigned type = arch_relocation_type(match->fresh->kind == DEFINITION_THREAD_LOCAL ? RELOCATION_TLS_BLOCK_OFFSET
                                                                                           : RELOCATION_ADDRESS);
        add_entry(&entries, (Elf64_Rela){.r_info = ELF64_R_INFO(match->symbol_index, type)});
    }
    object_editor_add_section(editor, section_name, entries.count * sizeof(uint64_t), &entries);
    list_clear(&entries);
}

static uint64_t read_entry(const Elf_Data *table, size_t index) {
    uint64_t address;
    memcpy(&address, (const char *)table->d_buf + index * sizeof address, sizeof address);
    return address;
}

static void locate_definition(struct definition *fresh, struct image *generation, uint64_t address) {
    fresh->image = generation;
    if (fresh->kind == DEFINITION_THREAD_LOCAL)
        fresh->initial = image_tls_template(generation, address);
    else
        fresh->initial = fresh->address = generation->bias + address;
}

bool address_table_read(struct plan *plan) {
    Elf_Data *table = elf_rawdata(image_section(plan->image, section_name), NULL);
    size_t count = table ? table->d_size / sizeof(uint64_t) : 0, next = 0;
    for (size_t i = 0; i < plan->units.count; i++) {
        struct planned_unit *unit = plan->units.items[i];
        size_t call_count = startup_call_count(unit);
        if (call_count + unit->matches.count > count - next)
            return false;
        for (size_t j = 0; table && j < call_count; j++) {
            uint64_t address = read_entry(table, next++);
            startup_locate_call(unit, j, address ? plan->image->bias + address : 0);
        }
        for (size_t j = 0; table && j < unit->matches.count; j++)
            locate_definition(unit->matches.items[j]->fresh, plan->image, read_entry(table, next++));
    }
    return true;
}
