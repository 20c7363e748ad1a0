#include "resume/setup.h"

#include "base/memory.h"
#include "resume/setup_calls.h"
#include "resume/setup_order.h"
#include "wire/resume.h"

#include <stdlib.h>
#include <string.h>

struct planner {
    const struct setup_request *request;
    struct setup *setup;
    const struct syntax *syntax; /* the new */
    struct setup_items old, new;
    const uint64_t *old_names, *new_names;
    int32_t pass; /* the loop whose pass is under way, or NONE */
};

static bool has_key(const struct map *set, const struct setup_item *item) {
    return map_get_number(set, setup_item_key(item)) != NULL;
}

static void put_key(struct map *set, const struct setup_item *item, bool is_member) {
    map_put_number(set, setup_item_key(item), is_member ? (void *)setup_item_key(item) : NULL);
}

static void copy_set(struct map *copy, const struct map *set) {
    size_t cursor = 0;
    for (void *key; (key = map_next(set, &cursor));)
        map_put_number(copy, (uintptr_t)key, key);
}

void setup_record_copy(struct setup_record *copy, const struct setup_record *record) {
    *copy = (struct setup_record){0};
    copy_set(&copy->made, &record->made);
    copy_set(&copy->unmade, &record->unmade);
    copy_set(&copy->not_run, &record->not_run);
    copy_set(&copy->on_trial, &record->on_trial);
}

void setup_record_deinit(struct setup_record *record) {
    map_deinit(&record->made, NULL);
    map_deinit(&record->unmade, NULL);
    map_deinit(&record->not_run, NULL);
    map_deinit(&record->on_trial, NULL);
}

/* ---- Whether an item can run now ---- */

static bool declares_new_variable(const struct planner *planner, const struct setup_item *item) {
    int32_t variable = syntax_declared(planner->syntax, item->statement);
    return variable != NONE && planner->request->partners[variable] == NONE;
}

static bool is_in_setup(const struct planner *planner, int32_t statement) {
    const struct route *route = planner->request->new;
    for (size_t i = 0; i < indexes_count(&route->passed); i++)
        if (syntax_contains(planner->syntax, indexes_get(&route->passed, i), statement))
            return syntax_loop_around(planner->syntax, indexes_get(&route->passed, i)) == NONE;
    return false;
}

/* What the statements after an item do with a variable. */
struct later_uses {
    bool in_loop;      /* the code that is still to run uses it */
    bool in_made_call; /* a call that has been made had it, and may have finished with it */
    bool writes;
};

static struct later_uses find_later_uses(const struct planner *planner, const struct setup_item *item,
                                         const struct use *read) {
    struct later_uses found = {0};
    for (const struct use *use = planner->syntax->uses; use < planner->syntax->uses + planner->syntax->use_count;
         use++) {
        if (use->variable != read->variable || use->statement < planner->syntax->statements[item->statement].end)
            continue;
        found.in_loop |= !is_in_setup(planner, use->statement);
        found.writes |= use->may_write && (!use->member || !read->member || use->member == read->member);
    }
    /* The edit may have removed that call, so the old text is asked. */
    int32_t old = planner->request->partners[read->variable];
    const struct syntax *before = planner->old.syntax;
    const struct setup_item *next = item;
    while (next < planner->new.all + planner->new.count && !next->partner)
        next++;
    bool has_next = next < planner->new.all + planner->new.count;
    for (const struct setup_item *made = has_next ? next->partner : NULL;
         made && made < planner->old.all + planner->old.count; made++)
        for (const struct use *use = before->uses; made->has_effects && use < before->uses + before->use_count; use++)
            found.in_made_call |= use->variable == old && setup_item_has_use(&planner->old, made, use);
    return found;
}

