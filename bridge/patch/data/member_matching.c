/* Members are matched by name first. Of those that are left, an old and a new one of the same type are taken for a
 * rename if they stand between the same neighbours, or else at the same offset. That is a guess, so the user is told of
 * each. */
#include "patch/data/member_matching.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>

/* Fills in one side of a struct matching, and returns the number of its members. */
static size_t list_members(struct changes *flattening, struct type *type, bool is_new, struct flat_member **members,
                           const char ***names, size_t **links) {
    struct flat_member_list found = {0};
    flat_members_list(flattening, type, is_new, &found);
    *members = found.items;
    size_t count = type->kind == TYPE_ENUM ? type->enumerator_count : found.count;
    *names = memory_alloc((count + 1) * sizeof **names);
    *links = memory_alloc((count + 1) * sizeof **links);
    for (size_t i = 0; i < count; i++) {
        const char *name = *members ? (*members)[i].member.name : type->enumerators[i].name;
        (*names)[i] = name ? name : "";
        (*links)[i] = MATCH_NONE;
    }
    return count;
}

static void join(struct matching *matching, size_t old, size_t new) {
    assert(matching->successor[old] == MATCH_NONE && matching->predecessor[new] == MATCH_NONE);
    matching->successor[old] = new;
    matching->predecessor[new] = old;
}

static bool is_same_type(const struct member *a, const struct member *b) {
    char *x = type_describe(a->type), *y = type_describe(b->type);
    bool same = string_equal(x, y) && a->bit_size == b->bit_size && !a->is_base && !b->is_base;
    free(x);
    free(y);
    return same;
}

/* Whether the two follow the same matched neighbour at the same distance, and precede one likewise. */
static bool have_same_neighbours(const struct matching *matching, size_t old, size_t new) {
    size_t a = old, b = new;
    while (a && b && matching->successor[a - 1] == MATCH_NONE && matching->predecessor[b - 1] == MATCH_NONE)
        a--, b--;
    if ((a || b) && !(a && b && matching->successor[a - 1] == b - 1))
        return false;
    for (a = old, b = new; a < matching->old_count &&b < matching->new_count; a++, b++)
        if (matching->successor[a] != MATCH_NONE || matching->predecessor[b] != MATCH_NONE)
            return matching->successor[a] == b;
    return a == matching->old_count && b == matching->new_count;
}

static bool is_in_same_place(const struct matching *matching, const struct type *old, const struct type *new, size_t i,
                             size_t j) {
    if (old->kind == TYPE_ENUM)
        return old->enumerators[i].value == new->enumerators[j].value;
    return matching->old[i].member.offset == matching->new[j].member.offset &&
           matching->old[i].member.bit_offset == matching->new[j].member.bit_offset;
}

static void match_renames(struct matching *matching, const struct type *old, const struct type *new, bool by_place) {
    for (size_t i = 0; i < matching->old_count; i++) {
        for (size_t j = 0; matching->successor[i] == MATCH_NONE && j < matching->new_count; j++) {
            if (matching->predecessor[j] != MATCH_NONE ||
                !(by_place ? is_in_same_place(matching, old, new, i, j) : have_same_neighbours(matching, i, j)))
                continue;
            if (old->kind == TYPE_ENUM || is_same_type(&matching->old[i].member, &matching->new[j].member))
                join(matching, i, j);
        }
    }
}

void matching_init(struct matching *matching, struct changes *changes, struct type *old, struct type *new) {
    matching->flattens_bases = class_hierarchy_is_edited(changes, old, new);
    struct changes *flattening = matching->flattens_bases ? changes : NULL;
    matching->old_count =
        list_members(flattening, old, false, &matching->old, &matching->old_names, &matching->successor);
    matching->new_count =
        list_members(flattening, new, true, &matching->new, &matching->new_names, &matching->predecessor);
    for (size_t i = 0; i < matching->old_count; i++) {
        for (size_t step = 0; step < matching->new_count; step++) {
            size_t j = *matching->old_names[i] ? (i + step) % matching->new_count : step;
            if (matching->predecessor[j] == MATCH_NONE &&
                string_equal(matching->old_names[i], matching->new_names[j])) {
                join(matching, i, j);
                break;
            }
        }
    }
    match_renames(matching, old, new, false);
    match_renames(matching, old, new, true);
}

void matching_deinit(struct matching *matching) {
    free(matching->old);
    free(matching->new);
    free(matching->successor);
    free(matching->predecessor);
    free(matching->old_names);
    free(matching->new_names);
}

bool matching_is_rename(const struct matching *matching, size_t old) {
    size_t new = matching->successor[old];
    return new != MATCH_NONE && !string_equal(matching->old_names[old], matching->new_names[new]);
}
