/* A database is a compile_commands.json. This file finds one, and reads its entries. An entry's command is taken apart
 * only when it is asked for, since a large project has thousands. */
#pragma once

#include "base/map.h"
#include "build/compile/command.h"
#include "build/compile/stamp.h"
#include "report/diagnostic.h"

enum {
    DATABASE_SIZE_LIMIT = 256 << 20
};

struct database_entry {
    char *file;      /* resolved */
    char *directory; /* absolute, as spelled */
    char *output;    /* resolved; null unless the database has the field */
    char *line;      /* the "command", or null if it has "arguments" */
    struct string_list arguments;
    struct database_entry *next; /* the next entry for the same file */
};
DEFINE_LIST(database_entry_list, struct database_entry *);
DEFINE_MAP(database_entry_map, const char *, struct database_entry *);

struct database {
    char *path;
    struct stamp stamp;
    struct database_entry_list entries;
    struct database_entry_list precompiled; /* the entries that make precompiled headers */
    struct database_entry_map by_file;      /* the first entry of each */
};
DEFINE_LIST(database_list, struct database *);

/* The path of the database that most likely belongs to `program`, or null. The caller frees it. That of `graft build`
 * comes first if it has built the program, and otherwise last. */
char *database_find(const char *folder, const char *program);
/* The nearest database in `directory` or above it, or null. */
char *database_find_above(const char *directory);

/* Null, with a diagnostic, if it is missing or broken. */
struct database *database_create(const char *path, struct diagnostic_list *diagnostics);
/* Accepts null. */
void database_destroy(struct database *self);

/* The entry's command with `extra_flags` after its own. Null, with a diagnostic, if it can't be understood. */
struct command *database_command(const struct database *database, const struct database_entry *entry,
                                 const struct string_list *extra_flags, struct diagnostic_list *diagnostics);

/* A build may give its folders other names in the debug info, as reproducible builds do with -ffile-prefix-map. This
 * appends OLD=NEW for each such folder, so that the names can be turned back. The list owns the strings. */
void database_prefix_maps(const struct database *database, struct string_list *maps);

/* The build target that the path of an object names, in CMake's or Meson's way, or null. The caller frees it. */
char *target_of_object(const char *object);
/* Whether the path of the command's object names this target. */
bool command_has_target(const struct command *command, const char *target);
/* The target that would make a file: "libfoo.so.1" gives "foo". */
char *target_of_file_name(const char *name);
