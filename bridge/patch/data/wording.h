/* Tells the user what a migration did, or why it can't be done. */
#pragma once

#include "patch/data/old_code.h"
#include "patch/data/roots.h"

/* The edit that a change comes down to. */
struct cause {
    struct location location;
    char *text; /* such as "enemy.armor is added"; the caller frees it */
};

/* For a pair that has changed. */
struct cause cause_of(const struct roots *roots, const struct pair *pair);

/* `counts` says how many objects were converted, for each of the first pairs. */
void summarize(const struct roots *roots, const uint64_t *counts, size_t count_count, struct buffer *summary,
               struct diagnostic_list *diagnostics);
void explain_refusal(const struct roots *roots, const struct old_code_list *old_code,
                     const struct wire_migration_report *report, struct diagnostic_list *diagnostics);
