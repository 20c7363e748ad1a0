#include "build/ahead/baseline.h"

#include "binary/frame_boundary.h"
#include "build/compile/lexer.h"
#include "build/units/unit_compile.h"

enum {
    ROUND_LIMIT = 2 /* baseline objects that one round compiles unasked */
};

static bool names_any(struct token word, const char *const *names) {
    for (; *names; names++)
        if (token_is(word, *names))
            return true;
    return false;
}

static bool seems_to_hold_a_loop(const char *text) {
    static const char *const words[] = {"main", "graft_poll", "pthread_create", "SDL_CreateThread", NULL};
    struct lexer lexer = lexer_start(text);
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        if (token.kind == TOKEN_WORD && (names_any(token, words) || names_any(token, frame_boundary_functions)))
            return true;
    return false;
}

bool baseline_is_expected(struct unit *unit) {
    struct unit_baseline *baseline = &unit->baseline;
    if (!baseline->is_forecast)
        baseline->expected = unit->role == UNIT_CLAIMED && seems_to_hold_a_loop(unit->source->text->bytes);
    baseline->is_forecast = true;
    return baseline->expected;
}

void baseline_note_asked(struct unit *unit) {
    unit->baseline.asked = true;
}

bool baseline_is_of_use(struct unit *unit) {
    return baseline_is_expected(unit) || unit->baseline.was_asked || unit->baseline.asked;
}

void baseline_note_applied(struct unit *unit) {
    struct unit_baseline *baseline = &unit->baseline;
    /* What the first baseline object has shown holds while the running function stays as it is. If a later save needs
     * one as well, the user is editing that function. */
    baseline->expected = baseline->asked && baseline->was_asked;
    baseline->was_asked |= baseline->asked;
    baseline->is_forecast = true;
    baseline->asked = false;
}

struct object_file *baseline_find(struct unit *unit, struct draft_compiles *draft_compiles) {
    struct unit_baseline *baseline = &unit->baseline;
    struct object_file *drafted =
        object_file_is_current(baseline->object) ? NULL : draft_compiles_take(draft_compiles, unit, OBJECT_BASELINE);
    if (drafted) {
        unit_drop_baseline(unit);
        baseline->object = drafted;
    }
    return object_file_is_current(baseline->object) ? baseline->object : NULL;
}

static void on_compiled(void *user, struct unit *unit, struct object_file *object) {
    (void)user;
    object_file_release(unit->baseline.object);
    unit->baseline.object = object;
    if (!unit_is_pending(unit) || (object && !object->path))
        unit_drop_baseline(unit);
    turn_request(unit->set->turn, 0);
}

void baseline_start_expected(struct unit_set *units, struct draft_compiles *draft_compiles) {
    unsigned started = 0;
    for (size_t i = 0; i < units->pending.count && started < ROUND_LIMIT; i++) {
        struct unit *unit = units->pending.items[i];
        bool has_errors = object_file_is_current(unit->edit.object) && !unit->edit.object->path;
        if (!unit->edit.fresh || has_errors || !baseline_is_expected(unit) || baseline_find(unit, draft_compiles) ||
            !compiler_has_room(units->compiler, 2))
            continue;
        started++;
        if (!unit_compile_is_running(&unit->baseline.compile))
            unit_compile_start(&unit->baseline.compile, unit, OBJECT_BASELINE, on_compiled, NULL);
    }
}
