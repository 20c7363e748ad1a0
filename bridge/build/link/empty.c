/* The least that a shared object must have: a segment to map, and a dynamic section that names two empty tables. */
#include "build/link/empty.h"

#include "base/file.h"
#include "binary/arch/arch.h"

#include <elf.h>
#include <stddef.h>

struct empty_library {
    Elf64_Ehdr header;
    Elf64_Phdr segments[3];
    Elf64_Dyn dynamic[3];
    Elf64_Sym null_symbol; /* its first byte is the empty string, too */
};

bool empty_library_write(const char *path) {
    const size_t dynamic = offsetof(struct empty_library, dynamic), table = offsetof(struct empty_library, null_symbol);
    struct empty_library library = {
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_DYN,
                   .e_machine = arch.elf_machine,
                   .e_version = EV_CURRENT,
                   .e_phoff = offsetof(struct empty_library, segments),
                   .e_ehsize = sizeof(Elf64_Ehdr),
                   .e_phentsize = sizeof(Elf64_Phdr),
                   .e_phnum = 3},
        .segments = {{PT_LOAD, PF_R | PF_W, .p_filesz = sizeof library, .p_memsz = sizeof library, .p_align = 4096},
                     {PT_DYNAMIC, PF_R | PF_W, dynamic, dynamic, .p_filesz = table - dynamic,
                      .p_memsz = table - dynamic},
                     /* Without this one, the dynamic linker would make all stacks executable. */
                     {PT_GNU_STACK, .p_flags = PF_R | PF_W}},
        .dynamic = {{DT_SYMTAB, {table}}, {DT_STRTAB, {table}}},
    };
    return file_write(path, &library, sizeof library);
}
