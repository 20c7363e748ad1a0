#include "patch/frames/setup/objections.h"

#include "base/memory.h"
#include "patch/frames/setup/item_pairing.h"

/* What the statements after an item do with a variable. */
struct later_uses {
    bool in_loop;      /* the code that is still to run uses it */
    bool in_made_call; /* a call that has been made had it, and may have finished with it */
    bool writes;
};

static struct later_uses find_later_uses(const struct setup_edit *edit, const struct setup_item *item,
                                         const struct use *read) {
    struct later_uses found = {0};
    list_for_each (use, &edit->syntax->uses) {
        if (use->variable != read->variable || use->statement < edit->syntax->statements[item->statement].end)
            continue;
        found.in_loop |= !route_has_in_setup(edit->request->new, use->statement);
        found.writes |= use->may_write && (!use->member || !read->member || use->member == read->member);
    }
    /* The edit may have removed the call that used the variable, so this looks at the old text. */
    int32_t old = edit->request->partners[read->variable];
    const struct syntax *before = edit->old.syntax;
    const struct setup_item *next = item;
    while (next < edit->new.items + edit->new.count && !next->partner)
        next++;
    bool has_next = next < edit->new.items + edit->new.count;
    for (const struct setup_item *made = has_next ? next->partner : NULL;
         made && made < edit->old.items + edit->old.count; made++)
        for (const struct use *use = before->uses.items;
             made->has_effects && use < before->uses.items + before->uses.count; use++)
            found.in_made_call |= use->variable == old && setup_item_has_use(&edit->old, made, use);
    return found;
}

/* A number that no call has set can't be a handle, which the set-up might have closed. */
static bool is_plain_number(const struct setup_edit *edit, int32_t variable) {
    bool is_plain = edit->syntax->variables[variable].type.is_number;
    list_for_each (item, &edit->new)
        is_plain &= !item->store || item->store->variable != variable || !item->has_effects;
    list_for_each (use, &edit->syntax->uses)
        is_plain &= use->variable != variable || use->is_assigned || !use->may_write;
    return is_plain;
}

/* Whether set-up that stands after a new item, and has run, has assigned a variable that the item uses. The target of a
 * store doesn't count, since the stores after it run again. */
static bool is_assigned_later(const struct setup_edit *edit, const struct setup_item *item, const struct use *use) {
    const struct syntax *syntax = edit->syntax;
    if (item->loop != NONE || (item->store ? use->may_write && !span_holds(item->span, use->offset)
                                           : syntax->variables[use->variable].type.is_number && use->is_assigned))
        return false;
    for (const struct use *own = syntax->uses.items; !item->store && own < use; own++)
        if (own->variable == use->variable && own->is_assigned && setup_item_has_use(&edit->new, item, own))
            return false;
    for (const struct setup_item *later = item + 1; later < edit->new.items + edit->new.count; later++)
        if (later->partner && later->store && later->loop == NONE && later->target.variable == use->variable &&
            (later->store->variable != NONE || syntax->variables[use->variable].type.is_array) &&
            (!use->member || !later->target.members[0] || use->member == later->target.members[0]))
            return true;
    return false;
}

/* Whether a store would replace what a later statement, which is not run again, has put there. An edited number is
 * stored all the same if that statement only had its address, as a global's would be; the statement gets the
 * warning. */
static bool would_undo_call(const struct setup_edit *edit, const struct setup_item *item, bool is_repeat) {
    const struct syntax *syntax = edit->syntax;
    const struct store *store = item->store;
    if (!store || store->variable == NONE || edit->request->partners[store->variable] == NONE)
        return false;
    bool is_new_field = !is_repeat && store->path && syntax->statements[item->statement].kind == STATEMENT_VARIABLE;
    for (const struct setup_item *later = item + 1; later < edit->new.items + edit->new.count; later++) {
        if (!later->has_effects || !later->partner || later->loop != NONE ||
            later->top == edit->request->new->point.statement)
            continue;
        list_for_each (use, &syntax->uses)
            if (use->variable == store->variable && use->may_write && setup_item_has_use(&edit->new, later, use) &&
                (!use->member || !store->member || use->member == store->member) &&
                (use->is_assigned ? !later->store
                                  : !is_new_field && (!is_repeat || (!store->is_number && !store->path))))
                return true;
    }
    return false;
}

char *setup_find_objection(const struct setup_edit *edit, const struct setup_item *item, bool is_repeat) {
    const struct syntax *syntax = edit->syntax;
    if (syntax->statements[item->statement].flags & STATEMENT_HAS_UNNAMED_STORAGE)
        return string_copy("it points at a compound literal or at memory from alloca(), which would not last");
    if (syntax->statements[item->statement].role == ROLE_CONDITION)
        return string_copy("the call is already inside what it guards");
    if (item->loop == NONE && setup_item_has_game_loop(&edit->new, item, edit->request->new->point))
        return string_copy("it has a game loop of its own, and the game is past that");
    if (would_undo_call(edit, item, is_repeat))
        return string_format("the set-up after it has changed `%s`, so move it below that",
                             syntax_variable_name(syntax, item->store->variable));
    list_for_each (use, &syntax->uses) {
        const struct variable *variable = &syntax->variables[use->variable];
        if (!setup_item_has_use(&edit->new, item, use) || edit->request->partners[use->variable] == NONE ||
            variable->is_constant || variable->statement == NONE || use->is_in_sizeof)
            continue;
        struct later_uses later = find_later_uses(edit, item, use);
        if (later.in_made_call && !later.in_loop && !is_plain_number(edit, use->variable))
            return string_format(
                "the set-up may have finished with `%s`. If it hasn't, move this below its last use there",
                syntax_variable_name(syntax, use->variable));
        if (!is_repeat && is_assigned_later(edit, item, use))
            return string_format("the set-up after it has changed `%s`, so move it below that",
                                 syntax_variable_name(syntax, use->variable));
        bool is_address = use->may_write && !use->is_assigned;
        if (is_repeat && later.writes && !is_address && span_holds(item->span, use->offset))
            return string_format("`%s` may have changed since", syntax_variable_name(syntax, use->variable));
    }
    return NULL;
}
