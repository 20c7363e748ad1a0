/* What the processor's ELF supplement says of its kinds of relocation. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    MACHINE_IN_ELF = EM_X86_64,
    SECTION_IS_LARGE = 0x10000000, /* SHF_X86_64_LARGE */
    RELOCATION_NONE = R_X86_64_NONE,
    RELOCATION_ADDRESS = R_X86_64_64,         /* S + A */
    RELOCATION_REBASED = R_X86_64_RELATIVE,   /* B + A */
    RELOCATION_DATA_SLOT = R_X86_64_GLOB_DAT, /* S, in the global offset table */
    RELOCATION_CALL_SLOT = R_X86_64_JUMP_SLOT
};

/* The size of the field that a relocation fills. */
unsigned relocation_size(unsigned type);
/* Whether it counts from its own place. */
bool relocation_is_relative(unsigned type);
/* The bytes around its place that a linker may write. */
void relocation_reach(unsigned type, size_t *before, size_t *after);
