/* An index of the structs, unions and enums that a compile unit defines. Each compile describes a type anew, so each is
 * filed under a key that stays the same from one compile to the next: its name with the scopes around it, as in
 * `world::enemy`. A type without a name takes that of its typedef, or of the first variable or member that has the
 * type. */
#pragma once

#include "binary/dwarf/type_units.h"
#include "binary/program/program.h"
#include "binary/types/reader.h"
#include "binary/types/type.h"

struct catalog_entry {
    char *key;
    Dwarf_Die die;
    struct catalog *catalog;
    bool in_library; /* it is in namespace std or the like */
    bool is_named_by_typedef;
    bool is_declaration;         /* it is only declared, and so is in neither `entries` nor `by_key` */
    struct catalog_entry *later; /* the same type in the unit's next version */
    struct catalog_entry *next;  /* the next with the same key; for layouts.c */

    const char *file; /* private */
};
DEFINE_MAP(entry_by_number, uint64_t, struct catalog_entry *);
DEFINE_LIST(entry_list, struct catalog_entry *);
DEFINE_MAP(entry_map, const char *, struct catalog_entry *);

struct catalog {
    struct catalogs *owner;
    Dwarf_Die unit;
    struct entry_list entries;
    struct entry_map by_key;
    struct version *version; /* null until layouts_learn() sets it */

    struct entry_list declarations; /* private */
};
DEFINE_MAP(catalog_by_number, uint64_t, struct catalog *);

/* The catalogs of many units, and the types read from them. With only `sources` set, it is empty. It must not outlive
 * the debug info. */
struct catalogs {
    struct sources *sources;
    struct types types;
    struct catalog_by_number by_unit;
    struct entry_by_number by_die;
    struct die_pointer_list atomics;   /* clang's _Atomic types, which only DWARF 5 shows */
    struct seen_type_units type_units; /* private */
};

/* Indexes the unit at the first call. */
struct catalog *catalogs_get(struct catalogs *catalogs, Dwarf_Die *unit);
/* Null if the type has no key. */
struct catalog_entry *catalogs_entry(struct catalogs *catalogs, struct type *type);
/* As type_describe(), but a struct without a tag goes by its typedef. */
char *catalogs_describe(struct catalogs *catalogs, struct type *type);
void catalogs_deinit(struct catalogs *catalogs);

/* The same type in an earlier compile of its unit, also if it has been renamed since. Null if it is new to the unit. */
struct catalog_entry *catalog_counterpart(const struct catalog *earlier, struct catalog_entry *entry);

struct type *entry_type(struct catalog_entry *entry);
/* The file that defines it; "" if unknown. */
const char *entry_file(struct catalog_entry *entry);
