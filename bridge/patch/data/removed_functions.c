#include "patch/data/removed_functions.h"

#include "base/memory.h"
#include "binary/program/program.h"

/* Notes the identities that some unit defines once the edit is in. */
static void note_kept(const struct plan *plan, struct live_unit *unit, struct number_set *kept) {
    const struct planned_unit *planned = plan_find(plan, unit);
    const struct version *running = planned || unit->gone ? NULL : program_version(plan->program, unit);
    for (size_t i = 0; planned && i < planned->matches.count; i++)
        set_add(kept, (uintptr_t)planned->matches.items[i]->live);
    for (size_t i = 0; running && i < running->definitions.count; i++)
        set_add(kept, (uintptr_t)running->definitions.items[i]->identity);
}

/* A function that the C++ library instantiates for a std::function or a std::any doesn't count: it is judged with its
 * manager. */
static bool is_the_games(const struct plan *plan, const struct definition *function) {
    return !string_starts_with(function->key, "_Z") ||
           plan->texts.read(plan->texts.user, definition_location(function).file, function->version->generation);
}

static bool has_history(const struct plan *plan, const struct live_unit *unit) {
    return unit->versions.count > 1 || unit->gone || plan_find(plan, unit);
}

struct definition_list removed_functions_list(const struct plan *plan, bool thorough) {
    const struct live_unit_list *units = &plan->program->units;
    struct definition_list removed = {0};
    struct number_set kept = {0};
    for (size_t i = 0; i < units->count; i++)
        if (thorough || has_history(plan, units->items[i]))
            note_kept(plan, units->items[i], &kept);
    for (size_t i = 0; i < units->count; i++) {
        const struct live_unit *unit = units->items[i];
        for (size_t j = 0; has_history(plan, unit) && j < unit->versions.count; j++) {
            const struct definition_list *definitions = &unit->versions.items[j]->definitions;
            for (size_t k = 0; k < definitions->count; k++) {
                struct definition *function = definitions->items[k];
                if (function->kind == DEFINITION_FUNCTION && function->has_die && function->identity &&
                    function->identity->current == function && !set_contains(&kept, (uintptr_t)function->identity) &&
                    is_the_games(plan, function))
                    list_push(&removed, function);
            }
        }
    }
    set_clear(&kept);
    return removed;
}
