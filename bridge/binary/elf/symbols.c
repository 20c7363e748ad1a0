/* A linker turns hidden globals into locals. lld, gold and mold leave them marked as hidden; GNU ld clears the mark,
 * but lists them after a file symbol with no name. What is exported is read from .dynsym, where a library may have
 * several versions of one name: new code gets the default one, as it would from the linker. */
#include "binary/elf/symbols.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/elf/units.h"

#include <stdlib.h>
#include <string.h>

enum {
    VERSION_HIDDEN = 0x8000
};

DEFINE_LIST(symbol_list, struct symbol);
DEFINE_MAP(symbol_map, const char *, struct symbol *);
DEFINE_MAP(symbol_by_number, uint64_t, struct symbol *);

struct symbol_index {
    struct symbol_list defined; /* by address, with the thread-locals last */
    struct symbol_list imports;
    struct symbol_map globals;
    struct symbol_by_number first_in_file;
    struct const_string_list file_names; /* of the objects that were linked; a symbol's `file` counts from 1 */
};

/* .symtab or .dynsym. */
struct table {
    Elf_Data *symbols, *versions;
    size_t count, names;
    uint64_t address; /* in the file */
};

static struct table find_table(struct image *image, GElf_Word type) {
    struct table table = {0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == type && (table.symbols = elf_getdata(section, NULL))) {
            table.count = table.symbols->d_size / sizeof(Elf64_Sym);
            table.names = header.sh_link;
            table.address = header.sh_addr;
        } else if (header.sh_type == SHT_GNU_versym && type == SHT_DYNSYM) {
            table.versions = elf_getdata(section, NULL);
        }
    }
    return table;
}

static bool read_symbol(struct image *image, const struct table *table, size_t index, GElf_Sym *entry,
                        struct symbol *symbol) {
    if (!gelf_getsym(table->symbols, (int)index, entry))
        return false;
    *symbol = (struct symbol){.name = elf_strptr(image->elf, table->names, entry->st_name),
                              .address = entry->st_value,
                              .size = entry->st_size,
                              .type = GELF_ST_TYPE(entry->st_info),
                              .binding = GELF_ST_BIND(entry->st_info)};
    return symbol->name != NULL;
}

static void read_full_table(struct image *image, struct symbol_index *index) {
    struct table table = find_table(image, SHT_SYMTAB);
    bool nameless_file = false;
    for (size_t i = 1; i < table.count; i++) {
        GElf_Sym entry;
        struct symbol symbol;
        if (!read_symbol(image, &table, i, &entry, &symbol))
            continue;
        if (symbol.type == STT_FILE) {
            list_push(&index->file_names, path_name(symbol.name));
            nameless_file = !symbol.name[0];
        } else if (entry.st_shndx != SHN_UNDEF && symbol.type != STT_SECTION && symbol.name[0]) {
            symbol.external =
                symbol.binding != STB_LOCAL || nameless_file || GELF_ST_VISIBILITY(entry.st_other) != STV_DEFAULT;
            symbol.file = symbol.external ? 0 : (unsigned)index->file_names.count;
            symbol.hidden = GELF_ST_VISIBILITY(entry.st_other) == STV_HIDDEN;
            const char *version = strchr(symbol.name, '@'); /* a copied variable, such as stdout@GLIBC_2.2.5 */
            if (!version)
                list_push(&index->defined, symbol);
        }
    }
}

static void read_dynamic_table(struct image *image, struct symbol_index *index) {
    struct table table = find_table(image, SHT_DYNSYM);
    for (size_t i = 1; i < table.count; i++) {
        GElf_Sym entry;
        struct symbol symbol;
        GElf_Versym version = 0;
        if (!read_symbol(image, &table, i, &entry, &symbol) || symbol.binding == STB_LOCAL)
            continue;
        if (table.versions)
            gelf_getversym(table.versions, (int)i, &version);
        symbol.external = symbol.exported = true;
        if (entry.st_shndx == SHN_UNDEF)
            list_push(&index->imports, symbol);
        else if (!(version & VERSION_HIDDEN) && entry.st_shndx != SHN_ABS)
            list_push(&index->defined, symbol);
    }
}

uint64_t image_export_value(struct image *image, const char *name) {
    struct table table = find_table(image, SHT_DYNSYM);
    for (size_t i = 1; i < table.count; i++) {
        GElf_Sym entry;
        struct symbol symbol;
        if (read_symbol(image, &table, i, &entry, &symbol) && entry.st_shndx != SHN_UNDEF && !strcmp(symbol.name, name))
            return image->bias + table.address + i * sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_value);
    }
    return 0;
}

static int compare_places(bool a_is_tls, uint64_t a, bool b_is_tls, uint64_t b) {
    return a_is_tls != b_is_tls ? a_is_tls - b_is_tls : (a > b) - (a < b);
}

