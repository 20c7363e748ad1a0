/* The compile units in an image's debug info: one after the other, or by an address in their code. */
#pragma once

#include "binary/elf/image.h"

/* Gives the next unit. Start with *cursor at null. For -gsplit-dwarf, it gives the unit in the .dwo file if it can. */
bool image_next_unit(struct image *image, Dwarf_CU **cursor, Dwarf_Die *unit);
/* The unit whose code covers an address in the game. Unlike dwarf_addrdie() it needs no .debug_aranges, which clang
 * leaves out. */
bool image_unit_at(struct image *image, uint64_t address, Dwarf_Die *unit);

/* For image_destroy(). Accepts null. */
void unit_index_destroy(struct unit_index *self);
