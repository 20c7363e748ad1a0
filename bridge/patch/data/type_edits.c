#include "patch/data/type_edits.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/types/classes.h"
#include "patch/data/member_matching.h"

#include <dwarf.h>
#include <stdlib.h>

const char *const edit_verbs[EDIT_VERB_COUNT] = {"added", "retyped", "removed", "renumbered", "reordered", "renamed"};

static void add_edit(struct type_edit_list *edits, enum edit_verb verb, const char *name, const char *old_name,
                     Dwarf_Die die) {
    struct type_edit edit = {verb, *name ? name : "(unnamed)", old_name, die};
    list_push(edits, edit);
}

static bool is_retyped(const struct member *old, const struct member *new) {
    char *before = type_describe(old->type), *after = type_describe(new->type);
    bool retyped =
        old->bit_size != new->bit_size || (!string_equal(before, after) && changes_between(old->type, new->type));
    free(before);
    free(after);
    return retyped;
}

void type_edits_list(const struct roots *roots, const struct conversion *conversion, struct type_edit_list *edits) {
    struct type *old = conversion->old, *new = conversion->new;
    bool is_enum = old->kind == TYPE_ENUM;
    if (old->kind != new->kind || !(is_enum || old->kind == TYPE_STRUCT || old->kind == TYPE_UNION))
        return;
    struct matching matching;
    matching_init(&matching, roots->conversions->changes, old, new);
    size_t furthest = 0;
    for (size_t i = 0; i < matching.new_count; i++) {
        size_t from = matching.predecessor[i];
        const char *name = matching.new_names[i];
        Dwarf_Die die = is_enum ? new->enumerators[i].die : matching.new[i].member.die;
        if (!dwarf_hasattr(&die, DW_AT_decl_line))
            die = new->die;
        if (from == MATCH_NONE)
            add_edit(edits, EDIT_ADDED, name, NULL, die);
        else if (matching_is_rename(&matching, from))
            add_edit(edits, EDIT_RENAMED, name, matching.old_names[from], die);
        else if (is_enum ? old->enumerators[from].value != new->enumerators[i].value
                         : is_retyped(&matching.old[from].member, &matching.new[i].member))
            add_edit(edits, is_enum ? EDIT_RENUMBERED : EDIT_RETYPED, name, NULL, die);
        else if (from < furthest && old->kind == TYPE_STRUCT)
            add_edit(edits, EDIT_REORDERED, name, NULL, die);
        furthest = from != MATCH_NONE && from > furthest ? from : furthest;
    }
    for (size_t i = 0; i < matching.old_count; i++)
        if (matching.successor[i] == MATCH_NONE)
            add_edit(edits, EDIT_REMOVED, matching.old_names[i], NULL, new->die);
    matching_deinit(&matching);
}

/* ---- The cause of an error ---- */

static bool is_variable_edited(const struct root *root) {
    char *before = type_describe(root->conversion->old), *after = type_describe(root->conversion->new);
    bool edited = root->match && !string_equal(before, after) &&
                  changes_between(root->conversion->old, root->conversion->new) &&
                  !string_starts_with(root->name, "graft_");
    free(before);
    free(after);
    return edited;
}

static struct location place_of(const struct roots *roots, Dwarf_Die *die) {
    return location_of_die(roots->conversions->changes->fresh.sources, die);
}

static struct cause retyping(const struct roots *roots, const char *name, const struct conversion *conversion,
                             Dwarf_Die die) {
    char *before = type_describe(conversion->old), *after = type_describe(conversion->new);
    struct cause cause = {place_of(roots, &die), string_format("%s changes from %s to %s", name, before, after)};
    free(before);
    free(after);
    return cause;
}

static bool leads_to(const struct conversion *from, const struct conversion *to) {
    for (int step = 0; from && step < TYPE_DEPTH_LIMIT; step++, from = from->target)
        if (from == to)
            return true;
    return false;
}

