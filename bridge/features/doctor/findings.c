#include "features/doctor/findings.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "build/compile/command.h"

#include <stdlib.h>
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
