/* What is in the running game.
 *
 * An identity is a function or variable as the user thinks of it, with one canonical address. A definition is one
 * compiled copy of it. A version is one compile of a unit, with its definitions: the build's, or a generation's. */
#pragma once

#include "program/image.h"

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
    uint64_t address; /* of this copy in the game, once it is loaded */
    uint64_t size;
    struct version *version;
    struct identity *identity; /* null in a version that is still being planned */

    /* Private to program/ and plan/. */
    const struct symbol *symbol;
    uint64_t fingerprint; /* of a function's code; 0 if unknown */
    uint64_t redirect;    /* where a generation's copy can be entered from, if it has no patchable entry */
    struct initial *initial;
};

struct identity {
    uint64_t address;           /* canonical. For a thread-local, the offset from the thread pointer. */
    struct image *home;         /* that holds the address */
    struct image *module;       /* the executable or library whose unit defines it */
    struct definition *current; /* the newest: its type describes the variable, its code runs */
    bool removed;               /* the newest source no longer defines it */
};

struct version {
    struct live_unit *unit;
    struct image *image; /* whose debug info holds `die`: a loaded image, or the object of a generation */
    Dwarf_Die die;       /* the compile unit */
    unsigned generation;
    struct list definitions; /* read by program_version(); use that to get at a version */
    bool read;
};

/* A unit with debug info in a loaded image, reloadable or not. */
struct live_unit {
    char *file;
    struct image *module;
    struct unit *source;  /* the project's unit; null if there is no command for it, so that it can't reload */
    struct list versions; /* private: oldest first */
    struct map statics;   /* private: key -> identity */
};

struct program {
    struct list images; /* of struct image, in load order, generations too */
    struct list units;  /* of struct live_unit */
    unsigned generation;

    struct program_index *index; /* private */
};

struct program *program_create(void);
void program_destroy(struct program *program);

/* Null if the address is in no image. */
struct image *program_image_at(const struct program *program, uint64_t address);
/* The version of a unit that runs now, with its definitions and their identities. */
struct version *program_version(struct program *program, struct live_unit *unit);
/* The copy of a function whose code covers the address, in whichever generation. Null for code without debug info and
 * for the compiler's own clones (.cold, .isra); program_unit_at() still knows those. */
struct definition *program_function_at(struct program *program, uint64_t address);
struct live_unit *program_unit_at(struct program *program, uint64_t address);
/* Every variable with debug info in the game, each once, removed ones too: adds struct identity to the list. */
void program_variables(struct program *program, struct list *identities);
