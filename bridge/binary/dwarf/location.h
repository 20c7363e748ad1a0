/* Places in the source, according to debug info. A location's file is a resolved path that lasts as long as the
 * struct sources, or null if the place is unknown. */
#pragma once

#include "binary/dwarf/sources.h"
#include "binary/elf/image.h"
#include "report/diagnostic.h"

/* Where a DIE is declared. For a compile unit, only its file. */
struct location location_of_die(struct sources *sources, Dwarf_Die *die);
/* Where the code at an address in the game comes from. */
struct location location_of_address(struct image *image, uint64_t address);
