/* Reads which functions and variables one compile of a unit defines. */
#pragma once

#include "binary/program/program.h"

/* Its definitions are read by version_read(). If the image is an object, the version takes it over. */
struct version *version_create(struct live_unit *unit, struct image *image, const Dwarf_Die *die, unsigned generation);
void version_destroy(struct version *self);
void version_read(struct version *version);
bool version_is_cpp(const struct version *version);
/* Whether it was built with -g1 or -gline-tables-only, which describe neither statics nor types. */
bool version_has_only_lines(struct version *version);
/* Whether it was built with -gsplit-dwarf, and its .dwo file is gone or can't be read whole. */
bool version_lacks_split_file(struct version *version);
/* The definition with that key, or null. */
struct definition *version_find(const struct version *version, const char *key, bool external);

/* Whether it is a function that a C++ compiler makes to construct a unit's globals. */
bool symbol_is_startup(const struct symbol *symbol);

/* For a symbol that has no DIE. `version` may be null. */
struct definition *definition_create(struct version *version, struct image *image, const struct symbol *symbol);
void definition_destroy(struct definition *definition);
/* Whether many units may define it, as they do an inline function or a template's static. */
bool definition_is_shared(const struct definition *definition);
bool definition_is_optimized(struct definition *definition);
/* Its declaration, or else its unit's first line. */
struct location definition_location(const struct definition *definition);
