#include "patch/frames/point.h"

#include "base/memory.h"

#include <assert.h>

int32_t point_find_call(const struct syntax *syntax, uint32_t offset) {
    int32_t found = NONE;
    for (int32_t i = 0; i < (int32_t)syntax->effects.count; i++) {
        const struct effect *effect = &syntax->effects.items[i];
        if (!effect->callee || !span_holds(effect->span, offset))
            continue;
        /* All calls that one macro makes have one place. */
        if (found != NONE && span_covers(effect->span, syntax->effects.items[found].span))
            return NONE;
        found = i;
    }
    return found;
}

/* Whether nothing of the statement is left to do once the call has returned. */
static bool is_on_its_own(const struct syntax *syntax, const struct effect *call) {
    const struct statement *statement = &syntax->statements[call->statement];
    return call->builds_in_place || (call->is_root && statement->kind == STATEMENT_EXPRESSION &&
                                     statement->role != ROLE_CONDITION && statement->role != ROLE_STEP);
}

/* Whether all else that the statement does needs the call's result, or comes later by the rules of the language. */
static bool comes_first(const struct syntax *syntax, const struct effect *call) {
    list_for_each (other, &syntax->effects) {
        if (other == call || other->statement != call->statement || span_covers(call->span, other->span))
            continue;
        if (!span_covers(other->span, call->span) && !(other->is_conditional && other->span.start >= call->span.end))
            return false;
    }
    return !call->is_conditional;
}

/* The nearest point from which nothing runs ahead of the statement. */
static struct point point_before(const struct syntax *syntax, int32_t index) {
    const struct statement *statement = &syntax->statements[index];
    if (statement->role == ROLE_STEP ||
        (statement->role == ROLE_CONDITION && syntax->statements[statement->parent].kind == STATEMENT_DO))
        return point_at_body(syntax, statement->parent, true);
    return (struct point){statement->role == ROLE_CONDITION ? statement->parent : index, false, NONE};
}

struct point point_at_return(const struct syntax *syntax, int32_t call) {
    if (call == NONE)
        return NO_POINT;
    const struct effect *effect = &syntax->effects.items[call];
    const struct statement *statement = &syntax->statements[effect->statement];
    bool is_simple = statement->kind == STATEMENT_EXPRESSION || statement->kind == STATEMENT_RETURN ||
                     statement->kind == STATEMENT_VARIABLE;
    if (!is_simple || statement->flags & (STATEMENT_HAS_TEMPORARY | STATEMENT_HAS_UNNAMED_STORAGE))
        return NO_POINT;
    if (is_on_its_own(syntax, effect))
        return (struct point){effect->statement, true, call};
    if (!effect->result || effect->is_in_macro || !comes_first(syntax, effect))
        return NO_POINT;
    struct point point = point_before(syntax, effect->statement);
    point.call = call;
    return point;
}

bool point_takes_result(const struct syntax *syntax, struct point point) {
    return point.call != NONE && !is_on_its_own(syntax, &syntax->effects.items[point.call]);
}

struct point point_for_exception(const struct syntax *syntax, struct point point) {
    if (point.call != NONE && syntax->effects.items[point.call].builds_in_place)
        point.is_after = false;
    return point;
}

struct point point_at_head(const struct syntax *syntax, int32_t loop) {
    return syntax->statements[loop].kind == STATEMENT_DO ? point_at_body(syntax, loop, true)
                                                         : (struct point){loop, false, NONE};
}

struct point point_at_body(const struct syntax *syntax, int32_t loop, bool is_after) {
    assert(syntax_is_loop(syntax, loop));
    return (struct point){syntax_child(syntax, loop, ROLE_BODY), is_after, NONE};
}

int32_t point_loop(const struct syntax *syntax, struct point point) {
    bool is_head = syntax_is_loop(syntax, point.statement) && !point.is_after &&
                   (point.call != NONE || syntax->statements[point.statement].role != ROLE_BODY);
    return is_head ? point.statement : syntax_loop_around(syntax, point.statement);
}

struct resume_obstacle point_find_obstacle(const struct syntax *syntax, struct point point) {
    if (syntax->head->obstacle)
        return (struct resume_obstacle){string_copy(syntax_string(syntax, syntax->head->obstacle)),
                                        syntax->head->obstacle_at};
    for (int32_t i = 0; i < syntax->variable_count; i++) {
        const struct variable *variable = &syntax->variables[i];
        int32_t declaration = variable->statement == NONE ? NONE : syntax->statements[variable->statement].parent;
        int32_t block = declaration == NONE ? 0 : syntax->statements[declaration].parent;
        if (variable->statement > point.statement || !syntax_contains(syntax, block, point.statement))
            continue;
        const char *obstacle = syntax_is_switch_body(syntax, block) ? "is declared between the cases of a switch"
                                                                    : syntax_string(syntax, variable->obstacle);
        if (*obstacle)
            return (struct resume_obstacle){string_format("`%s` %s", syntax_variable_name(syntax, i), obstacle),
                                            variable->name_span.start};
    }
    return (struct resume_obstacle){0};
}
