/* An identity is a function or variable as the user thinks of it: one thing with one canonical address, however often
 * it has been compiled. This file tells which identity a name stands for, and where a name leads in the running game.
 */
#pragma once

#include "binary/program/version.h"

struct program;

struct identity {
    uint64_t address;           /* canonical. For a thread-local, the offset from the thread pointer. */
    struct image *home;         /* the image that holds the address */
    struct image *module;       /* the executable or library whose unit defines it */
    struct definition *current; /* the newest: its type describes the variable, its code runs */
    uint64_t hook;              /* for the safe point's function: the word that says where its hook goes on to */
    bool exported;              /* other modules can refer to it */
    bool removed;               /* the newest source no longer defines it */
};
DEFINE_MAP(identity_by_number, uint64_t, struct identity *);
DEFINE_LIST(identity_list, struct identity *);
DEFINE_MAP(identity_map, const char *, struct identity *);

/* ---- Finding identities ---- */

/* The function or variable of the game that a definition in a new version of `unit` stands for, or null. */
struct identity *program_identity(struct program *program, struct live_unit *unit, const struct definition *definition);
/* What `module` itself defines under an external name, or null. */
struct identity *program_external(struct program *program, struct image *module, const char *name);
/* Adds every variable with debug info in the game to the list, each once, removed ones too. */
void program_variables(struct program *program, struct identity_list *identities);
/* The definition that program_external() has made for a symbol without debug info, or null. */
struct definition *program_bare_definition(struct program *program, struct image *module, const char *name);

/* ---- Finding addresses ---- */

struct resolution {
    uint64_t address;       /* for a thread-local, the offset from the thread pointer, or 0 if it has no fixed one */
    struct image *image;    /* the module that defines the name */
    bool chosen_at_runtime; /* an IFUNC: only the dynamic linker can tell the address */
};

/* Where an external name leads when code of `module` uses it. False if nothing that is loaded defines it. */
bool program_resolve(struct program *program, struct image *module, const char *name, struct resolution *resolution);
/* Whether a library's variable is really an earlier module's, which has a definition of its own. */
bool program_is_overridden(struct program *program, const struct identity *variable);
/* The value that pointers to an identity have in the game. For a function, that may be another module's PLT entry. */
uint64_t program_pointer_to(struct program *program, const struct identity *identity);
/* If a variable has moved away from `address`, where it is now. Otherwise `address`. */
uint64_t program_follow_moves(const struct program *program, uint64_t address);

/* ---- Changing identities ---- */

/* Makes a definition's copy the canonical one. */
void program_move(struct program *program, struct identity *identity, const struct definition *definition);
/* The build's debug info describes an overridden weak variable at the address of the variable that won. So when `unit`
 * seems to define the identity and another unit describes it too, this gives it to the other unit. */
void program_disown(struct program *program, struct identity *identity, const struct live_unit *unit);

/* ---- For program.c ---- */

struct identity_table *identity_table_create(void);
void identity_table_destroy(struct identity_table *self);
/* Reads a version of the build, unless that has been done, and gives its definitions their identities. Returns it. */
struct version *program_read(struct program *program, struct version *version);
/* Makes a generation's definition the current one of its identity, which is created if need be. */
void program_adopt(struct program *program, struct definition *definition);
/* Gives a snippet's definition an identity that no name leads to. */
void program_adopt_unnamed(struct program *program, struct definition *definition, struct image *image);
/* Forgets the former addresses of a module's variables, since another library may be loaded there. */
void program_forget_moves(struct program *program, struct image *module);
