/* Checks what a file-scope asm block defines. Such a symbol has no debug info and often no size, and such a function
 * has no room for a redirection. So it stays as the game has it, and an edit must leave it the same. */
#pragma once

#include "patch/code/plan.h"

/* Adds an error if the match is defined in assembly and has changed. */
void assembly_check(struct plan *plan, const struct match *match, struct diagnostic_list *diagnostics);
