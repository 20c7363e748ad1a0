/* A linked image no longer lists its references, and clang's debug info doesn't mention what a unit only uses. So the
 * machine code is searched for whatever could be one: a distance from the instruction pointer, an absolute address, or
 * either of these to a GOT or PLT entry. Instructions are not decoded, so a match may be chance; callers only compile
 * one unit more, or wait for one frame more. */
#include "patch/code/references.h"

#include "base/list.h"
#include "base/memory.h"
#include "binary/elf/slots.h"

#include <string.h>

/* What to look for in one image. */
struct search {
    struct image *image;
    const struct identity *identity;
    uint64_t start, size;     /* the addresses that count as the function or variable */
    struct number_list slots; /* the addresses of the words that the dynamic linker points at it */
};

static void search_init(struct search *search, struct image *image, const struct identity *identity, uint64_t margin) {
    bool is_function = identity->current->kind == DEFINITION_FUNCTION;
    uint64_t size = is_function || !identity->current->size ? 1 : identity->current->size;
    margin = is_function ? 0 : margin;
    *search = (struct search){image, identity, identity->address - margin, size + 2 * margin, {0}};
    size_t count;
    const struct image_slot *slots = image_slots(image, &count);
    for (const struct image_slot *slot = slots; slot < slots + count; slot++)
        if (slot->name ? identity->current->external && string_equal(slot->name, identity->current->key)
                       : slot->value - search->start < search->size)
            list_push(&search->slots, slot->address);
}

static bool is_slot(const struct search *search, uint64_t address) {
    for (size_t i = 0; i < search->slots.count; i++)
        if (search->slots.items[i] == address)
            return true;
    return false;
}

static bool is_in_range(const struct search *search, uint64_t address) {
    return address - search->start < search->size;
}

static bool is_got_entry(const struct search *search, uint64_t address) {
    GElf_Shdr header;
    return is_slot(search, address) && image_section_at(search->image, address, &header) &&
           !image_symbol_at(search->image, address);
}

static bool is_plt_entry(const struct search *search, uint64_t address) {
    return search->slots.count && search->identity->current->kind == DEFINITION_FUNCTION && address % 8 == 0 &&
           string_equal(image_stub_target(search->image, address), search->identity->current->key);
}

/* Whether the bytes at `code` could be a field that refers to it. They are at `address` in the game. `size` bytes can
 * be read from there, and three before. */
static bool is_reference(const struct search *search, const unsigned char *code, uint64_t address, uint64_t size) {
    int32_t small;
    uint64_t large;
    memcpy(&small, code, sizeof small);
    if (search->identity->current->kind == DEFINITION_THREAD_LOCAL)
        return is_in_range(search, (uint64_t)(int64_t)small) ||
               is_got_entry(search, address + sizeof small + (uint64_t)(int64_t)small);
    uint64_t near = address + sizeof small + (uint64_t)(int64_t)small;
    /* The byte before the field is a ModRM for RIP-relative addressing, or the opcode of a call, jmp or jcc. */
    bool is_operand = (code[-1] & 0xc7) == 0x05,
         is_branch = code[-1] == 0xe8 || code[-1] == 0xe9 || (code[-1] & 0xf0) == 0x80;
    /* In mov, add, cmp and the like, an immediate of up to four bytes follows, and the distance counts from its end. */
    bool has_immediate = is_operand && (code[-2] == 0xc7 || code[-2] == 0xc6 || code[-2] == 0x80 || code[-2] == 0x81 ||
                                        code[-2] == 0x83);
    if (has_immediate)
        near += code[-2] == 0xc7 || code[-2] == 0x81 ? (code[-3] == 0x66 ? 2 : 4) : 1;
    if ((is_operand || is_branch) &&
        (is_in_range(search, near) || (is_operand ? is_got_entry(search, near) : is_plt_entry(search, near))))
        return true;
    if (!search->image->bias && is_in_range(search, (uint64_t)(int64_t)small))
        return true;
    if (!search->image->generation || size < sizeof large)
        return false;
    memcpy(&large, code, sizeof large);
    return is_in_range(search, large) || is_slot(search, address);
}

static bool search_code(const struct search *search, uint64_t start, uint64_t end) {
    const uint64_t lead = 3; /* a function starts with NOPs, so no field comes earlier */
    const unsigned char *code = image_bytes(search->image, start, end - start);
    for (uint64_t at = lead; code && at + sizeof(int32_t) <= end - start; at++)
        if (is_reference(search, code + at, start + at, end - start - at))
            return true;
    return false;
}

bool code_refers_to(struct image *image, uint64_t start, uint64_t end, const struct identity *identity) {
    struct search search;
    search_init(&search, image, identity, 0);
    bool found = search_code(&search, start, end);
    list_clear(&search.slots);
    return found;
}

static bool version_refers_to(const struct search *search, struct version *version) {
    Dwarf_Addr base, start, end;
    uint64_t bias = version->loaded->bias;
    for (ptrdiff_t at = 0;
         version->loaded_die.addr && (at = dwarf_ranges(&version->loaded_die, at, &base, &start, &end)) > 0;)
        if (start > 1 && search_code(search, bias + start, bias + end))
            return true;
    return false;
}

void find_referring_units(struct program *program, const struct identity *identity, struct live_unit_list *units) {
    /* The optimizer folds `table[i - 1]` and `table + count` into addresses just outside. */
    const uint64_t margin = 64;
    struct search search = {0};
    for (size_t i = 0; i < program->units.count; i++) {
        struct live_unit *unit = program->units.items[i];
        struct version *version = unit->versions.count ? unit->versions.items[unit->versions.count - 1] : NULL;
        if (!version || !version->loaded ||
            !(unit->module == identity->module || identity->exported || version->generation))
            continue;
        if (search.image != version->loaded) {
            list_clear(&search.slots);
            search_init(&search, version->loaded, identity, margin);
        }
        if (version_refers_to(&search, version))
            list_push_unique(units, unit);
    }
    list_clear(&search.slots);
}
