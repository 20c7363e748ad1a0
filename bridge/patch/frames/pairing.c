/* Loops are paired by the statements that they share. A call is paired with a call of the same function in the partner
 * of its loop. Variables are paired by name, and those that are left by their type, initializer and uses, as after a
 * rename. */
#include "patch/frames/pairing.h"

#include "base/map.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_LIKENESS 0.2

static uint64_t tree_of_child(const struct syntax *syntax, int32_t parent, enum statement_role role) {
    int32_t child = syntax_child(syntax, parent, role);
    return child == NONE ? 0 : syntax->statements[child].tree;
}

static bool is_leaf(const struct syntax *syntax, int32_t statement) {
    return syntax->statements[statement].end == statement + 1;
}

/* How alike two loops are: the share of their statements that both have, whatever the constants, and a bonus for the
 * same condition. */
static double likeness(const struct pairing *pairing, int32_t old, int32_t new) {
    struct number_by_number shapes = {0};
    unsigned shared = 0, all = 0;
    for (int32_t i = old + 1; i < pairing->old->statements[old].end; i++) {
        all += is_leaf(pairing->old, i);
        uint64_t shape = pairing->old->statements[i].shape;
        map_put(&shapes, shape, (map_get(&shapes, shape) + 1));
    }
    for (int32_t i = new + 1; i < pairing->new->statements[new].end; i++) {
        all += is_leaf(pairing->new, i);
        uint64_t shape = pairing->new->statements[i].shape;
        uintptr_t left = is_leaf(pairing->new, i) ? map_get(&shapes, shape) : 0;
        if (left) {
            shared++;
            map_put(&shapes, shape, (left - 1));
        }
    }
    map_clear(&shapes);
    uint64_t condition = tree_of_child(pairing->old, old, ROLE_CONDITION);
    return (all ? 2.0 * shared / all : 0) +
           (condition && condition == tree_of_child(pairing->new, new, ROLE_CONDITION) ? 0.5 : 0);
}

struct candidate {
    int32_t old, new;
    double likeness;
};
DEFINE_LIST(candidate_list, struct candidate);

static int compare_candidates(const struct candidate *a, const struct candidate *b) {
    if (a->likeness != b->likeness)
        return a->likeness < b->likeness ? 1 : -1;
    return a->old != b->old ? a->old - b->old : a->new - b->new;
}

static void pair_alike_loops(struct pairing *pairing, bool *is_taken) {
    struct candidate_list found = {0};
    for (int32_t old = 0; old < pairing->old->statement_count; old++)
        for (int32_t new = 0; syntax_is_loop(pairing->old, old) && new < pairing->new->statement_count; ++new)
            if (syntax_is_loop(pairing->new, new))
                list_push(&found, (struct candidate){old, new, likeness(pairing, old, new)});
    struct candidate *all = found.items;
    size_t count = found.count;
    list_sort(&found, compare_candidates);
    for (size_t i = 0; i < count && all[i].likeness >= LEAST_LIKENESS; i++) {
        if (pairing->loops[all[i].old] == NONE && !is_taken[all[i].new]) {
            pairing->loops[all[i].old] = all[i].new;
            is_taken[all[i].new] = true;
        }
    }
    list_clear(&found);
}

static int32_t partner_of_loop(const struct pairing *pairing, int32_t old) {
    return old == NONE ? NONE : pairing->loops[old];
}

/* The last loop inside `outer`, or at the top for NONE. */
static int32_t last_loop_in(const struct syntax *syntax, int32_t outer) {
    int32_t last = NONE;
    for (int32_t i = 0; i < syntax->statement_count; i++)
        last = syntax_is_loop(syntax, i) && syntax_loop_around(syntax, i) == outer ? i : last;
    return last;
}

/* A loop whose whole body has been rewritten, or has moved to a function, is still paired if it is the last at its
 * level in both texts. */
