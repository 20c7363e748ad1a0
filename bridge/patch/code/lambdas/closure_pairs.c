/* Tests are tried from the most certain down, and a lambda that none of them singles out gets no partner. The most
 * certain is that the edit lies elsewhere in the file, which can be seen without the front end. The others compare the
 * lambda's text, and the text of its statement up to it (its context). */
#include "patch/code/lambdas/closure_pairs.h"

#include "base/memory.h"
#include "binary/types/reader.h"
#include "binary/types/type.h"
#include "patch/code/lambdas/closure_texts.h"

#include <stdlib.h>
#include <string.h>

struct pairing {
    const struct closure_list *olds, *news;
    struct types types;
};

typedef bool similarity(const struct closure *a, const struct closure *b);

static bool same_context(const struct closure *a, const struct closure *b) {
    return a->body && string_equal(a->context, b->context);
}

static bool same_body(const struct closure *a, const struct closure *b) {
    return a->body && string_equal(a->body, b->body);
}

static bool same_text(const struct closure *a, const struct closure *b) {
    return same_context(a, b) && same_body(a, b);
}

static bool both_lack_text(const struct closure *a, const struct closure *b) {
    return !a->body && !b->body;
}

static bool always(const struct closure *a, const struct closure *b) {
    return a && b;
}

/* Whether the pointers that two closures of the same layout capture point at the same types. */
static bool same_targets(const struct type *a, const struct type *b) {
    bool same = true;
    for (size_t i = 0; i < a->member_count && same; i++) {
        if (a->members[i].type->kind != TYPE_POINTER)
            continue;
        char *one = type_describe(a->members[i].type), *other = type_describe(b->members[i].type);
        same = string_equal(one, other);
        free(one);
        free(other);
    }
    return same;
}

/* Whether the new code can run on a closure that the old code has stored. A generic lambda has a symbol for each
 * signature, so its parameters are not compared. */
static bool is_compatible(struct types *types, struct closure *old, struct closure *fresh) {
    if (!string_equal(old->form, fresh->form) || !old->type.addr || !fresh->type.addr)
        return string_equal(old->form, fresh->form);
    const struct type *then = types_read(types, &old->type), *now = types_read(types, &fresh->type);
    return type_same_layout(then, now) && same_targets(then, now) &&
           (!old->call.addr || !fresh->call.addr || strchr(dwarf_diename(&fresh->call), '<') ||
            type_same_layout(types_read(types, &old->call), types_read(types, &fresh->call)));
}

/* Where a lambda is among those that are similar to it. A gap is a run of lambdas between two that have partners. */
struct position {
    size_t alike;
    size_t gap, alike_in_gap, index_in_gap;
};

static struct position find_position(const struct closure_list *all, const struct closure *closure,
                                     similarity *is_like) {
    struct position position = {0};
    bool passed = false, left_gap = false;
    for (size_t i = 0; i < all->count; i++) {
        const struct closure *other = all->items[i];
        position.alike += is_like(closure, other);
        position.index_in_gap = other == closure ? position.alike_in_gap : position.index_in_gap;
        passed |= other == closure;
        left_gap |= passed && other->partner;
        if (other->partner && !passed) {
            position.gap++;
            position.alike_in_gap = 0;
        } else if (!left_gap) {
            position.alike_in_gap += is_like(closure, other);
        }
    }
    return position;
}

/* What two similar lambdas must meet besides, to be paired. */
enum condition {
    ANY,
    UNIQUE,  /* each is the only one of its kind in its version */
    IN_PLACE /* both have the same position in the same gap */
};

static bool meets(const struct pairing *pairing, const struct closure *old, const struct closure *fresh,
                  similarity *is_like, enum condition condition) {
    if (condition == ANY)
        return true;
    struct position a = find_position(pairing->olds, old, is_like), b = find_position(pairing->news, fresh, is_like);
    return condition == UNIQUE ? a.alike == 1 && b.alike == 1
                               : a.gap == b.gap && a.alike_in_gap == b.alike_in_gap && a.index_in_gap == b.index_in_gap;
}

static void join(struct closure *old, struct closure *fresh) {
    old->partner = fresh;
    fresh->partner = old;
}

static void pair_by(struct pairing *pairing, similarity *is_like, enum condition condition) {
    for (size_t i = 0; i < pairing->news->count; i++) {
        struct closure *fresh = pairing->news->items[i];
        for (size_t j = 0; j < pairing->olds->count && !fresh->partner; j++) {
            struct closure *old = pairing->olds->items[j];
            if (!old->partner && is_like(old, fresh) && meets(pairing, old, fresh, is_like, condition) &&
                is_compatible(&pairing->types, old, fresh))
                join(old, fresh);
        }
    }
}

static bool all_with_text_are_paired(const struct closure_list *closures) {
    for (size_t i = 0; i < closures->count; i++)
        if (closures->items[i]->body && !closures->items[i]->partner)
            return false;
    return true;
}

/* Pairs all in order if there are as many as before and each keeps its place. Otherwise pairs none, and returns
 * false. */
static bool pair_by_place(const struct plan *plan, struct pairing *pairing) {
    const struct closure_list *olds = pairing->olds, *news = pairing->news;
    bool all_stay = olds->count == news->count;
    for (size_t i = 0; all_stay && i < olds->count; i++)
        all_stay = closure_keeps_place(plan, olds->items[i], news->items[i]) &&
                   is_compatible(&pairing->types, olds->items[i], news->items[i]);
    for (size_t i = 0; all_stay && i < olds->count; i++)
        join(olds->items[i], news->items[i]);
    return all_stay;
}

static void pair_by_text(struct pairing *pairing) {
    pair_by(pairing, same_text, UNIQUE);
    pair_by(pairing, same_context, UNIQUE);
    pair_by(pairing, same_text, IN_PLACE);
    pair_by(pairing, same_text, ANY);
    pair_by(pairing, same_body, UNIQUE);
    pair_by(pairing, same_context, IN_PLACE);
    if (pairing->olds->count == 1 && !pairing->olds->items[0]->body)
        pair_by(pairing, always, UNIQUE);
    if (all_with_text_are_paired(pairing->olds) && all_with_text_are_paired(pairing->news))
        pair_by(pairing, both_lack_text, IN_PLACE);
}

void closures_pair(const struct plan *plan, const struct closure_list *olds, const struct closure_list *news,
                   struct diagnostic_list *diagnostics) {
    struct pairing pairing = {.olds = olds, .news = news};
    if (olds->count && !pair_by_place(plan, &pairing)) {
        closures_read_texts(plan, news, diagnostics);
        closures_read_texts(plan, olds, diagnostics);
        pair_by_text(&pairing);
    }
    types_deinit(&pairing.types);
}
