/* Makes an expression mean what the game holds now.
 *
 * lldb looks a name up in the frame's own unit, and then takes the first module that has it, which is the oldest. If a
 * variable has moved since, or a type or a function's signature has changed, that reads the wrong bytes. Such a name is
 * replaced by the live address, cast to the newest type:
 *
 *     boss.hp    ->    struct enemy {...}; (*(struct enemy *)0x7f00a0).hp
 */
#pragma once

#include "features/debugger/type_history.h"

/* For a frame at `address`. Returns null if the expression is right as it is; the caller frees the result. Clears
 * *optional if the original would read where a variable no longer is. */
char *rewrite_expression(struct program *program, struct type_history *history, uint64_t address,
                         const char *expression, bool *optional);
