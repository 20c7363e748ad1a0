#include "patch/code/rewrite.h"

#include "base/memory.h"
#include "binary/arch/arch.h"

#include <stdlib.h>
#include <string.h>

static Elf64_Ehdr *file_header(struct rewrite *rewrite) {
    return (Elf64_Ehdr *)rewrite->file.bytes;
}

static Elf64_Shdr *header_at(struct rewrite *rewrite, size_t index) {
    return rewrite->headers.items + index;
}

static size_t next_section(const struct rewrite *rewrite) {
    return rewrite->headers.count;
}

static size_t symbol_names_index(struct rewrite *rewrite) {
    return header_at(rewrite, rewrite->object->symbol_section)->sh_link;
}

/* clang keeps both kinds of names in one table. */
static struct buffer *section_names(struct rewrite *rewrite) {
    return file_header(rewrite)->e_shstrndx == symbol_names_index(rewrite) ? &rewrite->symbol_names
                                                                           : &rewrite->section_names;
}

static Elf64_Word add_name(struct buffer *table, const char *prefix, const char *name) {
    size_t offset = table->size;
    buffer_append(table, prefix, strlen(prefix));
    buffer_append(table, name, strlen(name) + 1);
    return (Elf64_Word)offset;
}

static void copy_section(struct rewrite *rewrite, size_t index, struct buffer *copy) {
    buffer_append(copy, rewrite->file.bytes + header_at(rewrite, index)->sh_offset, header_at(rewrite, index)->sh_size);
}

/* For the large code model clang says .ltext.f, which GNU ld would make an output section of its own. */
static void use_plain_names(struct rewrite *rewrite) {
    static const char *const large[] = {".ltext", ".ldata", ".lbss", ".lrodata"};
    for (size_t i = 0; i < rewrite->object->section_count; i++) {
        const char *name = rewrite->object->sections[i].name;
        for (size_t j = 0; j < sizeof large / sizeof *large; j++) {
            if (!string_starts_with(name, large[j]))
                continue;
            header_at(rewrite, i)->sh_name = add_name(section_names(rewrite), ".", name + 2);
            header_at(rewrite, i)->sh_flags &= ~arch.large_section_flag;
        }
    }
}

void rewrite_init(struct rewrite *rewrite, const struct object *object) {
    *rewrite = (struct rewrite){.object = object};
    buffer_append(&rewrite->file, object->file.bytes, object->file.size);
    list_append(&rewrite->headers, (const Elf64_Shdr *)(object->file.bytes + file_header(rewrite)->e_shoff),
                object->section_count);
    copy_section(rewrite, symbol_names_index(rewrite), &rewrite->symbol_names);
    if (section_names(rewrite) == &rewrite->section_names)
        copy_section(rewrite, file_header(rewrite)->e_shstrndx, &rewrite->section_names);
    use_plain_names(rewrite);
}

static uint64_t append_aligned(struct rewrite *rewrite, const void *bytes, size_t size) {
    buffer_append(&rewrite->file, NULL, -rewrite->file.size % 8);
    buffer_append(&rewrite->file, bytes, size);
    return rewrite->file.size - size;
}

static void replace_section(struct rewrite *rewrite, size_t index, const struct buffer *contents) {
    header_at(rewrite, index)->sh_offset = append_aligned(rewrite, contents->bytes, contents->size);
    header_at(rewrite, index)->sh_size = contents->size;
}

void rewrite_finish(struct rewrite *rewrite, struct buffer *file) {
    replace_section(rewrite, symbol_names_index(rewrite), &rewrite->symbol_names);
    if (rewrite->section_names.size)
        replace_section(rewrite, file_header(rewrite)->e_shstrndx, &rewrite->section_names);
    uint64_t headers = append_aligned(rewrite, rewrite->headers.items, list_size(&rewrite->headers));
    file_header(rewrite)->e_shoff = headers;
    file_header(rewrite)->e_shnum = (Elf64_Half)next_section(rewrite);
    *file = rewrite->file;
    list_clear(&rewrite->headers);
    buffer_deinit(&rewrite->symbol_names);
    buffer_deinit(&rewrite->section_names);
}

