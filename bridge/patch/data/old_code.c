/* A stored lambda that has no successor keeps its old code, and so does a coroutine once it has started. Whether the
 * game has any shows in its memory: a std::function holds the address of its manager, and a coroutine's frame that of
 * the function which resumes it. The manager also gives away an object that can't be converted where it is. */
#include "patch/data/old_code.h"

#include "base/memory.h"
#include "patch/code/references.h"
#include "patch/data/erased.h"
#include "patch/data/leftovers.h"
#include "patch/data/orphans.h"

#include <stdlib.h>

/* The changed type that a pointer leads to, through any number of stars, or null. */
static const struct pair *changed_target(const struct pair *pair) {
    for (int step = 0; pair && step < TYPE_DEPTH_LIMIT; step++, pair = pair->target)
        if (pair_is_changed(pair))
            return pair;
    return NULL;
}

const struct pair *old_code_change_seen_by(struct roots *roots, const struct live_unit *unit) {
    const struct changes *changes = roots->pairs->changes;
    for (size_t i = 0; i < changes->changed.count; i++) {
        const struct change *change = changes->changed.items[i];
        if (change->entry->in_library || !changes_may_reach(changes, change, unit))
            continue;
        const struct pair *pair = pairs_get(roots->pairs, change->old, change->new);
        if (pair_is_changed(pair) || type_same_layout(pair->old, pair->new))
            return pair;
    }
    for (size_t i = 0; i < roots->statics.count; i++) {
        const struct root *root = roots->statics.items[i];
        if (root->match && !root->match->moves && changes_between(root->pair->old, root->pair->new) &&
            (root->match->fresh->external || root->match->fresh->version->unit == unit) && changed_target(root->pair))
            return changed_target(root->pair);
    }
    return NULL;
}

static void add(struct old_code_list *all, struct old_code code) {
    list_push(all, memory_copy(&code, sizeof code));
}

static void weigh_erased(struct roots *roots, struct erased *erased, struct old_code_list *all) {
    const struct pair *own = pairs_get_erased(roots->pairs, erased->type);
    const char *holder = erased->is_in_any ? "std::any" : "std::function";
    struct old_code code = {.address = erased->manager};
    if (pair_is_changed(own) && (erased->is_inside || erased->is_outdated || erased->changes_place)) {
        char *name = erased_is_lambda(erased->type) ? string_copy("lambda") : type_describe(erased->type);
        code.cause = own;
        code.text = string_format("a %s with a %s in it, which can't be converted there", holder, name);
        free(name);
    } else if (erased->is_outdated && !erased->is_in_any && erased->type->kind == TYPE_STRUCT) {
        code.cause = old_code_change_seen_by(roots, erased->definition->version->unit);
        code.text = code.cause ? string_copy("a std::function that keeps its old code") : NULL;
    }
    if (!code.cause)
        return;
    struct sources *sources = roots->pairs->changes->fresh.sources;
    code.location = erased->type->die.addr ? location_of_die(sources, &erased->type->die) : (struct location){0};
    add(all, code);
}

const struct pair *old_code_moved_variable(const struct roots *roots, struct image *image, uint64_t start,
                                           uint64_t end) {
    for (size_t i = 0; i < roots->statics.count; i++) {
        const struct root *root = roots->statics.items[i];
        if (root->match && root->match->moves && code_refers_to(image, start, end, root->identity))
            return root->pair;
    }
    return NULL;
}

/* g++ calls the function that resumes one NAME.actor, and clang NAME.resume. */
static void weigh_coroutines(struct roots *roots, struct image *image, struct old_code_list *all) {
    size_t count;
    const struct symbol *symbols = image_symbols(image, &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        if (symbol->type != STT_FUNC ||
            !(string_ends_with(symbol->name, ".actor") || string_ends_with(symbol->name, ".resume")))
            continue;
        uint64_t start = image->bias + symbol->address;
        const struct live_unit *unit = program_unit_at(roots->pairs->changes->plan->program, start);
        const struct pair *cause = unit ? old_code_change_seen_by(roots, unit) : NULL;
        cause = cause ? cause : old_code_moved_variable(roots, image, start, start + symbol->size);
        if (cause)
            add(all, (struct old_code){.address = start,
                                       .cause = cause,
                                       .text = string_copy("an unfinished coroutine, which keeps its old code"),
                                       .location = location_of_address(image, start)});
    }
}

void old_code_find(struct roots *roots, struct old_code_list *all) {
    const struct image_list *images = &roots->pairs->changes->plan->program->images;
    for (size_t i = 0; i < roots->pairs->erased.count; i++)
        weigh_erased(roots, roots->pairs->erased.items[i], all);
    for (size_t i = 0; i < images->count; i++)
        if (images->items[i]->dwarf)
            weigh_coroutines(roots, images->items[i], all);
    leftovers_find(roots, all);
    orphans_find(roots, all);
}

void old_code_destroy(struct old_code *code) {
    free(code->text);
    free(code);
}
