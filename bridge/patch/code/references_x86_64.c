/* A linked image no longer lists its references, and clang's debug info doesn't mention what a unit only uses. So the
 * machine code is searched for whatever could be one: a distance from the instruction pointer, an absolute address, or
 * either of these to a GOT or PLT entry. Instructions are not decoded, so a match may be chance; callers only compile
 * one unit more, or wait for one frame more. */
#include "patch/code/references.h"

#include "base/list.h"
#include "base/memory.h"
#include "binary/elf/slots.h"

#include <string.h>

struct wanted {
    struct image *image;
    const struct identity *identity;
    uint64_t start, size;
    struct number_list slots; /* words that the dynamic linker points at it */
};

static void wanted_init(struct wanted *wanted, struct image *image, const struct identity *identity, uint64_t margin) {
    bool is_function = identity->current->kind == DEFINITION_FUNCTION;
    uint64_t size = is_function || !identity->current->size ? 1 : identity->current->size;
    margin = is_function ? 0 : margin;
    *wanted = (struct wanted){image, identity, identity->address - margin, size + 2 * margin, {0}};
    size_t count;
    const struct image_slot *slots = image_slots(image, &count);
    for (const struct image_slot *slot = slots; slot < slots + count; slot++)
        if (slot->name ? identity->current->external && string_equal(slot->name, identity->current->key)
                       : slot->value - wanted->start < wanted->size)
            list_push(&wanted->slots, slot->address);
}

static bool is_slot(const struct wanted *wanted, uint64_t address) {
    for (size_t i = 0; i < wanted->slots.count; i++)
        if (wanted->slots.items[i] == address)
            return true;
    return false;
}

static bool is_wanted(const struct wanted *wanted, uint64_t address) {
    return address - wanted->start < wanted->size;
}

static bool is_table_entry(const struct wanted *wanted, uint64_t address) {
    GElf_Shdr header;
    return is_slot(wanted, address) && image_section_at(wanted->image, address, &header) &&
           !image_symbol_at(wanted->image, address);
}

static bool is_stub(const struct wanted *wanted, uint64_t address) {
    return wanted->slots.count && wanted->identity->current->kind == DEFINITION_FUNCTION && address % 8 == 0 &&
           string_equal(image_stub_target(wanted->image, address), wanted->identity->current->key);
}

/* `code` is at `address`, with `size` bytes to come and one before it. */
static bool is_reference(const struct wanted *wanted, const unsigned char *code, uint64_t address, uint64_t size) {
    int32_t small;
    uint64_t large;
    memcpy(&small, code, sizeof small);
    if (wanted->identity->current->kind == DEFINITION_THREAD_LOCAL)
        return is_wanted(wanted, (uint64_t)(int64_t)small) ||
               is_table_entry(wanted, address + sizeof small + (uint64_t)(int64_t)small);
    uint64_t near = address + sizeof small + (uint64_t)(int64_t)small;
    bool is_operand = (code[-1] & 0xc7) == 0x05,
         is_branch = code[-1] == 0xe8 || code[-1] == 0xe9 || (code[-1] & 0xf0) == 0x80;
    /* An immediate of up to four bytes may follow, and the distance counts from its end. */
    bool stores = is_operand &&
                  (code[-2] == 0xc7 || code[-2] == 0xc6 || code[-2] == 0x80 || code[-2] == 0x81 || code[-2] == 0x83);
    if (stores)
        near += code[-2] == 0xc7 || code[-2] == 0x81 ? (code[-3] == 0x66 ? 2 : 4) : 1;
    if ((is_operand || is_branch) &&
        (is_wanted(wanted, near) || (is_operand ? is_table_entry(wanted, near) : is_stub(wanted, near))))
        return true;
    if (!wanted->image->bias && is_wanted(wanted, (uint64_t)(int64_t)small))
        return true;
    if (!wanted->image->generation || size < sizeof large)
        return false;
    memcpy(&large, code, sizeof large);
    return is_wanted(wanted, large) || is_slot(wanted, address);
}

static bool search(const struct wanted *wanted, uint64_t start, uint64_t end) {
    const uint64_t lead = 3; /* a function starts with its NOPs, so no field is this early */
    const unsigned char *code = image_bytes(wanted->image, start, end - start);
    for (uint64_t at = lead; code && at + sizeof(int32_t) <= end - start; at++)
        if (is_reference(wanted, code + at, start + at, end - start - at))
            return true;
    return false;
}

bool code_refers_to(struct image *image, uint64_t start, uint64_t end, const struct identity *identity) {
    struct wanted wanted;
    wanted_init(&wanted, image, identity, 0);
    bool found = search(&wanted, start, end);
    list_clear(&wanted.slots);
    return found;
}

static bool version_refers_to(const struct wanted *wanted, struct version *version) {
    Dwarf_Addr base, start, end;
    uint64_t bias = version->loaded->bias;
    for (ptrdiff_t at = 0;
         version->loaded_die.addr && (at = dwarf_ranges(&version->loaded_die, at, &base, &start, &end)) > 0;)
        if (start > 1 && search(wanted, bias + start, bias + end))
            return true;
    return false;
}

void find_referring_units(struct program *program, const struct identity *identity, struct live_unit_list *units) {
    /* The optimizer folds `table[i - 1]` and `table + count` into addresses just outside. */
    const uint64_t margin = 64;
    struct wanted wanted = {0};
    for (size_t i = 0; i < program->units.count; i++) {
        struct live_unit *unit = program->units.items[i];
        struct version *version = unit->versions.count ? unit->versions.items[unit->versions.count - 1] : NULL;
        if (!version || !version->loaded ||
            !(unit->module == identity->module || identity->exported || version->generation))
            continue;
        if (wanted.image != version->loaded) {
            list_clear(&wanted.slots);
            wanted_init(&wanted, version->loaded, identity, margin);
        }
        if (version_refers_to(&wanted, version))
            list_push_unique(units, unit);
    }
    list_clear(&wanted.slots);
}
