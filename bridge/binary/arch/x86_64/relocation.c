/* The relocation types of the System V ABI's supplement for x86-64, and how linkers relax them. */
#include "binary/arch/arch.h"

#include <assert.h>
#include <string.h>

struct relocation_info arch_relocation(unsigned type) {
    switch (type) {
    case R_X86_64_NONE:
        return (struct relocation_info){RELOCATION_NONE, .size = 0};
    case R_X86_64_64:
        return (struct relocation_info){RELOCATION_ADDRESS, .size = 8};
    case R_X86_64_RELATIVE:
        return (struct relocation_info){RELOCATION_REBASED, .size = 8};
    case R_X86_64_GLOB_DAT:
        return (struct relocation_info){RELOCATION_DATA_SLOT, .size = 8};
    case R_X86_64_JUMP_SLOT:
        return (struct relocation_info){RELOCATION_CALL_SLOT, .size = 8};
    case R_X86_64_PC32:
        return (struct relocation_info){RELOCATION_NEAR, .size = 4, .is_relative = true};
    case R_X86_64_PLT32:
        return (struct relocation_info){RELOCATION_NEAR_CALL, .size = 4, .is_relative = true};
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
        return (struct relocation_info){RELOCATION_THROUGH_GOT, .size = 4, .is_relative = true, .before = 2};
    case R_X86_64_REX_GOTPCRELX:
        return (struct relocation_info){RELOCATION_THROUGH_GOT, .size = 4, .is_relative = true, .before = 3};
    case R_X86_64_TPOFF32:
        return (struct relocation_info){RELOCATION_TLS_OFFSET, .size = 4};
    case R_X86_64_TPOFF64:
        return (struct relocation_info){RELOCATION_TLS_OFFSET, .size = 8};
    case R_X86_64_GOTTPOFF:
        return (struct relocation_info){RELOCATION_TLS_OFFSET, .size = 4, .is_relative = true, .before = 3};
    case R_X86_64_DTPOFF32:
        return (struct relocation_info){RELOCATION_TLS_BLOCK_OFFSET, .size = 4};
    case R_X86_64_DTPOFF64:
        return (struct relocation_info){RELOCATION_TLS_BLOCK_OFFSET, .size = 8};
    case R_X86_64_TLSLD:
        return (struct relocation_info){RELOCATION_TLS_CALL, .size = 4, .is_relative = true, .before = 3, .after = 8};
    case R_X86_64_TLSGD:
        return (struct relocation_info){RELOCATION_TLS_CALL, .size = 4, .is_relative = true, .before = 4, .after = 8};
    case R_X86_64_GOTPC32_TLSDESC:
        return (struct relocation_info){.size = 4, .is_relative = true, .before = 3};
    case R_X86_64_TLSDESC_CALL:
        return (struct relocation_info){.after = 2};
    case R_X86_64_8:
    case R_X86_64_PC8:
        return (struct relocation_info){.size = 1};
    case R_X86_64_16:
    case R_X86_64_PC16:
        return (struct relocation_info){.size = 2};
    case R_X86_64_PC64:
    case R_X86_64_DTPMOD64:
    case R_X86_64_GOTOFF64:
    case R_X86_64_GOT64:
    case R_X86_64_GOTPCREL64:
    case R_X86_64_GOTPC64:
    case R_X86_64_GOTPLT64:
    case R_X86_64_PLTOFF64:
    case R_X86_64_SIZE64:
        return (struct relocation_info){.size = 8};
    default:
        return (struct relocation_info){.size = 4};
    }
}

unsigned arch_relocation_type(enum relocation_kind kind) {
    assert(kind == RELOCATION_NONE || kind == RELOCATION_ADDRESS || kind == RELOCATION_TLS_BLOCK_OFFSET);
    return kind == RELOCATION_NONE ? R_X86_64_NONE : kind == RELOCATION_ADDRESS ? R_X86_64_64 : R_X86_64_DTPOFF64;
}

/* The processor counts a distance from the end of the field, and the ABI from its start. */
int64_t arch_relocation_offset(const Elf64_Rela *relocation, bool is_in_code) {
    struct relocation_info info = arch_relocation(ELF64_R_TYPE(relocation->r_info));
    return (int64_t)((uint64_t)relocation->r_addend + (is_in_code && info.is_relative ? info.size : 0));
}

/* Makes `mov x@gottpoff(%rip), %reg` or the same `add` take the offset as an immediate, as a linker does. */
static bool relax_thread_local(unsigned char *field, uint64_t offset_in_section) {
    if (offset_in_section < 3 || (field[-3] & 0xfb) != 0x48 || (field[-2] != 0x8b && field[-2] != 0x03) ||
        (field[-1] & 0xc7) != 0x05)
        return false;
    field[-3] = field[-3] == 0x4c ? 0x49 : 0x48;
    field[-2] = field[-2] == 0x8b ? 0xc7 : 0x81;
    field[-1] = 0xc0 | (field[-1] >> 3 & 7);
    return true;
}

bool arch_relocation_apply(const Elf64_Rela *relocation, unsigned char *contents, uint64_t value) {
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    struct relocation_info info = arch_relocation(type);
    unsigned char *field = contents + relocation->r_offset;
    if ((info.kind != RELOCATION_ADDRESS && info.kind != RELOCATION_TLS_OFFSET) ||
        (type == R_X86_64_GOTTPOFF && !relax_thread_local(field, relocation->r_offset)))
        return false;
    memcpy(field, &value, info.size);
    return true;
}

void arch_relocation_use_far_jump(Elf64_Rela *relocation) {
    if (arch_relocation(ELF64_R_TYPE(relocation->r_info)).kind == RELOCATION_THROUGH_GOT)
        relocation->r_addend += (int64_t)(arch_far_jump(0, 0).size - sizeof(uint64_t));
    relocation->r_info = ELF64_R_INFO(ELF64_R_SYM(relocation->r_info), R_X86_64_PC32);
}

struct linked_field arch_relocation_read(unsigned type, const struct linked_range *range, uint64_t at) {
    struct relocation_info info = arch_relocation(type);
    int32_t field = 0;
    assert(info.size <= sizeof field);
    memcpy(&field, range->image + at, info.size);
    uint64_t absolute = (uint64_t)(int64_t)field;
    if (!info.is_relative)
        return (struct linked_field){.value = absolute};
    uint64_t relative = absolute + range->address + at + (range->is_code ? sizeof field : 0);
    if (info.kind == RELOCATION_NEAR || info.kind == RELOCATION_NEAR_CALL || at < 2)
        return (struct linked_field){.value = relative};
    /* An access through the GOT stays one if the linker has kept its opcode. Otherwise it has become a direct access,
     * or a mov, an arithmetic instruction or a test with the address as an immediate. */
    unsigned char opcode = range->image[at - 2];
    if (opcode == range->object[at - 2])
        return (struct linked_field){.value = relative, .is_slot = true};
    return (struct linked_field){.value = opcode == 0xc7 || opcode == 0x81 || opcode == 0xf7 ? absolute : relative};
}

void arch_relocation_relaxed_bytes(unsigned type, bool is_thread_local, size_t *before, size_t *after) {
    *after = type == R_X86_64_TLSGD ? 8 : type == R_X86_64_TLSLD ? 5 : 0;
    if (is_thread_local)
        *before = *after ? 4 : 3;
    else
        *before = type == R_X86_64_GOTPCRELX ? 2 : type == R_X86_64_REX_GOTPCRELX ? 3 : 0;
}
