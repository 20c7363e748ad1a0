#include "source/clang/abi.h"

/* Up to 16 bytes come back in rax and rdx, or in xmm0 and xmm1. A long double comes back on the x87 stack. */
bool abi_returns_in_registers(CXType type) {
    return clang_isPODType(type) && type.kind != CXType_LongDouble && clang_Type_getSizeOf(type) <= 16;
}