/* A number that no call has given is no handle. */
static bool is_plain_number(const struct planner *planner, int32_t variable) {
    bool is_plain = planner->syntax->variables[variable].is_number;
    for (const struct setup_item *item = planner->new.all; item < planner->new.all + planner->new.count; item++)
        is_plain &= !item->store || item->store->variable != variable || !item->has_effects;
    for (const struct use *use = planner->syntax->uses; use < planner->syntax->uses + planner->syntax->use_count; use++)
        is_plain &= use->variable != variable || use->is_assigned || !use->may_write;
    return is_plain;
}

/* Whether set-up that has run, and stands after a new item, has assigned what that uses. A store may come late, since
 * those after it run again. */
static bool is_overtaken(const struct planner *planner, const struct setup_item *item, const struct use *use) {
    const struct syntax *syntax = planner->syntax;
    if (item->loop != NONE || (item->store ? !span_holds(item->span, use->offset) : syntax->variables[use->variable].is_number && use->is_assigned))
        return false;
    for (const struct use *own = syntax->uses; !item->store && own < use; own++)
        if (own->variable == use->variable && own->is_assigned && setup_item_has_use(&planner->new, item, own))
            return false;
    for (const struct setup_item *later = item + 1; later < planner->new.all + planner->new.count; later++)
        if (later->partner && later->store && later->loop == NONE && later->target.variable == use->variable &&
            (later->store->variable != NONE || syntax->variables[use->variable].is_array) &&
            (!use->member || !later->target.members[0] || use->member == later->target.members[0]))
            return true;
    return false;
}

/* Returns a clause that says why it can't, or null. A store that is made again must find what it reads unchanged. */
static char *find_objection(const struct planner *planner, const struct setup_item *item, bool is_repeat) {
    const struct syntax *syntax = planner->syntax;
    if (syntax->statements[item->statement].flags & STATEMENT_LENDS_LITERAL)
        return string_copy("it points at a compound literal or at memory from alloca(), which would not last");
    if (syntax->statements[item->statement].role == ROLE_CONDITION)
        return string_copy("the call is already inside what it guards");
    if (item->loop == NONE && setup_item_has_game_loop(&planner->new, item, planner->request->new->point))
        return string_copy("it has a game loop of its own, and the game is past that");
    for (const struct use *use = syntax->uses; use < syntax->uses + syntax->use_count; use++) {
        const struct variable *variable = &syntax->variables[use->variable];
        if (!setup_item_has_use(&planner->new, item, use) || planner->request->partners[use->variable] == NONE ||
            variable->is_constant || variable->statement == NONE)
            continue;
        struct later_uses later = find_later_uses(planner, item, use);
        if (later.in_made_call && !later.in_loop && !is_plain_number(planner, use->variable))
            return string_format("the set-up has finished with `%s`", syntax_variable_name(syntax, use->variable));
        if (!is_repeat && is_overtaken(planner, item, use))
            return string_format("the set-up after it has changed `%s`, so move it below that", syntax_variable_name(syntax, use->variable));
        bool is_address = use->may_write && !use->is_assigned;
        if (is_repeat && later.writes && !is_address && span_holds(item->span, use->offset))
            return string_format("`%s` may have changed since", syntax_variable_name(syntax, use->variable));
    }
    return NULL;
}

/* ---- Outcomes ---- */

