/* What is in the running game.
 *
 * An identity is a function or variable as the user thinks of it, with one canonical address. A definition is one
 * compiled copy of it. A version is one compile of a unit, with its definitions: the build's, or a generation's. */
#pragma once

#include "binary/elf/image.h"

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
    uint64_t address; /* of this copy in the game, once it is loaded; for a thread-local, from the thread pointer */
    uint64_t initial; /* where its code or initial value is in the game: the same, except for a thread-local */
    uint64_t size;
    struct image *image;       /* that holds this copy, once it is loaded */
    struct version *version;   /* null only if it has no DIE */
    struct identity *identity; /* null in a version that is still being planned */

    /* Private to program/ and plan/. */
    const struct symbol *symbol;
    bool unconstructed; /* a C++ global that the build's optimizer had dropped, and that still nothing uses */
    /* For the build's copy of a function: a generation's copy of the same code, or the last one found to differ. */
    const struct definition *alike, *unlike;
};
DEFINE_MAP(definition_by_number, uint64_t, struct definition *);
DEFINE_LIST(definition_list, struct definition *);

struct identity {
    uint64_t address;           /* canonical. For a thread-local, the offset from the thread pointer. */
    struct image *home;         /* that holds the address */
    struct image *module;       /* the executable or library whose unit defines it */
    struct definition *current; /* the newest: its type describes the variable, its code runs */
    uint64_t hook;              /* for the safe point's function: the word that says where its hook goes on to */
    bool exported;              /* other modules can refer to it */
    bool removed;               /* the newest source no longer defines it */
};
DEFINE_MAP(identity_by_number, uint64_t, struct identity *);
DEFINE_LIST(identity_list, struct identity *);
DEFINE_MAP(identity_map, const char *, struct identity *);

struct version {
    struct live_unit *unit;
    struct image *image; /* whose debug info holds `die`: a loaded image, or the object of a generation */
    Dwarf_Die die;       /* the compile unit */
    unsigned generation;
    unsigned index; /* among the versions of its generation, or for the build's among those of its module */
    struct definition_list definitions; /* read by program_version(); use that to get at a version */
    bool read, owns_image;
    bool is_marked;           /* it was compiled with marks in its startup code, and so without optimization */
    struct image *unexpanded; /* owned: if it was compiled from preprocessed text, the object of the text as saved */
    struct image *loaded;     /* that holds its code, */
    Dwarf_Die loaded_die;     /* and its compile unit there */
    Dwarf_Die split_variable;
};
DEFINE_MAP(version_by_number, uint64_t, struct version *);
DEFINE_LIST(version_list, struct version *);

/* A unit with debug info in a loaded image, reloadable or not. */
struct live_unit {
    char *file;
    struct image *module;
    struct unit *source;      /* the project's unit; null if there is no command for it, so that it can't reload */
    bool gone;                /* its file has been removed, so another may define what it did */
    struct string_set inputs; /* the paths of the files that any version was made from; filled in as it is reloaded */
    bool has_unknown_inputs;
    struct version_list versions; /* private: oldest first */
    struct identity_map statics;  /* by private: key */
};
DEFINE_LIST(live_unit_list, struct live_unit *);

struct program {
    struct image_list images; /* in load order, generations too */
    struct live_unit_list units;
    struct sources *sources;
    struct version_list snippets; /* the snippets that are loaded */
    unsigned generation;
    uint64_t tls_used;       /* of the runtime's room for new thread-locals */
    struct number_map hooks; /* a library function's name -> the address of the hook that new code calls instead */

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
/* The name of the function at `address`, for messages; "?" if it is unknown. */
const char *program_function_name(struct program *program, uint64_t address);
struct live_unit *program_unit_at(struct program *program, uint64_t address);
/* Its definitions may not have been read yet. */
struct version *program_version_at(struct program *program, uint64_t address);
/* Puts the generations that hold anything's newest code or canonical address into a map, each under its own address.
 * It looks either at those that are retired or at the others. */
void program_find_used_generations(const struct program *program, bool retired, struct image_by_number *used);
/* Every variable with debug info in the game, each once, removed ones too: adds struct identity to the list. */
void program_variables(struct program *program, struct identity_list *identities);

/* ---- For the session and for plans ---- */

/* Takes over the executable or a library, and adds its units. */
void program_add_image(struct program *program, struct image *image);
/* Takes out an image that was unloaded, with its units. What was read from it stays valid. */
void program_remove_image(struct program *program, struct image *image);
/* A unit that is new to `module`. It has no version until a generation gives it one. */
struct live_unit *program_add_unit(struct program *program, struct image *module, const char *file);

/* The function or variable of the game that a definition in a new version of `unit` stands for, or null. */
struct identity *program_identity(struct program *program, struct live_unit *unit, const struct definition *definition);
/* What `module` itself defines under an external name, or null. */
struct identity *program_external(struct program *program, struct image *module, const char *name);

struct resolution {
    uint64_t address;       /* for a thread-local, the offset from the thread pointer, or 0 if it has no fixed one */
    struct image *image;    /* the module that defines it */
    bool chosen_at_runtime; /* an IFUNC: only the dynamic linker can tell the address */
};

/* Where an external name leads when code of `module` uses it. False if nothing loaded defines it. */
bool program_resolve(struct program *program, struct image *module, const char *name, struct resolution *resolution);
/* Whether a library's variable is really an earlier module's, which has a definition of its own. */
bool program_is_overridden(struct program *program, const struct identity *variable);
/* The value that pointers to it have in the game. */
uint64_t program_pointer_to(struct program *program, const struct identity *identity);
/* Where a variable is that was at `address` until it moved; otherwise `address`. */
uint64_t program_follow_moves(const struct program *program, uint64_t address);

/* Takes over a generation that has been applied, and its versions in the order they were linked. Their definitions
 * have addresses; those that are new have no identity yet. A version without a unit is destroyed. */
void program_add_generation(struct program *program, struct image *generation, const struct version_list *versions);
/* The build's debug info describes an overridden weak variable at the address of the one that won. If another unit
 * describes it too, it is taken to be that one's. */
void program_disown(struct program *program, struct identity *identity, const struct live_unit *unit);
/* A guest is a snippet's unit. Its code can be found by address, but it is not among `units`, and no name leads to it.
 */
struct live_unit *program_add_snippet_unit(struct program *program, struct image *module, const char *file);
/* Takes over the snippet's loaded image and its version. */
void program_add_snippet_code(struct program *program, struct live_unit *guest, struct image *image,
                              struct version *version);
/* Makes a definition's copy the canonical one. */
void program_move(struct program *program, struct identity *identity, const struct definition *definition);
