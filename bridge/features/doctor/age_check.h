/* The doctor's check that a program is not older than its sources and headers. */
#pragma once

#include "binary/elf/image.h"
#include "build/commands/header_scan.h"

/* Appends those of the image's `sources` that were modified after it was built. If `newer` is still empty then, it runs
 * `commands` to look for such a header. `newer` owns its paths, and `database` may be null. */
void doctor_find_newer_files(const struct image *image, const struct const_string_list *sources,
                             const struct command_list *commands, const struct database *database,
                             struct string_list *newer);
void doctor_report_newer_files(struct diagnostic_list *findings, const struct string_list *newer);
