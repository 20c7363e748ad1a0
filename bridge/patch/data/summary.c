/* Says what an edit does to a type: in full for the summary, and its first step for an error. */
#include "patch/data/wording.h"

#include "base/memory.h"
#include "patch/data/matching.h"
#include "patch/data/member_helpers.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAMES_SHOWN = 4,
    SENTENCES_SHOWN = 6
};

enum verb {
    ADDED,
    RETYPED,
    REMOVED,
    RENUMBERED,
    REORDERED,
    RENAMED,
    VERB_COUNT
};

static const char *const verbs[VERB_COUNT] = {"added", "retyped", "removed", "renumbered", "reordered", "renamed"};

struct edit {
    enum verb verb;
    const char *name, *old_name;
    Dwarf_Die die;
};
DEFINE_LIST(edit_list, struct edit);

static void add_edit(struct edit_list *edits, enum verb verb, const char *name, const char *old_name, Dwarf_Die die) {
    struct edit edit = {verb, *name ? name : "(unnamed)", old_name, die};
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

static void list_edits(const struct roots *roots, const struct pair *pair, struct edit_list *edits) {
    struct type *old = pair->old, *new = pair->new;
    bool is_enum = old->kind == TYPE_ENUM;
    if (old->kind != new->kind || !(is_enum || old->kind == TYPE_STRUCT || old->kind == TYPE_UNION))
        return;
    struct matching matching;
    matching_init(&matching, roots->pairs->changes, old, new);
    size_t furthest = 0;
    for (size_t i = 0; i < matching.new_count; i++) {
        size_t from = matching.predecessor[i];
        const char *name = matching.new_names[i];
        Dwarf_Die die = is_enum ? new->enumerators[i].die : matching.new[i].member.die;
        if (!dwarf_hasattr(&die, DW_AT_decl_line))
            die = new->die;
        if (from == MATCH_NONE)
            add_edit(edits, ADDED, name, NULL, die);
        else if (matching_is_rename(&matching, from))
            add_edit(edits, RENAMED, name, matching.old_names[from], die);
        else if (is_enum ? old->enumerators[from].value != new->enumerators[i].value
                         : is_retyped(&matching.old[from].member, &matching.new[i].member))
            add_edit(edits, is_enum ? RENUMBERED : RETYPED, name, NULL, die);
        else if (from < furthest && old->kind == TYPE_STRUCT)
            add_edit(edits, REORDERED, name, NULL, die);
        furthest = from != MATCH_NONE && from > furthest ? from : furthest;
    }
    for (size_t i = 0; i < matching.old_count; i++)
        if (matching.successor[i] == MATCH_NONE)
            add_edit(edits, REMOVED, matching.old_names[i], NULL, new->die);
    matching_deinit(&matching);
}

/* ---- The cause of an error ---- */

static bool is_variable_edited(const struct root *root) {
    char *before = type_describe(root->pair->old), *after = type_describe(root->pair->new);
    bool edited = root->match && !string_equal(before, after) && changes_between(root->pair->old, root->pair->new) &&
                  !string_starts_with(root->name, "graft_");
    free(before);
    free(after);
    return edited;
}

static struct location place_of(const struct roots *roots, Dwarf_Die *die) {
    return location_of_die(roots->pairs->changes->fresh.sources, die);
}

static struct cause retyping(const struct roots *roots, const char *name, const struct pair *pair, Dwarf_Die die) {
    char *before = type_describe(pair->old), *after = type_describe(pair->new);
    struct cause cause = {place_of(roots, &die), string_format("%s changes from %s to %s", name, before, after)};
    free(before);
    free(after);
    return cause;
}

static bool leads_to(const struct pair *from, const struct pair *to) {
    for (int step = 0; from && step < TYPE_DEPTH_LIMIT; step++, from = from->target)
        if (from == to)
            return true;
    return false;
}

static bool find_retyped_field(const struct roots *roots, const struct pair *holder, const struct pair *pair,
                               struct cause *cause) {
    struct matching matching;
    matching_init(&matching, roots->pairs->changes, holder->old, holder->new);
    for (size_t i = 0; !cause->text && i < matching.old_count; i++) {
        const struct member *new =
            matching.successor[i] == MATCH_NONE ? NULL : &matching.new[matching.successor[i]].member;
        const struct pair *part = new ? pairs_get(roots->pairs, matching.old[i].member.type, new->type) : NULL;
        if (!part || !leads_to(part, pair))
            continue;
        char *whole = type_describe(holder->new), *name = string_format("%s.%s", whole, matching.old_names[i]);
        *cause = retyping(roots, name, part, new->die);
        free(name);
        free(whole);
    }
    matching_deinit(&matching);
    return cause->text != NULL;
}

/* The type itself was not edited: some variable or field has been given another. */
static struct cause find_retyping(const struct roots *roots, const struct pair *pair) {
    struct cause cause = {0};
    const struct change_list *changed = &roots->pairs->changes->changed;
    for (size_t i = 0; i < changed->count; i++) {
        const struct change *change = changed->items[i];
        const struct pair *holder = pairs_get(roots->pairs, change->old, change->new);
        if (holder != pair && holder->row.kind == WIRE_TYPE_STRUCT && find_retyped_field(roots, holder, pair, &cause))
            return cause;
    }
    for (size_t i = 0; i < roots->statics.count; i++) {
        const struct root *root = roots->statics.items[i];
        if (leads_to(root->pair, pair) && is_variable_edited(root))
            return retyping(roots, root->name, root->pair, root->die);
    }
    char *name = type_describe(pair->new);
    Dwarf_Die die = pair->new->die;
    cause = (struct cause){die.addr ? place_of(roots, &die) : (struct location){0}, string_format("%s changes", name)};
    free(name);
    return cause;
}

static struct cause find_cause(const struct roots *roots, const struct pair *pair) {
    struct edit_list found = {0};
    if (pair->row.old.id == pair->row.new.id)
        list_edits(roots, pair, &found);
    struct edit *edits = found.items, *first = NULL;
    for (size_t i = 0; i < found.count; i++)
        if (edits[i].verb != RENAMED && (!first || edits[i].verb < first->verb))
            first = &edits[i];
    struct cause cause;
    if (first) {
        char *name = catalogs_describe(&roots->pairs->changes->fresh, pair->new);
        cause = (struct cause){place_of(roots, &first->die),
                               string_format("%s.%s is %s", name, first->name, verbs[first->verb])};
        free(name);
    } else if (!type_same_virtuals(pair->old, pair->new)) {
        cause = (struct cause){place_of(roots, &pair->new->die),
                               string_format("The virtual functions of %s change", pair->new->name)};
    } else {
        cause = pair->culprit ? find_cause(roots, pair->culprit) : find_retyping(roots, pair);
    }
    list_clear(&found);
    return cause;
}

struct cause cause_of(const struct roots *roots, const struct pair *pair) {
    /* A change inside the C++ library's types comes from one of the game's. */
    while (pair->culprit && pair->new->name &&string_starts_with(pair->new->name, "_"))
        pair = pair->culprit;
    struct cause cause = find_cause(roots, pair);
    if (!cause.location.file) {
        const struct planned_unit *unit = roots->pairs->changes->plan->units.items[0];
        cause.location = (struct location){.file = unit->unit->file};
    }
    return cause;
}

/* ---- The summary ---- */

static void write_count(struct buffer *text, uint64_t count) {
    if (count >= 1000)
        write_count(text, count / 1000);
    buffer_format(text, count >= 1000 ? ",%03" PRIu64 : "%" PRIu64, count % 1000);
}

static void write_edits(struct buffer *text, const struct edit *edits, size_t count) {
    const char *separator = ": ";
    for (enum verb verb = 0; verb < VERB_COUNT; verb++) {
        size_t shown = 0;
        for (const struct edit *edit = edits; edit < edits + count; edit++) {
            if (edit->verb != verb || ++shown > NAMES_SHOWN)
                continue;
            if (shown == 1)
                buffer_format(text, "%s%s ", separator, verbs[verb]);
            buffer_format(text, "%s%s%s%s", shown == 1 ? "" : ", ", edit->old_name ? edit->old_name : "",
                          edit->old_name ? " to " : "", edit->name);
            separator = "; ";
        }
        if (shown > NAMES_SHOWN)
            buffer_format(text, " and %zu more", shown - NAMES_SHOWN);
    }
}

static uint64_t count_objects(const struct pairs *pairs, const struct pair *pair, const uint64_t *counts,
                              size_t count_count) {
    uint64_t count = 0;
    for (size_t i = 0; i < count_count; i++)
        if (pairs->all.items[i]->row.old.id == pair->row.old.id)
            count += counts[i];
    return count;
}

static bool has_written_constructor(const struct type *type) {
    Dwarf_Die method = type->die;
    size_t length = type->constructed ? strcspn(type->name, "<") : 0;
    for (int end = !length || dwarf_child(&method, &method); !end; end = dwarf_siblingof(&method, &method)) {
        const char *name = dwarf_diename(&method);
        if (name && strcspn(name, "<") == length && strncmp(name, type->name, length) == 0 &&
            !dwarf_hasattr(&method, DW_AT_artificial) && !dwarf_hasattr(&method, DW_AT_defaulted))
            return true;
    }
    return false;
}

/* A number or a pointer that is left to a constructor. An empty string or container is no surprise. */
static void note_if_unset(const struct roots *roots, const struct pair *pair, struct edit *edit,
                          struct diagnostic_list *diagnostics) {
    const struct member *member = type_member(pair->new, edit->name);
    if (!member || pair->row.flags & WIRE_DEFAULTS || map_get(&roots->pairs->callbacks, pair->row.new.id) ||
        !has_written_constructor(pair->new))
        return;
    const struct definition *helper = map_get(&roots->pairs->helpers, helper_key(pair->row.new.id, edit->name));
    bool is_smart = type_is_named(member->type, "unique_ptr<") || type_is_named(member->type, "shared_ptr<");
    if (helper ? is_smart && helper_only_clears(helper) : member->type->kind != TYPE_STRUCT && !part_is_vptr(member))
        diagnostic_add(diagnostics, DIAGNOSTIC_MEMBER_UNSET, place_of(roots, &edit->die),
                       "%s.%s is %s in the live objects, since their constructors don't run again.", pair->new->name,
                       edit->name, is_smart || member->type->kind == TYPE_POINTER ? "null" : "zero");
}

static void write_objects(struct buffer *text, const struct pair *pair, uint64_t count) {
    if (!count) {
        buffer_format(text, "; no live objects");
        return;
    }
    buffer_format(text, "; ");
    write_count(text, count);
    buffer_format(text, " %s%s %s", pair->old->kind == TYPE_ENUM ? "value" : "object", count == 1 ? "" : "s",
                  pair->row.old.size == pair->row.new.size ? "converted" : "moved");
}

static char *describe_change(const struct roots *roots, const struct pair *pair, const uint64_t *counts,
                             size_t count_count, struct diagnostic_list *diagnostics) {
    struct edit_list found = {0};
    struct buffer text = {0};
    list_edits(roots, pair, &found);
    struct edit *edits = found.items;
    size_t count = found.count;
    bool same_virtuals = type_same_virtuals(pair->old, pair->new);
    if (!count && same_virtuals && (pair->culprit || !pair_is_changed(pair)))
        return NULL;
    struct catalog_entry *entry = catalogs_entry(&roots->pairs->changes->fresh, pair->new);
    buffer_format(&text, "%s", pair->new->name || !entry ? pair->new->name : entry->key);
    for (size_t i = 0; i < count; i++)
        if (edits[i].verb == RENAMED)
            diagnostic_add(diagnostics, DIAGNOSTIC_FIELD_RENAMED, place_of(roots, &edits[i].die),
                           "%s.%s is taken for a new name of %s, and keeps its values.", text.bytes, edits[i].name,
                           edits[i].old_name);
    uint64_t objects = count_objects(roots->pairs, pair, counts, count_count);
    for (size_t i = 0; objects && i < count; i++)
        if (edits[i].verb == ADDED)
            note_if_unset(roots, pair, &edits[i], diagnostics);
    if (pair->row.old.size != pair->row.new.size)
        buffer_format(&text, " %" PRIu64 " → %" PRIu64 " bytes", pair->row.old.size, pair->row.new.size);
    write_edits(&text, edits, count);
    if (!same_virtuals)
        buffer_format(&text, "%s virtual functions changed", count ? ";" : ":");
    if (pair_is_changed(pair))
        write_objects(&text, pair, objects);
    list_clear(&found);
    return buffer_release(&text);
}

void summarize(const struct roots *roots, const uint64_t *counts, size_t count_count, struct buffer *summary,
               struct diagnostic_list *diagnostics) {
    struct string_list sentences = {0};
    const struct change_list *changed = &roots->pairs->changes->changed;
    for (size_t i = 0; i < changed->count; i++) {
        const struct change *change = changed->items[i];
        const struct pair *pair = pairs_get(roots->pairs, change->old, change->new);
        char *sentence =
            change->entry->in_library ? NULL : describe_change(roots, pair, counts, count_count, diagnostics);
        if (sentence)
            list_push(&sentences, sentence);
    }
    for (size_t i = 0; i < roots->statics.count; i++) {
        const struct root *root = roots->statics.items[i];
        if (root->match && is_variable_edited(root))
            list_push(&sentences, retyping(roots, root->name, root->pair, root->die).text);
    }
    for (size_t i = 0; i < sentences.count && i < SENTENCES_SHOWN; i++)
        buffer_format(summary, "%s%s", summary->size ? ". " : "", sentences.items[i]);
    if (sentences.count > SENTENCES_SHOWN)
        buffer_format(summary, ". %zu more changes", sentences.count - SENTENCES_SHOWN);
    list_deinit(&sentences, free);
}
