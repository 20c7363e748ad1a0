/* What the front end has to know of the calling convention of the game's processor. */
#pragma once

#include <clang-c/Index.h>
#include <stdbool.h>

/* Whether a function returns this canonical type in the registers that the runtime keeps when it resumes a call. */
bool abi_returns_in_registers(CXType type);
