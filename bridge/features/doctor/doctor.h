/* Says what stands between a build and a reload, without running the game. Findings are added to a list of struct
 * diagnostic; a check that passes adds nothing. */
#pragma once

#include "binary/elf/image.h"
#include "build/project/project.h"

struct doctor_options {
    struct project_options project; /* of which `folder`, `program`, `compile_commands` and `compiler` are used */
    const char *safe_point;         /* as in struct session_options */
};

/* All checks of the program, its own libraries, the database, the compilers, the linker and libclang. It runs the
 * compilers, and blocks until they end. */
void doctor_examine(const struct doctor_options *options, struct diagnostic_list *findings);

/* Whether any of the image's sources is on this machine, and not the system's. */
bool doctor_has_own_sources(struct image *image);

/* The part of doctor_examine() which reads one image and nothing else: whether it has debug info and was compiled with
 * Graft's flags. It is quick enough for a launch. */
void doctor_examine_image(struct image *image, struct diagnostic_list *findings);