static void pair_last_loops(struct pairing *pairing, const bool *is_taken) {
    for (int32_t old = 0; old < pairing->old->statement_count; old++) {
        int32_t outer = syntax_loop_around(pairing->old, old);
        if (!syntax_is_loop(pairing->old, old) || pairing->loops[old] != NONE ||
            last_loop_in(pairing->old, outer) != old || (outer != NONE && pairing->loops[outer] == NONE))
            continue;
        int32_t new = last_loop_in(pairing->new, partner_of_loop(pairing, outer));
        if (new != NONE && !is_taken[new] &&
            !tree_of_child(pairing->old, old, ROLE_STEP) == !tree_of_child(pairing->new, new, ROLE_STEP))
            pairing->loops[old] = new;
    }
}

void pairing_init(struct pairing *pairing, const struct syntax *old, const struct syntax *new) {
    *pairing = (struct pairing){old, new, memory_resize(NULL, (size_t)old->statement_count, sizeof(int32_t))};
    bool *is_taken = memory_alloc((size_t) new->statement_count);
    for (int32_t i = 0; i < old->statement_count; i++)
        pairing->loops[i] = NONE;
    pair_alike_loops(pairing, is_taken);
    pair_last_loops(pairing, is_taken);
    free(is_taken);
}

void pairing_deinit(struct pairing *pairing) {
    free(pairing->loops);
}

/* ---- Points ---- */

/* Lists the calls in `loop` of the function that `similar` calls, or with `is_same` only those with the same text.
 * Returns their number. */
static size_t list_calls(const struct syntax *syntax, int32_t loop, const struct effect *similar, bool is_same,
                         struct int32_list *calls) {
    calls->count = 0;
    for (int32_t i = 0; i < (int32_t)syntax->effects.count; i++) {
        const struct effect *call = &syntax->effects.items[i];
        if (call->callee == similar->callee && (!is_same || call->tree == similar->tree) &&
            syntax_loop_around(syntax, call->statement) == loop)
            list_push(calls, i);
    }
    return calls->count;
}

static int32_t pair_call(const struct pairing *pairing, int32_t old) {
    const struct effect *call = &pairing->old->effects.items[old];
    int32_t loop = syntax_loop_around(pairing->old, call->statement), found = NONE;
    struct int32_list olds = {0}, news = {0};
    for (int is_same = 1; is_same >= 0 && found == NONE && (loop == NONE || pairing->loops[loop] != NONE); is_same--) {
        size_t count = list_calls(pairing->old, loop, call, is_same, &olds);
        if (list_calls(pairing->new, partner_of_loop(pairing, loop), call, is_same, &news) != count)
            continue;
        for (size_t i = 0; i < count; i++)
            found = olds.items[i] == old ? news.items[i] : found;
    }
    list_clear(&olds);
    list_clear(&news);
    return found;
}

static struct point pair_return(const struct pairing *pairing, struct point old) {
    struct point new = point_at_return(pairing->new, pair_call(pairing, old.call));
    if (!point_exists(new))
        return new;
    const struct effect *then = &pairing->old->effects.items[old.call], *now = &pairing->new->effects.items[new.call];
    bool is_same_result =
        string_equal(syntax_string(pairing->old, then->result), syntax_string(pairing->new, now->result));
    bool fits = then->builds_in_place == now->builds_in_place &&
                (!then->builds_in_place ||
                 pairing_variable_key(pairing->old, syntax_declared(pairing->old, then->statement)) ==
                     pairing_variable_key(pairing->new, syntax_declared(pairing->new, now->statement)));
    return fits && (is_same_result || !point_takes_result(pairing->new, new)) ? new : NO_POINT;
}

struct point pairing_point(const struct pairing *pairing, struct point old) {
    if (!point_exists(old))
        return old;
    if (old.call != NONE)
        return pair_return(pairing, old);
    int32_t loop = point_loop(pairing->old, old), partner = partner_of_loop(pairing, loop);
    if (partner == NONE)
        return NO_POINT;
    return old.statement == loop ? point_at_head(pairing->new, partner)
                                 : point_at_body(pairing->new, partner, old.is_after);
}

/* ---- Passes ---- */

