/* The image has been linked, so it has no relocations left. Each relocation of the new object therefore tells how to
 * read the image's field at the same offset backwards, from its value to the address that it stands for. The linker may
 * also have rewritten the instruction around a GOT or thread-local reference, so those bytes are left out. */
#include "patch/code/compare.h"

#include "base/memory.h"
#include "binary/elf/slots.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEPTH_LIMIT = 64
};

void comparison_deinit(struct comparison *comparison) {
    map_clear(&comparison->visited);
}

static bool is_same_symbol(struct comparison *comparison, struct relocation_target target, struct image_slot old) {
    struct program *program = comparison->plan->program;
    const char *name = target.match ? target.match->fresh->key : target.undefined;
    uint64_t start = old.value - (uint64_t)target.offset;
    if (old.name)
        return string_equal(old.name, name) && start == 0;
    /* A migration doesn't update pointers to a temporary that moves, such as a std::initializer_list's array. */
    if (target.match && target.match->moves && string_starts_with(name, "_ZGR"))
        return false;
    if (target.match && target.match->live && program_follow_moves(program, start) == target.match->live->address)
        return true;
    if (target.match && !target.match->fresh->external)
        return false;
    struct resolution resolution;
    const struct symbol *own = image_global(comparison->image, name);
    return (own && image_symbol_address(comparison->image, own) == start) ||
           string_equal(image_stub_target(comparison->image, start), name) ||
           (program_resolve(program, comparison->unit->unit->module, name, &resolution) &&
            resolution.address == program_follow_moves(program, start));
}

static bool is_same_target(struct comparison *comparison, struct relocation_target target, struct image_slot old) {
    if (target.undefined || (target.match && !target.match->is_generation_local))
        return is_same_symbol(comparison, target, old);
    if (old.name || !old.value)
        return false;
    struct object *object = comparison->unit->object;
    const struct symbol *whole = image_symbol_at(object->image, target.address);
    uint64_t into = whole ? target.address - whole->address : 0;
    uint64_t size = whole ? whole->size : object_extent(object, target.address);
    return compare_range(comparison, target.address - into, old.value - into, size);
}

static bool is_thread_local(struct relocation_info info) {
    return info.size < sizeof(uint64_t) &&
           (info.kind == RELOCATION_TLS_OFFSET || info.kind == RELOCATION_TLS_BLOCK_OFFSET ||
            info.kind == RELOCATION_TLS_CALL);
}

struct range {
    struct object_section *section;
    uint64_t offset, size; /* in the section */
    uint64_t old;
    unsigned char *fresh_bytes, *old_bytes; /* copies, in which the bytes that are not to be compared are zeroed */
};

static void exclude(struct range *range, uint64_t at, uint64_t before, uint64_t size) {
    uint64_t start = at > before ? at - before : 0, end = at + size < range->size ? at + size : range->size;
    memset(range->fresh_bytes + start, 0, end - start);
    memset(range->old_bytes + start, 0, end - start);
}

/* What the field at `at` points at in the image. */
static struct image_slot read_field(struct comparison *comparison, const struct range *range, uint64_t at,
                                    const Elf64_Rela *relocation) {
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    if (arch_relocation(type).size == sizeof(uint64_t))
        return image_pointer(comparison->image, range->old + at);
    struct linked_range linked = {range->fresh_bytes, range->old_bytes, range->old,
                                  range->section->header->sh_flags & SHF_EXECINSTR};
    struct linked_field field = arch_relocation_read(type, &linked, at);
    return field.is_slot ? image_pointer(comparison->image, field.value) : (struct image_slot){.value = field.value};
}

static bool compare_relocation(struct comparison *comparison, struct range *range, const Elf64_Rela *relocation) {
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    struct relocation_info info = arch_relocation(type);
    uint64_t at = relocation->r_offset - range->offset;
    struct relocation_target target = relocation_target_of(comparison->unit, range->section, relocation);
    if (at + info.size > range->size)
        return false;
    bool is_tls = is_thread_local(info) || string_equal(target.undefined, "__tls_get_addr");
    size_t before, after;
    arch_relocation_relaxed_bytes(type, is_tls, &before, &after);
    if (is_tls) {
        exclude(range, at, before, info.size + after);
        return true;
    }
    struct image_slot old = read_field(comparison, range, at, relocation);
    /* An entry of a jump table is relative to the table's start, which no relocation names, so it is not compared. */
    bool is_table_entry = info.kind == RELOCATION_NEAR && !(range->section->header->sh_flags & SHF_EXECINSTR);
    exclude(range, at, before, info.size + after);
    return is_table_entry || is_same_target(comparison, target, old);
}

