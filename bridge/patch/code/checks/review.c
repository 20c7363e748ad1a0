#include "patch/code/checks/review.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/program/program.h"
#include "binary/types/type.h"
#include "patch/code/checks/anonymous_data.h"
#include "patch/code/checks/assembly.h"
#include "patch/code/cpp/dynamic_initializers.h"
#include "patch/code/redirect.h"
#include "patch/code/references.h"
#include "patch/code/relocation_target.h"

#include <string.h>

struct review {
    struct plan *plan;
    struct planned_unit *unit;
    struct types types;
    struct match_by_number entries; /* the functions seen so far, by canonical address */
    struct diagnostic_list *diagnostics;
    bool is_build_error;
};

static void check_optimizer(struct review *review, struct version *version) {
    if (!version || !version->split_variable.addr)
        return;
    struct location location = location_of_die(version->image->sources, &version->split_variable);
    location.file = location.file ? location.file : version->unit->file;
    diagnostic_add(review->diagnostics, DIAGNOSTIC_OPTIMIZED_VARIABLE, location,
                   "The optimizer has split or narrowed the static `%s`, so new code can't share its value.",
                   dwarf_diename(&version->split_variable));
}

/* With -fcommon, each unit that includes a header's `int count;` defines it, and the linker merges those. */
static bool is_same_common_symbol(const struct definition *a, const struct definition *b) {
    /* clang's AddressSanitizer gives every unit the same common symbol. */
    if (string_equal(a->key, "___asan_globals_registered"))
        return true;
    struct location first = definition_location(a), second = definition_location(b);
    return a->kind == DEFINITION_VARIABLE && first.line == second.line && string_equal(first.file, second.file);
}

/* Another unit's definition of the same name, which the real linker would not accept beside this one. */
static const struct definition *find_duplicate(struct review *review, const struct match *match) {
    const struct definition *fresh = match->fresh;
    if (!fresh->external || definition_is_shared(fresh) ||
        (review->unit->before && version_find(review->unit->before, fresh->key, true)))
        return NULL;
    const struct match_list *same = plan_externals_like(review->plan, match);
    for (size_t i = 0; i < same->count; i++) {
        const struct match *other = same->items[i];
        if (other != match && other->unit->unit->module == review->unit->unit->module &&
            !definition_is_shared(other->fresh) && !is_same_common_symbol(other->fresh, fresh))
            return other->fresh;
    }
    const struct definition *live = match->live && !match->live->removed ? match->live->current : NULL;
    bool stays = live && live->version && live->external && !live->version->unit->gone &&
                 !plan_find(review->plan, live->version->unit);
    return stays && !definition_is_shared(live) && !is_same_common_symbol(live, fresh) ? live : NULL;
}

static void check_duplicates(struct review *review, const struct match *match) {
    const struct definition *duplicate = find_duplicate(review, match);
    if (!duplicate)
        return;
    struct diagnostic *error =
        diagnostic_add(review->diagnostics, DIAGNOSTIC_DUPLICATE_SYMBOL, definition_location(match->fresh),
                       "`%s` is also defined in %s.", match->fresh->name, basename(duplicate->version->unit->file));
    diagnostic_add_note(error, definition_location(duplicate), "The other definition");
    review->is_build_error = true;
}

/* For a function whose signature changes. A caller that gets the declaration from a header is in the plan already. Any
 * other has a declaration of its own, which is now wrong. */
static void check_callers(struct review *review, const struct match *match) {
    struct live_unit_list callers = {0};
    if (match->live->current->external)
        find_referring_units(review->plan->program, match->live, &callers);
    for (size_t i = 0; i < callers.count; i++) {
        const struct live_unit *caller = callers.items[i];
        if (!plan_find(review->plan, caller))
            diagnostic_add(review->diagnostics, DIAGNOSTIC_STALE_CALLER, definition_location(match->fresh),
                           "The parameters or result of `%s` change, but %s would still call it the old way.",
                           match->fresh->name, basename(caller->file));
    }
    list_clear(&callers);
}

static void check_function(struct review *review, struct match *match) {
    struct definition *old = match->live->current;
    const struct match *alias = map_get(&review->entries, match->live->address);
    map_put(&review->entries, match->live->address, match);
    if (!redirect_is_possible(match->live)) {
        diagnostic_add(review->diagnostics, DIAGNOSTIC_NOT_PATCHABLE, definition_location(match->fresh),
                       "`%s` was built without room for a redirection.", match->fresh->name);
    } else if (alias && alias->live != match->live && alias->unit == match->unit &&
               alias->fresh->symbol->address != match->fresh->symbol->address && !definition_is_shared(match->fresh)) {
        diagnostic_add(review->diagnostics, DIAGNOSTIC_FOLDED_FUNCTION, definition_location(match->fresh),
                       "`%s` and `%s` are one function in the running game: one was an alias, or the build merged "
                       "their equal code.",
                       match->fresh->name, alias->fresh->name);
    } else if (old->has_die && match->fresh->has_die &&
               !type_same_layout(types_read(&review->types, &old->die),
                                 types_read(&review->types, &match->fresh->die))) {
        match->signature_changes = true;
        check_callers(review, match);
    }
}

