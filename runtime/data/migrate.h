/* Migration: converts the game's live objects to new layouts, and updates the pointers to them. A commit calls these
 * functions in order, all on the safe point's thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A struct wire_migration_report and its counts. The bytes are valid until migrate_clean_up(). */
struct migration_report {
    const void *bytes;
    size_t size;
};

/* Runs a plan (a struct wire_migration, aligned to 8 bytes) completely or not at all. The other threads must be paused,
 * anywhere but inside the allocator. Returns whether the plan was applied. */
bool migrate_run(const void *plan, size_t size, struct migration_report *report);
/* After a success, once the new code is in: constructs the added members whose initializers run none of the game's
 * code. */
void migrate_construct_literals(void);
/* After a success, while the other threads are held: constructs the other added members. */
void migrate_construct(void);
/* In any case, once the other threads run again: destroys the removed members, and frees the storage that is no longer
 * used. */
void migrate_clean_up(void);