unsigned char *rewrite_contents(struct rewrite *rewrite, const struct object_section *section) {
    return (unsigned char *)rewrite->file.bytes + section->header->sh_offset;
}

Elf64_Sym *rewrite_symbol(struct rewrite *rewrite, size_t index) {
    return (Elf64_Sym *)rewrite_contents(rewrite, &rewrite->object->sections[rewrite->object->symbol_section]) + index;
}

void rewrite_rename(struct rewrite *rewrite, size_t symbol, const char *name) {
    rewrite_symbol(rewrite, symbol)->st_name = add_name(&rewrite->symbol_names, "", name);
}

void rewrite_define(struct rewrite *rewrite, size_t symbol, const void *code, size_t size) {
    Elf64_Shdr header = {.sh_name = add_name(section_names(rewrite), "", ".text"),
                         .sh_type = SHT_PROGBITS,
                         .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                         .sh_offset = append_aligned(rewrite, code, size),
                         .sh_size = size,
                         .sh_addralign = 8};
    Elf64_Sym *entry = rewrite_symbol(rewrite, symbol);
    const char *name = object_symbol_name(rewrite->object, &rewrite->object->symbols[symbol]);
    entry->st_name = add_name(&rewrite->symbol_names, "live.", name);
    entry->st_shndx = (Elf64_Section)next_section(rewrite);
    list_push(&rewrite->headers, header);
}

Elf64_Rela *rewrite_relocation(struct rewrite *rewrite, const struct object_section *section, size_t index) {
    return (Elf64_Rela *)rewrite_contents(rewrite, &rewrite->object->sections[section->relocation_section]) + index;
}

void rewrite_cancel(struct rewrite *rewrite, const struct object_section *section, size_t index) {
    Elf64_Rela *relocation = rewrite_relocation(rewrite, section, index);
    *relocation = (Elf64_Rela){.r_offset = relocation->r_offset,
                               .r_info = ELF64_R_INFO(0, arch_relocation_type(RELOCATION_NONE))};
}

void rewrite_drop(struct rewrite *rewrite, const struct object_section *section) {
    header_at(rewrite, (size_t)(section - rewrite->object->sections))->sh_flags |= SHF_EXCLUDE;
}

void rewrite_keep_groups(struct rewrite *rewrite) {
    for (size_t i = 0; i < rewrite->object->section_count; i++) {
        const struct object_section *section = &rewrite->object->sections[i];
        if (section->header->sh_type == SHT_GROUP && section->header->sh_size)
            rewrite_contents(rewrite, section)[0] &= (unsigned char)~GRP_COMDAT;
    }
}

void rewrite_add_section(struct rewrite *rewrite, const char *name, size_t size,
                         const struct relocation_list *relocations) {
    Elf64_Shdr headers[] = {{.sh_name = add_name(section_names(rewrite), "", name),
                             .sh_type = SHT_PROGBITS,
                             .sh_size = size,
                             .sh_addralign = 8},
                            {.sh_type = SHT_RELA,
                             .sh_flags = SHF_INFO_LINK,
                             .sh_size = list_size(relocations),
                             .sh_link = (Elf64_Word)rewrite->object->symbol_section,
                             .sh_info = (Elf64_Word)next_section(rewrite),
                             .sh_addralign = 8,
                             .sh_entsize = sizeof(Elf64_Rela)}};
    headers[1].sh_name = add_name(section_names(rewrite), ".rela", name);
    headers[0].sh_offset = append_aligned(rewrite, NULL, size);
    headers[1].sh_offset = append_aligned(rewrite, relocations->items, list_size(relocations));
    list_append(&rewrite->headers, headers, sizeof headers / sizeof *headers);
}
