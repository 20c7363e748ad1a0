/* The bridge's model of the code and data that are in the running game:
 *
 *     image        An ELF file in the game: a module (the executable or a library) or a generation.
 *     live_unit    A translation unit of a module. It has a list of versions.
 *     version      One compile of a unit: the build's, and one more for each reload. It has a list of definitions.
 *     definition   One compiled copy of a function or variable. It belongs to an identity.
 *     identity     The function or variable itself, which all its copies stand for.
 *
 * A version's definitions are read when it is first looked at, so that a large game costs little until it is edited. */
#pragma once

#include "binary/program/identity.h"

/* A unit with debug info in a loaded image, reloadable or not. */
struct live_unit {
    char *file;
    struct image *module;
    struct unit *source;      /* the build's unit; null if there is no command for it, so that it can't reload */
    bool gone;                /* its file has been removed, so another unit may define what it did */
    struct string_set inputs; /* the paths of the files that any version was made from; filled in as it is reloaded */
    bool has_unknown_inputs;
    struct version_list versions; /* oldest first */
    struct identity_map statics;  /* by key */
};
DEFINE_LIST(live_unit_list, struct live_unit *);

struct program {
    struct image_list images; /* in load order, generations too */
    struct live_unit_list units;
    struct sources *sources;
    struct version_list snippets; /* those that are loaded */
    unsigned generation;          /* the newest */
    uint64_t tls_used;            /* the bytes taken of the runtime's room for new thread-locals */
    struct number_map hooks; /* by a library function's name: the address of the hook that new code calls instead */

    struct program_index *index;       /* private to program.c */
    struct identity_table *identities; /* private to identity.c */
};

struct program *program_create(void);
void program_destroy(struct program *program);

/* ---- Looking things up ---- */

/* The version of a unit that runs now, with its definitions and their identities. Null if it has none yet. */
struct version *program_version(struct program *program, struct live_unit *unit);
/* The version whose fields `generation` and `index` are these, with its definitions; or null. */
struct version *program_numbered_version(struct program *program, const struct image *module, uint64_t generation,
                                         uint64_t index);

/* These four give what covers an address in the game, or null. */
struct image *program_image_at(const struct program *program, uint64_t address);
struct live_unit *program_unit_at(struct program *program, uint64_t address);
/* The version's definitions may not have been read yet. */
struct version *program_version_at(struct program *program, uint64_t address);
/* The function's copy in whichever generation. Null for code without debug info, and for the compiler's own clones
 * (.cold, .isra), though those have a unit. */
struct definition *program_function_at(struct program *program, uint64_t address);
/* The name of the function at an address, for messages; "?" if it is unknown. */
const char *program_function_name(struct program *program, uint64_t address);

/* Finds the generations that hold anything's newest code or canonical address, either among the retired ones or among
 * the others. Each goes into `used` under the address of its struct. */
void program_find_used_generations(const struct program *program, bool retired, struct image_by_number *used);

/* ---- Following the game ---- */

/* Takes over the executable or a library, and adds its units. */
void program_add_image(struct program *program, struct image *image);
/* Takes out an image that was unloaded, with its units. Pointers to them stay valid. */
void program_remove_image(struct program *program, struct image *image);
/* Adds a unit that is new to `module`. It has no version until a generation gives it one. */
struct live_unit *program_add_unit(struct program *program, struct image *module, const char *file);
/* Takes over a generation that has been applied, and its versions in the order they were linked. Their definitions
 * have addresses; those that are new have no identity yet. A version without a unit is destroyed. */
void program_add_generation(struct program *program, struct image *generation, const struct version_list *versions);

/* Adds a snippet's unit. Its code can be found by address, but it is not among `units`, and no name leads to it. */
struct live_unit *program_add_snippet_unit(struct program *program, struct image *module, const char *file);
/* Takes over a snippet's loaded image and its version. */
void program_add_snippet_code(struct program *program, struct live_unit *unit, struct image *image,
                              struct version *version);
