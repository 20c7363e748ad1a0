/* Compilers number lambdas in order, and the number is in the symbol of the lambda, of its statics and of each template
 * instantiated on it, such as std::function's handlers. One inserted lambda would hand all those names to their
 * neighbours. So before anything is matched by name, each lambda gets the number of its partner in the running code,
 * and one that has none gets a number that was never used. */
#include "patch/code/lambdas/lambdas.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "binary/program/version.h"
#include "patch/code/lambdas/closure_names.h"
#include "patch/code/lambdas/closure_pairs.h"
#include "patch/code/lambdas/closure_texts.h"
#include "patch/code/lambdas/closures.h"
#include "patch/code/object_editor.h"
#include "patch/code/source_tokens.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    NUMBERS_PER_GENERATION = 1000
};

struct numbering {
    const struct plan *plan;
    struct planned_unit *unit;
    struct closure_list olds, news;
    struct number_map chosen; /* a new closure's name -> the number that it is to have, plus 1 */
    bool changes;
};

static unsigned long number_of(void *user, const char *name, unsigned long number) {
    uint64_t chosen = map_get(&((struct numbering *)user)->chosen, name);
    return chosen ? chosen - 1 : number;
}

static void select_scope(const struct closure_list *closures, const char *scope, struct closure_list *selected) {
    for (size_t i = 0; i < closures->count; i++)
        if (string_equal(closures->items[i]->scope, scope))
            list_push(selected, closures->items[i]);
}

/* What the game has under the symbol that mentions the closure, if the closure kept its number. Null if nothing. */
static const struct identity *find_live_user(struct numbering *numbering, const struct closure *closure) {
    struct definition renamed = *closure->mentioned_by;
    renamed.key = closure_renumber_symbol(renamed.symbol->name, number_of, numbering);
    const struct identity *live =
        renamed.key ? program_identity(numbering->plan->program, numbering->unit->unit, &renamed) : NULL;
    free(renamed.key);
    return live;
}

/* The lambdas of an inline function that is new to this unit may be live in another unit, whose closures are then added
 * to the old ones. Returns whether the game has one of the closures' names already. */
static bool read_other_units(struct numbering *numbering, const struct closure_list *news) {
    for (size_t i = 0; i < news->count; i++) {
        const struct identity *live = find_live_user(numbering, news->items[i]);
        if (!live)
            continue;
        const struct version *version = live->current->version;
        size_t own = numbering->olds.count;
        if (version && version->unit != numbering->unit->unit)
            closures_read(numbering->plan, program_version(numbering->plan->program, version->unit), &numbering->olds);
        for (; own < numbering->olds.count; own++)
            numbering->olds.items[own]->may_be_stored = false; /* that is the other unit's concern */
        return version != NULL;
    }
    return false;
}

/* A lambda in a library's header is never edited. But clang counts `$_N` through the unit, so that may shift.
 */
static bool is_from_library(const struct plan *plan, const struct closure *closure) {
    return closure->type.addr && closure->form[0] == '{' &&
           !plan_source_at(plan, (struct location){.file = closure->location.file}, plan->generation);
}

static void settle_scope(struct numbering *numbering, const char *scope) {
    struct closure_list olds = {0}, news = {0};
    char *old_scope = closure_renumber_name(scope, number_of, numbering);
    select_scope(&numbering->news, scope, &news);
    select_scope(&numbering->olds, old_scope, &olds);
    bool is_taken = olds.count || read_other_units(numbering, &news);
    if (!olds.count)
        select_scope(&numbering->olds, old_scope, &olds);
    closures_pair(numbering->plan, &olds, &news, &numbering->unit->warnings);
    for (size_t i = 0; i < news.count; i++) {
        struct closure *fresh = news.items[i];
        unsigned long unused = (unsigned long)numbering->plan->generation * NUMBERS_PER_GENERATION + fresh->number;
        bool keeps = !is_taken || is_from_library(numbering->plan, fresh);
        unsigned long number = keeps ? fresh->number : fresh->partner ? fresh->partner->number : unused;
        map_put(&numbering->chosen, fresh->name, (uint64_t)number + 1);
        numbering->changes |= number != fresh->number;
    }
    list_clear(&olds);
    list_clear(&news);
    free(old_scope);
}

