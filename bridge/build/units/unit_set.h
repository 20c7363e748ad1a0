/* All the units of the project, and the ways to find one. */
#pragma once

#include "build/commands/command_set.h"
#include "build/compile/compiler.h"
#include "build/files/file_set.h"
#include "build/units/save_log.h"
#include "build/units/unit.h"

/* How the modules that build on units hear of changes. Both are called from within the change. */
struct unit_set_hooks {
    void *user;
    /* A unit's running inputs or its command have changed. */
    void (*changed)(void *user);
    /* The unit needs no scan any more: its headers are known, or it has left the game. */
    void (*needs_no_scan)(void *user, struct unit *unit);
};

struct unit_set {
    /* Borrowed: what units are made from and with. */
    struct turn *turn;
    struct file_set *files;
    struct command_set *commands;
    struct compiler *compiler;
    struct unit_set_hooks hooks;

    struct unit_list all;
    DEFINE_MAP(first_unit_map, const char *, struct unit *) by_file;
    struct number_set compilers; /* hashes of the names of those that were asked which compiler they are */

    /* pending.c keeps these. */
    struct unit_list pending;
    struct save_log saves;
    struct source_file_list newer; /* files that were newer than the game at its start, not yet reported */
};

/* Stops the units' compiles. Call it before the compiler is destroyed. */
void unit_set_cancel_compiles(struct unit_set *units);
void unit_set_deinit(struct unit_set *units);

/* Makes an idle unit, and takes over the command. */
struct unit *unit_set_add(struct unit_set *units, struct source_file *source, struct command *command);
/* Makes another file the unit's own. */
void unit_set_move(struct unit_set *units, struct unit *unit, struct source_file *source);

/* The first unit whose own file is at this resolved path, or null. The others follow through `next_of_file`. */
struct unit *unit_set_first_of(const struct unit_set *units, const char *path);
/* Appends the active units whose own file this is, or else those that include it. The path need not be resolved. */
void unit_set_find_holders(const struct unit_set *units, const char *file, struct unit_list *holders);
/* Whether an active unit other than `except`, which may be null, has the file among its inputs. */
bool unit_set_holds(const struct unit_set *units, const char *path, const struct unit *except);
