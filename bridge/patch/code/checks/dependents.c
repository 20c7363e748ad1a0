#include "patch/code/checks/dependents.h"

#include "binary/program/version.h"
#include "patch/code/references.h"

#include <string.h>

/* Returns true, after an error, if a unit without a compile command or a prebuilt library uses the variable. */
static bool refuse_fixed_users(struct plan *plan, const struct match *match, const struct live_unit_list *users,
                               struct diagnostic_list *diagnostics) {
    const char *obstacle = NULL;
    for (size_t i = 0; i < users->count; i++)
        if (!users->items[i]->source)
            obstacle = basename(users->items[i]->file);
    for (size_t i = 0; match->live->exported && i < plan->program->images.count; i++) {
        struct image *image = plan->program->images.items[i];
        if (!image->dwarf && image_import(image, match->fresh->key))
            obstacle = image->name;
    }
    if (obstacle)
        diagnostic_add(diagnostics, DIAGNOSTIC_FIXED_USER, definition_location(match->fresh),
                       "`%s` changes size and has to move, but %s uses it and can't be compiled.", match->fresh->name,
                       obstacle);
    return obstacle != NULL;
}

/* Empties `users`, and adds to `units` those that can be compiled and that the plan lacks. */
static void take_unplanned(struct plan *plan, struct live_unit_list *users, struct live_unit_list *units) {
    for (size_t i = 0; i < users->count; i++)
        if (users->items[i]->source && !plan_find(plan, users->items[i]))
            list_push_unique(units, users->items[i]);
    list_clear(users);
}

bool plan_find_dependents(struct plan *plan, struct live_unit_list *units, struct diagnostic_list *diagnostics) {
    bool good = true;
    for (size_t i = 0; i < plan->units.count; i++) {
        struct planned_unit *unit = plan->units.items[i];
        struct live_unit_list users = {0};
        for (size_t j = 0; j < unit->matches.count; j++) {
            const struct match *match = unit->matches.items[j];
            if (!match->moves || !match->live->current->external)
                continue;
            find_referring_units(plan->program, match->live, &users);
            if (refuse_fixed_users(plan, match, &users, diagnostics)) {
                unit->caused_error = true;
                good = false;
            }
            take_unplanned(plan, &users, units);
        }
        for (size_t j = 0; j < unit->removed.count; j++)
            find_referring_units(plan->program, unit->removed.items[j], &users);
        take_unplanned(plan, &users, units);
    }
    return good;
}
