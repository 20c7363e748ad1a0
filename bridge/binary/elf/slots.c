#include "binary/elf/slots.h"

#include "base/memory.h"
#include "binary/arch/arch.h"
#include "binary/elf/symbols.h"

#include <stdlib.h>
#include <string.h>

enum {
    SECTION_PACKED_RELOCATIONS = 19 /* SHT_RELR, which glibc's elf.h lacks before 2.36 */
};

DEFINE_LIST(image_slot_list, struct image_slot);

struct slot_index {
    struct image_slot_list all;
};

static const char *symbol_name(struct image *image, size_t table, size_t index) {
    Elf_Scn *section = elf_getscn(image->elf, table);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(section, &header) || !gelf_getsym(elf_getdata(section, NULL), (int)index, &symbol))
        return NULL;
    return elf_strptr(image->elf, header.sh_link, symbol.st_name);
}

static void read_explicit(struct image *image, Elf_Scn *section, size_t table, struct image_slot_list *found) {
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Rela entry;
    for (int i = 0; data && gelf_getrela(data, i, &entry); i++) {
        enum relocation_kind kind = arch_relocation(GELF_R_TYPE(entry.r_info)).kind;
        struct image_slot slot = {.address = image->bias + entry.r_offset,
                                  .value = (uint64_t)entry.r_addend,
                                  .in_table = kind == RELOCATION_DATA_SLOT || kind == RELOCATION_CALL_SLOT};
        if (kind == RELOCATION_REBASED)
            slot.value += image->bias;
        else if (slot.in_table || kind == RELOCATION_ADDRESS)
            slot.name = symbol_name(image, table, GELF_R_SYM(entry.r_info));
        else
            continue;
        list_push(found, slot);
    }
}

static uint64_t stored_word(struct image *image, uint64_t address) {
    uint64_t word = 0;
    const void *bytes = image_bytes(image, address, sizeof word);
    if (bytes)
        memcpy(&word, bytes, sizeof word);
    return word;
}

/* SHT_RELR: an even word is an address, and an odd one is a bitmap of the 63 words that follow the last. */
static void read_packed(struct image *image, Elf_Scn *section, struct image_slot_list *found) {
    Elf_Data *data = elf_rawdata(section, NULL);
    uint64_t next = 0;
    for (size_t at = 0; data && at + sizeof next <= data->d_size; at += sizeof next) {
        uint64_t word;
        memcpy(&word, (const char *)data->d_buf + at, sizeof word);
        uint64_t bits = word & 1 ? word >> 1 : 1, address = word & 1 ? next : image->bias + word;
        next = address + (word & 1 ? 63 : 1) * sizeof word;
        for (; bits; bits >>= 1, address += sizeof word) {
            struct image_slot slot = {.address = address, .value = image->bias + stored_word(image, address)};
            if (bits & 1)
                list_push(found, slot);
        }
    }
}

static int compare_slots(const void *left, const void *right) {
    const struct image_slot *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static struct slot_index *slot_index_create(struct image *image) {
    struct slot_index *index = memory_alloc(sizeof *index);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC))
            continue;
        if (header.sh_type == SHT_RELA)
            read_explicit(image, section, header.sh_link, &index->all);
        else if (header.sh_type == SECTION_PACKED_RELOCATIONS)
            read_packed(image, section, &index->all);
    }
    if (index->all.count)
        qsort(index->all.items, index->all.count, sizeof *index->all.items, compare_slots);
    return index;
}

void slot_index_destroy(struct slot_index *self) {
    if (self)
        list_clear(&self->all);
    free(self);
}

const struct image_slot *image_slots(struct image *image, size_t *count) {
    if (!image->indexes.slots)
        image->indexes.slots = slot_index_create(image);
    *count = image->indexes.slots->all.count;
    return image->indexes.slots->all.items;
}

struct image_slot image_pointer(struct image *image, uint64_t address) {
    size_t count;
    const struct image_slot *slots = image_slots(image, &count);
    struct image_slot plain = {.address = address};
    const struct image_slot *slot = count ? bsearch(&plain, slots, count, sizeof *slots, compare_slots) : NULL;
    if (slot)
        return *slot;
    plain.value = stored_word(image, address);
    return plain;
}

const char *image_stub_target(struct image *image, uint64_t address) {
    /* A PLT entry has no symbol, except that mold calls it NAME$plt. */
    const struct symbol *symbol = image_symbol_at(image, address);
    if (symbol && !strchr(symbol->name, '$'))
        return NULL;
    uint64_t slot = arch_plt_slot(image_memory(image), address);
    return slot ? image_pointer(image, slot).name : NULL;
}
