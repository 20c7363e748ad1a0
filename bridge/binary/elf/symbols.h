/* An image's symbols, by address and by name. They last as long as the image. */
#pragma once

#include "binary/elf/image.h"

struct symbol {
    const char *name;
    uint64_t address; /* in the file; add the image's bias. For a thread-local, its offset in the image's block. */
    uint64_t size;
    unsigned char type, binding; /* STT_ and STB_ */
    bool exported;               /* the dynamic linker can see it */
    bool external;               /* other units of its image can see it: it is global, or was until the linker hid it */
    bool hidden;
    unsigned file;                     /* the same for the local symbols from one object; 0 for an external one */
    const struct symbol *next_in_file; /* by address */
};

/* All defined symbols, by address. */
const struct symbol *image_symbols(struct image *image, size_t *count);
/* A symbol's address in the game. For a thread-local, the offset from the thread pointer, or 0 if that is not fixed. */
uint64_t image_symbol_address(const struct image *image, const struct symbol *symbol);
/* The function or variable that covers an address in the game, or null. */
const struct symbol *image_symbol_at(struct image *image, uint64_t address);
/* The array of the symbols whose field `address` is exactly this: either the thread-locals or the others. */
const struct symbol *image_symbols_from(struct image *image, uint64_t address, bool thread_local, size_t *count);

/* A defined external symbol, or null. */
const struct symbol *image_global(struct image *image, const char *name);
/* An undefined dynamic symbol, or null. Unless its address is 0, that is a PLT entry which stands for the function in
 * the whole process. */
const struct symbol *image_import(struct image *image, const char *name);
/* The address in the game from which the dynamic linker reads the value of an exported symbol. 0 if there is none. */
uint64_t image_export_value(struct image *image, const char *name);

/* The field `file` of a compile unit's local symbols, found by the name of its source. 0 if the name doesn't tell. */
unsigned image_file_of_unit(struct image *image, Dwarf_Die *unit);
/* The start of that object's chain of local symbols. Null if it has none. */
const struct symbol *image_first_in_file(struct image *image, unsigned file);

/* For image_destroy(). Accepts null. */
void symbol_index_destroy(struct symbol_index *self);
