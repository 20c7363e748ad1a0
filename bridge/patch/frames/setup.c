#include "patch/frames/setup.h"

#include "base/memory.h"
#include "patch/frames/setup/dependencies.h"
#include "patch/frames/setup/item_pairing.h"
#include "patch/frames/setup/objections.h"
#include "patch/frames/setup/removals.h"
#include "wire/resume.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void setup_record_deinit(struct setup_record *record) {
    set_clear(&record->removed);
    set_clear(&record->unapplied);
    set_clear(&record->not_run);
    set_clear(&record->interrupted);
}

static bool declares_new_variable(const struct setup_edit *edit, const struct setup_item *item) {
    int32_t variable = syntax_declared(edit->syntax, item->statement);
    return variable != NONE && edit->request->partners[variable] == NONE;
}

/* ---- Outcomes ---- */

/* The first simple statement inside the item that the old text doesn't have there. */
static int32_t find_edited_part(const struct setup_edit *edit, const struct setup_item *item) {
    const struct statement *old = edit->old.syntax->statements, *new = edit->syntax->statements;
    for (int32_t i = item->statement + 1; i < new[item->statement].end; i++) {
        bool is_known = new[i].end > i + 1;
        for (int32_t j = item->partner->statement; j < old[item->partner->statement].end; j++)
            is_known |= old[j].tree == new[i].tree;
        if (!is_known)
            return i;
    }
    return item->statement;
}

static void report(struct setup_edit *edit, struct setup *setup, const struct setup_item *item,
                   enum diagnostic_kind kind, const char *format, const char *detail) {
    struct diagnostic_list one = {0};
    const struct statement *top = &edit->syntax->statements[item->top];
    uint32_t at =
        item->store && item->span.end ? item->span.start : edit->syntax->statements[item->statement].span.start;
    if (!item->store && item->partner)
        at = edit->syntax->statements[find_edited_part(edit, item)].span.start;
    if (top->kind == STATEMENT_FOR && setup_has_same_text(&edit->old, item) && !item->partner)
        at = top->span.start; /* its head has changed */
    diagnostic_add(&one, kind, syntax_location(edit->syntax, at), format, detail);
    diagnostics_merge(&setup->diagnostics, &one);
    list_deinit(&one, diagnostic_destroy);
}

/* Leaves an edited item as it has run, with a warning. If the edit may change the size of an allocation it is refused,
 * since the code that follows would use the block by a size that it doesn't have. */
static void leave_unapplied(struct setup_edit *edit, struct setup *setup, const struct setup_item *item) {
    set_add(&setup->record.unapplied, setup_item_key(item));
    bool has_other_numbers = item->partner && edit->old.syntax->statements[item->partner->statement].shape ==
                                                  edit->syntax->statements[item->statement].shape;
    if (edit->syntax->statements[item->statement].flags & STATEMENT_ALLOCATES ||
        (has_other_numbers && setup_item_sizes_array(edit->request->new, item)))
        report(edit, setup, item, DIAGNOSTIC_SETUP_NEEDED,
               "%s() has allocated memory here already, and the edit may change how much.", syntax_name(edit->syntax));
    else if (item->loop != NONE)
        report(edit, setup, item, DIAGNOSTIC_SETUP_NOT_RERUN,
               "%s() has run this already, and won't again until the loop around it comes round.",
               syntax_name(edit->syntax));
    else if (item->partner && item->partner->text == item->text)
        report(edit, setup, item, DIAGNOSTIC_SETUP_NOT_RERUN,
               "%s() has been through this already, with a value that has been edited since, and doesn't run it again.",
               syntax_name(edit->syntax));
    else
        report(edit, setup, item, DIAGNOSTIC_SETUP_NOT_RERUN,
               "%s() has run this as it was before the edit, and doesn't run it again.", syntax_name(edit->syntax));
}

/* Leaves out an item that can't run now, and frees `objection`. That refuses the edit if a new local would have no
 * value. */
static void leave_out(struct setup_edit *edit, struct setup *setup, const struct setup_item *item, char *objection) {
    if (declares_new_variable(edit, item))
        report(edit, setup, item, DIAGNOSTIC_SETUP_NEEDED, "This new local can't be given its value: %s.", objection);
    else
        report(edit, setup, item, DIAGNOSTIC_SETUP_NOT_RERUN, "This can't run in the call that is under way: %s.",
               objection);
    set_add(&setup->record.not_run, setup_item_key(item));
    free(objection);
}

