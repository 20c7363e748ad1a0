/* Which files the doctor's checks report on, and how they word one finding that is about many files. */
#pragma once

#include "binary/dwarf/sources.h"
#include "report/diagnostic.h"

/* The source of a compile unit if it is C or C++, is on this machine and is not the system's. Otherwise null. */
const char *doctor_own_source(struct sources *sources, Dwarf_Die *unit);
/* Adds one finding about all of `files`, unless the list is empty. The finding is located in the first file, and an
 * error or a warning has notes for some of the others. `predicate` completes the subject "a.c and 2 more files", so
 * it must suit one file as well as many. */
struct diagnostic *doctor_report_files(struct diagnostic_list *findings, enum diagnostic_kind kind,
                                       const struct string_list *files, const char *predicate);
