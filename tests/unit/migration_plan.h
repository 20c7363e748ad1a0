/* Reads the migration that the runtime would get for an edit of an offline game, and answers in the runtime's place. */
#pragma once

#include "unit/offline_game.h"
#include "wire/migration.h"

/* The game owns all of it. */
struct migration_plan {
    struct offline_game *game;
    struct patch *patch;
    const struct wire_migration *header;
    const struct wire_type *types;
    const struct wire_field *fields;
    const struct wire_value *values;
    const struct wire_root *roots;
    const char *names;
};

/* Plans the edit, and pauses the game with no frames. The edit must be ready, and must need a migration. */
struct migration_plan plan_migration(struct offline_game *game);
/* The same for a game of one file with this text, in which the first `old` is replaced. */
struct migration_plan plan_edit(struct offline_game *game, const char *file, const char *text, const char *old,
                                const char *fresh);

/* The root of a variable, and the conversion of its type. */
const struct wire_root *root_of(const struct migration_plan *plan, const char *variable);
const struct wire_type *type_of(const struct migration_plan *plan, const char *variable);
/* The conversion of a field of a variable's struct. */
const struct wire_type *type_of_field(const struct migration_plan *plan, const char *variable, const char *field);

/* Checks the fields of a variable's struct: " NAME:OLD>NEW" with the offsets of a field that is kept, " -NAME" for one
 * that is removed, and " +NEW" for one that is added. */
void expect_fields(const struct migration_plan *plan, const char *variable, const char *expected);
/* Reports this refusal of a variable's object. The error must have the code, and its message must start so. */
void expect_refusal(const struct migration_plan *plan, struct wire_migration_report report, const char *variable,
                    const char *code, const char *message);
/* Reports that `count` objects of a variable's type were converted, and checks the summary. */
void expect_summary(const struct migration_plan *plan, const char *variable, uint64_t count, const char *expected);
