/* A changed copy of an object. Contents change in place; new names and sections are appended to the file, which
 * invalidates pointers into it. */
#pragma once

#include "patch/code/object.h"

DEFINE_LIST(section_header_list, Elf64_Shdr);

struct rewrite {
    const struct object *object;
    struct buffer file;
    struct section_header_list headers;
    struct buffer symbol_names, section_names;
};

void rewrite_init(struct rewrite *rewrite, const struct object *object);
/* Hands the new file over, and releases the rest. */
void rewrite_finish(struct rewrite *rewrite, struct buffer *file);

DEFINE_LIST(relocation_list, Elf64_Rela);

unsigned char *rewrite_contents(struct rewrite *rewrite, const struct object_section *section);
Elf64_Sym *rewrite_symbol(struct rewrite *rewrite, size_t index);
void rewrite_rename(struct rewrite *rewrite, size_t symbol, const char *name);
/* Defines an undefined symbol as this code, under a name that clashes with no other definition. */
void rewrite_define(struct rewrite *rewrite, size_t symbol, const void *code, size_t size);
Elf64_Rela *rewrite_relocation(struct rewrite *rewrite, const struct object_section *section, size_t index);
/* Turns one of a section's relocations into RELOCATION_NONE. */
void rewrite_cancel(struct rewrite *rewrite, const struct object_section *section, size_t index);
/* Keeps the section out of the link. */
void rewrite_drop(struct rewrite *rewrite, const struct object_section *section);
/* Stops the linker from discarding a COMDAT group in favour of another object's. */
void rewrite_keep_groups(struct rewrite *rewrite);
/* Adds a section of zeros that is not loaded. */
void rewrite_add_section(struct rewrite *rewrite, const char *name, size_t size,
                         const struct relocation_list *relocations);
