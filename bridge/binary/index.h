/* What program.c and identity.c share. */
#pragma once

#include "base/buffer.h"
#include "binary/program.h"

/* The names that one executable or library defines for its units to share. */
struct scope {
    struct map externals;           /* key -> identity */
    struct list identities;         /* owns those of the module, statics too */
    struct list bare;               /* of struct definition: those that belong to no version */
    struct buffer former_addresses; /* of uint64_t: its keys in `moves` */
    bool all_read;
};

struct program_index {
    struct map scopes;   /* image -> scope */
    struct map versions; /* the address of a loaded image's compile unit DIE -> version */
    struct map moves;    /* a former address -> identity */
    struct list unloaded_units, unloaded_images;
};

struct scope *program_scope(struct program *program, struct image *module);
/* Reads a version of the build, if need be, and gives its definitions their identities. */
struct version *program_read(struct program *program, struct version *version);
/* Makes a definition the current one of its identity, which is created if need be. */
void program_adopt(struct program *program, struct definition *definition);
