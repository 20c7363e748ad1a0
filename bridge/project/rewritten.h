/* Compiles of a unit's text with changes of the session's own. */
#pragma once

#include "compile/compiler.h"
#include "project/project.h"

/* Compiles a unit from what `rewrite` makes of its preprocessed text. Unless `optimized`, with -O0. */
struct compile *project_compile_rewritten(struct project *project, struct unit *unit, bool optimized,
                                          compile_rewriter *rewrite, compile_callback *done, void *user);
