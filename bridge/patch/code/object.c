#include "patch/code/object.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_ADDRESS = 0x1000,
    GAP = 64 /* so that the end of one section is not the start of the next */
};

static bool fits_within(size_t file_size, uint64_t offset, uint64_t size, uint64_t alignment) {
    return offset <= file_size && size <= file_size - offset && offset % alignment == 0;
}

static bool is_string_table(const char *bytes, const Elf64_Shdr *header) {
    return header->sh_type == SHT_STRTAB && header->sh_size && !bytes[header->sh_offset + header->sh_size - 1];
}

struct extent {
    uint64_t offset, size;
};

static int compare_extents(const void *left, const void *right) {
    const struct extent *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Relocating changes sections in place. If two overlapped, that could change bytes which have been validated
 * already. */
static bool has_overlap(const Elf64_Ehdr *head, const Elf64_Shdr *headers) {
    struct extent *extents = memory_resize(NULL, (size_t)head->e_shnum + 2, sizeof *extents);
    size_t count = 0;
    extents[count++] = (struct extent){0, sizeof *head};
    extents[count++] = (struct extent){head->e_shoff, head->e_shnum * sizeof *headers};
    for (size_t i = 0; i < head->e_shnum; i++)
        if (headers[i].sh_type != SHT_NOBITS && headers[i].sh_size)
            extents[count++] = (struct extent){headers[i].sh_offset, headers[i].sh_size};
    qsort(extents, count, sizeof *extents, compare_extents);
    bool overlaps = false;
    for (size_t i = 1; i < count; i++)
        overlaps |= extents[i].offset - extents[i - 1].offset < extents[i - 1].size;
    free(extents);
    return overlaps;
}

static const char *read_sections(struct object *object, char *bytes, size_t size) {
    const Elf64_Ehdr *head = (const Elf64_Ehdr *)bytes;
    if (size < sizeof *head || memcmp(bytes, ELFMAG, SELFMAG) != 0 || head->e_ident[EI_CLASS] != ELFCLASS64 ||
        head->e_type != ET_REL || head->e_shentsize != sizeof(Elf64_Shdr))
        return "it is not a 64-bit ELF object";
    if (!head->e_shnum || head->e_shnum > SHN_LORESERVE - 8)
        return "it has more than 65,000 sections";
    if (!fits_within(size, head->e_shoff, head->e_shnum * sizeof(Elf64_Shdr), 8) || head->e_shstrndx >= head->e_shnum)
        return "its section headers are cut off";
    Elf64_Shdr *headers = (Elf64_Shdr *)(bytes + head->e_shoff);
    object->section_count = head->e_shnum;
    object->sections = memory_alloc(object->section_count * sizeof *object->sections);
    uint64_t address = FIRST_ADDRESS;
    for (size_t i = 0; i < object->section_count; i++) {
        Elf64_Shdr *header = &headers[i];
        unsigned alignment = header->sh_type == SHT_RELA || header->sh_type == SHT_SYMTAB ? 8 : 1;
        if ((header->sh_type != SHT_NOBITS && !fits_within(size, header->sh_offset, header->sh_size, alignment)) ||
            header->sh_size >> 40)
            return "a section is cut off";
        object->sections[i].header = header;
        header->sh_addr = header->sh_flags & SHF_ALLOC ? address : 0;
        if (header->sh_addr)
            list_push(&object->placed, &object->sections[i]);
        address += header->sh_flags & SHF_ALLOC ? (header->sh_size + GAP + GAP) / GAP * GAP : 0;
    }
    if (has_overlap(head, headers))
        return "its sections overlap";
    const Elf64_Shdr *names = &headers[head->e_shstrndx];
    for (size_t i = 0; i < object->section_count; i++) {
        if (!is_string_table(bytes, names) || headers[i].sh_name >= names->sh_size)
            return "a section has no name";
        object->sections[i].name = bytes + names->sh_offset + headers[i].sh_name;
    }
    return NULL;
}

static const char *read_symbols(struct object *object, char *bytes) {
    for (size_t i = 0; i < object->section_count; i++)
        if (object->sections[i].header->sh_type == SHT_SYMTAB)
            object->symbol_section = i;
    const Elf64_Shdr *table = object->sections[object->symbol_section].header;
    if (!object->symbol_section || table->sh_link >= object->section_count ||
        !is_string_table(bytes, object->sections[table->sh_link].header))
        return "it has no symbol table";
    const Elf64_Shdr *names = object->sections[table->sh_link].header;
    Elf64_Sym *symbols = (Elf64_Sym *)(bytes + table->sh_offset);
    object->symbols = symbols;
    object->symbol_count = table->sh_size / sizeof *symbols;
    object->names = bytes + names->sh_offset;
    for (Elf64_Sym *symbol = symbols; symbol < symbols + object->symbol_count; symbol++) {
        const struct object_section *section = object_section_of(object, symbol);
        if (symbol->st_name >= names->sh_size ||
            (section && !fits_within(section->header->sh_size, symbol->st_value, symbol->st_size, 1)))
            return "a symbol lies outside its section";
        if (!section && symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE)
            return "a symbol's section is missing";
        if (ELF64_ST_TYPE(symbol->st_info) == STT_SECTION && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL)
            return "a section's symbol is not local";
        symbol->st_value += section ? section->header->sh_addr : 0;
    }
    return NULL;
}

/* In debug info every relocation is S + A. */
static void relocate_debug_info(const struct object *object, char *contents, const Elf64_Rela *relocation) {
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    uint64_t value = object->symbols[ELF64_R_SYM(relocation->r_info)].st_value + (uint64_t)relocation->r_addend;
    memcpy(contents + relocation->r_offset, &value, arch_relocation(type).size);
}

static const char *read_relocations(struct object *object, char *bytes) {
    for (size_t i = 0; i < object->section_count; i++) {
        const Elf64_Shdr *header = object->sections[i].header;
        if (header->sh_type != SHT_RELA)
            continue;
        struct object_section *section =
            header->sh_info < object->section_count ? &object->sections[header->sh_info] : NULL;
        if (!section || section->header->sh_type == SHT_NOBITS || section->header->sh_type == SHT_RELA ||
            section->header->sh_type == SHT_SYMTAB || section->header->sh_type == SHT_STRTAB)
            return "relocations apply to no section";
        section->relocations = (const Elf64_Rela *)(bytes + header->sh_offset);
        section->relocation_count = header->sh_size / sizeof(Elf64_Rela);
        section->relocation_section = i;
        for (size_t j = 0; j < section->relocation_count; j++) {
            const Elf64_Rela *relocation = &section->relocations[j];
            if (ELF64_R_SYM(relocation->r_info) >= object->symbol_count ||
                !fits_within(section->header->sh_size, relocation->r_offset,
                             arch_relocation(ELF64_R_TYPE(relocation->r_info)).size, 1))
                return "a relocation lies outside its section";
            if (string_starts_with(section->name, ".debug_"))
                relocate_debug_info(object, bytes + section->header->sh_offset, relocation);
        }
    }
    return NULL;
}

struct object *object_create(const char *path, struct buffer *file, const char **error) {
    struct object *object = memory_alloc(sizeof *object);
    object->file = *file;
    *file = (struct buffer){0};
    char *copy = memory_copy(object->file.bytes, object->file.size);
    if ((*error = read_sections(object, copy, object->file.size)) || (*error = read_symbols(object, copy)) ||
        (*error = read_relocations(object, copy)))
        free(copy);
    else
        object->image = image_create_from_memory(path, copy, object->file.size, error);
    if (object->image)
        return object;
    object_destroy(object);
    return NULL;
}

void object_destroy(struct object *object) {
    if (!object)
        return;
    for (size_t i = 0; i < object->section_count; i++)
        list_clear(&object->sections[i].by_offset);
    buffer_deinit(&object->file);
    list_clear(&object->targets);
    list_clear(&object->placed);
    free(object->sections);
    free(object);
}

struct image *object_create_image(const char *path, struct buffer *file, struct sources *sources) {
    const char *error;
    struct object *object = object_create(path, file, &error);
    struct image *image = object ? object->image : NULL;
    if (image)
        image->sources = sources;
    object_destroy(object);
    return image;
}

const char *object_symbol_name(const struct object *object, const Elf64_Sym *symbol) {
    return object->names + symbol->st_name;
}

struct object_section *object_section_of(const struct object *object, const Elf64_Sym *symbol) {
    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < object->section_count
               ? &object->sections[symbol->st_shndx]
               : NULL;
}

struct object_section *object_section_at(const struct object *object, uint64_t address) {
    size_t low = 0, high = object->placed.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (object->placed.items[middle]->header->sh_addr <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct object_section *section = low ? object->placed.items[low - 1] : NULL;
    return section && address - section->header->sh_addr <= section->header->sh_size ? section : NULL;
}

const unsigned char *object_bytes(const struct object *object, const struct object_section *section) {
    return section->header->sh_type == SHT_NOBITS
               ? NULL
               : (const unsigned char *)image_object_contents(object->image) + section->header->sh_offset;
}

static int compare_offsets(const Elf64_Rela *const *left, const Elf64_Rela *const *right) {
    const Elf64_Rela *a = *left, *b = *right;
    return (a->r_offset > b->r_offset) - (a->r_offset < b->r_offset);
}

static size_t count_before(const struct const_relocation_list *relocations, uint64_t offset) {
    size_t low = 0, high = relocations->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (relocations->items[middle]->r_offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Elf64_Rela *const *object_relocations(struct object_section *section, uint64_t offset, uint64_t end,
                                            size_t *count) {
    struct const_relocation_list *sorted = &section->by_offset;
    *count = 0;
    if (!section->relocation_count)
        return NULL;
    if (!sorted->count) {
        for (size_t i = 0; i < section->relocation_count; i++)
            list_push(sorted, &section->relocations[i]);
        list_sort(sorted, compare_offsets);
    }
    size_t first = count_before(sorted, offset);
    *count = count_before(sorted, end) - first;
    return sorted->items + first;
}

uint64_t object_target(const struct object *object, const struct object_section *section,
                       const Elf64_Rela *relocation) {
    return object->symbols[ELF64_R_SYM(relocation->r_info)].st_value +
           (uint64_t)arch_relocation_offset(relocation, section->header->sh_flags & SHF_EXECINSTR);
}

static void collect_targets(struct object *object) {
    for (size_t i = 0; i < object->section_count; i++) {
        const struct object_section *section = &object->sections[i];
        for (size_t j = 0; section->header->sh_addr && j < section->relocation_count; j++)
            list_push(&object->targets, (uint64_t){object_target(object, section, &section->relocations[j])});
    }
}

uint64_t object_extent(struct object *object, uint64_t address) {
    const struct object_section *section = object_section_at(object, address);
    if (!section)
        return 0;
    const Elf64_Shdr *header = section->header;
    const unsigned char *bytes = object_bytes(object, section);
    uint64_t start = address - header->sh_addr, end = header->sh_size, width = header->sh_entsize;
    if ((header->sh_flags & SHF_MERGE) && bytes && width && width <= sizeof(uint64_t) * 8) {
        static const unsigned char terminator[sizeof(uint64_t) * 8];
        uint64_t at = start - start % width;
        while ((header->sh_flags & SHF_STRINGS) && at + width < end && memcmp(bytes + at, terminator, width) != 0)
            at += width;
        return (at + width < end ? at + width : end) - start;
    }
    if (!object->targets.count)
        collect_targets(object);
    for (size_t i = 0; i < object->targets.count; i++) {
        uint64_t other = object->targets.items[i] - header->sh_addr;
        end = other > start && other < end ? other : end;
    }
    /* Trailing zeros may be padding, which can be shorter in the image that the data is compared with. Padding is less
     * than the next item's alignment. One zero is kept, since it may end a string. */
    uint64_t padding = end < header->sh_size ? (end & -end) - 1 : 0;
    for (; padding && bytes && !section->relocation_count && end > start + 1 && !bytes[end - 1] && !bytes[end - 2];
         padding--)
        end--;
    return end - start;
}