/* Whether one part of the target can be copied from a scratch object. That is wrong for a C++ object, which may run
 * constructors and point into itself. */
static bool can_merge(const struct setup_edit *edit, const struct setup_item *item) {
    int32_t variable = syntax_declared(edit->syntax, item->statement);
    return variable == NONE || edit->syntax->variables[variable].type.is_plain ||
           (!item->store->path && !edit->syntax->variables[variable].type.may_have_destructor);
}

/* Makes an item run. With `is_part`, its statement runs into a scratch object, from which only the item's bits are
 * copied. */
static void schedule(struct setup_edit *edit, struct setup *setup, const struct setup_item *item, bool is_part) {
    const struct syntax *syntax = edit->syntax;
    struct setup_task task = {item->statement, item->statement == item->top ? item->store : NULL,
                              .key = setup_item_key(item)};
    assert(!is_part || item->store);
    setup->has_effect = true;
    edit->new.items[item - edit->new.items].is_scheduled = true;
    task.is_direct = is_part && !can_merge(edit, item);
    list_push(&setup->tasks, task);
    if (task.is_direct)
        return;
    for (int32_t i = item->statement; i < syntax->statements[item->statement].end; i++)
        setup->steps[i] |= WIRE_STEP_RUN;
    for (int32_t i = item->statement; i != item->top; i = syntax->statements[i].parent)
        setup->steps[syntax->statements[i].parent] |= WIRE_STEP_RUN;
    if (!is_part)
        return;
    struct wire_merge merge = {(uint64_t)item->statement, item->store->first_bit - item->store->target_bit,
                               item->store->bit_count};
    setup->steps[item->statement] |= WIRE_STEP_MERGE;
    list_push(&setup->merges, merge);
}

/* ---- What each item calls for ---- */

enum verdict {
    VERDICT_DONE, /* the game is as if it had run */
    VERDICT_NEW,
    VERDICT_EDITED,
};

static const struct setup_item *find_final_store(const struct setup_edit *edit, uint64_t path) {
    list_for_each (old, &edit->old)
        if (old->is_final && old->path == path)
            return old;
    return NULL;
}

/* The implied zero of a field that had no initializer is not an edit, and must not overwrite a new field's default. */
static bool is_implied_zero(const struct setup_edit *edit, const struct setup_item *item) {
    if (item->store->value || edit->syntax->statements[item->statement].kind != STATEMENT_VARIABLE)
        return false;
    list_for_each (old, &edit->old)
        if (old->store && old->place == item->place && !old->store->path)
            return false;
    return true;
}

/* As when 400 is now written WIDTH / 2. */
static bool is_same_number(const struct store *old, const struct store *new) {
    return old->is_number && new->is_number && old->bit_count == new->bit_count && old->bits == new->bits;
}

/* Whether an earlier store that is to run may set the same bytes. */
static bool is_overwritten(const struct setup_edit *edit, const struct setup_item *item) {
    for (const struct setup_item *earlier = edit->new.items; earlier < item; earlier++)
        if (earlier->store && earlier->is_scheduled && earlier->place != item->place &&
            access_overlaps(&earlier->target, &item->target))
            return true;
    return false;
}

static enum verdict judge_store(const struct setup_edit *edit, struct setup *setup, const struct setup_item *item) {
    const struct setup_item *old = find_final_store(edit, item->path);
    if (!item->is_final || (old ? old->value == item->value && !setup_item_is_in(&edit->request->record->unapplied, old)
                                : is_implied_zero(edit, item)))
        return VERDICT_DONE;
    if (old && is_same_number(old->store, item->store) && !setup_item_is_in(&edit->request->record->unapplied, old) &&
        !is_overwritten(edit, item))
        return VERDICT_DONE;
    if (old && setup_item_is_in(&edit->request->record->unapplied, old) &&
        setup_item_is_in(&setup->record.removed, item)) {
        set_remove(&setup->record.removed, setup_item_key(item)); /* the edit has been taken back */
        return VERDICT_DONE;
    }
    int32_t variable = item->store->variable;
    if (!old && variable != NONE && edit->request->partners[variable] == REVIVED &&
        setup_item_is_in(&edit->request->record->removed, item))
        return VERDICT_DONE;
    return old ? VERDICT_EDITED : VERDICT_NEW;
}

