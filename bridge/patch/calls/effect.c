#include "patch/calls/effect.h"

#include "base/memory.h"
#include "binary/program/program.h"

#include <string.h>

/* Hashes the statements that a call at the point has yet to run, with the names that they use. */
static uint64_t hash_ahead(const struct syntax *syntax, struct point point) {
    struct route route;
    uint64_t hash = 0;
    route_init(&route, syntax, point);
    for (int32_t i = 0; i < syntax->statement_count; i++) {
        const struct statement *statement = &syntax->statements[i];
        bool has_own_text = statement->end == i + 1 || statement->kind == STATEMENT_TRY || syntax_is_loop(syntax, i);
        if (has_own_text && !route_has_in_setup(&route, i))
            hash = memory_hash(hash, &statement->tree, sizeof statement->tree);
    }
    list_for_each (use, &syntax->uses) {
        const char *name = syntax_variable_name(syntax, use->variable);
        hash = route_has_in_setup(&route, use->statement) ? hash : memory_hash(hash, name, strlen(name));
    }
    route_deinit(&route);
    return hash;
}

bool effect_is_same_ahead(const struct syntax *old, struct point old_point, const struct syntax *new,
                          struct point new_point) {
    return hash_ahead(old, old_point) == hash_ahead(new, new_point);
}

void effect_check(struct examination *examination) {
    const struct running_call *call = examination->idle_call;
    struct survey_findings *findings = &examination->findings;
    if (!examination->plan || !call || examination->edited_count > 1 || examination->plan->units.count > 1 ||
        examination->migration || call->state == CALL_PARKED)
        return;
    const struct planned_unit *unit = examination->plan->units.items[0];
    const struct definition *live = version_find(unit->before, call->function->key, call->function->external);
    const struct definition *fresh = version_find(unit->after, call->function->key, call->function->external);
    enum comparison rest = live && fresh
                               ? examination->sources->compare_surroundings(examination->sources->user, live, fresh)
                               : COMPARISON_DIFFERENT;
    if (rest == COMPARISON_AWAITED)
        examination_need(examination, CALL_NEEDS_ANSWER);
    else if (rest == COMPARISON_SAME && !(call->is_outermost && string_equal(call->function->name, "main")))
        findings->idle_function = call->function->name;
    else if (rest == COMPARISON_SAME)
        diagnostic_add(&findings->diagnostics, DIAGNOSTIC_NO_EFFECT, findings->diagnostics.items[0]->location,
                       "This edit changes nothing in the running game.");
}
