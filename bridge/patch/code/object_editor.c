#include "patch/code/object_editor.h"

#include "base/memory.h"
#include "binary/arch/arch.h"

#include <stdlib.h>
#include <string.h>

static Elf64_Ehdr *file_header(struct object_editor *editor) {
    return (Elf64_Ehdr *)editor->file.bytes;
}

static Elf64_Shdr *header_at(struct object_editor *editor, size_t index) {
    return editor->headers.items + index;
}

static size_t next_section(const struct object_editor *editor) {
    return editor->headers.count;
}

static size_t symbol_names_index(struct object_editor *editor) {
    return header_at(editor, editor->object->symbol_section)->sh_link;
}

/* clang keeps the names of sections and of symbols in one table. */
static struct buffer *section_names(struct object_editor *editor) {
    return file_header(editor)->e_shstrndx == symbol_names_index(editor) ? &editor->symbol_names
                                                                         : &editor->section_names;
}

static Elf64_Word add_name(struct buffer *table, const char *prefix, const char *name) {
    size_t offset = table->size;
    buffer_append(table, prefix, strlen(prefix));
    buffer_append(table, name, strlen(name) + 1);
    return (Elf64_Word)offset;
}

static void copy_section(struct object_editor *editor, size_t index, struct buffer *copy) {
    buffer_append(copy, editor->file.bytes + header_at(editor, index)->sh_offset, header_at(editor, index)->sh_size);
}

/* For the large code model clang names a section .ltext.f rather than .text.f. GNU ld would make each of those an
 * output section of its own. */
static void use_plain_names(struct object_editor *editor) {
    static const char *const large[] = {".ltext", ".ldata", ".lbss", ".lrodata"};
    for (size_t i = 0; i < editor->object->section_count; i++) {
        const char *name = editor->object->sections[i].name;
        for (size_t j = 0; j < sizeof large / sizeof *large; j++) {
            if (!string_starts_with(name, large[j]))
                continue;
            header_at(editor, i)->sh_name = add_name(section_names(editor), ".", name + 2);
            header_at(editor, i)->sh_flags &= ~arch.large_section_flag;
        }
    }
}

void object_editor_init(struct object_editor *editor, const struct object *object) {
    *editor = (struct object_editor){.object = object};
    buffer_append(&editor->file, object->file.bytes, object->file.size);
    list_append(&editor->headers, (const Elf64_Shdr *)(object->file.bytes + file_header(editor)->e_shoff),
                object->section_count);
    copy_section(editor, symbol_names_index(editor), &editor->symbol_names);
    if (section_names(editor) == &editor->section_names)
        copy_section(editor, file_header(editor)->e_shstrndx, &editor->section_names);
    use_plain_names(editor);
}

static uint64_t append_aligned(struct object_editor *editor, const void *bytes, size_t size) {
    buffer_append(&editor->file, NULL, -editor->file.size % 8);
    buffer_append(&editor->file, bytes, size);
    return editor->file.size - size;
}

static void replace_section(struct object_editor *editor, size_t index, const struct buffer *contents) {
    header_at(editor, index)->sh_offset = append_aligned(editor, contents->bytes, contents->size);
    header_at(editor, index)->sh_size = contents->size;
}

void object_editor_finish(struct object_editor *editor, struct buffer *file) {
    replace_section(editor, symbol_names_index(editor), &editor->symbol_names);
    if (editor->section_names.size)
        replace_section(editor, file_header(editor)->e_shstrndx, &editor->section_names);
    uint64_t headers = append_aligned(editor, editor->headers.items, list_size(&editor->headers));
    file_header(editor)->e_shoff = headers;
    file_header(editor)->e_shnum = (Elf64_Half)next_section(editor);
    *file = editor->file;
    list_clear(&editor->headers);
    buffer_deinit(&editor->symbol_names);
    buffer_deinit(&editor->section_names);
}

unsigned char *object_editor_contents(struct object_editor *editor, const struct object_section *section) {
    return (unsigned char *)editor->file.bytes + section->header->sh_offset;
}

Elf64_Sym *object_editor_symbol(struct object_editor *editor, size_t index) {
    return (Elf64_Sym *)object_editor_contents(editor, &editor->object->sections[editor->object->symbol_section]) +
           index;
}

void object_editor_rename(struct object_editor *editor, size_t symbol, const char *name) {
    object_editor_symbol(editor, symbol)->st_name = add_name(&editor->symbol_names, "", name);
}

void object_editor_define(struct object_editor *editor, size_t symbol, const void *code, size_t size) {
    Elf64_Shdr header = {.sh_name = add_name(section_names(editor), "", ".text"),
                         .sh_type = SHT_PROGBITS,
                         .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                         .sh_offset = append_aligned(editor, code, size),
                         .sh_size = size,
                         .sh_addralign = 8};
    Elf64_Sym *entry = object_editor_symbol(editor, symbol);
    const char *name = object_symbol_name(editor->object, &editor->object->symbols[symbol]);
    entry->st_name = add_name(&editor->symbol_names, "live.", name);
    entry->st_shndx = (Elf64_Section)next_section(editor);
    list_push(&editor->headers, header);
}

Elf64_Rela *object_editor_relocation(struct object_editor *editor, const struct object_section *section, size_t index) {
    return (Elf64_Rela *)object_editor_contents(editor, &editor->object->sections[section->relocation_section]) + index;
}

void object_editor_cancel(struct object_editor *editor, const struct object_section *section, size_t index) {
    Elf64_Rela *relocation = object_editor_relocation(editor, section, index);
    *relocation = (Elf64_Rela){.r_offset = relocation->r_offset,
                               .r_info = ELF64_R_INFO(0, arch_relocation_type(RELOCATION_NONE))};
}

void object_editor_drop(struct object_editor *editor, const struct object_section *section) {
    header_at(editor, (size_t)(section - editor->object->sections))->sh_flags |= SHF_EXCLUDE;
}

void object_editor_keep_groups(struct object_editor *editor) {
    for (size_t i = 0; i < editor->object->section_count; i++) {
        const struct object_section *section = &editor->object->sections[i];
        if (section->header->sh_type == SHT_GROUP && section->header->sh_size)
            object_editor_contents(editor, section)[0] &= (unsigned char)~GRP_COMDAT;
    }
}

void object_editor_add_section(struct object_editor *editor, const char *name, size_t size,
                               const struct relocation_list *relocations) {
    Elf64_Shdr headers[] = {{.sh_name = add_name(section_names(editor), "", name),
                             .sh_type = SHT_PROGBITS,
                             .sh_size = size,
                             .sh_addralign = 8},
                            {.sh_type = SHT_RELA,
                             .sh_flags = SHF_INFO_LINK,
                             .sh_size = list_size(relocations),
                             .sh_link = (Elf64_Word)editor->object->symbol_section,
                             .sh_info = (Elf64_Word)next_section(editor),
                             .sh_addralign = 8,
                             .sh_entsize = sizeof(Elf64_Rela)}};
    headers[1].sh_name = add_name(section_names(editor), ".rela", name);
    headers[0].sh_offset = append_aligned(editor, NULL, size);
    headers[1].sh_offset = append_aligned(editor, relocations->items, list_size(relocations));
    list_append(&editor->headers, headers, sizeof headers / sizeof *headers);
}