static enum verdict judge_effect(const struct setup_edit *edit, struct setup *setup, const struct setup_item *item) {
    const struct setup_record *record = edit->request->record;
    if (item->partner && item->partner->value == item->value)
        return setup_item_is_in(&record->unapplied, item->partner) ? VERDICT_EDITED : VERDICT_DONE;
    if (setup_item_is_in(&setup->record.removed, item)) {
        set_remove(&setup->record.removed, setup_item_key(item));
        return VERDICT_DONE;
    }
    return item->partner || setup_replaces_call(&edit->old, &edit->new, item, edit->old_names, edit->new_names)
               ? VERDICT_EDITED
               : VERDICT_NEW;
}

static void plan_new_variable(struct setup_edit *edit, struct setup *setup, const struct setup_item *first,
                              const struct setup_item *end) {
    for (const struct setup_item *item = first; item < end; item++) {
        char *objection = item->has_effects && setup_replaces_call(&edit->old, &edit->new, item, NULL, NULL)
                              ? string_copy("that would make a call again which has been made")
                              : setup_find_objection(edit, item, false);
        const struct setup_item *similar = setup_find_similar_call(&edit->old, item);
        if (similar && !objection && !setup_item_is_in(&edit->request->record->interrupted, similar))
            report(edit, setup, item, DIAGNOSTIC_SETUP_NOT_RERUN,
                   "This runs now, and the call that gave the removed `%s` its value is not taken back.",
                   syntax_variable_name(edit->old.syntax, similar->store->variable));
        if (objection)
            leave_out(edit, setup, item, objection);
        else
            schedule(edit, setup, item, false);
    }
}

static bool was_interrupted(const struct setup_edit *edit, const struct setup_item *item) {
    return item->partner && setup_item_is_in(&edit->request->record->interrupted, item->partner);
}

/* Records an edited store that was left out, so that the next reload still takes it for an edit, and not for a new
 * store. */
static void keep_as_edited(struct setup_edit *edit, struct setup *setup, const struct setup_item *item) {
    const struct setup_item *old = find_final_store(edit, item->path);
    set_remove(&setup->record.not_run, setup_item_key(item));
    set_add(&setup->record.unapplied, setup_item_key(item));
    if (old && !setup_item_is_in(&edit->request->record->unapplied, old))
        set_add(&setup->record.removed, setup_item_key(old));
}

/* Warns if the item ought to run but can't. */
static bool should_run(struct setup_edit *edit, struct setup *setup, const struct setup_item *item) {
    enum verdict verdict = item->has_effects ? judge_effect(edit, setup, item) : judge_store(edit, setup, item);
    bool jumps = item->loop != NONE && edit->syntax->statements[item->statement].flags & STATEMENT_JUMPS;
    setup->has_effect |= verdict != VERDICT_DONE && item->loop != NONE;
    if (verdict == VERDICT_DONE ||
        (item->loop != NONE && item->loop == point_loop(edit->syntax, edit->request->new->point) &&
         (verdict == VERDICT_EDITED || jumps)))
        return false;
    bool is_repeat = item->has_effects
                         ? verdict == VERDICT_EDITED
                         : verdict == VERDICT_NEW && item->statement != item->top &&
                               setup_replaces_call(&edit->old, &edit->new, item, edit->old_names, edit->new_names);
    if (is_repeat && item->partner && item->loop == NONE &&
        (was_interrupted(edit, item) || setup_item_only_fills(edit->request->new, item)))
        return true;
    if (is_repeat || jumps) {
        leave_unapplied(edit, setup, item);
        return false;
    }
    char *objection = setup_find_objection(edit, item, verdict == VERDICT_EDITED);
    if (objection)
        leave_out(edit, setup, item, objection);
    if (objection && verdict == VERDICT_EDITED)
        keep_as_edited(edit, setup, item);
    return !objection;
}

