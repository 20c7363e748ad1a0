#include "binary/elf/units.h"

#include "base/memory.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    UNITS_PER_RELEASE = 256 /* a walk through all units must not keep the whole file in memory */
};

struct unit_range {
    uint64_t start, end;
    Dwarf_Die unit;
};
DEFINE_LIST(unit_range_list, struct unit_range);

struct unit_index {
    struct unit_range_list ranges; /* in the file, by address */
    bool has_ranges;
    unsigned units_passed;
};

static struct unit_index *index_of(struct image *image) {
    if (!image->indexes.units)
        image->indexes.units = memory_alloc(sizeof(struct unit_index));
    return image->indexes.units;
}

void unit_index_destroy(struct unit_index *self) {
    if (self)
        list_clear(&self->ranges);
    free(self);
}

static int compare_ranges(const struct unit_range *a, const struct unit_range *b) {
    if (a->start != b->start)
        return a->start > b->start ? 1 : -1;
    /* Of the units that claim one inline function, the first has the copy that the linker kept. */
    return (a->unit.addr < b->unit.addr) - (a->unit.addr > b->unit.addr);
}

bool image_next_unit(struct image *image, Dwarf_CU **cursor, Dwarf_Die *unit) {
    uint8_t type;
    Dwarf_Die split;
    while (image->dwarf && dwarf_get_units(image->dwarf, *cursor, cursor, NULL, &type, unit, &split) == 0) {
        if (++index_of(image)->units_passed % UNITS_PER_RELEASE == 0)
            image_release_pages(image);
        if (type == DW_UT_skeleton && split.addr)
            *unit = split;
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            return true;
    }
    return false;
}

static const struct unit_range_list *ranges_of(struct image *image) {
    struct unit_index *index = index_of(image);
    if (index->has_ranges)
        return &index->ranges;
    index->has_ranges = true;
    struct unit_range range;
    for (Dwarf_CU *cursor = NULL; image_next_unit(image, &cursor, &range.unit);) {
        Dwarf_Addr base;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0;)
            if (range.start > 1 && range.start < range.end) /* 0 and 1 mark code that the linker discarded */
                list_push(&index->ranges, range);
    }
    list_sort(&index->ranges, compare_ranges);
    return &index->ranges;
}

bool image_unit_at(struct image *image, uint64_t address, Dwarf_Die *unit) {
    const struct unit_range_list *ranges = ranges_of(image);
    address -= image->bias;
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low || address >= ranges->items[low - 1].end)
        return false;
    *unit = ranges->items[low - 1].unit;
    return true;
}