uint64_t pairing_variable_key(const struct syntax *syntax, int32_t variable) {
    const struct variable *self = &syntax->variables[variable];
    const char *name = syntax_variable_name(syntax, variable);
    uint64_t traits[] = {self->type.hash, self->type.is_array,
                         self->statement == NONE ? 0 : syntax->statements[self->statement].shape};
    return memory_hash(memory_hash(0, name, strlen(name)), traits, sizeof traits);
}

static uint64_t hash_passes(const struct route *route) {
    const struct syntax *syntax = route->syntax;
    uint64_t hash = 0;
    for (size_t i = 0; i < route->passed.count; i++) {
        int32_t index = route->passed.items[i], variable = syntax_declared(syntax, index);
        if (syntax_loop_around(syntax, index) == NONE)
            continue;
        uint64_t parts[] = {syntax->statements[index].tree,
                            variable == NONE ? 0 : pairing_variable_key(syntax, variable)};
        hash = memory_hash(hash, parts, sizeof parts);
    }
    return hash;
}

bool pairing_is_exact(const struct pairing *pairing, const struct route *old, const struct route *new) {
    int32_t loop = point_loop(pairing->old, old->point);
    /* The old condition has let this iteration begin, and a new one might not have. */
    bool has_passed_condition = old->point.call == NONE && !old->point.is_after && old->point.statement != loop;
    if (has_passed_condition && tree_of_child(pairing->old, loop, ROLE_CONDITION) !=
                                    tree_of_child(pairing->new, pairing->loops[loop], ROLE_CONDITION))
        return false;
    return hash_passes(old) == hash_passes(new) && !route_lends_from_loop(old);
}

/* ---- Variables ---- */

/* How closely the uses of a renamed variable must agree, from the best evidence to the least. */
enum likeness {
    LIKE_TREES,
    LIKE_SHAPES,
    LIKE_KINDS,
};

struct variables {
    const struct pairing *pairing;
    const struct route *old, *new;
    int32_t *partners;
    bool *is_taken;
    enum likeness likeness;
    bool (*fits)(void *user, int32_t old, int32_t new);
    void *user;
};

/* The layout of a closure follows from the locals that its body names, in that order. */
static uint64_t hash_captures(const struct syntax *syntax, int32_t statement) {
    struct string_set seen = {0};
    uint64_t hash = syntax->statements[statement].tree;
    list_for_each (use, &syntax->uses) {
        const char *name = syntax_variable_name(syntax, use->variable);
        if (use->statement == statement && !set_contains(&seen, name)) {
            set_add(&seen, name);
            hash = memory_hash(hash, name, strlen(name) + 1);
        }
    }
    set_clear(&seen);
    return hash;
}

static bool can_keep_value(const struct variables *all, int32_t old, int32_t new) {
    const struct variable *then = &all->pairing->old->variables[old], *now = &all->pairing->new->variables[new];
    if (then->type.is_array != now->type.is_array || then->type.is_reference != now->type.is_reference ||
        then->type.is_closure != now->type.is_closure)
        return false;
    if (then->type.is_closure)
        return hash_captures(all->pairing->old, then->statement) == hash_captures(all->pairing->new, now->statement);
    return then->type.hash == now->type.hash || (then->type.is_number && now->type.is_number) ||
           all->fits(all->user, old, new);
}

static int32_t loop_of_variable(const struct syntax *syntax, int32_t variable) {
    int32_t statement = syntax->variables[variable].statement;
    return statement == NONE ? NONE : syntax_loop_around(syntax, statement);
}

static bool is_namesake(const struct variables *all, int32_t old, int32_t new) {
    return string_equal(syntax_variable_name(all->pairing->old, old), syntax_variable_name(all->pairing->new, new));
}

static unsigned depth_of_variable(const struct syntax *syntax, int32_t variable) {
    unsigned depth = 0;
    for (int32_t i = syntax->variables[variable].statement; i != NONE; i = syntax->statements[i].parent)
        depth++;
    return depth;
}

static bool is_namesake_in_loop(const struct variables *all, int32_t old, int32_t new) {
    return is_namesake(all, old, new) && partner_of_loop(all->pairing, loop_of_variable(all->pairing->old, old)) ==
                                             loop_of_variable(all->pairing->new, new);
}

