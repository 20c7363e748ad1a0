/* Not every compiler records its flags in the debug info, so the check for Graft's flags looks at their effect: the
 * no-ops at each function's entry, which leave room for a jump. */
#include "features/doctor/image_checks.h"

#include "base/memory.h"
#include "binary/dwarf/die.h"
#include "binary/elf/units.h"
#include "features/doctor/findings.h"
#include "patch/code/redirect.h"

#include <dwarf.h>

bool doctor_has_own_sources(struct image *image) {
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = NULL; image_next_unit(image, &cursor, &unit);)
        if (doctor_own_source(image->sources, &unit))
            return true;
    return false;
}

struct room_count {
    struct image *image;
    size_t with_room, without_room;
};

static int count_function(Dwarf_Die *function, void *user) {
    struct room_count *count = user;
    Dwarf_Addr entry;
    if (dwarf_entrypc(function, &entry) != 0 || entry <= 1)
        return DWARF_CB_OK;
    entry += count->image->bias;
    if (redirect_has_room(count->image, entry))
        count->with_room++;
    else if (image_bytes(count->image, entry, 1))
        count->without_room++;
    return DWARF_CB_OK;
}

/* The majority decides, because an inline function's code may come from another unit. */
static bool lacks_room(struct image *image, Dwarf_Die *unit) {
    struct room_count count = {.image = image};
    dwarf_getfuncs(unit, count_function, &count, 0);
    return count.without_room > count.with_room;
}

void doctor_examine_image(struct image *image, struct diagnostic_list *findings) {
    struct string_list flagless = {0};
    bool has_units = false, optimized_at_link = false;
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = NULL; image_next_unit(image, &cursor, &unit);) {
        const char *producer = die_string(&unit, DW_AT_producer), *file = doctor_own_source(image->sources, &unit);
        has_units = has_units || file;
        optimized_at_link = optimized_at_link || (producer && string_starts_with(producer, "GNU GIMPLE"));
        if (file && lacks_room(image, &unit))
            list_push_unique(&flagless, (char *)file);
    }
    struct location whole = {.file = image->path};
    if (!has_units)
        diagnostic_add(findings, DIAGNOSTIC_DEBUG_INFO_MISSING, whole,
                       "%s has no debug info for any source on this machine, so none of it can be reloaded.",
                       image->name);
    if (optimized_at_link)
        diagnostic_add(findings, DIAGNOSTIC_LINK_TIME_OPTIMIZED, whole,
                       "%s was optimized at link time, which mixes the code of its files.", image->name);
    doctor_report_files(findings, DIAGNOSTIC_FLAGS_MISSING, &flagless,
                        "can't be reloaded: the build left no room in the functions for a jump to new code.");
    list_clear(&flagless);
}
