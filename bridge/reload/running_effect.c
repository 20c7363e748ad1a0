/* If all that an edit changes is what a running call can't take, then a plain "reloaded" would be untrue. Another
 * function may be called again, and the event says so. main() is not, so the edit is refused: it stays pending, and
 * goes in with the next save that does change something. */
#include "reload/running_state.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "build/units/texts.h"
#include "patch/code/planned_unit.h"
#include "patch/frames/sites.h"
#include "reload/reload.h"

#include <string.h>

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

bool running_is_same_ahead(const struct syntax *old, struct point old_point, const struct syntax *new,
                           struct point new_point) {
    return hash_ahead(old, old_point) == hash_ahead(new, new_point);
}

static uint64_t fingerprint_in(const struct answer *answer) {
    uint64_t fingerprint = 0;
    if (answer->tables[0].size == sizeof fingerprint)
        memcpy(&fingerprint, answer->tables[0].bytes, sizeof fingerprint);
    return fingerprint;
}

/* Returns false while an answer is awaited. `same` is false in doubt. */
static bool compare_surroundings(struct running *running, const struct planned_unit *unit, bool *same) {
    const struct definition *function = running->idle_call->function;
    const struct definition *old = version_find(unit->before, function->key, function->external),
                            *fresh = version_find(unit->after, function->key, function->external);
    bool is_known = old && fresh;
    const struct answer *before =
        is_known ? inquiry_ask_about(&running->inquiry, old, QUESTION_SURROUNDINGS, &is_known) : NULL;
    uint64_t fingerprint = before ? fingerprint_in(before) : 0;
    *same = false;
    if (!fingerprint)
        return before || !is_known;
    struct file_text_list texts = {0};
    object_file_texts(running->options.reload->objects.items[0], &texts);
    struct question question = texts_question(&texts, QUESTION_SURROUNDINGS);
    question.range = site_range(fresh);
    const struct answer *after = inquiry_ask(&running->inquiry, unit->unit->source, &question);
    list_clear(&texts);
    *same = after && fingerprint_in(after) == fingerprint;
    return after != NULL;
}

void running_check_effect(struct running *running) {
    struct reload *reload = running->options.reload;
    if (!reload || !running->idle_call || running->edited_count > 1 || reload->plan->units.count > 1 ||
        reload->migration || running->idle_call->state == CALL_PARKED)
        return;
    bool is_same;
    const char *name = running->idle_call->function->name;
    const struct diagnostic *first = running->findings.diagnostics.items[0];
    if (!compare_surroundings(running, reload->plan->units.items[0], &is_same))
        running_need(running, NEED_ANSWER);
    else if (is_same && !(running->idle_call->is_outermost && string_equal(name, "main")))
        running->findings.idle_function = name;
    else if (is_same)
        diagnostic_add(&running->findings.diagnostics, DIAGNOSTIC_NO_EFFECT, first->location,
                       "This edit changes nothing in the running game.");
}
