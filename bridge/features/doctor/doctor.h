/* The checks of `graft doctor`: says what stands between a build and a reload, without running the game. Each
 * finding is a diagnostic, and a check that passes adds nothing. */
#pragma once

#include "build/project/project.h"

struct doctor_options {
    struct project_options project; /* of which `folder`, `program`, `compile_commands` and `compiler` are used */
    const char *safe_point;         /* as in struct reloader_options */
};

/* All checks of the program, its own libraries, the database, the compilers, the linker and libclang. It runs the
 * compilers, and blocks until they end. */
void doctor_examine(const struct doctor_options *options, struct diagnostic_list *findings);
