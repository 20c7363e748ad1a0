/* Finds out which headers went into each claimed unit. The debug info can't tell, since a header of macros alone leaves
 * no mark in it.
 *
 * The build usually has a list (see build_dependencies.h). Otherwise the compiler makes one, in the background unless
 * a save waits for the answer. At its end, the scan reports the files that are newer than the game. */
#pragma once

#include "build/units/unit_set.h"

struct header_scan;

struct header_scan *header_scan_create(struct unit_set *units, struct diagnostic_list *notices);
/* Call it after the compiler is destroyed, which stops the scan's compiles. */
void header_scan_destroy(struct header_scan *scan);

void header_scan_add(struct header_scan *scan, struct unit *unit);
void header_scan_remove(struct header_scan *scan, struct unit *unit);
/* Does a slice of the work. Call it in each turn. */
void header_scan_advance(struct header_scan *scan);
bool header_scan_is_done(const struct header_scan *scan);

/* Something waits for the scan, so the rest runs in the foreground. */
void header_scan_hurry(struct header_scan *scan);
/* Scans again the units whose compiler did not work. */
void header_scan_retry(struct header_scan *scan);

/* A file was saved that the scan may yet find to be a header, so no round may settle before the scan has ended. */
void header_scan_hold_rounds(struct header_scan *scan);
bool header_scan_holds_rounds(const struct header_scan *scan);

/* Whether a file that no unit is known to use may turn out to be a header that is newer than the game. */
bool header_scan_may_find_newer(const struct header_scan *scan, const char *file);