/* Code finds the variables of a custom section between __start_NAME and __stop_NAME, where there is no room for one
 * more. */
static void check_section(struct review *review, const struct match *match) {
    const struct object *object = review->unit->object;
    const struct object_section *section = object_section_of(object, &object->symbols[match->symbol_index]);
    if (section && section->name[0] != '.')
        diagnostic_add(review->diagnostics, DIAGNOSTIC_LINKER_SECTION, definition_location(match->fresh),
                       "`%s` would have to be added to the section `%s`, which the linker has laid out.",
                       match->fresh->name, section->name);
}

static size_t count_same_named(const struct version *version, const char *key) {
    size_t count = 0, length = strcspn(key, "#") + 1;
    for (size_t i = 0; i < version->definitions.count; i++)
        count += strncmp(version->definitions.items[i]->key, key, length) == 0;
    return count;
}

/* Statics of one function that have the same name are told apart only by their order: "f/count#0", "f/count#1". */
static void check_same_named_statics(struct review *review, const struct match *match) {
    const char *key = match->fresh->key;
    if (!match->live || !review->unit->before || !string_ends_with(key, "#0"))
        return;
    size_t before = count_same_named(review->unit->before, key), after = count_same_named(review->unit->after, key);
    if (before && before != after)
        diagnostic_add(review->diagnostics, DIAGNOSTIC_TWIN_STATICS, definition_location(match->fresh),
                       "This function had %zu statics named `%s` and now has %zu. They keep their values by order.",
                       before, match->fresh->name, after);
}

static void note_removals(struct review *review) {
    const struct version *before = review->unit->before;
    for (size_t i = 0; before && i < before->definitions.count; i++) {
        const struct definition *old = before->definitions.items[i];
        if (old->external && old->identity->current == old && !definition_is_shared(old) &&
            !plan_external(review->plan, review->unit->unit->module, old->key, false))
            list_push(&review->unit->removed, old->identity);
    }
}

/* The symbol of an IFUNC has the address of its resolver, and not that of the code that runs. */
static bool refuse_indirect(struct review *review, const struct match *match) {
    if (match->fresh->symbol->type != STT_GNU_IFUNC &&
        !(match->live && match->live->current->symbol->type == STT_GNU_IFUNC))
        return false;
    diagnostic_add(review->diagnostics, DIAGNOSTIC_INDIRECT_FUNCTION, definition_location(match->fresh),
                   "`%s` has several versions, of which the loader chooses one.", match->fresh->name);
    return true;
}

static void check_debug_info(struct review *review) {
    if (review->unit->before && version_has_only_lines(review->unit->before))
        diagnostic_add(review->diagnostics, DIAGNOSTIC_DEBUG_INFO_MISSING,
                       (struct location){.file = review->unit->unit->file},
                       "%s was built with -g1 or -gline-tables-only, which leave out its statics and types.",
                       basename(review->unit->unit->file));
    if (review->unit->before && version_lacks_split_file(review->unit->before))
        diagnostic_add(review->diagnostics, DIAGNOSTIC_DEBUG_INFO_MISSING,
                       (struct location){.file = review->unit->unit->file},
                       "%s was built with -gsplit-dwarf, and its .dwo file is gone, out of date, or unreadable because "
                       "gcc also had -fdebug-types-section. Build without one of those flags.",
                       basename(review->unit->unit->file));
}

static void review_unit(struct review *review) {
    check_debug_info(review);
    check_optimizer(review, review->unit->before);
    check_optimizer(review, review->unit->after);
    note_removals(review);
    diagnostics_merge(review->diagnostics, &review->unit->warnings);
    for (size_t i = 0; i < review->unit->matches.count; i++) {
        struct match *match = review->unit->matches.items[i];
        if (refuse_indirect(review, match))
            continue;
        check_duplicates(review, match);
        check_same_named_statics(review, match);
        assembly_check(review->plan, match, review->diagnostics);
        if (match->fresh->kind != DEFINITION_FUNCTION && match->live) {
            dynamic_check_type(match, &review->types, review->diagnostics);
            dynamic_check_temporaries(match, review->diagnostics);
        }
        if (match->fresh->kind != DEFINITION_FUNCTION && review->unit->before)
            anonymous_data_check(match, &review->types, review->diagnostics);
        if (match->fresh->kind == DEFINITION_FUNCTION && match_is_bound(match))
            check_function(review, match);
        else if (match->fresh->kind != DEFINITION_FUNCTION && !match_is_bound(match))
            check_section(review, match);
    }
}

bool plan_review(struct plan *plan, bool *is_build_error, struct diagnostic_list *diagnostics) {
    struct diagnostic_list found = {0};
    struct review review = {.plan = plan, .diagnostics = &found};
    bool good = true;
    for (size_t i = 0; i < plan->units.count; i++) {
        review.unit = plan->units.items[i];
        review_unit(&review);
        if (diagnostics_have_error(&found)) {
            review.unit->caused_error = true;
            good = false;
        }
        diagnostics_merge(diagnostics, &found);
        list_deinit(&found, diagnostic_destroy);
    }
    types_deinit(&review.types);
    map_clear(&review.entries);
    *is_build_error = review.is_build_error;
    return good;
}
