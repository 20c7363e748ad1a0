/* A relocatable ELF object, as the compiler wrote it. It is validated once, so that the rest of patch/ can index its
 * sections, symbols and relocations freely.
 *
 * libdw does not apply relocations, so a copy of the object is laid out as if it had been linked: each section gets an
 * address, and symbols and debug info refer to those. Such an *object address* means nothing in the game. The copy is
 * an image like any other. */
#pragma once

#include "base/buffer.h"
#include "binary/arch/arch.h"
#include "binary/elf/image.h"

enum {
    OBJECT_SIZE_LIMIT = 1 << 30
};

DEFINE_LIST(const_relocation_list, const Elf64_Rela *);

struct object_section {
    const Elf64_Shdr *header; /* with its object address */
    const char *name;
    const Elf64_Rela *relocations; /* that apply to it */
    size_t relocation_count;
    size_t relocation_section;              /* the index of the section that holds them */
    struct const_relocation_list by_offset; /* private */
};
DEFINE_LIST(object_section_list, struct object_section *);

struct object {
    struct buffer file;  /* as the compiler wrote it */
    struct image *image; /* the laid-out copy, which all pointers here point into; the caller destroys it */
    struct object_section *sections;
    size_t section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count, symbol_section;
    const char *names;                 /* the string table of the symbols */
    struct number_list targets;        /* private: the addresses that relocations point at */
    struct object_section_list placed; /* private: the sections that have addresses, in their order */
};

/* Takes over `file`. Returns null with the reason in *error. */
struct object *object_create(const char *path, struct buffer *file, const char **error);
void object_destroy(struct object *object);
/* Like object_create(), but returns only the image, or null. */
struct image *object_create_image(const char *path, struct buffer *file, struct sources *sources);

const char *object_symbol_name(const struct object *object, const Elf64_Sym *symbol);
/* The section that a symbol is defined in, or null. */
struct object_section *object_section_of(const struct object *object, const Elf64_Sym *symbol);
/* The section at an object address, or null. */
struct object_section *object_section_at(const struct object *object, uint64_t address);
/* Null for a section of zeros. */
const unsigned char *object_bytes(const struct object *object, const struct object_section *section);
/* The relocations at offsets from `offset` up to `end`, in order. */
const Elf64_Rela *const *object_relocations(struct object_section *section, uint64_t offset, uint64_t end,
                                            size_t *count);
/* The object address that a relocation in `section` points at, if its symbol is defined here. */
uint64_t object_target(const struct object *object, const struct object_section *section, const Elf64_Rela *relocation);
/* The size of the unnamed data at an address. It reaches to the end of the string or constant in a mergeable section,
 * and otherwise to the next address that a relocation points at. */
uint64_t object_extent(struct object *object, uint64_t address);