static void tell(struct planner *planner, const struct setup_item *item, enum diagnostic_kind kind, const char *format,
                 const char *detail) {
    struct list one = {0};
    const struct statement *top = &planner->syntax->statements[item->top];
    uint32_t at =
        item->store && item->span.end ? item->span.start : planner->syntax->statements[item->statement].span.start;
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

static void schedule(struct planner *planner, const struct setup_item *item, bool is_part) {
    const struct syntax *syntax = planner->syntax;
    struct setup *setup = planner->setup;
    struct setup_task task = {item->statement, item->statement == item->top ? item->store : NULL, setup_item_key(item)};
    setup->has_effect = true;
    buffer_append(&setup->tasks, &task, sizeof task);
    for (int32_t i = item->statement; i < syntax->statements[item->statement].end; i++)
        setup->steps[i] |= WIRE_STEP_RUN;
    for (int32_t i = item->statement; i != item->top; i = syntax->statements[i].parent)
        setup->steps[syntax->statements[i].parent] |= WIRE_STEP_RUN;
    if (!is_part)
        return;
    struct wire_merge merge = {(uint64_t)item->statement, item->store->first_bit - item->store->target_bit,
                               item->store->bit_count};
    setup->steps[item->statement] |= WIRE_STEP_MERGE;
    buffer_append(&setup->merges, &merge, sizeof merge);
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

static enum verdict judge_store(const struct planner *planner, const struct setup_item *item) {
    const struct setup_item *old = find_final_store(planner, item->path);
    if (!item->is_final || (old ? old->value == item->value && !has_key(&planner->request->record->unmade, old)
                                : is_mere_zero(planner, item)))
        return VERDICT_DONE;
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
                              : find_objection(planner, item, false);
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
    char *objection = find_objection(planner, item, verdict == VERDICT_EDITED);
    if (objection)
        leave_out(planner, item, objection);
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
        else if (makes_call && planner->syntax->statements[item->statement].kind == STATEMENT_VARIABLE &&
                 planner->syntax->variables[item->store->variable].may_have_destructor && !is_on_trial(planner, item))
            leave_unmade(planner, item);
        else
            schedule(planner, item, is_part);
    }
    if (skips_call && planner->setup->steps[first->statement])
        planner->setup->steps[first->statement] |= WIRE_STEP_SKIP_CALLS;
    free(runs);
}

/* The warning stands on what now follows the place of the call. */
static void note_removed(struct planner *planner, const struct setup_item *old) {
    bool was_made = !has_key(&planner->request->record->unmade, old);
    bool is_declaration = planner->old.syntax->statements[old->statement].kind == STATEMENT_VARIABLE;
    if (was_made && (!old->partner || old->partner->value != old->value) && (old->has_effects || !old->partner))
        put_key(&planner->setup->record.made, old, true);
    if (!was_made || old->partner || old->loop != NONE || is_declaration || !old->has_effects ||
        setup_is_replaced(&planner->old, &planner->new, old) ||
        (old->statement != old->top && setup_has_same_text(&planner->new, old)))
        return;
    const struct setup_item *next = old;
    while (next < planner->old.all + planner->old.count && !next->partner)
        next++;
    int32_t after =
        next < planner->old.all + planner->old.count ? next->partner->top : planner->request->new->point.statement;
    struct span text = old->span;
    int length = (int)strcspn(planner->old.syntax->text + text.start, "\r\n");
    length = length < (int)(text.end - text.start) ? length : (int)(text.end - text.start);
    diagnostic_add(&planner->setup->diagnostics, DIAGNOSTIC_SETUP_NOT_RERUN,
                   syntax_location(planner->syntax, planner->syntax->statements[after].span.start),
                   "%s() has already run `%.*s`, which stood before this line, and that can't be taken back.",
                   syntax_name(planner->syntax), length, planner->old.syntax->text + text.start);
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
    for (size_t i = 0; i < indexes_count(&route->scope); i++)
        for (size_t j = 0; j < i; j++)
            names[indexes_get(&route->scope, i)] += names[indexes_get(&route->scope, i)] == names[indexes_get(&route->scope, j)];
    return names;
}

/* A variable that is kept has its new name, which no other may have then. */
static void carry_names(const struct setup_request *request, uint64_t *old_names, const uint64_t *new_names) {
    for (int32_t i = 0; i < request->new->syntax->variable_count; i++) {
        for (size_t j = 0; request->partners[i] >= 0 && j < indexes_count(&request->old->scope); j++)
            if (old_names[indexes_get(&request->old->scope, j)] == new_names[i])
                old_names[indexes_get(&request->old->scope, j)] = ~new_names[i];
    }
    for (int32_t i = 0; i < request->new->syntax->variable_count; i++)
        if (request->partners[i] >= 0)
            old_names[request->partners[i]] = new_names[i];
}

/* The set-up of a local that gets a type which can't take its value would have to run again. */
static void check_retyped(struct planner *planner, int32_t old) {
    const struct syntax *before = planner->old.syntax;
    const struct buffer *scope = &planner->request->new->scope;
    bool has_effects = false;
    for (const struct setup_item *item = planner->old.all; item < planner->old.all + planner->old.count; item++)
        for (const struct use *use = before->uses; use < before->uses + before->use_count; use++)
            has_effects |= item->has_effects && item->loop == NONE &&
                           use->variable == old &&
                           ((item->store && item->store->variable == old) ||
                            (use->may_write && setup_item_has_use(&planner->old, item, use)));
    for (size_t i = 0; has_effects && i < indexes_count(scope); i++) {
        int32_t new = indexes_get(scope, i);
        if (planner->request->partners[new] == NONE && !before->variables[old].is_closure &&
            string_equal(syntax_variable_name(before, old), syntax_variable_name(planner->syntax, new)))
            diagnostic_add(&planner->setup->diagnostics, DIAGNOSTIC_SETUP_NEEDED,
                           syntax_location(planner->syntax, planner->syntax->variables[new].name_span.start),
                           "`%s` can't keep its value in its new type, and the set-up that gave it that has run.",
                           syntax_variable_name(before, old));
    }
}

static void note_orphans(struct planner *planner) {
    const struct buffer *scope = &planner->request->old->scope;
    for (size_t i = 0; i < indexes_count(scope); i++) {
        int32_t old = indexes_get(scope, i);
        bool is_kept = false;
        for (int32_t j = 0; j < planner->syntax->variable_count; j++)
            is_kept |= planner->request->partners[j] == old;
        for (struct setup_item *item = planner->old.all; item < planner->old.all + planner->old.count; item++)
            item->is_orphan |= !is_kept && item->loop == NONE && syntax_declared(planner->old.syntax, item->statement) == old;
        if (!is_kept)
            check_retyped(planner, old);
    }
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
    for (const struct use *use = syntax->uses; use < syntax->uses + syntax->use_count; use++)
        checks |= use->statement == statement + 1 && is_unproven(planner, use->variable);
    for (const struct setup_item *item = planner->new.all; item < planner->new.all + planner->new.count; item++)
        checks &= item->top != statement;
    return checks && syntax->statements[statement].kind == STATEMENT_IF &&
           syntax_loop_around(syntax, statement) == NONE;
}

static void plan_checks(struct planner *planner) {
    const struct buffer *passed = &planner->request->new->passed;
    for (size_t i = 0; i < indexes_count(passed); i++) {
        int32_t statement = indexes_get(passed, i);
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
    const struct buffer *scope = &planner->request->new->scope;
    for (size_t i = 0; i < indexes_count(scope); i++) {
        int32_t variable = indexes_get(scope, i), statement = planner->syntax->variables[variable].statement;
        if (planner->request->partners[variable] == NONE && statement != NONE)
            planner->setup->steps[statement] |= WIRE_STEP_RUN;
    }
}

void setup_init(struct setup *setup, const struct setup_request *request) {
    const struct syntax *syntax = request->new->syntax;
    *setup = (struct setup){.steps = memory_alloc((size_t)syntax->statement_count)};
    copy_set(&setup->record.made, &request->record->made);
    copy_set(&setup->record.on_trial, &request->record->on_trial);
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
    note_orphans(&planner);
    setup_pair_items(&planner.old, &planner.new, request->partners);
    for (size_t i = 0; i < planner.old.count; i++)
        note_removed(&planner, &planner.old.all[i]);
    plan_statements(&planner);
    plan_checks(&planner);
    setup_items_deinit(&planner.old);
    setup_items_deinit(&planner.new);
    free(old_names);
    free(new_names);
}

void setup_deinit(struct setup *setup) {
    free(setup->steps);
    buffer_deinit(&setup->merges);
    buffer_deinit(&setup->tasks);
    setup_record_deinit(&setup->record);
    list_deinit(&setup->diagnostics, diagnostic_destroy);
    *setup = (struct setup){0};
}