static bool find_retyped_field(const struct roots *roots, const struct conversion *holder,
                               const struct conversion *conversion, struct cause *cause) {
    struct matching matching;
    matching_init(&matching, roots->conversions->changes, holder->old, holder->new);
    for (size_t i = 0; !cause->text && i < matching.old_count; i++) {
        const struct member *new =
            matching.successor[i] == MATCH_NONE ? NULL : &matching.new[matching.successor[i]].member;
        const struct conversion *part =
            new ? conversions_get(roots->conversions, matching.old[i].member.type, new->type) : NULL;
        if (!part || !leads_to(part, conversion))
            continue;
        char *whole = type_describe(holder->new), *name = string_format("%s.%s", whole, matching.old_names[i]);
        *cause = retyping(roots, name, part, new->die);
        free(name);
        free(whole);
    }
    matching_deinit(&matching);
    return cause->text != NULL;
}

/* For a type that was not edited itself: finds the field or the variable that has been given another type. */
static struct cause find_retyping(const struct roots *roots, const struct conversion *conversion) {
    struct cause cause = {0};
    const struct change_list *changed = &roots->conversions->changes->changed;
    for (size_t i = 0; i < changed->count; i++) {
        const struct change *change = changed->items[i];
        const struct conversion *holder = conversions_get(roots->conversions, change->old, change->new);
        if (holder != conversion && holder->wire.kind == WIRE_TYPE_STRUCT &&
            find_retyped_field(roots, holder, conversion, &cause))
            return cause;
    }
    for (size_t i = 0; i < roots->statics.count; i++) {
        const struct root *root = roots->statics.items[i];
        if (leads_to(root->conversion, conversion) && is_variable_edited(root))
            return retyping(roots, root->name, root->conversion, root->die);
    }
    char *name = type_describe(conversion->new);
    Dwarf_Die die = conversion->new->die;
    cause = (struct cause){die.addr ? place_of(roots, &die) : (struct location){0}, string_format("%s changes", name)};
    free(name);
    return cause;
}

static struct cause find_cause(const struct roots *roots, const struct conversion *conversion) {
    struct type_edit_list found = {0};
    if (conversion->wire.old.id == conversion->wire.new.id)
        type_edits_list(roots, conversion, &found);
    struct type_edit *edits = found.items, *first = NULL;
    for (size_t i = 0; i < found.count; i++)
        if (edits[i].verb != EDIT_RENAMED && (!first || edits[i].verb < first->verb))
            first = &edits[i];
    struct cause cause;
    if (first) {
        char *name = catalogs_describe(&roots->conversions->changes->fresh, conversion->new);
        cause = (struct cause){place_of(roots, &first->die),
                               string_format("%s.%s is %s", name, first->name, edit_verbs[first->verb])};
        free(name);
    } else if (!type_same_virtuals(conversion->old, conversion->new)) {
        cause = (struct cause){place_of(roots, &conversion->new->die),
                               string_format("The virtual functions of %s change", conversion->new->name)};
    } else {
        cause =
            conversion->changed_part ? find_cause(roots, conversion->changed_part) : find_retyping(roots, conversion);
    }
    list_clear(&found);
    return cause;
}

struct cause cause_of(const struct roots *roots, const struct conversion *conversion) {
    /* A change inside the C++ library's types comes from one of the game's. */
    while (conversion->changed_part && conversion->new->name &&string_starts_with(conversion->new->name, "_"))
        conversion = conversion->changed_part;
    struct cause cause = find_cause(roots, conversion);
    if (!cause.location.file) {
        const struct planned_unit *unit = roots->conversions->changes->plan->units.items[0];
        cause.location = (struct location){.file = unit->unit->file};
    }
    return cause;
}

struct cause cause_of_variable(const struct roots *roots, const struct root *root) {
    return root->match && is_variable_edited(root) ? retyping(roots, root->name, root->conversion, root->die)
                                                   : (struct cause){0};
}