/* A lambda's name is a part of the names of those inside it, so the shortest scope comes first. */
static const struct closure *find_unsettled(const struct numbering *numbering) {
    const struct closure_list *closures = &numbering->news;
    const struct closure *found = NULL;
    for (size_t i = 0; i < closures->count; i++) {
        const struct closure *closure = closures->items[i];
        if (!map_get(&numbering->chosen, closure->name) && (!found || strlen(closure->scope) < strlen(found->scope)))
            found = closure;
    }
    return found;
}

static void warn_of_stale_copies(struct numbering *numbering, const struct closure *old) {
    const struct closure *successor = NULL;
    for (size_t i = 0; i < numbering->news.count && !successor; i++) {
        const struct closure *fresh = numbering->news.items[i];
        if (!fresh->partner && fresh->body && string_equal(fresh->scope, old->scope) &&
            string_equal(fresh->context, old->context))
            successor = fresh;
    }
    struct location location = successor ? successor->location : old->location;
    int length = (int)strlen(old->scope) - 2;
    diagnostic_add(&numbering->unit->warnings, DIAGNOSTIC_STALE_LAMBDA,
                   location.file ? location : (struct location){.file = numbering->unit->unit->file},
                   "A lambda in `%.*s` %s. Copies that the game has stored keep their old code.",
                   length > 0 ? length : 2, length > 0 ? old->scope : "::",
                   successor ? "has other captures or parameters now, or can't be told from its neighbours"
                             : "is gone, or has changed beyond recognition");
}

static void rename_symbols(struct numbering *numbering, struct buffer *renamed) {
    const struct object *object = numbering->unit->object;
    struct object_editor editor;
    object_editor_init(&editor, object);
    for (size_t i = 0; i < object->symbol_count; i++) {
        const char *symbol = object_symbol_name(object, &object->symbols[i]);
        if (!closure_may_be_in(symbol))
            continue;
        char *name = closure_renumber_symbol(symbol, number_of, numbering);
        /* A symbol that can't be demangled gets a dot in its name. It is then matched with nothing, and belongs to this
         * generation alone. */
        if (!name && object->symbols[i].st_shndx != SHN_UNDEF)
            name = string_format("%s.%u", symbol, numbering->plan->generation);
        if (name)
            object_editor_rename(&editor, i, name);
        free(name);
    }
    object_editor_finish(&editor, renamed);
}

bool lambdas_renumber(const struct plan *plan, struct planned_unit *unit, struct buffer *renamed) {
    assert(!unit->matches.count);
    struct numbering numbering = {.plan = plan, .unit = unit};
    closures_read(plan, unit->before, &numbering.olds);
    closures_read(plan, unit->after, &numbering.news);
    for (const struct closure *next; (next = find_unsettled(&numbering));)
        settle_scope(&numbering, next->scope);
    for (size_t i = 0; i < numbering.olds.count; i++) {
        const struct closure *old = numbering.olds.items[i];
        if (!old->partner && old->may_be_stored && !is_from_library(plan, old))
            warn_of_stale_copies(&numbering, old);
    }
    if (numbering.changes)
        rename_symbols(&numbering, renamed);
    map_clear(&numbering.chosen);
    list_deinit(&numbering.olds, closure_destroy);
    list_deinit(&numbering.news, closure_destroy);
    return numbering.changes;
}

bool lambdas_are_in_edit(const struct plan *plan, struct live_unit *unit, const char *file, const char *text) {
    struct closure_list closures = {0};
    bool found = false;
    closures_read(plan, program_version(plan->program, unit), &closures);
    for (size_t i = 0; i < closures.count && !found; i++) {
        const struct closure *closure = closures.items[i];
        found = string_equal(closure->location.file, file) && closure_is_in_edit(plan, closure, text);
    }
    list_deinit(&closures, closure_destroy);
    return found;
}
