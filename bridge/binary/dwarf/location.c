#include "binary/dwarf/location.h"

#include "binary/elf/units.h"

#include <dwarf.h>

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
