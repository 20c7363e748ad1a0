/* A compound statement is broken up if its parts can run on their own: a block that declares nothing, a loop that only
 * counts, and an `if` whose condition tells which way the call has gone. Any other is one item. */
#include "patch/frames/setup/items.h"

#include "base/memory.h"
#include "patch/frames/setup/dependencies.h"

#include <stdlib.h>

enum {
    TERM_DEPTH_LIMIT = 32
};

struct lister {
    const struct setup_side *side;
    const struct syntax *syntax;
    struct setup_item_list items;
    int32_t top;
};

static uint64_t mix(uint64_t hash, uint64_t number) {
    return memory_hash(hash, &number, sizeof number);
}

uint64_t setup_item_key(const struct setup_item *item) {
    return mix(item->path, item->value);
}

static bool is_in_item(const struct syntax *syntax, const struct setup_item *item, int32_t statement, uint32_t offset) {
    return syntax_contains(syntax, item->statement, statement) &&
           (span_holds(item->span, offset) || (item->store && span_holds(item->store->target, offset)));
}

bool setup_item_has_use(const struct setup_items *items, const struct setup_item *item, const struct use *use) {
    return is_in_item(items->syntax, item, use->statement, use->offset);
}

bool setup_item_has_effect(const struct setup_items *items, const struct setup_item *item,
                           const struct effect *effect) {
    return syntax_contains(items->syntax, item->statement, effect->statement) && span_covers(item->span, effect->span);
}

/* ---- Conditions ---- */

static bool is_ever_written(const struct syntax *syntax, int32_t variable) {
    for (size_t i = 0; i < syntax->uses.count; i++)
        if (syntax->uses.items[i].variable == variable && syntax->uses.items[i].may_write)
            return true;
    return false;
}

static int64_t operate(enum term_kind kind, int64_t left, int64_t right) {
    return kind == TERM_AND     ? left && right
           : kind == TERM_OR    ? left || right
           : kind == TERM_EQUAL ? left == right
                                : left < right;
}

/* Evaluates the condition of an `if`. Returns false unless it is known to be what it was when the call came by. */
static bool evaluate(const struct lister *lister, int32_t statement, bool *result) {
    int64_t stack[TERM_DEPTH_LIMIT];
    size_t depth = 0;
    list_for_each (term, &lister->syntax->terms) {
        if (term->statement != statement)
            continue;
        bool is_operand = term->kind == TERM_CONSTANT || term->kind == TERM_VARIABLE;
        if (is_operand ? depth == TERM_DEPTH_LIMIT : depth < (term->kind == TERM_NOT ? 1U : 2U))
            return false;
        if (is_operand) {
            stack[depth++] = term->value;
        } else if (term->kind == TERM_NOT) {
            stack[depth - 1] = !stack[depth - 1];
        } else {
            depth--;
            stack[depth - 1] = operate(term->kind, stack[depth - 1], stack[depth]);
        }
        if (term->kind == TERM_VARIABLE &&
            (is_ever_written(lister->syntax, (int32_t)term->value) ||
             !lister->side->read_parameter(lister->side, (int32_t)term->value, &stack[depth - 1])))
            return false;
    }
    *result = depth && stack[0];
    return depth == 1;
}

/* ---- Items ---- */

static uint64_t hash_names(const struct lister *lister, uint64_t hash, struct span span) {
    list_for_each (use, &lister->syntax->uses)
        hash = span_holds(span, use->offset) ? mix(hash, lister->side->names[use->variable]) : hash;
    return hash;
}

/* A hash of all that has been stored in the accessed bytes without calls, other than at `place`. Zeros don't count,
 * since fields come and go. */
static uint64_t hash_stored(const struct lister *lister, const struct access *access, uint64_t place) {
    const struct setup_item *items = lister->items.items;
    uint64_t sum = 0;
    for (size_t i = 0; i < lister->items.count; i++)
        if (items[i].store && items[i].store->value && !items[i].has_effects && items[i].place != place &&
            access_overlaps(&items[i].target, access))
            sum += mix(items[i].store->path, items[i].store->is_number ? items[i].store->bits : items[i].value);
    return sum;
}

/* A store depends on what it reads, and on the stores that it may overwrite, since it has to run again after them. */
static uint64_t hash_inputs(const struct lister *lister, const struct setup_item *item) {
    const struct syntax *syntax = lister->syntax;
    uint64_t hash = item->text, stored;
    list_for_each (access, &syntax->accesses)
        if (span_holds(item->span, access->offset) && (stored = hash_stored(lister, access, 0)))
            hash = mix(hash, stored);
    if (item->store && !item->has_effects && (stored = hash_stored(lister, &item->target, item->place)))
        hash = mix(hash, stored);
    return hash;
}

static void add_item(struct lister *lister, struct setup_item item) {
    const struct syntax *syntax = lister->syntax;
    item.top = lister->top;
    item.loop = syntax_loop_around(syntax, lister->top);
    item.text = hash_names(lister, item.text, item.span);
    /* An item in a loop reads its inputs again in the next iteration, so a change of those is no edit of it. */
    item.value = item.loop == NONE ? hash_inputs(lister, &item) : item.text;
    const struct setup_items list = {.syntax = syntax};
    for (size_t i = syntax->effects.count; i-- > 0;)
        if (syntax->effects.items[i].callee && setup_item_has_effect(&list, &item, &syntax->effects.items[i]))
            item.callee = syntax->effects.items[i].callee;
    list_push(&lister->items, item);
}

