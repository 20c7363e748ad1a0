/* What a relocation in a new object refers to, in the terms of the source: a function or a variable, and an offset. */
#pragma once

#include "patch/code/object.h"
#include "patch/code/plan.h"

/* If both `match` and `undefined` are null, the target is unnamed data or code of the object, such as a string. */
struct relocation_target {
    struct match *match;   /* a function or variable that the unit defines */
    const char *undefined; /* a name that the unit doesn't define */
    int64_t offset;        /* from the start of either */
    uint64_t address;      /* an object address (see object.h); 0 if the target is undefined */
};

struct relocation_target relocation_target_of(const struct planned_unit *unit, const struct object_section *section,
                                              const Elf64_Rela *relocation);
/* The line of the unit's source that the relocation comes from, or else the nearest place that is known. */
struct location location_of_relocation(const struct planned_unit *unit, const struct object_section *section,
                                       const Elf64_Rela *relocation);
