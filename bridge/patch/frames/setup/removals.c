#include "patch/frames/setup/removals.h"

#include "base/memory.h"
#include "patch/frames/pairing.h"
#include "patch/frames/setup/dependencies.h"
#include "patch/frames/setup/item_pairing.h"

#include <string.h>

/* Whether what a removed store has set is still there, and still has that value. */
static bool leaves_value(const struct setup_edit *edit, const struct setup_item *old) {
    const struct syntax *syntax = edit->syntax;
    struct access target = old->target;
    list_for_each (item, &edit->new)
        if (item->store && item->store->path == old->store->path &&
            (item->path == old->path || old->statement != old->top))
            return false;
    if (!old->is_final || !old->store->value)
        return false;
    if (target.variable != NONE &&
        (target.variable = pairing_successor(edit->syntax, edit->request->partners, target.variable)) == NONE)
        return false;
    list_for_each (access, &syntax->accesses)
        if (access_overlaps(access, &target) && memcmp(access->members, target.members, sizeof target.members) == 0)
            return true;
    return target.variable == NONE && !target.members[0];
}

/* Warns of an old item that has run and is gone. The warning stands on the statement that now follows its place. */
static void check_item(const struct setup_edit *edit, struct setup *setup, const struct setup_item *old) {
    bool was_made = !setup_item_is_in(&edit->request->record->unapplied, old);
    bool is_declaration = edit->old.syntax->statements[old->statement].kind == STATEMENT_VARIABLE;
    if (was_made && (!old->partner || old->partner->value != old->value) && (old->has_effects || !old->partner))
        set_add(&setup->record.removed, setup_item_key(old));
    if (!was_made || old->partner || old->loop != NONE || is_declaration ||
        !(old->has_effects || leaves_value(edit, old)) || setup_is_replaced(&edit->old, &edit->new, old) ||
        (old->statement != old->top && setup_has_same_text(&edit->new, old)))
        return;
    int32_t after = edit->request->new->point.statement;
    for (const struct setup_item *next = edit->old.items + edit->old.count - 1; next > old; next--)
        after = next->partner ? next->partner->top : after;
    struct span text = old->has_effects ? old->span : edit->old.syntax->statements[old->statement].span;
    int length = (int)strcspn(edit->old.syntax->text + text.start, "\r\n");
    length = length < (int)(text.end - text.start) ? length : (int)(text.end - text.start);
    diagnostic_add(&setup->diagnostics, DIAGNOSTIC_SETUP_NOT_RERUN,
                   syntax_location(edit->syntax, edit->syntax->statements[after].span.start),
                   "%s() has already run `%.*s`, which stood before this line, and that can't be taken back.",
                   syntax_name(edit->syntax), length, edit->old.syntax->text + text.start);
}

static const struct access *find_global(const struct syntax *syntax, const char *name) {
    list_for_each (access, &syntax->accesses)
        if (access->variable == NONE && string_equal(syntax_string(syntax, access->name), name))
            return access;
    return NULL;
}

/* Checks a local that keeps its name but can't keep its value, because of its new type or because it has become a
 * global. */
static void check_retyped(const struct setup_edit *edit, struct setup *setup, int32_t old) {
    const struct syntax *before = edit->old.syntax;
    const struct int32_list *scope = &edit->request->new->scope;
    const char *name = syntax_variable_name(before, old);
    bool has_effects = false, has_state = false;
    int32_t statement = before->variables[old].statement;
    if (before->variables[old].type.is_closure || statement == NONE || syntax_loop_around(before, statement) != NONE)
        return;
    list_for_each (use, &before->uses)
        has_state |= use->variable == old && use->may_write;
    list_for_each (item, &edit->old)
        list_for_each (use, &before->uses)
            has_effects |= item->has_effects && item->loop == NONE && use->variable == old &&
                           ((item->store && item->store->variable == old) ||
                            (use->may_write && setup_item_has_use(&edit->old, item, use)));
    for (size_t i = 0; i < scope->count; i++) {
        int32_t new = scope->items[i];
        if (edit->request->partners[new] != NONE || !string_equal(name, syntax_variable_name(edit->syntax, new)))
            continue;
        struct location at = syntax_location(edit->syntax, edit->syntax->variables[new].name_span.start);
        if (has_effects)
            diagnostic_add(&setup->diagnostics, DIAGNOSTIC_SETUP_NEEDED, at,
                           "`%s` can't keep its value in its new type, and the set-up that gave it that has run.",
                           name);
        else if (has_state && !edit->syntax->variables[new].is_constant)
            diagnostic_add(&setup->diagnostics, DIAGNOSTIC_LOCAL_RESET, at,
                           "`%s` can't keep its value in its new type, and starts afresh.", name);
    }
    const struct access *global = find_global(edit->syntax, name);
    if (has_state && global && !find_global(before, name))
        diagnostic_add(&setup->diagnostics, DIAGNOSTIC_LOCAL_RESET, syntax_location(edit->syntax, global->offset),
                       "`%s` is no longer a local of %s(), and starts afresh.", name, syntax_name(before));
}

/* The fingerprint of the condition that a use stands under within its loop, or 0. */
static uint64_t guard_of(const struct syntax *syntax, const struct use *use) {
    int32_t loop = syntax_loop_around(syntax, use->statement);
    for (int32_t i = use->statement; loop != NONE && i != loop; i = syntax->statements[i].parent)
        if (syntax->statements[i].role >= ROLE_BODY &&
            syntax->statements[syntax->statements[i].parent].kind == STATEMENT_IF)
            return syntax->statements[syntax->statements[i].parent + 1].tree;
    return 0;
}

static bool is_set_under(const struct syntax *syntax, int32_t variable, uint64_t guard) {
    list_for_each (use, &syntax->uses)
        if (use->variable == variable && use->may_write && guard_of(syntax, use) == guard)
            return true;
    return false;
}

/* A new local that is set under the same condition as a removed one of its type may stand for it. If so, the occasion
 * for setting it may have passed, and the rest of the state counts on a value that it doesn't have. */
static void check_replaced(const struct setup_edit *edit, struct setup *setup, int32_t old) {
    const struct syntax *before = edit->old.syntax, *after = edit->syntax;
    const struct variable *then = &before->variables[old];
    const struct int32_list *scope = &edit->request->new->scope;
    if (then->statement == NONE || syntax_loop_around(before, then->statement) != NONE)
        return;
    for (size_t i = 0; i < scope->count; i++) {
        int32_t new = scope->items[i];
        const struct variable *now = &after->variables[new];
        bool takes_place = false;
        if (edit->request->partners[new] != NONE || now->statement == NONE || now->type.hash != then->type.hash ||
            syntax_loop_around(after, now->statement) != NONE)
            continue;
        list_for_each (use, &before->uses)
            takes_place |= use->variable == old && use->may_write && guard_of(before, use) &&
                           is_set_under(after, new, guard_of(before, use));
        if (takes_place)
            diagnostic_add(
                &setup->diagnostics, DIAGNOSTIC_LOCAL_UNCLEAR, syntax_location(after, now->name_span.start),
                "`%s` is set where the removed `%s` was, and Graft can't tell whether it needs that one's value.",
                syntax_variable_name(after, new), syntax_variable_name(before, old));
    }
}

void setup_check_removals(const struct setup_edit *edit, struct setup *setup) {
    list_for_each (old, &edit->request->old->scope) {
        if (pairing_successor(edit->syntax, edit->request->partners, *old) != NONE)
            continue;
        check_retyped(edit, setup, *old);
        check_replaced(edit, setup, *old);
    }
    list_for_each (item, &edit->old)
        check_item(edit, setup, item);
}