static bool is_namesake_in_block(const struct variables *all, int32_t old, int32_t new) {
    return is_namesake_in_loop(all, old, new) &&
           depth_of_variable(all->pairing->old, old) == depth_of_variable(all->pairing->new, new);
}

static bool is_same_use(const struct variables *all, const struct use *old, const struct use *new) {
    const struct statement *a = &all->pairing->old->statements[old->statement],
                           *b = &all->pairing->new->statements[new->statement];
    return old->is_assigned == new->is_assigned && old->member == new->member &&
           (all->likeness == LIKE_TREES    ? a->tree == b->tree
            : all->likeness == LIKE_SHAPES ? a->shape == b->shape
                                           : a->kind == b->kind);
}

/* Whether the statements that use the old variable are still there, and use the new one. */
static bool has_same_uses(const struct variables *all, int32_t old, int32_t new) {
    const struct syntax *before = all->pairing->old, *after = all->pairing->new;
    unsigned count = 0, kept = 0, new_count = 0;
    list_for_each (now, &after->uses)
        new_count += now->variable == new;
    list_for_each (use, &before->uses) {
        bool is_kept = false;
        for (const struct use *now = after->uses.items;
             use->variable == old && now < after->uses.items + after->uses.count; now++)
            is_kept |= now->variable == new &&is_same_use(all, use, now);
        count += use->variable == old;
        kept += is_kept;
    }
    if (all->likeness == LIKE_SHAPES)
        return kept && 2 * kept >= count;
    return kept && kept == count && (all->likeness == LIKE_TREES || new_count == count);
}

/* Many variables start as 0, so the same initializer is not enough unless it makes a call. */
static bool is_renamed(const struct variables *all, int32_t old, int32_t new) {
    const struct syntax *before = all->pairing->old, *after = all->pairing->new;
    const struct variable *then = &before->variables[old], *now = &after->variables[new];
    if (then->statement == NONE || now->statement == NONE)
        return then->statement == now->statement && old == new;
    bool has_call = false;
    for (int32_t i = 0; i < (int32_t)before->effects.count; i++)
        has_call |= before->effects.items[i].statement == then->statement;
    const struct statement *a = &before->statements[then->statement], *b = &after->statements[now->statement];
    return then->type.hash == now->type.hash &&
           ((has_call && a->tree == b->tree) ||
            ((has_call ? a->shape == b->shape : a->tree == b->tree) && has_same_uses(all, old, new)));
}

static void pair_where(struct variables *all, bool (*test)(const struct variables *all, int32_t old, int32_t new)) {
    for (size_t i = 0; i < all->new->scope.count; i++) {
        int32_t new = all->new->scope.items[i];
        for (size_t j = 0; j < all->old->scope.count && all->partners[new] == NONE; j++) {
            int32_t old = all->old->scope.items[j];
            if (!all->is_taken[old] && test(all, old, new) && can_keep_value(all, old, new)) {
                all->partners[new] = old;
                all->is_taken[old] = true;
            }
        }
    }
}

int32_t *pairing_variables(const struct pairing *pairing, const struct route *old, const struct route *new,
                           bool (*fits)(void *user, int32_t old, int32_t new), void *user) {
    size_t count = (size_t)pairing->new->variable_count;
    struct variables all = {pairing,
                            old,
                            new,
                            memory_resize(NULL, count + 1, sizeof(int32_t)),
                            memory_alloc((size_t)pairing->old->variable_count + 1),
                            LIKE_TREES,
                            fits,
                            user};
    for (size_t i = 0; i < count; i++)
        all.partners[i] = NONE;
    pair_where(&all, is_namesake_in_block);
    pair_where(&all, is_namesake_in_loop);
    pair_where(&all, is_namesake);
    for (; all.likeness <= LIKE_KINDS; all.likeness++)
        pair_where(&all, is_renamed);
    free(all.is_taken);
    return all.partners;
}

int32_t pairing_successor(const struct syntax *new, const int32_t *partners, int32_t old) {
    for (int32_t i = 0; i < new->variable_count; i++)
        if (partners[i] == old)
            return i;
    return NONE;
}
