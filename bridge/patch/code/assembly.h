/* What a file-scope asm block defines. It has no debug info and often no size, and a function has no room for a
 * redirection. So it stays as the game has it, and an edit must leave it the same. */
#pragma once

#include "patch/code/plan.h"

void assembly_check(struct plan *plan, const struct match *match, struct diagnostic_list *diagnostics);
