/* What compilers and ELF files call x86-64, and the flags that make code for it reloadable. */
#include "binary/arch/arch.h"

const struct arch arch = {
    .name = "x86-64",
    .wrong_machine = "it is not an ELF file for x86-64",
    .macro = "#define __x86_64__ 1",
    .elf_machine = EM_X86_64,
    .large_section_flag = 0x10000000, /* SHF_X86_64_LARGE */
    .room_jump_distance = 6,
    .triplets = (const char *const[]){"x86_64*-linux", "x86_64*-linux-gnu", NULL},
    /* entry_room.c depends on these numbers. */
    .entry_room_flags = (const char *const[]){"-fpatchable-function-entry=16,14", "-falign-functions=16", NULL},
    .other_abi_flags = (const char *const[]){"-m16", "-m32", "-mx32", NULL},
    .code_model_flags = (const char *const[]){"-mcmodel=large", NULL},
    /* Arguments are stored rather than pushed, so that functions still end in `leave; ret`. */
    .realign_stack_flags = (const char *const[]){"-mincoming-stack-boundary=3", "-maccumulate-outgoing-args", NULL},
};
