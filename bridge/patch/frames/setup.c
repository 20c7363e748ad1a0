#include "patch/frames/setup_planner.h"

#include "base/memory.h"
#include "patch/frames/setup_calls.h"
#include "patch/frames/setup_order.h"
#include "wire/resume.h"

#include <stdlib.h>
#include <string.h>

void setup_record_deinit(struct setup_record *record) {
    set_clear(&record->made);
    set_clear(&record->unmade);
    set_clear(&record->not_run);
    set_clear(&record->on_trial);
}

static bool declares_new_variable(const struct planner *planner, const struct setup_item *item) {
    int32_t variable = syntax_declared(planner->syntax, item->statement);
    return variable != NONE && planner->request->partners[variable] == NONE;
}

/* ---- Outcomes ---- */

/* The first simple statement in it that the old text doesn't have there. */
static int32_t find_edited_part(const struct planner *planner, const struct setup_item *item) {
    const struct statement *old = planner->old.syntax->statements, *new = planner->syntax->statements;
    for (int32_t i = item->statement + 1; i < new[item->statement].end; i++) {
        bool is_known = new[i].end > i + 1;
        for (int32_t j = item->partner->statement; j < old[item->partner->statement].end; j++)
            is_known |= old[j].tree == new[i].tree;
        if (!is_known)
            return i;
    }
    return item->statement;
}

static void tell(struct planner *planner, const struct setup_item *item, enum diagnostic_kind kind, const char *format,
                 const char *detail) {
    struct diagnostic_list one = {0};
    const struct statement *top = &planner->syntax->statements[item->top];
    uint32_t at =
        item->store && item->span.end ? item->span.start : planner->syntax->statements[item->statement].span.start;
    if (!item->store && item->partner)
        at = planner->syntax->statements[find_edited_part(planner, item)].span.start;
    if (top->kind == STATEMENT_FOR && setup_has_same_text(&planner->old, item) && !item->partner)
        at = top->span.start; /* its head has changed */
    diagnostic_add(&one, kind, syntax_location(planner->syntax, at), format, detail);
    diagnostics_merge(&planner->setup->diagnostics, &one);
    list_deinit(&one, diagnostic_destroy);
}

/* The code that follows would use a block by a size that it doesn't have. */
static void leave_unmade(struct planner *planner, const struct setup_item *item) {
    put_key(&planner->setup->record.unmade, item, true);
    bool has_other_numbers = item->partner && planner->old.syntax->statements[item->partner->statement].shape ==
                                                  planner->syntax->statements[item->statement].shape;
    if (planner->syntax->statements[item->statement].flags & STATEMENT_ALLOCATES ||
        (has_other_numbers && setup_item_sizes_array(planner->request->new, item)))
        tell(planner, item, DIAGNOSTIC_SETUP_NEEDED,
             "%s() has allocated memory here already, and the edit may change how much.", syntax_name(planner->syntax));
    else if (item->loop != NONE)
        tell(planner, item, DIAGNOSTIC_SETUP_NOT_RERUN,
             "%s() has run this already, and won't again until the loop around it comes round.",
             syntax_name(planner->syntax));
    else if (item->partner && item->partner->text == item->text)
        tell(planner, item, DIAGNOSTIC_SETUP_NOT_RERUN,
             "%s() has been through this already, with a value that has been edited since, and doesn't run it again.",
             syntax_name(planner->syntax));
    else
        tell(planner, item, DIAGNOSTIC_SETUP_NOT_RERUN,
             "%s() has run this as it was before the edit, and doesn't run it again.", syntax_name(planner->syntax));
}

/* Takes over the objection. */
static void leave_out(struct planner *planner, const struct setup_item *item, char *objection) {
    if (declares_new_variable(planner, item))
        tell(planner, item, DIAGNOSTIC_SETUP_NEEDED, "This new local can't be given its value: %s.", objection);
    else
        tell(planner, item, DIAGNOSTIC_SETUP_NOT_RERUN, "This can't run in the call that is under way: %s.", objection);
    put_key(&planner->setup->record.not_run, item, true);
    free(objection);
}

/* A part of a C++ object can't come from a second object: that may run constructors, and point into itself. */
static bool can_merge(const struct planner *planner, const struct setup_item *item) {
    int32_t variable = syntax_declared(planner->syntax, item->statement);
    return variable == NONE || planner->syntax->variables[variable].is_plain ||
           (!item->store->path && !planner->syntax->variables[variable].may_have_destructor);
}

