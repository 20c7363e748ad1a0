#include "patch/code/match_index.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>

DEFINE_MAP(match_map, const char *, struct match *);

struct match_index {
    struct match **by_symbol;
    size_t symbol_count;
    struct match_by_number by_address;
    struct match_map by_key;
};

/* Notes, under a section's own symbol, the variable that has the section to itself. */
static void index_lone_variables(struct match_index *index, const struct object *object) {
    size_t *counts = memory_alloc(object->section_count * sizeof *counts);
    struct match **last = memory_alloc(object->section_count * sizeof(struct match *));
    for (size_t i = 0; i < object->symbol_count; i++) {
        const Elf64_Sym *symbol = &object->symbols[i];
        if (object_section_of(object, symbol) && ELF64_ST_TYPE(symbol->st_info) != STT_SECTION) {
            counts[symbol->st_shndx]++;
            last[symbol->st_shndx] = index->by_symbol[i];
        }
    }
    for (size_t i = 0; i < object->symbol_count; i++) {
        const Elf64_Sym *symbol = &object->symbols[i];
        const struct object_section *section = object_section_of(object, symbol);
        struct match *match = section && counts[symbol->st_shndx] == 1 ? last[symbol->st_shndx] : NULL;
        /* gcc keeps string literals, which have no symbols, in the plain .rodata. */
        if (match && ELF64_ST_TYPE(symbol->st_info) == STT_SECTION && match->fresh->kind != DEFINITION_FUNCTION &&
            (match->fresh->size == section->header->sh_size || (section->header->sh_flags & SHF_WRITE)))
            index->by_symbol[i] = match;
    }
    free((void *)last);
    free(counts);
}

struct match_index *match_index_create(const struct object *object, const struct match_list *matches) {
    struct match_index *index = memory_alloc(sizeof *index);
    index->symbol_count = object->symbol_count;
    index->by_symbol = memory_alloc(object->symbol_count * sizeof(struct match *));
    struct match_map by_name = {0};
    for (size_t i = 0; i < matches->count; i++) {
        const struct symbol *symbol = matches->items[i]->fresh->symbol;
        map_put(&by_name, symbol->name, matches->items[i]);
        if (!map_get(&index->by_address, symbol->address))
            map_put(&index->by_address, symbol->address, matches->items[i]);
    }
    for (size_t i = 0; i < object->symbol_count; i++) {
        const Elf64_Sym *symbol = &object->symbols[i];
        struct match *match = map_get(&by_name, object_symbol_name(object, symbol));
        if (match && symbol->st_value == match->fresh->symbol->address && ELF64_ST_TYPE(symbol->st_info) != STT_FILE) {
            index->by_symbol[i] = match;
            match->symbol_index = i;
        }
    }
    map_clear(&by_name);
    index_lone_variables(index, object);
    return index;
}

void match_index_destroy(struct match_index *index) {
    if (!index)
        return;
    map_clear(&index->by_address);
    map_clear(&index->by_key);
    free((void *)index->by_symbol);
    free(index);
}

/* Of several matches with one key, the first counts. */
void match_index_add_keys(struct match_index *index, const struct match_list *matches) {
    for (size_t i = matches->count; i-- > 0;)
        map_put(&index->by_key, matches->items[i]->fresh->key, matches->items[i]);
}

void match_index_remove(struct match_index *index, const struct match *match) {
    for (size_t i = 0; i < index->symbol_count; i++)
        if (index->by_symbol[i] == match)
            index->by_symbol[i] = NULL;
    if (map_get(&index->by_address, match->fresh->symbol->address) == match)
        map_put(&index->by_address, match->fresh->symbol->address, NULL);
    map_put(&index->by_key, match->fresh->key, NULL);
}

struct match *match_index_by_symbol(const struct match_index *index, size_t symbol) {
    assert(symbol < index->symbol_count);
    return index->by_symbol[symbol];
}

struct match *match_index_by_address(const struct match_index *index, uint64_t address) {
    return map_get(&index->by_address, address);
}

struct match *match_index_by_key(const struct match_index *index, const char *key) {
    return map_get(&index->by_key, key);
}
