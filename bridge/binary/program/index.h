/* What program.c and identity.c share. */
#pragma once

#include "base/list.h"
#include "binary/program/program.h"

/* The names that one executable or library defines for its units to share. */
struct scope {
    struct identity_map externals;       /* by key */
    struct identity_list identities;     /* owns those of the module, statics too */
    struct definition_list bare;         /* those that belong to no version */
    struct number_list former_addresses; /* its keys in `moves` */
    bool all_read;
};
DEFINE_MAP(scope_by_number, uint64_t, struct scope *);

struct program_index {
    struct scope_by_number scopes;     /* by image */
    struct version_by_number versions; /* by the address of a loaded image's compile unit DIE */
    struct version_by_number numbered; /* by version_number() */
    struct identity_by_number moves;   /* by a former address */
    struct live_unit_list unloaded_units;
    struct image_list unloaded_images;
};

uint64_t version_number(const struct image *module, uint64_t generation, uint64_t index);
struct scope *program_scope(struct program *program, struct image *module);
/* Reads a version of the build, if need be, and gives its definitions their identities. */
struct version *program_read(struct program *program, struct version *version);
/* Makes a definition the current one of its identity, which is created if need be. */
void program_adopt(struct program *program, struct definition *definition);
