/* One run of the compiler for a compile. */
#pragma once

#include "build/compile/compile.h"

/* Takes over `arguments`. `done` gets the compile as its user. */
void compile_run(struct compile *compile, struct string_list *arguments, process_callback *done);
/* The run has failed by no fault of the text: replaces the result's diagnostics with one that says why. */
void compile_run_blame_compiler(struct compile *compile, const struct process_result *run);
