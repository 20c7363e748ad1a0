/* Tells from an image how its units were compiled. Not every compiler records its flags, so the check for Graft's looks
 * at their effect: two bytes of no-ops at the start of each function. */
#include "features/doctor/checks.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/dwarf/die.h"
#include "binary/dwarf/location.h"
#include "binary/elf/units.h"
#include "build/compile/command.h"
#include "patch/code/redirect.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FILES_NOTED = 10
};

const char *doctor_own_source(struct sources *sources, Dwarf_Die *unit) {
    const char *file = location_of_die(sources, unit).file;
    bool is_own = file && language_of(file) != LANGUAGE_OTHER && !string_starts_with(file, "/usr/lib/") &&
                  access(file, R_OK) == 0;
    return is_own ? file : NULL;
}

bool doctor_has_own_sources(struct image *image) {
    Dwarf_Die unit;
    for (Dwarf_CU *cursor = NULL; image_next_unit(image, &cursor, &unit);)
        if (doctor_own_source(image->sources, &unit))
            return true;
    return false;
}

struct diagnostic *doctor_report_files(struct diagnostic_list *findings, enum diagnostic_kind kind,
                                       const struct string_list *files, const char *predicate) {
    if (!files->count)
        return NULL;
    size_t more = files->count - 1;
    char *others = more ? string_format(" and %zu more file%s", more, more > 1 ? "s" : "") : string_copy("");
    struct diagnostic *finding = diagnostic_add(findings, kind, (struct location){.file = files->items[0]}, "%s%s %s",
                                                path_name(files->items[0]), others, predicate);
    for (size_t i = 1; i < files->count && i <= FILES_NOTED && finding->severity != SEVERITY_INFO; i++)
        diagnostic_add_note(finding, (struct location){.file = files->items[i]}, "This file too.");
    free(others);
    return finding;
}

struct tally {
    struct image *image;
    size_t with_room, without_room;
};

static int tally_function(Dwarf_Die *function, void *user) {
    struct tally *tally = user;
    Dwarf_Addr entry;
    if (dwarf_entrypc(function, &entry) != 0 || entry <= 1)
        return DWARF_CB_OK;
    entry += tally->image->bias;
    if (redirect_has_room(tally->image, entry))
        tally->with_room++;
    else if (image_bytes(tally->image, entry, 1))
        tally->without_room++;
    return DWARF_CB_OK;
}

/* The majority decides, because an inline function's code may come from another unit. */
static bool lacks_room(struct image *image, Dwarf_Die *unit) {
    struct tally tally = {.image = image};
    dwarf_getfuncs(unit, tally_function, &tally, 0);
    return tally.without_room > tally.with_room;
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