static bool add_stores(struct lister *lister, int32_t statement, uint64_t context) {
    const struct syntax *syntax = lister->syntax;
    size_t before = lister->items.count;
    list_for_each (store, &syntax->stores) {
        if (store->statement != statement)
            continue;
        if (store_depends_on_time(syntax, store)) {
            lister->items.count = before;
            return false;
        }
        uint64_t place = store->variable == NONE ? hash_names(lister, mix(context, store->base), store->target)
                                                 : mix(context, lister->side->names[store->variable]);
        add_item(lister, (struct setup_item){.statement = statement,
                                             .store = store,
                                             .target = access_of_store(syntax, store),
                                             .span = store->span,
                                             .has_effects = store->has_effects,
                                             .place = place,
                                             .path = mix(place, store->path),
                                             .text = store->value});
    }
    return lister->items.count > before;
}

static bool never_comes_back(const struct syntax *syntax, int32_t index) {
    const struct statement *statement = &syntax->statements[index];
    int32_t last = NONE;
    for (int32_t i = index + 1; statement->kind == STATEMENT_BLOCK && i < statement->end; i = syntax->statements[i].end)
        last = i;
    return statement->kind == STATEMENT_RETURN || statement->never_ends ||
           (last != NONE && never_comes_back(syntax, last));
}

/* A call that is running has not taken the branch of `if (failed) return 1;`, so only the condition counts. */
static void add_effect(struct lister *lister, int32_t index, uint64_t context) {
    const struct syntax *syntax = lister->syntax;
    const struct statement *counted = &syntax->statements[index];
    if (counted->kind == STATEMENT_IF && syntax_child(syntax, index, ROLE_ELSE) == NONE &&
        never_comes_back(syntax, syntax_child(syntax, index, ROLE_BODY)))
        counted = &syntax->statements[index + 1];
    bool has_effects = false;
    list_for_each (effect, &syntax->effects)
        has_effects |= syntax_contains(syntax, index, effect->statement) && span_covers(counted->span, effect->span);
    if (has_effects)
        add_item(lister, (struct setup_item){.statement = index,
                                             .span = counted->span,
                                             .has_effects = true,
                                             .place = context,
                                             .path = context,
                                             .text = counted->tree});
}

/* Whether the head of a `for` declares a counter and changes nothing else, and the body leaves the counter alone. */
static bool only_counts(const struct syntax *syntax, int32_t loop) {
    int32_t init = syntax_child(syntax, loop, ROLE_INIT), body = syntax_child(syntax, loop, ROLE_BODY);
    if (init == NONE || syntax->statements[init].kind != STATEMENT_DECLARATION)
        return false;
    list_for_each (effect, &syntax->effects)
        if (effect->callee && effect->statement > loop && effect->statement < body)
            return false;
    list_for_each (use, &syntax->uses) {
        bool is_counter = syntax_contains(syntax, init, syntax->variables[use->variable].statement);
        if (syntax_contains(syntax, loop, use->statement) && use->may_write && is_counter == (use->statement >= body) &&
            (is_counter || use->statement < body))
            return false;
    }
    return !(syntax->statements[body].flags & STATEMENT_JUMPS);
}

static uint64_t hash_head(struct lister *lister, int32_t loop, uint64_t context) {
    const struct syntax *syntax = lister->syntax;
    int32_t body = syntax_child(syntax, loop, ROLE_BODY);
    for (int32_t i = loop + 1; i < body; i = syntax->statements[i].end)
        context = mix(context, syntax->statements[i].tree);
    list_for_each (use, &syntax->uses)
        if (use->statement > loop && use->statement < body)
            context = mix(context, lister->side->names[use->variable]);
    list_for_each (access, &syntax->accesses)
        if (access->statement > loop && access->statement < body)
            context = mix(context, hash_stored(lister, access, 0));
    return context;
}

static void add_statement(struct lister *lister, int32_t index, uint64_t context) {
    const struct syntax *syntax = lister->syntax;
    const struct statement *statement = &syntax->statements[index];
    bool holds;
    if (statement->kind == STATEMENT_BLOCK && !syntax_block_declares(syntax, index)) {
        for (int32_t i = index + 1; i < statement->end; i = syntax->statements[i].end)
            add_statement(lister, i, context);
    } else if (statement->kind == STATEMENT_IF && evaluate(lister, index, &holds)) {
        int32_t branch = syntax_child(syntax, index, holds ? ROLE_BODY : ROLE_ELSE);
        if (branch != NONE)
            add_statement(lister, branch, context);
    } else if (statement->kind == STATEMENT_FOR && only_counts(syntax, index)) {
        add_statement(lister, syntax_child(syntax, index, ROLE_BODY), hash_head(lister, index, context));
    } else if (statement->kind != STATEMENT_NO_CODE && !add_stores(lister, index, context)) {
        add_effect(lister, index, context);
    }
}

static void find_final(struct setup_items *items) {
    list_for_each (item, items) {
        const struct store *store = item->store;
        item->is_final = store != NULL;
        for (const struct setup_item *later = item + 1; store && later < items->items + items->count; later++)
            if (later->store && later->place == item->place && later->store->first_bit <= store->first_bit &&
                later->store->first_bit + later->store->bit_count >= store->first_bit + store->bit_count)
                item->is_final = false;
    }
}

void setup_items_init(struct setup_items *items, const struct setup_side *side) {
    struct lister lister = {.side = side, .syntax = side->route->syntax};
    for (size_t i = 0; i < side->route->passed.count; i++) {
        lister.top = side->route->passed.items[i];
        add_statement(&lister, lister.top, 0);
    }
    *items = (struct setup_items){lister.syntax, lister.items.items, lister.items.count};
    find_final(items);
}

void setup_items_deinit(struct setup_items *items) {
    free(items->items);
}
