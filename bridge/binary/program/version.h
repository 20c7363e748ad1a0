/* A version is one compile of a unit, with the functions and variables that it defines: the build's compile, or a
 * generation's. See program.h for how it relates to the rest. */
#pragma once

#include "binary/program/definition.h"

struct version {
    struct live_unit *unit;
    unsigned generation; /* 0 for the build's */
    unsigned index;      /* among the versions of its generation, or for the build's among those of its module */

    struct image *image;  /* whose debug info holds `die`: a loaded image, or a generation's object, which is owned */
    Dwarf_Die die;        /* the compile unit */
    struct image *loaded; /* the image that holds the code in the game */
    Dwarf_Die loaded_die; /* the compile unit in `loaded` */

    bool read; /* version_read() has filled in the next two fields; program_version() sees to that */
    struct definition_list definitions;
    Dwarf_Die split_variable; /* a static that the optimizer has split or narrowed; zeroed if there is none */

    bool is_marked;           /* it was compiled with marks in its startup code, and so without optimization */
    struct image *unexpanded; /* owned: if it was compiled from preprocessed text, the object of the text as saved */
};
DEFINE_MAP(version_by_number, uint64_t, struct version *);
DEFINE_LIST(version_list, struct version *);

/* If the image is an object, the version takes it over. */
struct version *version_create(struct live_unit *unit, struct image *image, const Dwarf_Die *die, unsigned generation);
void version_destroy(struct version *self);
/* The definition with that key, or null. */
struct definition *version_find(const struct version *version, const char *key, bool external);

bool version_is_cpp(const struct version *version);
/* Whether it was built with -g1 or -gline-tables-only, which describe neither statics nor types. */
bool version_has_only_lines(struct version *version);
/* Whether it was built with -gsplit-dwarf, and its .dwo file is gone or can't be read whole. */
bool version_lacks_split_file(struct version *version);
