/* What the doctor's files share. */
#pragma once

#include "features/doctor/doctor.h"

/* The source of a compile unit if it is C or C++, is on this machine and is not the system's. Otherwise null. */
const char *doctor_own_source(struct sources *sources, Dwarf_Die *unit);
/* Adds one finding about many files, unless there is none. It lies on the first; an error or a warning has notes for
 * some of the rest. `predicate` follows the subject "a.c and 2 more files", and suits one file or many. */
struct diagnostic *doctor_report_files(struct diagnostic_list *findings, enum diagnostic_kind kind,
                                       const struct string_list *files, const char *predicate);

/* Adds to `images`, whose first is the program, the libraries that it finds by its own search paths. */
void doctor_open_libraries(struct image_list *images);
/* Whether the dynamic linker will load Graft's runtime into the program, and whether that has a safe point. */
void doctor_examine_loading(const struct image_list *images, const char *safe_point, struct diagnostic_list *findings);
void doctor_examine_commands(const struct image_list *images, const struct project_options *options,
                             struct diagnostic_list *findings);
