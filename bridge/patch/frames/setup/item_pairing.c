/* These are guesses from the shape of the text. If it is unclear, a call counts as made: one that is left out gets a
 * warning, while one that is made twice would get none. */
#include "patch/frames/setup/item_pairing.h"

#include "base/map.h"

struct sides {
    const struct setup_items *old, *new;
};

static bool is_same(const struct sides *sides, const struct setup_item *old, const struct setup_item *new) {
    (void)sides;
    return old->text == new->text;
}

/* Whether two statements that hold others have one of those in common. */
static bool shares_part(const struct syntax *before, int32_t old, const struct syntax *after, int32_t new) {
    for (int32_t i = old + 1;
         before->statements[old].kind == after->statements[new].kind && i < before->statements[old].end; i++)
        for (int32_t j = new + 1; j < after->statements[new].end; j++)
            if (before->statements[i].shape == after->statements[j].shape && before->statements[i].role == ROLE_ITEM &&
                before->statements[i].kind == STATEMENT_EXPRESSION)
                return true;
    return false;
}

static bool is_edit_of(const struct sides *sides, const struct setup_item *old, const struct setup_item *new) {
    if (old->store || new->store)
        return old->store && new->store && old->has_effects == new->has_effects;
    return sides->old->syntax->statements[old->statement].shape ==
               sides->new->syntax->statements[new->statement].shape ||
           (old->callee && old->callee == new->callee) ||
           shares_part(sides->old->syntax, old->statement, sides->new->syntax, new->statement);
}

static void pair_where(const struct sides *sides, const int32_t *variables,
                       bool (*test)(const struct sides *sides, const struct setup_item *old,
                                    const struct setup_item *new)) {
    list_for_each (item, sides->new) {
        bool is_in_new_variable = item->store && item->store->variable != NONE && variables[item->store->variable] < 0;
        for (struct setup_item *old = sides->old->items;
             !is_in_new_variable && !item->partner && old < sides->old->items + sides->old->count; old++) {
            if (!old->partner && old->path == item->path && test(sides, old, item)) {
                old->partner = item;
                item->partner = old;
            }
        }
    }
}

void setup_pair_items(struct setup_items *old, struct setup_items *new, const int32_t *variables) {
    pair_where(&(struct sides){old, new}, variables, is_same);
    pair_where(&(struct sides){old, new}, variables, is_edit_of);
}

/* ---- Items without partners ---- */

static void add_callees(const struct syntax *syntax, uint64_t caller, struct number_set *reached) {
    list_for_each (edge, &syntax->call_edges) {
        if (edge->caller == caller && !set_contains(reached, edge->callee)) {
            set_add(reached, edge->callee);
            add_callees(syntax, edge->callee, reached);
        }
    }
}

static bool is_declaration(const struct setup_items *items, const struct setup_item *item) {
    return items->syntax->statements[item->statement].kind == STATEMENT_VARIABLE;
}

/* Whether the new item makes a call that the old one has made, itself or through its callees. A new variable may come
 * from the same function as a removed one with other arguments, so there the text must be the same. */
static bool shares_call(const struct sides *sides, const struct setup_item *old, const struct setup_item *new) {
    const struct syntax *before = sides->old->syntax, *after = sides->new->syntax;
    struct number_set reached = {0};
    bool shares = false;
    list_for_each (call, &after->effects) {
        if (!call->callee || !setup_item_has_effect(sides->new, new, call))
            continue;
        add_callees(after, call->callee, &reached);
        list_for_each (made, &before->effects) {
            if (!made->callee || !setup_item_has_effect(sides->old, old, made))
                continue;
            bool is_other_variable = is_declaration(sides->new, new) && is_declaration(sides->old, old);
            bool needs_same_text = is_declaration(sides->new, new) || (new->store && old->store);
            shares |= needs_same_text ? made->tree == call->tree && (!is_other_variable || old->sets_removed_local)
                                      : made->callee == call->callee;
            shares |= !is_other_variable && made->callee != call->callee && set_contains(&reached, made->callee);
        }
    }
    set_clear(&reached);
    return shares;
}

