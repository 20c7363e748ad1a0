/* What a relocation of a planned unit refers to. */
#pragma once

#include "patch/code/object.h"
#include "patch/code/plan.h"

struct target {
    struct match *match;   /* a function or variable that the unit defines, */
    const char *undefined; /* or a name that it doesn't; with neither, something nameless in its object */
    int64_t offset;        /* from the start of the match or the name */
    uint64_t address;      /* made-up, unless it is undefined */
};
DEFINE_LIST(target_list, struct target *);

struct target target_of(const struct planned_unit *unit, const struct object_section *section,
                        const Elf64_Rela *relocation);
/* Whether all code refers to the live address rather than to the new copy. */
bool match_is_bound(const struct match *match);
/* The plan's definition of an external name for code in `module`, or null. With `anywhere`, another module's too. */
struct match *plan_external(const struct plan *plan, const struct image *module, const char *name, bool anywhere);
/* The C++ variable whose guard this is, and the reverse. Null if there is none. */
struct match *match_guarded_by(const struct match *guard);
struct match *match_guard_of(const struct match *variable);
/* The line of the unit's source that a relocation in its code comes from. */
struct location location_of_relocation(const struct planned_unit *unit, const struct object_section *section,
                                       const Elf64_Rela *relocation);
