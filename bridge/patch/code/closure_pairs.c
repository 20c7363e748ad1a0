/* Which lambda of the new text is which of the old. The evidence is tried from the strongest down, and a lambda that
 * none of it singles out gets no partner. The strongest is that the edit lies elsewhere, which takes no front end to
 * see. */
#include "patch/code/closures.h"

#include "base/memory.h"
#include "binary/types/reader.h"
#include "binary/types/type.h"

#include <stdlib.h>
#include <string.h>

struct pairing {
    const struct closure_list *olds, *news;
    struct types types;
};

typedef bool likeness(const struct closure *a, const struct closure *b);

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

static bool are_lambdas(const struct closure *a, const struct closure *b) {
    return a && b;
}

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

/* Whether the new code would work on what the old has stored. A generic lambda has a symbol for each signature. */
static bool fits(struct types *types, struct closure *old, struct closure *fresh) {
    if (!string_equal(old->form, fresh->form) || !old->is_known || !fresh->is_known)
        return string_equal(old->form, fresh->form);
    const struct type *then = types_read(types, &old->type), *now = types_read(types, &fresh->type);
    return type_same_layout(then, now) && same_targets(then, now) &&
           (!old->call.addr || !fresh->call.addr || strchr(dwarf_diename(&fresh->call), '<') ||
            type_same_layout(types_read(types, &old->call), types_read(types, &fresh->call)));
}

/* Where a lambda stands among those like it. A gap is a run of lambdas between two that have partners. */
struct standing {
    size_t alike;
    size_t gap, alike_in_gap, index_in_gap;
};

static struct standing find_standing(const struct closure_list *all, const struct closure *closure, likeness *is_like) {
    struct standing standing = {0};
    bool passed = false, left_gap = false;
    for (size_t i = 0; i < all->count; i++) {
        const struct closure *other = all->items[i];
        standing.alike += is_like(closure, other);
        standing.index_in_gap = other == closure ? standing.alike_in_gap : standing.index_in_gap;
        passed |= other == closure;
        left_gap |= passed && other->partner;
        if (other->partner && !passed) {
            standing.gap++;
            standing.alike_in_gap = 0;
        } else if (!left_gap) {
            standing.alike_in_gap += is_like(closure, other);
        }
    }
    return standing;
}

enum demand {
    ANY,
    UNIQUE,
    IN_PLACE
};

static bool meets(const struct pairing *pairing, const struct closure *old, const struct closure *fresh,
                  likeness *is_like, enum demand demand) {
    if (demand == ANY)
        return true;
    struct standing a = find_standing(pairing->olds, old, is_like), b = find_standing(pairing->news, fresh, is_like);
    return demand == UNIQUE ? a.alike == 1 && b.alike == 1
                            : a.gap == b.gap && a.alike_in_gap == b.alike_in_gap && a.index_in_gap == b.index_in_gap;
}

static void join(struct closure *old, struct closure *fresh) {
    old->partner = fresh;
    fresh->partner = old;
}

static void pair_by(struct pairing *pairing, likeness *is_like, enum demand demand) {
    for (size_t i = 0; i < pairing->news->count; i++) {
        struct closure *fresh = pairing->news->items[i];
        for (size_t j = 0; j < pairing->olds->count && !fresh->partner; j++) {
            struct closure *old = pairing->olds->items[j];
            if (!old->partner && is_like(old, fresh) && meets(pairing, old, fresh, is_like, demand) &&
                fits(&pairing->types, old, fresh))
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

/* Succeeds if there are as many as before, and the edit has passed the first line of each by. */
static bool pair_by_place(const struct plan *plan, struct pairing *pairing) {
    const struct closure_list *olds = pairing->olds, *news = pairing->news;
    bool all_stay = olds->count == news->count;
    for (size_t i = 0; all_stay && i < olds->count; i++)
        all_stay = closure_keeps_place(plan, olds->items[i], news->items[i]) &&
                   fits(&pairing->types, olds->items[i], news->items[i]);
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
        pair_by(pairing, are_lambdas, UNIQUE);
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
