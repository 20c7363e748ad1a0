#include "features/debugger/addresses.h"

#include "binary/arch/arch.h"
#include "binary/elf/symbols.h"

/* The first instruction after the no-ops of the function that starts at `entry`, or 0 if it has none. */
static uint64_t body_of(struct image *image, uint64_t entry) {
    struct entry_room room;
    return arch_find_entry_room(image_memory(image), entry, &room) ? room.body : 0;
}

/* A redirection has two parts: a short jump at the function's entry, and a long one in the room before the entry, which
 * belongs to no symbol. */
static void describe_entry(struct address_description *description, struct image *image, uint64_t address, bool old) {
    const struct symbol *symbol = image_symbol_at(image, address),
                        *next = image_symbol_at(image, address + arch.room_jump_distance);
    uint64_t body = symbol ? body_of(image, symbol->address + image->bias) : 0;
    bool at_jump = !symbol && next && body_of(image, next->address + image->bias);
    description->body = address < body ? body : 0;
    description->in_stub = at_jump || (old && address < body);
}

static struct address_description describe_unit(struct program *program, uint64_t address) {
    const struct image *image = program_image_at(program, address);
    const struct version *version = program_version_at(program, address);
    return (struct address_description){.known = version != NULL,
                                        .old = version && version != program_version(program, version->unit),
                                        .is_runtime = image && image->is_runtime,
                                        .generation = image ? image->generation : 0};
}

struct address_description address_describe(struct program *program, uint64_t address) {
    struct image *image = program_image_at(program, address);
    struct address_description description = describe_unit(program, address);
    if (!image)
        return description;
    bool old = description.old;
    /* The return address of a call that doesn't return may lie past its function's end. */
    if (!description.known && !description.is_runtime)
        description = describe_unit(program, address - 1);
    describe_entry(&description, image, address, old);
    return description;
}

bool address_reveal_retired(struct program *program, uint64_t address, struct image_list *revealed,
                            struct retired_generation *found) {
    struct image *image = program_image_at(program, address);
    if (!image || !image->retirement.at || !list_push_unique(revealed, image))
        return false;
    *found = (struct retired_generation){image->path, image->bias};
    return true;
}
