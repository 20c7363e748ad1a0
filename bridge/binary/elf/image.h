/* An ELF file with its symbols and debug info: the executable, a library, a generation, or an object that is about to
 * become part of one. It stays open, because the user's build replaces the file. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "binary/dwarf/sources.h"
#include "binary/target_memory.h"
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
    bool external;               /* other units of its image can: it is global, or was until the linker hid it */
    bool hidden;
    unsigned file;                     /* local symbols from one object share this number, */
    const struct symbol *next_in_file; /* and are chained by address */
};
DEFINE_LIST(symbol_value_list, struct symbol);
DEFINE_MAP(symbol_by_number, uint64_t, struct symbol *);
DEFINE_LIST(symbol_list, struct symbol *);
DEFINE_MAP(symbol_map, const char *, struct symbol *);

/* Debuggers slow down with each library, so a generation that is no longer used is retired: hidden from them. Both
 * fields are numbers of generations. */
struct retirement {
    unsigned last_seen; /* the latest at whose pause a thread had a call in this generation */
    unsigned at;        /* the one that was newest when this one was retired; 0 while debuggers see this one */
};

struct image {
    char *path;
    const char *name; /* the file name alone */
    Elf *elf;
    Dwarf *dwarf;            /* null without debug info */
    uint64_t bias;           /* address in the game = address in the file + bias */
    uint64_t start, end;     /* in the game */
    int64_t tls_offset;      /* of its thread-local block from the thread pointer; 0 if it has none at a fixed place */
    uint64_t tls_image;      /* the address in the file from which each thread's block is initialized */
    uint64_t tls_image_size; /* the rest of the block starts as zeros */
    struct sources *sources; /* set by its owner, before any location is asked for */
    struct timespec built;
    unsigned generation; /* 0 unless Graft made it */
    uint32_t load_mark;  /* tells one load of a plugin from the next, also to another bridge; 0 for other images */
    bool is_runtime;     /* libgraft.so */
    bool initial;        /* loaded before main(), so that every image sees its symbols */

    struct retirement retirement;

    /* Private, and filled when first needed. */
    struct target_memory memory;
    void *contents;
    bool is_mapped;
    unsigned units_passed;
    Dwarf_CFI *frames;
    bool indexed;
    struct symbol *symbols;
    size_t symbol_count;
    struct symbol_map globals;
    struct symbol_by_number first_in_file;
    struct symbol_list imports;
    struct string_list file_names;
    struct unit_range *ranges;
    size_t range_count;
    struct image_slot *slots;
    size_t slot_count;
};
DEFINE_MAP(image_by_number, uint64_t, struct image *);
DEFINE_LIST(image_list, struct image *);

/* `source` is what to open; `path` is what to call it. Returns null with the reason in *error. */
struct image *image_create(const char *source, const char *path, uint64_t bias, const char **error);
/* An object whose sections have been given addresses. Takes over `contents`. */
struct image *image_create_from_memory(const char *path, void *contents, size_t size, const char **error);
void image_destroy(struct image *self);
/* Takes the file's pages out of the bridge's memory. They come back when they are read. */
void image_release_pages(struct image *image);
/* When the file was last modified. */
struct timespec image_build_time(const struct image *image);
Elf_Scn *image_section(struct image *image, const char *name);
/* The strings of the dynamic section's entries with this tag. They belong to the image. */
struct string_list image_dynamic_strings(struct image *image, int64_t tag);
/* Whether the game may write there, once the dynamic linker is done. */
bool image_is_writable(struct image *image, uint64_t address);
/* The loaded section that covers an address in the game, or null. */
Elf_Scn *image_section_at(struct image *image, uint64_t address, GElf_Shdr *header);

/* A defined global or hidden symbol, or null. */
const struct symbol *image_global(struct image *image, const char *name);
/* Its address in the game; for a thread-local, the offset from the thread pointer, or 0 if that is not fixed. */
uint64_t image_symbol_address(const struct image *image, const struct symbol *symbol);
/* Where the initial value of the thread-local at this offset is in the game. 0 if it starts as zeros, which take no
 * room. */
uint64_t image_tls_template(const struct image *image, uint64_t offset);
/* The function or variable that covers an address in the game, or null. */
const struct symbol *image_symbol_at(struct image *image, uint64_t address);
/* The symbols whose `address` is exactly this, which follow each other. Thread-locals come from a range of their own.
 */
const struct symbol *image_symbols_from(struct image *image, uint64_t address, bool thread_local, size_t *count);
/* The `file` of a unit's local symbols, by the name of its source. 0 if that doesn't tell. */
unsigned image_file_of_unit(struct image *image, Dwarf_Die *unit);
/* Null if that object has no local symbols. */
const struct symbol *image_first_in_file(struct image *image, unsigned file);
/* All symbols, by address. */
const struct symbol *image_symbols(struct image *image, size_t *count);
/* Its undefined dynamic symbol of that name, or null. Unless its address is 0, that is a PLT entry which stands for
 * the function in the whole process. */
const struct symbol *image_import(struct image *image, const char *name);

/* Where, in the game, the dynamic linker reads the value of a symbol that the image exports. 0 if it doesn't. */
uint64_t image_export_value(struct image *image, const char *name);

/* A word that the dynamic linker fills in. */
struct image_slot {
    uint64_t address; /* in the game */
    const char *name; /* of the symbol, or null if it points into the image itself */
    uint64_t value;   /* the address in the game; with a name, what is added to the symbol's */
    bool in_table;    /* it is an entry of the GOT, rather than a part of a variable or of code */
};
DEFINE_LIST(image_slot_list, struct image_slot);

/* By address. */
const struct image_slot *image_slots(struct image *image, size_t *count);
/* What the pointer at an address in the game starts as, whether or not the dynamic linker has a hand in it. */
struct image_slot image_pointer(struct image *image, uint64_t address);
/* The function that the PLT entry at an address in the game leads to, or null. */
const char *image_stub_target(struct image *image, uint64_t address);

/* The file's bytes for an address in the game. Null for what starts as zeros, or lies outside. */
const void *image_bytes(struct image *image, uint64_t address, size_t size);
/* image_bytes() as a memory: the code and data as they were built, without breakpoints or redirections. */
const struct target_memory *image_memory(struct image *image);
/* The unwind tables (.eh_frame), or null. */
Dwarf_CFI *image_frames(struct image *image);
/* Goes through the compile units. Start with *cursor at null. */
bool image_next_unit(struct image *image, Dwarf_CU **cursor, Dwarf_Die *unit);
/* The unit whose code covers an address in the game. Works without .debug_aranges, which clang leaves out. */
bool image_unit_at(struct image *image, uint64_t address, Dwarf_Die *unit);

DEFINE_LIST(die_list, Dwarf_Die);

/* A string attribute, also if it is in the declaration that the DIE completes. Null if absent. */
const char *die_string(Dwarf_Die *die, unsigned name);
/* Where a DIE is declared, or where an address in the game comes from. The file is resolved and lasts as long as the
 * sources; it is null if unknown. */
struct location location_of_die(struct sources *sources, Dwarf_Die *die);
struct location location_of_address(struct image *image, uint64_t address);
