/* An ELF file with its symbols and debug info: the executable, a library, a generation, or an object that is about to
 * become part of one. It stays open, because the user's build replaces the file. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "report/diagnostic.h"

#include <elfutils/libdw.h>
#include <gelf.h>
#include <time.h>

struct symbol {
    const char *name;
    uint64_t address; /* in the file; add the image's bias. For a thread-local, its offset in the image's block. */
    uint64_t size;
    unsigned char type, binding; /* STT_ and STB_ */
    bool exported;               /* the dynamic linker can see it */
};

struct image {
    char *path;
    const char *name; /* the file name alone */
    Elf *elf;
    Dwarf *dwarf;        /* null without debug info */
    uint64_t bias;       /* address in the game = address in the file + bias */
    uint64_t start, end; /* in the game */
    int64_t tls_offset;  /* of its thread-local block from the thread pointer; 0 if it has none at a fixed place */
    struct timespec built;
    unsigned generation; /* 0 unless Graft made it */
    bool is_runtime;     /* libgraft.so */

    /* Private, and filled when first needed. */
    int descriptor;
    void *contents;
    Dwarf_CFI *frames;
    bool indexed;
    struct symbol *symbols;
    size_t symbol_count;
    struct map globals;
    struct unit_range *ranges;
    size_t range_count;
};

/* `source` is what to open; `path` is what to call it. Returns null with the reason in *error. */
struct image *image_create(const char *source, const char *path, uint64_t bias, const char **error);
void image_destroy(void *image);

/* A defined global or hidden symbol, or null. */
const struct symbol *image_global(struct image *image, const char *name);
/* The function or variable that covers an address in the game, or null. */
const struct symbol *image_symbol_at(struct image *image, uint64_t address);
/* The file's bytes for an address in the game. Null for what starts as zeros, or lies outside. */
const void *image_bytes(struct image *image, uint64_t address, size_t size);
/* The unwind tables (.eh_frame), or null. */
Dwarf_CFI *image_frames(struct image *image);
/* The unit whose code covers an address in the game. Works without .debug_aranges, which clang leaves out. */
bool image_unit_at(struct image *image, uint64_t address, Dwarf_Die *unit);

/* Where a DIE is declared, or where an address in the game comes from. The file is resolved and lasts as long as the
 * bridge; it is null if unknown. */
struct location location_of_die(Dwarf_Die *die);
struct location location_of_address(struct image *image, uint64_t address);
