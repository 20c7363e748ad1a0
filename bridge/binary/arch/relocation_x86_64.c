/* From the tables of relocation types in the System V ABI's supplement for x86-64. */
#include "binary/arch/relocation.h"

/* A linker may rewrite the instructions of an access through the GOT or to a thread-local, besides its field. */
struct kind {
    unsigned char size;
    bool is_relative;
    unsigned char before, after; /* the bytes of those instructions on either side of the field */
};

static struct kind kind_of(unsigned type) {
    switch (type) {
    case R_X86_64_NONE:
        return (struct kind){0};
    case R_X86_64_8:
    case R_X86_64_PC8:
        return (struct kind){.size = 1};
    case R_X86_64_16:
    case R_X86_64_PC16:
        return (struct kind){.size = 2};
    case R_X86_64_64:
    case R_X86_64_PC64:
    case R_X86_64_DTPMOD64:
    case R_X86_64_DTPOFF64:
    case R_X86_64_TPOFF64:
    case R_X86_64_GOTOFF64:
    case R_X86_64_GOT64:
    case R_X86_64_GOTPCREL64:
    case R_X86_64_GOTPC64:
    case R_X86_64_GOTPLT64:
    case R_X86_64_PLTOFF64:
    case R_X86_64_SIZE64:
        return (struct kind){.size = 8};
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
        return (struct kind){.size = 4, .is_relative = true};
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
        return (struct kind){.size = 4, .is_relative = true, .before = 2};
    case R_X86_64_REX_GOTPCRELX:
    case R_X86_64_GOTTPOFF:
    case R_X86_64_GOTPC32_TLSDESC:
        return (struct kind){.size = 4, .is_relative = true, .before = 3};
    case R_X86_64_TLSLD:
        return (struct kind){.size = 4, .is_relative = true, .before = 3, .after = 8};
    case R_X86_64_TLSGD:
        return (struct kind){.size = 4, .is_relative = true, .before = 4, .after = 8};
    case R_X86_64_TLSDESC_CALL:
        return (struct kind){.after = 2};
    default:
        return (struct kind){.size = 4};
    }
}

unsigned relocation_size(unsigned type) {
    return kind_of(type).size;
}

bool relocation_is_relative(unsigned type) {
    return kind_of(type).is_relative;
}

void relocation_reach(unsigned type, size_t *before, size_t *after) {
    struct kind kind = kind_of(type);
    *before = kind.before;
    *after = (size_t)kind.size + kind.after;
}
