/* Guesses which structs the game allocates with other data behind them. A block from `malloc(sizeof *header + length)`
 * may have the size of an array of headers, and converting it as one would wreck the payload. The guess comes from the
 * tokens of the function that allocates, and can only make a migration refuse. */
#pragma once

#include "patch/data/conversions.h"

/* Sets WIRE_HAS_PAYLOAD on each changed struct whose size a function of the unit adds to something else, for an
 * allocation. */
void payloads_survey(struct conversions *conversions, Dwarf_Die *unit, unsigned generation);
