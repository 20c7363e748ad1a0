/* Maps between the addresses in one copy of a function's unoptimized code and the places in its text, by the line
 * table. A site is the address of a resume point, at which the runtime can put a code trap to stop the call. */
#pragma once

#include "binary/program/program.h"
#include "patch/frames/point.h"

/* An address at which a call has just got to a point, and has room for a code trap. */
struct site {
    uint64_t address;
    struct point point;
};
DEFINE_LIST(code_site_list, struct site);

/* Finds the offset in the text that the code at an address comes from. False if there is none. */
bool site_offset(const struct syntax *syntax, const struct definition *function, uint64_t address, uint32_t *offset);
/* The same, but the glue of a continuation, which has no place, counts as the code before it. */
bool site_offset_near(const struct syntax *syntax, const struct definition *function, uint64_t address,
                      uint32_t *offset);
/* Appends the sites of the loops around a statement, the innermost first. */
void sites_find(const struct syntax *syntax, const struct definition *function, int32_t statement,
                struct code_site_list *sites);
/* The address at which the code goes on from one of a loop's points, or 0. */
uint64_t site_of_point(const struct syntax *syntax, const struct definition *function, struct point point);
/* The stretch of text that a function's code comes from, for a question about it. Its file is null if that is unknown.
 * The function need not be loaded. */
struct text_range site_range(const struct definition *function);
