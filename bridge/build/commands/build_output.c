#include "build/commands/build_output.h"

#include "base/map.h"
#include "base/memory.h"
#include "binary/arch/arch.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STRING_LIMIT = 64, /* compared for each section */
};

struct elf_file {
    int descriptor;
    Elf *elf;
    Elf_Data *symbols;
    size_t symbol_count, names, section_names;
};

struct build_image {
    struct elf_file file;
    struct string_by_number contents; /* the bytes of each symbol, by a hash of its name and size */
    Elf_Data *constants;
};

/* The file is read as needed, not mapped: the build may truncate it at any time. */
static void elf_file_init(struct elf_file *file, const char *path) {
    *file = (struct elf_file){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    elf_version(EV_CURRENT);
    file->elf = file->descriptor < 0 ? NULL : elf_begin(file->descriptor, ELF_C_READ, NULL);
    elf_getshdrstrndx(file->elf, &file->section_names);
    for (Elf_Scn *section = NULL; file->elf && (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB &&
            (file->symbols = elf_getdata(section, NULL))) {
            file->symbol_count = file->symbols->d_size / sizeof(Elf64_Sym);
            file->names = header.sh_link;
        }
    }
}

static void elf_file_deinit(struct elf_file *file) {
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
}

/* The name of a symbol that the file defines, or null. */
static const char *defined_symbol(const struct elf_file *file, size_t index, GElf_Sym *symbol) {
    if (!gelf_getsym(file->symbols, (int)index, symbol) || symbol->st_shndx == SHN_UNDEF)
        return NULL;
    return elf_strptr(file->elf, file->names, symbol->st_name);
}

bool build_object_defines(const char *object, const char *symbol) {
    struct elf_file file;
    elf_file_init(&file, object);
    bool found = false;
    GElf_Sym entry;
    for (size_t i = 0; i < file.symbol_count && !found; i++)
        found = string_equal(defined_symbol(&file, i, &entry), symbol) && GELF_ST_BIND(entry.st_info) != STB_LOCAL;
    elf_file_deinit(&file);
    return found;
}

bool build_object_is_empty(const char *object) {
    struct elf_file file;
    elf_file_init(&file, object);
    bool empty = elf_kind(file.elf) == ELF_K_ELF;
    GElf_Sym entry;
    for (size_t i = 0; i < file.symbol_count && empty; i++)
        empty = !defined_symbol(&file, i, &entry) || GELF_ST_BIND(entry.st_info) == STB_LOCAL;
    elf_file_deinit(&file);
    return empty;
}

/* Null unless the symbol has bytes in the file. */
static char *symbol_bytes(const struct elf_file *file, const GElf_Sym *symbol) {
    Elf_Scn *section = symbol->st_shndx < SHN_LORESERVE ? elf_getscn(file->elf, symbol->st_shndx) : NULL;
    GElf_Shdr header;
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf || !symbol->st_size || GELF_ST_TYPE(symbol->st_info) == STT_TLS)
        return NULL;
    uint64_t offset = symbol->st_value - header.sh_addr;
    return offset <= data->d_size && symbol->st_size <= data->d_size - offset ? (char *)data->d_buf + offset : NULL;
}

static const char *section_name(const struct elf_file *file, Elf_Scn *section) {
    GElf_Shdr header;
    const char *name = gelf_getshdr(section, &header) ? elf_strptr(file->elf, file->section_names, header.sh_name) : "";
    return name ? name : "";
}

struct build_image *build_image_create(const char *path) {
    struct build_image *image = memory_alloc(sizeof *image);
    struct elf_file *file = &image->file;
    elf_file_init(file, path);
    for (size_t i = 0; i < file->symbol_count; i++) {
        GElf_Sym symbol;
        const char *name = defined_symbol(file, i, &symbol);
        if (name)
            map_put(&image->contents, memory_hash(symbol.st_size, name, strlen(name)), symbol_bytes(file, &symbol));
    }
    for (Elf_Scn *section = NULL; file->elf && (section = elf_nextscn(file->elf, section));)
        if (string_equal(section_name(file, section), ".rodata"))
            image->constants = elf_getdata(section, NULL);
    return image;
}

void build_image_destroy(struct build_image *self) {
    if (!self)
        return;
    map_clear(&self->contents);
    elf_file_deinit(&self->file);
    free(self);
}

/* For each section with relocations, by its index: a byte for each of its bytes, nonzero where the linker writes. */
static void find_linked_bytes(const struct elf_file *file, struct string_by_number *masks) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA || map_get(masks, header.sh_info))
            continue;
        Elf_Data *relocations = elf_getdata(section, NULL);
        Elf_Data *target = elf_getdata(elf_getscn(file->elf, header.sh_info), NULL);
        if (!relocations || !target || !target->d_buf)
            continue;
        char *mask = memory_alloc(target->d_size);
        map_put(masks, header.sh_info, mask);
        GElf_Rela entry;
        for (int i = 0; gelf_getrela(relocations, i, &entry); i++) {
            struct relocation_info info = arch_relocation(GELF_R_TYPE(entry.r_info));
            size_t start = entry.r_offset < info.before ? 0 : entry.r_offset - info.before;
            for (size_t at = start; at < entry.r_offset + info.size + info.after && at < target->d_size; at++)
                mask[at] = 1;
        }
    }
}

static size_t count_different_symbols(const struct build_image *image, const struct elf_file *file) {
    struct string_by_number masks = {0};
    find_linked_bytes(file, &masks);
    size_t count = 0;
    for (size_t i = 0; i < file->symbol_count; i++) {
        GElf_Sym symbol;
        const char *name = defined_symbol(file, i, &symbol), *ours = name ? symbol_bytes(file, &symbol) : NULL;
        if (!ours || string_starts_with(name, ".L"))
            continue;
        const char *theirs = map_get(&image->contents, memory_hash(symbol.st_size, name, strlen(name)));
        const char *mask = map_get(&masks, symbol.st_shndx);
        size_t at = 0;
        while (theirs && at < symbol.st_size && (ours[at] == theirs[at] || (mask && mask[symbol.st_value + at])))
            at++;
        count += at < symbol.st_size;
    }
    map_deinit(&masks, free);
    return count;
}

static size_t count_missing_strings(const Elf_Data *constants, const Elf_Data *ours) {
    if (!constants || !constants->d_buf || !ours || !ours->d_buf)
        return 0;
    const char *bytes = ours->d_buf;
    size_t missing = 0;
    for (size_t at = 0, compared = 0; at < ours->d_size && compared < STRING_LIMIT;) {
        size_t length = strnlen(bytes + at, ours->d_size - at);
        if (length && at + length < ours->d_size) {
            compared++;
            missing += !memmem(constants->d_buf, constants->d_size, bytes + at, length + 1);
        }
        at += length + 1;
    }
    return missing;
}

size_t build_image_differences(const struct build_image *image, const char *object) {
    struct elf_file file;
    elf_file_init(&file, object);
    size_t count = file.symbols ? count_different_symbols(image, &file) : 0;
    for (Elf_Scn *section = NULL; file.symbols && (section = elf_nextscn(file.elf, section));)
        if (string_starts_with(section_name(&file, section), ".rodata"))
            count += count_missing_strings(image->constants, elf_getdata(section, NULL));
    elf_file_deinit(&file);
    return count;
}