static void schedule(struct planner *planner, const struct setup_item *item, bool is_part) {
    const struct syntax *syntax = planner->syntax;
    struct setup *setup = planner->setup;
    struct setup_task task = {item->statement, item->statement == item->top ? item->store : NULL,
                              .key = setup_item_key(item)};
    setup->has_effect = true;
    planner->new.all[item - planner->new.all].is_scheduled = true;
    task.is_direct = is_part && !can_merge(planner, item);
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

static const struct setup_item *find_final_store(const struct planner *planner, uint64_t path) {
    for (const struct setup_item *old = planner->old.all; old < planner->old.all + planner->old.count; old++)
        if (old->is_final && old->path == path)
            return old;
    return NULL;
}

/* Zeros for a part that had no initializer are no edit of one, and a new field may have a default. */
static bool is_mere_zero(const struct planner *planner, const struct setup_item *item) {
    if (item->store->value || planner->syntax->statements[item->statement].kind != STATEMENT_VARIABLE)
        return false;
    for (const struct setup_item *old = planner->old.all; old < planner->old.all + planner->old.count; old++)
        if (old->store && old->place == item->place && !old->store->path)
            return false;
    return true;
}

/* As when 400 is now written WIDTH / 2. */
static bool is_same_number(const struct store *old, const struct store *new) {
    return old->is_number && new->is_number && old->bit_count == new->bit_count && old->bits == new->bits;
}

/* Whether an earlier store that is to run may set the same bytes. */
static bool is_overwritten(const struct planner *planner, const struct setup_item *item) {
    for (const struct setup_item *earlier = planner->new.all; earlier < item; earlier++)
        if (earlier->store && earlier->is_scheduled && earlier->place != item->place &&
            access_overlaps(&earlier->target, &item->target))
            return true;
    return false;
}

static enum verdict judge_store(const struct planner *planner, const struct setup_item *item) {
    const struct setup_item *old = find_final_store(planner, item->path);
    if (!item->is_final || (old ? old->value == item->value && !has_key(&planner->request->record->unmade, old)
                                : is_mere_zero(planner, item)))
        return VERDICT_DONE;
    if (old && is_same_number(old->store, item->store) && !has_key(&planner->request->record->unmade, old) &&
        !is_overwritten(planner, item))
        return VERDICT_DONE;
    if (old && has_key(&planner->request->record->unmade, old) && has_key(&planner->setup->record.made, item)) {
        put_key(&planner->setup->record.made, item, false); /* the edit has been taken back */
        return VERDICT_DONE;
    }
    int32_t variable = item->store->variable;
    if (!old && variable != NONE && planner->request->partners[variable] == REVIVED &&
        has_key(&planner->request->record->made, item))
        return VERDICT_DONE;
    return old ? VERDICT_EDITED : VERDICT_NEW;
}

static enum verdict judge_effect(const struct planner *planner, const struct setup_item *item) {
    const struct setup_record *record = planner->request->record;
    if (item->partner && item->partner->value == item->value)
        return has_key(&record->unmade, item->partner) ? VERDICT_EDITED : VERDICT_DONE;
    if (has_key(&planner->setup->record.made, item)) {
        put_key(&planner->setup->record.made, item, false);
        return VERDICT_DONE;
    }
    return item->partner ||
                   setup_replaces_call(&planner->old, &planner->new, item, planner->old_names, planner->new_names)
               ? VERDICT_EDITED
               : VERDICT_NEW;
}

static void plan_new_variable(struct planner *planner, const struct setup_item *first, const struct setup_item *end) {
    for (const struct setup_item *item = first; item < end; item++) {
        char *objection = item->has_effects && setup_replaces_call(&planner->old, &planner->new, item, NULL, NULL)
                              ? string_copy("that would make a call again which has been made")
                              : setup_find_objection(planner, item, false);
        const struct setup_item *like = setup_find_like_call(&planner->old, item);
        if (like && !objection && !has_key(&planner->request->record->on_trial, like))
            tell(planner, item, DIAGNOSTIC_SETUP_NOT_RERUN,
                 "This runs now, and the call that gave the removed `%s` its value is not taken back.",
                 syntax_variable_name(planner->old.syntax, like->store->variable));
        if (objection)
            leave_out(planner, item, objection);
        else
            schedule(planner, item, false);
    }
}

static bool is_on_trial(const struct planner *planner, const struct setup_item *item) {
    return item->partner && has_key(&planner->request->record->on_trial, item->partner);
}

/* At the next reload it is still an edit of a store that has been made, and no new one. */
static void keep_as_edited(struct planner *planner, const struct setup_item *item) {
    const struct setup_item *old = find_final_store(planner, item->path);
    put_key(&planner->setup->record.not_run, item, false);
    put_key(&planner->setup->record.unmade, item, true);
    if (old && !has_key(&planner->request->record->unmade, old))
        put_key(&planner->setup->record.made, old, true);
}

/* Returns whether the item is to run. */
static bool weigh(struct planner *planner, const struct setup_item *item) {
    enum verdict verdict = item->has_effects ? judge_effect(planner, item) : judge_store(planner, item);
    bool jumps = item->loop != NONE && planner->syntax->statements[item->statement].flags & STATEMENT_JUMPS;
    planner->setup->has_effect |= verdict != VERDICT_DONE && item->loop != NONE;
    if (verdict == VERDICT_DONE ||
        (item->loop != NONE && item->loop == planner->pass && (verdict == VERDICT_EDITED || jumps)))
        return false;
    bool is_repeat = item->has_effects ? verdict == VERDICT_EDITED
                                       : verdict == VERDICT_NEW && item->statement != item->top &&
                                             setup_replaces_call(&planner->old, &planner->new, item, planner->old_names,
                                                                 planner->new_names);
    if (is_repeat && item->partner && item->loop == NONE &&
        (is_on_trial(planner, item) || setup_item_only_fills(planner->request->new, item)))
        return true;
    if (is_repeat || jumps) {
        leave_unmade(planner, item);
        return false;
    }
    char *objection = setup_find_objection(planner, item, verdict == VERDICT_EDITED);
    if (objection)
        leave_out(planner, item, objection);
    if (objection && verdict == VERDICT_EDITED)
        keep_as_edited(planner, item);
    return !objection;
}

/* The items of one statement. It runs into a scratch copy unless all of them are wanted. */
static void plan_statement(struct planner *planner, const struct setup_item *first, const struct setup_item *end) {
    bool *runs = memory_alloc((size_t)(end - first));
    bool skips_call = false, makes_call = false, can_skip = true;
    for (const struct setup_item *item = first; item < end; item++) {
        runs[item - first] = weigh(planner, item);
        skips_call |= item->has_effects && !runs[item - first];
        makes_call |= item->has_effects && runs[item - first];
        can_skip &= !item->has_effects || (item->store && item->store->can_be_skipped);
    }
    bool is_part = end - first > 1 || planner->syntax->statements[first->statement].kind == STATEMENT_VARIABLE;
    for (const struct setup_item *item = first; item < end; item++) {
        if (!runs[item - first])
            continue;
        if (skips_call && (makes_call || !can_skip))
            leave_out(planner, item, string_copy("another part of the statement makes a call, which has been made"));
        else if (is_on_trial(planner, item) && end - first == 1)
            schedule(planner, item, false);
        else if (!can_merge(planner, item) && !store_is_whole_bytes(item->store))
            leave_unmade(planner, item);
        else
            schedule(planner, item, is_part);
    }
    if (skips_call && planner->setup->steps[first->statement])
        planner->setup->steps[first->statement] |= WIRE_STEP_SKIP_CALLS;
    free(runs);
}

/* ---- The whole ---- */

static bool read_old_parameter(const struct setup_side *side, int32_t variable, int64_t *value) {
    const struct setup_request *request = side->user;
    return request->read_parameter(request->user, variable, value);
}

static bool read_new_parameter(const struct setup_side *side, int32_t variable, int64_t *value) {
    const struct setup_request *request = side->user;
    return request->partners[variable] >= 0 && read_old_parameter(side, request->partners[variable], value);
}

/* One that hides another has a name of its own. */
static uint64_t *name_variables(const struct route *route) {
    const struct syntax *syntax = route->syntax;
    uint64_t *names = memory_resize(NULL, (size_t)syntax->variable_count + 1, sizeof *names);
    for (int32_t i = 0; i < syntax->variable_count; i++)
        names[i] = memory_hash(0, syntax_variable_name(syntax, i), strlen(syntax_variable_name(syntax, i)));
    for (size_t i = 0; i < route->scope.count; i++)
        for (size_t j = 0; j < i; j++)
            names[route->scope.items[i]] += names[route->scope.items[i]] == names[route->scope.items[j]];
    return names;
}

/* An old variable has the name of a new one only if it is kept as that. */
static void carry_names(const struct setup_request *request, uint64_t *old_names, const uint64_t *new_names) {
    for (int32_t i = 0; i < request->new->syntax->variable_count; i++) {
        bool is_in_scope = false;
        for (size_t j = 0; j < request->new->scope.count; j++)
            is_in_scope |= request->new->scope.items[j] == i;
        for (size_t j = 0; is_in_scope && request->partners[i] != REVIVED && j < request->old->scope.count; j++)
            if (old_names[request->old->scope.items[j]] == new_names[i])
                old_names[request->old->scope.items[j]] = ~new_names[i];
    }
    for (int32_t i = 0; i < request->new->syntax->variable_count; i++)
        if (request->partners[i] >= 0)
            old_names[request->partners[i]] = new_names[i];
}

static void drop_not_run(struct setup_items *items, const struct setup_record *record) {
    size_t kept = 0;
    for (size_t i = 0; i < items->count; i++)
        if (!has_key(&record->not_run, &items->all[i]))
            items->all[kept++] = items->all[i];
    items->count = kept;
}

static bool is_unproven(const struct planner *planner, int32_t variable) {
    bool is_new = planner->request->partners[variable] == NONE && !planner->syntax->variables[variable].is_constant;
    for (const struct setup_item *item = planner->new.all; item < planner->new.all + planner->new.count; item++)
        is_new |= item->store && item->store->variable == variable && is_on_trial(planner, item);
    return is_new;
}

/* `if (!texture) return 1;` has no effect to be an item by, but the loop counts on it. */
static bool checks_new_variable(const struct planner *planner, int32_t statement) {
    const struct syntax *syntax = planner->syntax;
    bool checks = false;
    list_for_each (use, &syntax->uses)
        checks |= use->statement == statement + 1 && is_unproven(planner, use->variable);
    for (const struct setup_item *item = planner->new.all; item < planner->new.all + planner->new.count; item++)
        checks &= item->top != statement;
    return checks && syntax->statements[statement].kind == STATEMENT_IF &&
           syntax_loop_around(syntax, statement) == NONE;
}

static void plan_checks(struct planner *planner) {
    const struct int32_list *passed = &planner->request->new->passed;
    for (size_t i = 0; i < passed->count; i++) {
        int32_t statement = passed->items[i];
        if (checks_new_variable(planner, statement))
            memset(planner->setup->steps + statement, WIRE_STEP_RUN,
                   (size_t)(planner->syntax->statements[statement].end - statement));
    }
}

static void plan_statements(struct planner *planner) {
    const struct setup_item *all_end = planner->new.all + planner->new.count;
    for (const struct setup_item *first = planner->new.all, *end; first < all_end; first = end) {
        for (end = first; end < all_end && end->statement == first->statement;)
            end++;
        (declares_new_variable(planner, first) ? plan_new_variable : plan_statement)(planner, first, end);
    }
    /* One without an initializer has no items, and may still have a constructor. */
    const struct int32_list *scope = &planner->request->new->scope;
    for (size_t i = 0; i < scope->count; i++) {
        int32_t variable = scope->items[i], statement = planner->syntax->variables[variable].statement;
        if (planner->request->partners[variable] == NONE && statement != NONE)
            planner->setup->steps[statement] |= WIRE_STEP_RUN;
    }
}

void setup_init(struct setup *setup, const struct setup_request *request) {
    const struct syntax *syntax = request->new->syntax;
    *setup = (struct setup){.steps = memory_alloc((size_t)syntax->statement_count)};
    number_set_add_all(&setup->record.made, &request->record->made);
    number_set_add_all(&setup->record.on_trial, &request->record->on_trial);
    uint64_t *old_names = name_variables(request->old), *new_names = name_variables(request->new);
    carry_names(request, old_names, new_names);
    struct planner planner = {.request = request,
                              .setup = setup,
                              .syntax = syntax,
                              .old_names = old_names,
                              .new_names = new_names,
                              .pass = point_loop(syntax, request->new->point)};
    setup_items_init(&planner.old, &(struct setup_side){request->old, old_names, read_old_parameter, request});
    setup_items_init(&planner.new, &(struct setup_side){request->new, new_names, read_new_parameter, request});
    drop_not_run(&planner.old, request->record);
    setup_note_orphans(&planner);
    setup_pair_items(&planner.old, &planner.new, request->partners);
    for (size_t i = 0; i < planner.old.count; i++)
        setup_note_removed(&planner, &planner.old.all[i]);
    plan_statements(&planner);
    plan_checks(&planner);
    setup_items_deinit(&planner.old);
    setup_items_deinit(&planner.new);
    free(old_names);
    free(new_names);
}

void setup_deinit(struct setup *setup) {
    free(setup->steps);
    list_clear(&setup->merges);
    list_clear(&setup->tasks);
    setup_record_deinit(&setup->record);
    list_deinit(&setup->diagnostics, diagnostic_destroy);
    *setup = (struct setup){0};
}
