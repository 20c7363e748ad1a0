#include "patch/frames/route.h"

#include <assert.h>

static void pass(struct route *route, int32_t index) {
    const struct statement *statement = &route->syntax->statements[index];
    if (statement->kind == STATEMENT_DECLARATION) {
        for (int32_t i = index + 1; i < statement->end; i++)
            pass(route, i);
        return;
    }
    int32_t variable = statement->kind == STATEMENT_VARIABLE ? syntax_declared(route->syntax, index) : NONE;
    if (variable != NONE)
        list_push(&route->scope, variable);
    if (statement->kind != STATEMENT_LABEL && statement->kind != STATEMENT_NO_CODE)
        list_push(&route->passed, index);
}

static void pass_siblings_before(struct route *route, int32_t child) {
    const struct syntax *syntax = route->syntax;
    int32_t parent = syntax->statements[child].parent, first = parent + 1;
    if (parent == NONE)
        return;
    pass_siblings_before(route, parent);
    for (int32_t i = first; i < child && syntax_is_switch_body(syntax, parent); i = syntax->statements[i].end)
        first = syntax->statements[i].kind == STATEMENT_LABEL ? i : first;
    for (int32_t i = first; i < child; i = syntax->statements[i].end) {
        enum statement_role role = syntax->statements[i].role;
        if (role == ROLE_ITEM || role == ROLE_INIT || (role == ROLE_CONDITION && !syntax_is_loop(syntax, parent)))
            pass(route, i);
    }
}

void route_init(struct route *route, const struct syntax *syntax, struct point point) {
    assert(point_exists(point));
    *route = (struct route){.syntax = syntax, .point = point};
    for (int32_t i = 0; i < syntax->variable_count && syntax->variables[i].statement == NONE; i++)
        list_push(&route->scope, i);
    pass_siblings_before(route, point.statement);
    const struct statement *statement = &syntax->statements[point.statement];
    int32_t init = statement->kind == STATEMENT_FOR ? syntax_child(syntax, point.statement, ROLE_INIT) : NONE;
    if (point.is_after && point.call != NONE)
        pass(route, point.statement);
    else if (init != NONE && !point.is_after && point_loop(syntax, point) == point.statement)
        pass(route, init);
}

void route_deinit(struct route *route) {
    list_clear(&route->passed);
    list_clear(&route->scope);
}

bool route_has_in_setup(const struct route *route, int32_t statement) {
    for (size_t i = 0; i < route->passed.count; i++)
        if (syntax_contains(route->syntax, route->passed.items[i], statement))
            return syntax_loop_around(route->syntax, route->passed.items[i]) == NONE;
    return false;
}

bool route_lends_from_loop(const struct route *route) {
    for (size_t i = 0; i < route->passed.count; i++) {
        int32_t statement = route->passed.items[i];
        if (route->syntax->statements[statement].flags & STATEMENT_HAS_UNNAMED_STORAGE &&
            syntax_loop_around(route->syntax, statement) != NONE)
            return true;
    }
    return false;
}