static int compare_symbols(const struct symbol *a, const struct symbol *b) {
    int order = compare_places(a->type == STT_TLS, a->address, b->type == STT_TLS, b->address);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : b->exported - a->exported;
}

static void chain_files(struct symbol_index *index) {
    for (size_t i = index->defined.count; i-- > 0;) {
        struct symbol *symbol = &index->defined.items[i];
        if (!symbol->file)
            continue;
        symbol->next_in_file = map_get(&index->first_in_file, symbol->file);
        map_put(&index->first_in_file, symbol->file, symbol);
    }
}

static const struct symbol_index *index_of(struct image *image) {
    if (image->indexes.symbols)
        return image->indexes.symbols;
    struct symbol_index *index = image->indexes.symbols = memory_alloc(sizeof *index);
    read_full_table(image, index);
    read_dynamic_table(image, index);
    list_sort(&index->defined, compare_symbols);
    /* An exported symbol is in both tables. The copy from .dynsym sorts first, and is the one that is kept. */
    struct symbol *symbols = index->defined.items;
    size_t kept = 0;
    for (size_t i = 0; i < index->defined.count; i++) {
        const struct symbol *last = kept ? &symbols[kept - 1] : NULL;
        if (last && last->exported && last->address == symbols[i].address && string_equal(last->name, symbols[i].name))
            continue;
        struct symbol *symbol = &symbols[kept++];
        *symbol = symbols[i];
        if (symbol->external && (symbol->exported || !map_get(&index->globals, symbol->name)))
            map_put(&index->globals, symbol->name, symbol);
    }
    index->defined.count = kept;
    chain_files(index);
    return index;
}

void symbol_index_destroy(struct symbol_index *self) {
    if (!self)
        return;
    list_clear(&self->defined);
    list_clear(&self->imports);
    map_clear(&self->globals);
    map_clear(&self->first_in_file);
    list_clear(&self->file_names);
    free(self);
}

static const char *file_name_of(Dwarf_Die *unit) {
    const char *path = dwarf_diename(unit);
    return path ? path_name(path) : "";
}

/* Several objects may have sources of one name. If each has debug info, they come in the order of their units. */
unsigned image_file_of_unit(struct image *image, Dwarf_Die *unit) {
    const char *name = file_name_of(unit);
    struct number_list files = {0};
    const struct const_string_list *names = &index_of(image)->file_names;
    for (size_t i = 0; *name && i < names->count; i++)
        if (string_equal(names->items[i], name))
            list_push(&files, i + 1);
    size_t units = files.count == 1, index = files.count == 1 ? 0 : SIZE_MAX;
    Dwarf_Die other;
    for (Dwarf_CU *cursor = NULL; files.count > 1 && image_next_unit(image, &cursor, &other);) {
        index = other.addr == unit->addr ? units : index;
        units += string_equal(file_name_of(&other), name);
    }
    unsigned file = units == files.count && index < units ? (unsigned)files.items[index] : 0;
    list_clear(&files);
    return file;
}

const struct symbol *image_first_in_file(struct image *image, unsigned file) {
    return map_get(&index_of(image)->first_in_file, file);
}

const struct symbol *image_symbols(struct image *image, size_t *count) {
    *count = index_of(image)->defined.count;
    return index_of(image)->defined.items;
}

const struct symbol *image_global(struct image *image, const char *name) {
    return map_get(&index_of(image)->globals, name);
}

const struct symbol *image_import(struct image *image, const char *name) {
    const struct symbol_list *imports = &index_of(image)->imports;
    for (size_t i = 0; i < imports->count; i++)
        if (string_equal(imports->items[i].name, name))
            return &imports->items[i];
    return NULL;
}

/* The number of symbols that sort before an address in the file. */
static size_t rank(struct image *image, uint64_t address, bool thread_local) {
    const struct symbol_list *symbols = &index_of(image)->defined;
    size_t low = 0, high = symbols->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct symbol *symbol = &symbols->items[middle];
        if (compare_places(symbol->type == STT_TLS, symbol->address, thread_local, address) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct symbol *image_symbols_from(struct image *image, uint64_t address, bool thread_local, size_t *count) {
    size_t first = rank(image, address, thread_local);
    *count = address == UINT64_MAX ? 0 : rank(image, address + 1, thread_local) - first;
    return index_of(image)->defined.items + first;
}

const struct symbol *image_symbol_at(struct image *image, uint64_t address) {
    address -= image->bias;
    for (size_t i = rank(image, address + 1, false); i-- > 0;) {
        const struct symbol *symbol = &index_of(image)->defined.items[i];
        if (symbol->size)
            return address - symbol->address < symbol->size ? symbol : NULL;
    }
    return NULL;
}

uint64_t image_symbol_address(const struct image *image, const struct symbol *symbol) {
    if (symbol->type == STT_TLS)
        return image->tls_offset ? (uint64_t)image->tls_offset + symbol->address : 0;
    return image->bias + symbol->address;
}
