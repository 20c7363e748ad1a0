/* An image is an ELF file with its debug info: the executable, a library, a generation, or an object that is about to
 * become part of a generation. The file stays mapped, because the user's next build replaces it on disk.
 *
 * Addresses are those in the running game, unless a comment says "in the file". An image's symbols are in symbols.h,
 * its dynamic relocations in slots.h, and its compile units in units.h. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "binary/target_memory.h"

#include <elfutils/libdw.h>
#include <gelf.h>
#include <time.h>

/* Debuggers slow down with each library, so a generation that is no longer used is retired: hidden from them. Both
 * fields are numbers of generations. */
struct retirement {
    unsigned last_seen; /* the latest at whose pause a thread had a call in this generation */
    unsigned at;        /* the one that was newest when this one was retired; 0 while debuggers see this one */
};

/* Each index is built when it is first needed, by the one file that knows its struct. */
struct image_indexes {
    struct symbol_index *symbols;
    struct slot_index *slots;
    struct unit_index *units;
};

struct image {
    char *path;
    const char *name; /* the file name alone */
    Elf *elf;
    Dwarf *dwarf;            /* null without debug info */
    struct sources *sources; /* the image's owner sets this before any location is asked for */

    uint64_t bias; /* address in the game = address in the file + bias */
    uint64_t start, end;
    int64_t tls_offset; /* of its thread-local block from the thread pointer; 0 if the block has no fixed place */

    unsigned generation; /* 0 unless Graft made the image */
    uint32_t load_mark;  /* tells one load of a plugin from the next, also to another bridge; 0 for other images */
    bool is_runtime;     /* it is libgraft.so */
    bool initial;        /* it was loaded before main(), so every other image sees its symbols */
    struct retirement retirement;

    struct image_file *file; /* private */
    struct image_indexes indexes;
};
DEFINE_MAP(image_by_number, uint64_t, struct image *);
DEFINE_LIST(image_list, struct image *);

/* Opens the file `source`, and calls it `path`. Returns null with the reason in *error. */
struct image *image_create(const char *source, const char *path, uint64_t bias, const char **error);
/* Opens an object whose sections have been given addresses. Takes over `contents`, also if it fails. */
struct image *image_create_from_memory(const char *path, void *contents, size_t size, const char **error);
void image_destroy(struct image *self);
/* Takes the file's pages out of the bridge's memory. They come back when they are read. */
void image_release_pages(struct image *image);

/* What image_create_from_memory() was given. Null for any other image, so it tells objects from linked images. */
const void *image_object_contents(const struct image *image);
/* When the file was last modified. */
struct timespec image_build_time(const struct image *image);
/* The strings of the dynamic section's entries with this tag, such as DT_NEEDED. The caller clears the list. */
struct string_list image_dynamic_strings(struct image *image, int64_t tag);
/* The unwind tables (.eh_frame), or null. */
Dwarf_CFI *image_frames(struct image *image);

/* The section with that name, or null. */
Elf_Scn *image_section(struct image *image, const char *name);
/* The loaded section that covers an address, or null. */
Elf_Scn *image_section_at(struct image *image, uint64_t address, GElf_Shdr *header);
/* Whether the game may write to an address, once the dynamic linker is done. */
bool image_is_writable(struct image *image, uint64_t address);
/* The file's bytes for an address. Null for what starts as zeros, and for what is not within one section. */
const void *image_bytes(struct image *image, uint64_t address, size_t size);
/* image_bytes() as a memory: the code and data as they were built, without breakpoints or redirections. */
const struct target_memory *image_memory(struct image *image);

/* The address of the initial value of the thread-local at this offset in the image's block. 0 if the variable starts as
 * zeros, which take no room. */
uint64_t image_tls_template(const struct image *image, uint64_t offset);
/* The address in the file at which those initial values begin. */
uint64_t image_tls_start(const struct image *image);