static unsigned char *copy_or_zeros(const void *bytes, uint64_t size) {
    return bytes ? memory_copy(bytes, size) : memory_alloc(size);
}

static bool compare_contents(struct comparison *comparison, struct range *range) {
    const unsigned char *fresh = object_bytes(comparison->unit->object, range->section);
    const void *old = image_bytes(comparison->image, range->old, range->size);
    GElf_Shdr header;
    bool is_zeros = !image_section_at(comparison->image, range->old, &header) || header.sh_type == SHT_NOBITS;
    if (!old && (!is_zeros || !fresh))
        return is_zeros;
    range->fresh_bytes = copy_or_zeros(fresh ? fresh + range->offset : NULL, range->size);
    range->old_bytes = copy_or_zeros(old, range->size);
    size_t count;
    const Elf64_Rela *const *relocations =
        object_relocations(range->section, range->offset, range->offset + range->size, &count);
    bool same = true;
    for (size_t i = 0; i < count && same; i++)
        same = compare_relocation(comparison, range, relocations[i]);
    same = same && memcmp(range->fresh_bytes, range->old_bytes, range->size) == 0;
    free(range->fresh_bytes);
    free(range->old_bytes);
    return same;
}

/* A pointer that the dynamic linker fills in may be zeros in the file, and so look like a null pointer in the new
 * object. Each such pointer must therefore have a relocation in the object too. */
static bool keeps_all_pointers(struct comparison *comparison, const struct range *range) {
    size_t slot_count, count, low = 0;
    const struct image_slot *slots = image_slots(comparison->image, &slot_count);
    for (size_t high = slot_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (slots[middle].address < range->old)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < slot_count && slots[low].address - range->old < range->size; low++) {
        uint64_t offset = range->offset + (slots[low].address - range->old);
        object_relocations(range->section, offset, offset + 1, &count);
        if (!count)
            return false;
    }
    return true;
}

bool compare_range(struct comparison *comparison, uint64_t fresh, uint64_t old, uint64_t size) {
    if (!size || (old && map_get(&comparison->visited, fresh) == old))
        return true;
    struct range range = {.section = object_section_at(comparison->unit->object, fresh), .size = size, .old = old};
    if (!range.section || comparison->depth == DEPTH_LIMIT)
        return false;
    range.offset = fresh - range.section->header->sh_addr;
    if (size > range.section->header->sh_size - range.offset)
        return false;
    map_put(&comparison->visited, fresh, old);
    comparison->depth++;
    bool same = keeps_all_pointers(comparison, &range) && compare_contents(comparison, &range);
    if (--comparison->depth == 0)
        map_clear(&comparison->visited);
    return same;
}

bool compare_strings(struct comparison *comparison, uint64_t fresh, uint64_t old, uint64_t width) {
    struct object *object = comparison->unit->object;
    struct object_section *section = object_section_at(object, fresh);
    if (!section)
        return false;
    uint64_t offset = fresh - section->header->sh_addr;
    size_t count;
    const Elf64_Rela *const *relocation = object_relocations(section, offset, offset + 1, &count);
    struct relocation_target target =
        count ? relocation_target_of(comparison->unit, section, *relocation) : (struct relocation_target){0};
    const struct object_section *home =
        target.match || !target.address ? NULL : object_section_at(object, target.address);
    const char *text = home ? (const char *)object_bytes(object, home) : NULL;
    if (!compare_range(comparison, fresh, old, sizeof(uint64_t)))
        return false;
    if (!text || image_symbol_at(object->image, target.address))
        return true;
    uint64_t start = target.address - home->header->sh_addr, room = home->header->sh_size - start;
    uint64_t length = 0;
    while (length + width <= room && memcmp(text + start + length, &(uint32_t){0}, width) != 0)
        length += width;
    return compare_range(comparison, target.address, image_pointer(comparison->image, old).value,
                         length + width <= room ? length + width : room);
}
