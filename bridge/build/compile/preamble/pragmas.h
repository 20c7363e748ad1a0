/* A precompiled header keeps declarations and macros, but not the state that most pragmas set. These functions guess
 * from a header's text whether that matters; if so, the unit is compiled without its preamble. */
#pragma once

#include "build/compile/compiler.h"

/* Whether a header leaves a pragma in force for the files after it. */
bool pragmas_last_beyond(struct command *command, const char *spelled);
/* Whether gcc may have given a message only because it forgets #pragma GCC diagnostic in a precompiled header. */
bool pragmas_may_explain(const struct compile_request *request, const struct diagnostic_list *diagnostics);
