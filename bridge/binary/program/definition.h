/* A definition is one compiled copy of a function or variable. See program.h for how it relates to the rest. */
#pragma once

#include "binary/elf/symbols.h"
#include "report/diagnostic.h"

enum definition_kind {
    DEFINITION_FUNCTION,
    DEFINITION_VARIABLE,
    DEFINITION_THREAD_LOCAL
};

struct definition {
    enum definition_kind kind;
    char *key;        /* the symbol's name if external; otherwise unique in the unit, such as "frame/count#0" */
    const char *name; /* for messages */
    bool external;
    bool has_die; /* false for what only the C++ ABI names, such as a vtable */
    Dwarf_Die die;
    const struct symbol *symbol;
    uint64_t size;
    struct version *version;   /* null only if it has no DIE */
    struct identity *identity; /* null in a version that is still being planned */

    /* These three are set once the copy is loaded. */
    struct image *image;
    uint64_t address; /* in the game; for a thread-local, the offset from the thread pointer */
    uint64_t initial; /* where its code or initial value is in the game: `address`, except for a thread-local */

    /* What plans have found out. */
    bool unconstructed; /* a C++ global that the build's optimizer had dropped, and that still nothing uses */
    /* For the build's copy of a function: a generation's copy of the same code, and the last one found to differ. */
    const struct definition *alike, *unlike;
};
DEFINE_MAP(definition_by_number, uint64_t, struct definition *);
DEFINE_LIST(definition_list, struct definition *);

/* Makes one from a symbol alone, without a DIE. `version` may be null. */
struct definition *definition_create(struct version *version, struct image *image, const struct symbol *symbol);
void definition_destroy(struct definition *definition);
/* Whether many units may define it, as they do an inline function or a template's static. */
bool definition_is_shared(const struct definition *definition);
/* Whether a function was compiled with optimization. */
bool definition_is_optimized(struct definition *definition);
/* Where it is declared, or else only the file of its unit or image. */
struct location definition_location(const struct definition *definition);
