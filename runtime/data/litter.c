/* A local that the game has not set holds what earlier calls left on the stack: mostly addresses of code, of the
 * system's libraries, and of the records of the dynamic linker and of threads. None of the game's objects lie there. */
#include "core/service.h"
#include "data/mappings.h"
#include "data/regions.h"
#include "data/run.h"
#include "system/machine.h"
#include "wire/migration.h"

#include <link.h>

enum {
    LINK_MAP_SIZE = 1024 /* at least, with glibc's private fields */
};

static bool is_barren(const struct run *run, uint64_t address) {
    for (size_t i = 0; i < run->plan->tables[WIRE_RANGES].count; i++)
        if (run->ranges[i].kind == WIRE_RANGE_NO_OBJECTS && address >= run->ranges[i].start &&
            address < run->ranges[i].end)
            return true;
    return false;
}

/* The dynamic linker has pages of its own for the libraries that it loads ahead of malloc(). Later records
 * lie among the game's blocks, and can be told from the former only if blocks are tracked. */
static bool is_dynamic_linkers(const struct run *run, uint64_t address) {
    if (!run->tracked)
        return false;
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        uint64_t start = (uint64_t)map;
        if (address / MACHINE_PAGE_SIZE >= start / MACHINE_PAGE_SIZE &&
            address / MACHINE_PAGE_SIZE <= (start + LINK_MAP_SIZE) / MACHINE_PAGE_SIZE)
            return !region_at(run, start);
    }
    return false;
}

/* A thread's record is on the last page of its stack. */
static bool is_service_threads(const struct run *run, uint64_t address) {
    uint64_t record = service_thread_pointer();
    const struct mapping *stack = mappings_find(&run->mappings, record);
    return stack && address >= stack->start && address / MACHINE_PAGE_SIZE <= record / MACHINE_PAGE_SIZE;
}

bool is_stack_litter(const struct run *run, uint64_t address) {
    const struct region *holder = run->current;
    return holder && holder->flags & REGION_VARIABLE && run->roots[holder->origin].kind == WIRE_ROOT_LOCAL &&
           (is_barren(run, address) || is_dynamic_linkers(run, address) || is_service_threads(run, address));
}
