/* Makes a changed copy of an object's file. Contents change in place. New names and sections are appended to the file,
 * which invalidates the pointers that these functions have returned. */
#pragma once

#include "patch/code/object.h"

DEFINE_LIST(section_header_list, Elf64_Shdr);

struct object_editor {
    const struct object *object;
    struct buffer file;
    struct section_header_list headers;
    struct buffer symbol_names, section_names;
};

void object_editor_init(struct object_editor *editor, const struct object *object);
/* Gives the caller the new file, and releases the editor. */
void object_editor_finish(struct object_editor *editor, struct buffer *file);

DEFINE_LIST(relocation_list, Elf64_Rela);

/* A section's bytes in the copy. */
unsigned char *object_editor_contents(struct object_editor *editor, const struct object_section *section);
Elf64_Sym *object_editor_symbol(struct object_editor *editor, size_t index);
void object_editor_rename(struct object_editor *editor, size_t symbol, const char *name);
/* Defines an undefined symbol as this code, and renames it so that it clashes with no other definition. */
void object_editor_define(struct object_editor *editor, size_t symbol, const void *code, size_t size);
Elf64_Rela *object_editor_relocation(struct object_editor *editor, const struct object_section *section, size_t index);
/* Turns one of a section's relocations into RELOCATION_NONE. */
void object_editor_cancel(struct object_editor *editor, const struct object_section *section, size_t index);
/* Keeps the section out of the link. */
void object_editor_drop(struct object_editor *editor, const struct object_section *section);
/* Stops the linker from discarding a COMDAT group in favour of another object's. */
void object_editor_keep_groups(struct object_editor *editor);
/* Adds a section of zeros that is not loaded, with relocations for the linker to apply to it. */
void object_editor_add_section(struct object_editor *editor, const char *name, size_t size,
                               const struct relocation_list *relocations);
