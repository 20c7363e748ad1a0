/* All the compile commands that the project has: those in its databases, which are read again when they change, and
 * the user's fallback for a project that has no database. The caller releases every command that it is given. */
#pragma once

#include "build/commands/database.h"
#include "build/commands/unit_origin.h"
#include "build/files/folders.h"

/* As in struct project_options. */
struct command_set_options {
    const char *compile_commands;
    char **extra_flags;
    const char *compiler;
    char **flags;
};

struct command_set;

/* Finds and reads the project's database. One that is missing or broken gives a notice. */
struct command_set *command_set_create(const struct command_set_options *options, struct folders *folders,
                                       struct turn *turn, struct diagnostic_list *notices);
void command_set_destroy(struct command_set *self);

/* A file was written. Returns whether it is a database, which the next refresh then reads. */
bool command_set_note_written(struct command_set *self, const char *path);
/* Events were lost, so this looks whether a database was written. */
void command_set_check_stamps(struct command_set *self);
/* Call once in each turn. Returns whether databases were read again, and appends the files that they did not list
 * before. Those paths last until the next call. */
bool command_set_refresh(struct command_set *self, struct const_string_list *newly_listed);

/* Appends the command that built a unit; or several, if the evidence can't tell them apart. `taken` are the commands of
 * the image's other units of the same file. */
void command_set_choose(struct command_set *self, const struct unit_origin *origin, const struct command_list *taken,
                        struct command_list *commands);
/* Whether a database has an entry for the file. */
bool command_set_lists(const struct command_set *self, const char *file);
/* Appends the usable commands of all entries for the file. */
void command_set_find_all(const struct command_set *self, const char *file, struct command_list *commands);
/* The file's command that writes `output`, else one of `target`; else, if `any`, the first. Null if there is none. */
struct command *command_set_find(const struct command_set *self, const char *file, const char *output,
                                 const char *target, bool any);

/* For going through all entries, since taking a command apart is too slow to do for each. */
const struct database_list *command_set_databases(const struct command_set *self);
/* Null if the entry's command is unusable. */
struct command *command_set_parse(const struct command_set *self, const struct database *database,
                                  const struct database_entry *entry);