static const struct setup_item *last_paired_before(const struct setup_items *items, const struct setup_item *item) {
    while (item > items->items)
        if ((--item)->partner && item->has_effects)
            return item;
    return NULL;
}

/* Whether the new call stands just where the old one stood. Its callee may be in another file, and make the old call
 * there. */
static bool stands_in_place(const struct sides *sides, const struct setup_item *old, const struct setup_item *new) {
    const struct setup_item *before = last_paired_before(sides->new, new);
    return old->callee && new->callee && !old->store && !is_declaration(sides->new, new) &&
           (before ? before->partner : NULL) == last_paired_before(sides->old, old);
}

static bool writes(const struct setup_items *items, const struct setup_item *item, const struct use *use) {
    const struct variable *variable = &items->syntax->variables[use->variable];
    return use->may_write && setup_item_has_use(items, item, use) && variable->statement < item->top;
}

static bool shares_target(const struct sides *sides, const struct setup_item *old, const struct setup_item *new,
                          const uint64_t *old_names, const uint64_t *new_names) {
    const struct syntax *before = sides->old->syntax, *after = sides->new->syntax;
    if (old->store && new->store && old->store->variable == NONE && old->store->base == new->store->base &&
        old->store->path == new->store->path && old->place != new->place)
        return true;
    list_for_each (use, &after->uses)
        for (const struct use *then = before->uses.items;
             writes(sides->new, new, use) && then < before->uses.items + before->uses.count; then++)
            if (writes(sides->old, old, then) && then->is_assigned &&
                old_names[then->variable] == new_names[use->variable] &&
                (then->member == use->member || !use->is_assigned))
                return true;
    return false;
}

static bool does_again(const struct sides *sides, const struct setup_item *old, const struct setup_item *new) {
    return old->has_effects && new->has_effects && (shares_call(sides, old, new) || stands_in_place(sides, old, new));
}

bool setup_replaces_call(const struct setup_items *old, const struct setup_items *new, const struct setup_item *item,
                         const uint64_t *old_names, const uint64_t *new_names) {
    const struct sides sides = {old, new};
    list_for_each (made, old)
        if (!made->partner &&
            (does_again(&sides, made, item) || (old_names && (!item->store || item->statement != item->top) &&
                                                shares_target(&sides, made, item, old_names, new_names))))
            return true;
    return false;
}

const struct setup_item *setup_find_similar_call(const struct setup_items *old, const struct setup_item *item) {
    for (const struct setup_item *made = old->items; item->callee && made < old->items + old->count; made++)
        if (!made->partner && made->sets_removed_local && made->callee == item->callee)
            return made;
    return NULL;
}

static bool drives_loop(const struct syntax *syntax, const struct effect *call, int32_t loop, int32_t waiting) {
    const struct statement *statement = &syntax->statements[call->statement];
    return call->callee && (call - syntax->effects.items == waiting ||
                            (statement->role == ROLE_CONDITION && statement->parent == loop));
}

bool setup_item_has_game_loop(const struct setup_items *items, const struct setup_item *item, struct point point) {
    const struct syntax *syntax = items->syntax;
    struct number_set reached = {0};
    bool has_one = false;
    list_for_each (call, &syntax->effects) {
        if (!call->callee || !setup_item_has_effect(items, item, call))
            continue;
        add_callees(syntax, call->callee, &reached);
        int32_t loop = syntax_loop_around(syntax, call->statement);
        if (syntax_contains(syntax, item->statement, loop))
            set_add(&reached, call->callee);
    }
    list_for_each (call, &syntax->effects)
        has_one |=
            drives_loop(syntax, call, point_loop(syntax, point), point.call) && set_contains(&reached, call->callee);
    set_clear(&reached);
    return has_one;
}

bool setup_has_same_text(const struct setup_items *items, const struct setup_item *item) {
    list_for_each (other, items)
        if (!other->partner && other->text == item->text)
            return true;
    return false;
}

bool setup_is_replaced(const struct setup_items *old, const struct setup_items *new, const struct setup_item *item) {
    list_for_each (other, new)
        if (!other->partner && does_again(&(struct sides){old, new}, item, other))
            return true;
    return false;
}