/* Plans the items of one statement, from `first` up to `end`. */
static void plan_statement(struct setup_edit *edit, struct setup *setup, const struct setup_item *first,
                           const struct setup_item *end) {
    bool *runs = memory_alloc((size_t)(end - first));
    bool skips_call = false, makes_call = false, can_skip = true;
    for (const struct setup_item *item = first; item < end; item++) {
        runs[item - first] = should_run(edit, setup, item);
        skips_call |= item->has_effects && !runs[item - first];
        makes_call |= item->has_effects && runs[item - first];
        can_skip &= !item->has_effects || (item->store && item->store->can_be_skipped);
    }
    bool is_part = end - first > 1 || edit->syntax->statements[first->statement].kind == STATEMENT_VARIABLE;
    for (const struct setup_item *item = first; item < end; item++) {
        if (!runs[item - first])
            continue;
        if (skips_call && (makes_call || !can_skip))
            leave_out(edit, setup, item,
                      string_copy("another part of the statement makes a call, which has been made"));
        else if (was_interrupted(edit, item) && end - first == 1)
            schedule(edit, setup, item, false);
        else if (!can_merge(edit, item) && !store_is_whole_bytes(item->store))
            leave_unapplied(edit, setup, item);
        else
            schedule(edit, setup, item, is_part);
    }
    if (skips_call && setup->steps[first->statement])
        setup->steps[first->statement] |= WIRE_STEP_SKIP_CALLS;
    free(runs);
}

/* ---- The whole ---- */

static bool has_unchecked_value(const struct setup_edit *edit, int32_t variable) {
    bool is_new = edit->request->partners[variable] == NONE && !edit->syntax->variables[variable].is_constant;
    list_for_each (item, &edit->new)
        is_new |= item->store && item->store->variable == variable && was_interrupted(edit, item);
    return is_new;
}

/* A check such as `if (!texture) return 1;` has no effect, and so is no item. It must still run after a new local's
 * initializer, since the loop counts on it. */
static bool checks_new_variable(const struct setup_edit *edit, int32_t statement) {
    const struct syntax *syntax = edit->syntax;
    bool checks = false;
    list_for_each (use, &syntax->uses)
        checks |= use->statement == statement + 1 && has_unchecked_value(edit, use->variable);
    list_for_each (item, &edit->new)
        checks &= item->top != statement;
    return checks && syntax->statements[statement].kind == STATEMENT_IF &&
           syntax_loop_around(syntax, statement) == NONE;
}

static void plan_checks(struct setup_edit *edit, struct setup *setup) {
    const struct int32_list *passed = &edit->request->new->passed;
    for (size_t i = 0; i < passed->count; i++) {
        int32_t statement = passed->items[i];
        if (checks_new_variable(edit, statement))
            memset(setup->steps + statement, WIRE_STEP_RUN,
                   (size_t)(edit->syntax->statements[statement].end - statement));
    }
}

static void plan_statements(struct setup_edit *edit, struct setup *setup) {
    const struct setup_item *all_end = edit->new.items + edit->new.count;
    for (const struct setup_item *first = edit->new.items, *end; first < all_end; first = end) {
        for (end = first; end < all_end && end->statement == first->statement;)
            end++;
        (declares_new_variable(edit, first) ? plan_new_variable : plan_statement)(edit, setup, first, end);
    }
    /* A new local without an initializer has no items, but may still have a constructor. */
    const struct int32_list *scope = &edit->request->new->scope;
    for (size_t i = 0; i < scope->count; i++) {
        int32_t variable = scope->items[i], statement = edit->syntax->variables[variable].statement;
        if (edit->request->partners[variable] == NONE && statement != NONE)
            setup->steps[statement] |= WIRE_STEP_RUN;
    }
}

void setup_init(struct setup *setup, const struct setup_request *request) {
    struct setup_edit edit;
    *setup = (struct setup){.steps = memory_alloc((size_t)request->new->syntax->statement_count)};
    number_set_add_all(&setup->record.removed, &request->record->removed);
    number_set_add_all(&setup->record.interrupted, &request->record->interrupted);
    setup_edit_init(&edit, request);
    setup_check_removals(&edit, setup);
    plan_statements(&edit, setup);
    plan_checks(&edit, setup);
    setup_edit_deinit(&edit);
}

void setup_deinit(struct setup *setup) {
    free(setup->steps);
    list_clear(&setup->merges);
    list_clear(&setup->tasks);
    setup_record_deinit(&setup->record);
    list_deinit(&setup->diagnostics, diagnostic_destroy);
    *setup = (struct setup){0};
}
