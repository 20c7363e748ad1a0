#include "patch/frames/setup/dependencies.h"

#include <string.h>

bool access_overlaps(const struct access *a, const struct access *b) {
    if (a->variable != b->variable || a->root != b->root)
        return false;
    for (size_t i = 0; i < ACCESS_DEPTH; i++)
        if (a->members[i] && b->members[i] && a->members[i] != b->members[i])
            return false;
    return !a->indexes || !b->indexes || a->index_count != b->index_count || a->indexes == b->indexes;
}

struct access access_of_store(const struct syntax *syntax, const struct store *store) {
    struct access target = {.variable = store->variable};
    bool is_initializer = syntax->statements[store->statement].kind == STATEMENT_VARIABLE;
    for (size_t i = syntax->accesses.count; !is_initializer && i-- > 0;)
        if (syntax->accesses.items[i].statement == store->statement && syntax->accesses.items[i].is_assigned)
            target = syntax->accesses.items[i];
    target.members[0] = target.members[0] ? target.members[0] : store->member;
    return target;
}

/* The `for` around the statement that gives the variable its first value, or NONE. */
static int32_t loop_counted_by(const struct syntax *syntax, int32_t statement, int32_t variable) {
    for (; statement != NONE; statement = syntax->statements[statement].parent) {
        int32_t init =
            syntax->statements[statement].kind == STATEMENT_FOR ? syntax_child(syntax, statement, ROLE_INIT) : NONE;
        for (const struct use *use = syntax->uses.items; init != NONE && use < syntax->uses.items + syntax->uses.count;
             use++)
            if (use->variable == variable && use->statement == init && use->is_assigned)
                return statement;
    }
    return NONE;
}

static bool is_written_after(const struct syntax *syntax, const struct use *read) {
    list_for_each (use, &syntax->uses)
        if (use->variable == read->variable && use->statement > read->statement && use->is_assigned &&
            (!use->member || !read->member || use->member == read->member))
            return true;
    return false;
}

bool store_is_whole_bytes(const struct store *store) {
    return store && store->variable != NONE && store->is_number && store->first_bit % 8 == 0 &&
           store->bit_count % 8 == 0;
}

bool store_depends_on_time(const struct syntax *syntax, const struct store *store) {
    if (syntax->statements[store->statement].kind == STATEMENT_VARIABLE)
        return false;
    struct access target = access_of_store(syntax, store);
    list_for_each (read, &syntax->accesses)
        if (read->statement == store->statement && span_holds(store->span, read->offset) && !store->has_effects &&
            access_overlaps(read, &target))
            return true;
    list_for_each (use, &syntax->uses)
        if (use->statement == store->statement && span_holds(store->target, use->offset) && !use->may_write &&
            is_written_after(syntax, use))
            return true;
    return false;
}

/* C89 declares loop counters ahead of their loops. Such a counter may be set again if it is used only in loops that the
 * call is not in. */
static bool is_spare_counter(const struct route *route, int32_t variable) {
    const struct syntax *syntax = route->syntax;
    list_for_each (use, &syntax->uses) {
        int32_t loop = use->variable == variable ? loop_counted_by(syntax, use->statement, variable) : 0;
        if (loop == NONE || (loop && syntax_contains(syntax, loop, route->point.statement)))
            return false;
    }
    return true;
}

static bool is_own(const struct route *route, const struct setup_item *item, const struct access *access) {
    if (access->variable == NONE)
        return false;
    const struct variable *variable = &route->syntax->variables[access->variable];
    return variable->type.is_number && !variable->type.is_array && !variable->type.is_reference &&
           (syntax_contains(route->syntax, item->statement, variable->statement) ||
            is_spare_counter(route, access->variable));
}

bool setup_item_only_fills(const struct route *route, const struct setup_item *item) {
    const struct syntax *syntax = route->syntax;
    const struct access *table = NULL, *end = syntax->accesses.items + syntax->accesses.count;
    if (item->store || item->callee || syntax->statements[item->statement].flags & STATEMENT_JUMPS)
        return false;
    for (const struct access *access = syntax->accesses.items; access < end; access++) {
        if (!syntax_contains(syntax, item->statement, access->statement) || !access->is_assigned ||
            is_own(route, item, access))
            continue;
        if (!access->index_count || (access->variable != NONE && !syntax->variables[access->variable].type.is_array) ||
            (table &&
             (!access_overlaps(table, access) || memcmp(table->members, access->members, sizeof table->members) != 0)))
            return false;
        table = access;
    }
    for (const struct access *access = syntax->accesses.items; table && access < end; access++)
        if (syntax_contains(syntax, item->top, access->statement) && access->is_read && access_overlaps(table, access))
            return false;
    for (const struct use *use = syntax->uses.items; table && use < syntax->uses.items + syntax->uses.count; use++)
        if (syntax_contains(syntax, item->statement, use->statement) && !use->may_write &&
            !is_own(route, item, &(struct access){.variable = use->variable}) && is_written_after(syntax, use))
            return false;
    return table != NULL;
}

static bool may_set(const struct syntax *syntax, const struct setup_item *item, const struct access *array) {
    if (item->store) {
        struct access target = access_of_store(syntax, item->store);
        return access_overlaps(&target, array);
    }
    list_for_each (use, &syntax->uses)
        if (use->statement == item->statement && use->variable == array->variable && use->may_write &&
            (!use->member || use->member == array->members[0]) &&
            syntax->variables[use->variable].type.may_have_destructor)
            return true;
    return false;
}

bool setup_item_sizes_array(const struct route *route, const struct setup_item *item) {
    const struct syntax *syntax = route->syntax;
    if (!item->callee || (item->store && access_of_store(syntax, item->store).index_count))
        return false;
    list_for_each (array, &syntax->accesses)
        if (array->index_count && !array->indexes && syntax_loop_around(syntax, array->statement) != NONE &&
            (array->variable == NONE || !syntax->variables[array->variable].type.is_array) &&
            may_set(syntax, item, array))
            return true;
    return false;
}
