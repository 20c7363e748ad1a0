/* From addresses to compile units, and from those and DIEs to places in the source. */
#include "binary/elf/image.h"

#include "base/list.h"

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

static int compare_ranges(const void *left, const void *right) {
    const struct unit_range *a = left, *b = right;
    if (a->start != b->start)
        return a->start > b->start ? 1 : -1;
    /* Of the units that claim one inline function, the first has the copy that the linker kept. */
    return (a->unit.addr < b->unit.addr) - (a->unit.addr > b->unit.addr);
}

bool image_next_unit(struct image *image, Dwarf_CU **cursor, Dwarf_Die *unit) {
    uint8_t type;
    Dwarf_Die split;
    while (image->dwarf && dwarf_get_units(image->dwarf, *cursor, cursor, NULL, &type, unit, &split) == 0) {
        if (++image->units_passed % UNITS_PER_RELEASE == 0)
            image_release_pages(image);
        if (type == DW_UT_skeleton && split.addr)
            *unit = split;
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            return true;
    }
    return false;
}

static void index_ranges(struct image *image) {
    struct unit_range_list found = {0};
    struct unit_range range;
    for (Dwarf_CU *cursor = NULL; image_next_unit(image, &cursor, &range.unit);) {
        Dwarf_Addr base;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0;)
            if (range.start > 1 && range.start < range.end) /* 0 and 1 mark code that the linker discarded */
                list_push(&found, range);
    }
    image->range_count = found.count;
    image->ranges = list_release(&found);
    qsort(image->ranges, image->range_count, sizeof range, compare_ranges);
}

bool image_unit_at(struct image *image, uint64_t address, Dwarf_Die *unit) {
    if (!image->ranges)
        index_ranges(image);
    address -= image->bias;
    size_t low = 0, high = image->range_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (image->ranges[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low || address >= image->ranges[low - 1].end)
        return false;
    *unit = image->ranges[low - 1].unit;
    return true;
}

const char *die_string(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

struct location location_of_die(struct sources *sources, Dwarf_Die *die) {
    if (dwarf_tag(die) == DW_TAG_compile_unit)
        return (struct location){.file = sources_resolve(sources, die, dwarf_diename(die))};
    if (dwarf_tag(die) == DW_TAG_skeleton_unit) /* its name is in a .dwo file that could not be read */
        return (struct location){.file = sources_numbered(sources, die, 0)};
    /* dwarf_decl_file() takes file 0 for "none", but from DWARF 5 on it is the unit's own. */
    struct location location = {0};
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) == 0 &&
        dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) && (index || version >= 5))
        location.file = sources_numbered(sources, &unit, index);
    dwarf_decl_line(die, &location.line);
    dwarf_decl_column(die, &location.column);
    return location;
}

struct location location_of_address(struct image *image, uint64_t address) {
    struct location location = {0};
    Dwarf_Die unit;
    Dwarf_Line *line = image_unit_at(image, address, &unit) ? dwarf_getsrc_die(&unit, address - image->bias) : NULL;
    if (line) {
        location.file = sources_resolve(image->sources, &unit, dwarf_linesrc(line, NULL, NULL));
        dwarf_lineno(line, &location.line);
        dwarf_linecol(line, &location.column);
    }
    return location;
}
