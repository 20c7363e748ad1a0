/* A local that the game has not set holds what earlier calls left on the stack. That is mostly addresses of code, of
 * the system libraries' data, of the dynamic linker's link maps and of thread control blocks. None of the game's
 * objects lie in those places, so such an address is no reason to refuse. */
#include "data/uninitialized_locals.h"

#include "core/service.h"
#include "system/machine.h"

#include <link.h>

enum {
    LINK_MAP_SIZE = 1024 /* at least, with glibc's private fields */
};

static bool is_in_objectless_range(const struct migration *migration, uint64_t address) {
    for (size_t i = 0; i < plan_count(&migration->plan, WIRE_RANGES); i++)
        if (migration->plan.ranges[i].kind == WIRE_RANGE_NO_OBJECTS && address >= migration->plan.ranges[i].start &&
            address < migration->plan.ranges[i].end)
            return true;
    return false;
}

/* The link maps of the libraries that are loaded before malloc() works lie on pages of the dynamic linker's own. Later
 * ones lie among the game's blocks, and can be told from the former only if blocks are tracked. */
static bool is_in_link_map(const struct migration *migration, uint64_t address) {
    if (!migration->inventory.tracked)
        return false;
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        uint64_t start = (uint64_t)map;
        if (address / MACHINE_PAGE_SIZE >= start / MACHINE_PAGE_SIZE &&
            address / MACHINE_PAGE_SIZE <= (start + LINK_MAP_SIZE) / MACHINE_PAGE_SIZE)
            return !region_at(&migration->inventory, start);
    }
    return false;
}

/* glibc puts a thread's control block on the last page of its stack. */
static bool is_on_service_stack(const struct migration *migration, uint64_t address) {
    uint64_t control_block = service_thread_pointer();
    const struct mapping *stack = mappings_find(&migration->inventory.mappings, control_block);
    return stack && address >= stack->start && address / MACHINE_PAGE_SIZE <= control_block / MACHINE_PAGE_SIZE;
}

bool is_uninitialized_local(const struct migration *migration, uint64_t address) {
    const struct region *holder = migration->current;
    return holder && holder->flags & REGION_VARIABLE && migration->plan.roots[holder->origin].kind == WIRE_ROOT_LOCAL &&
           (is_in_objectless_range(migration, address) || is_in_link_map(migration, address) ||
            is_on_service_stack(migration, address));
}
