#include "machine/relocation.h"

unsigned relocation_size(unsigned type) {
    switch (type) {
    case R_X86_64_NONE:
    case R_X86_64_TLSDESC_CALL:
        return 0;
    case R_X86_64_8:
    case R_X86_64_PC8:
        return 1;
    case R_X86_64_16:
    case R_X86_64_PC16:
        return 2;
    case R_X86_64_64:
    case R_X86_64_PC64:
    case R_X86_64_DTPOFF64:
    case R_X86_64_TPOFF64:
    case R_X86_64_GOTOFF64:
    case R_X86_64_GOT64:
    case R_X86_64_GOTPC64:
    case R_X86_64_PLTOFF64:
    case R_X86_64_SIZE64:
        return 8;
    default:
        return 4;
    }
}

bool relocation_is_relative(unsigned type) {
    return type == R_X86_64_PC32 || type == R_X86_64_PLT32 || type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX ||
           type == R_X86_64_REX_GOTPCRELX || type == R_X86_64_GOTTPOFF || type == R_X86_64_TLSGD ||
           type == R_X86_64_TLSLD;
}

/* Besides the field, a linker rewrites the instructions of accesses through the GOT and to thread-locals. */
void relocation_reach(unsigned type, size_t *before, size_t *after) {
    bool calls_for_tls = type == R_X86_64_TLSGD || type == R_X86_64_TLSLD;
    *before = 0;
    if (type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX)
        *before = 2;
    else if (type == R_X86_64_REX_GOTPCRELX || type == R_X86_64_GOTTPOFF || type == R_X86_64_TLSLD)
        *before = 3;
    else if (calls_for_tls)
        *before = 4;
    *after = calls_for_tls ? 12 : type == R_X86_64_64 ? 8 : 4;
}
