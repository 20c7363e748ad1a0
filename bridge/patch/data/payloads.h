/* A block from `malloc(sizeof *header + length)` may have the size of an array of headers, and converting it as one
 * would wreck the payload. Only the text of the function that allocates it tells the two apart. */
#pragma once

#include "patch/data/conversions.h"

/* Sets WIRE_HAS_PAYLOAD on each changed struct whose size a function of the unit adds to another, for an allocation. */
void payloads_survey(struct conversions *conversions, Dwarf_Die *unit, unsigned generation);
