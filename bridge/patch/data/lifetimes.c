/* A static inside a function has a guard variable, which says that it has been constructed. It has one only if its
 * class needs code to be constructed, and an edit may change that. exit() holds a handler for each variable with a
 * destructor. That is the destructor itself, with an argument that the migration rewrites. For an array it is a
 * function that the compiler has written, with the array's address in its code. */
#include "patch/data/lifetimes.h"

#include "base/memory.h"
#include "binary/arch/arch.h"
#include "binary/program/program.h"
#include "patch/code/cpp/guards.h"
#include "patch/code/references.h"
#include "patch/code/relocation_target.h"

#include <stdlib.h>
#include <string.h>

/* ---- Guards ---- */

static const struct identity *find_live_guard(struct program *program, const struct identity *variable) {
    const struct definition *current = variable->current;
    if (!string_starts_with(current->key, "_ZZ"))
        return NULL;
    char *key = string_format("_ZGV%s", current->key + strlen("_Z"));
    const struct definition *own = current->version ? version_find(current->version, key, current->external) : NULL;
    const struct identity *guard = own                 ? own->identity
                                   : current->external ? program_external(program, variable->module, key)
                                                       : NULL;
    free(key);
    return guard;
}

static bool keeps_its_class(const struct conversion *conversion) {
    while (conversion->wire.kind == WIRE_TYPE_ARRAY)
        conversion = conversion->target;
    return conversion->old->kind == TYPE_STRUCT && conversion->wire.old.id == conversion->wire.new.id;
}

static void carry_guard(struct program *program, struct root *root, const struct target_memory *memory,
                        struct commit *commit) {
    const struct identity *old = find_live_guard(program, root->identity);
    const struct match *new = string_starts_with(root->match->fresh->key, "_ZZ") ? match_guard_of(root->match) : NULL;
    uint64_t thread_pointer = root->wire.address - root->identity->address; /* 0 unless it is a thread-local */
    unsigned char is_constructed = 1;
    if (old)
        target_read(memory, thread_pointer + old->address, &is_constructed, 1);
    root->wire.unconstructed = !is_constructed;
    if (new && !old && keeps_its_class(root->conversion))
        commit_write(commit, thread_pointer + (new->live ? new->live->address : new->fresh->address), &is_constructed,
                     1);
}

/* ---- Exit handlers ---- */

/* Counts the image's functions that may be the one to destroy the array, and tells where one is. */
static size_t find_array_destructors(const struct identity *array, uint64_t *address) {
    size_t count, found = 0;
    const struct symbol *symbols = image_symbols(array->home, &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        uint64_t start = array->home->bias + symbol->address;
        if ((string_starts_with(symbol->name, "__tcf_") ||
             string_starts_with(symbol->name, "__cxx_global_array_dtor")) &&
            code_refers_to(array->home, start, start + symbol->size, array)) {
            *address = start;
            found++;
        }
    }
    return found;
}

static bool carry_array(const struct root *root, struct commit *commit) {
    struct definition *fresh = root->match->fresh;
    struct identity moved = {.address = fresh->address, .home = fresh->image, .current = fresh};
    uint64_t old = 0, new = 0;
    if (find_array_destructors(root->identity, &old) > 1 || (old && find_array_destructors(&moved, &new) > 1))
        return false;
    if (new)
        commit_write_code(commit, arch_far_jump(old, new));
    else if (old)
        commit_write_code(commit, arch_return_at_once(image_memory(root->identity->home), old));
    return true;
}

/* If a class loses its destructor, exit() would still call the old one on the new layout. So that is made to return at
 * once. */
static void retire_if_needless(struct changes *changes, struct definition *function, struct commit *commit) {
    if (function->kind != DEFINITION_FUNCTION || !function->has_die || function->name[0] != '~')
        return;
    const struct type *signature = types_read(&changes->layouts->catalogs.types, &function->die);
    struct type *type = signature->member_count ? signature->members[0].type->target : NULL;
    if (!type || !type->cpp.is_nontrivial || changes_after(changes, type)->cpp.is_nontrivial)
        return;
    commit_write_code(commit, arch_return_at_once(image_memory(function->identity->home), function->identity->address));
}

static void retire_destructors(struct changes *changes, struct commit *commit) {
    for (size_t i = 0; i < changes->plan->units.count; i++) {
        const struct version *before = changes->plan->units.items[i]->before;
        for (size_t j = 0; before && j < before->definitions.count; j++)
            retire_if_needless(changes, before->definitions.items[j], commit);
    }
}

bool lifetimes_carry_over(struct roots *roots, const struct target_memory *memory, struct commit *commit,
                          struct diagnostic_list *diagnostics) {
    struct changes *changes = roots->conversions->changes;
    struct root *all = roots->all.items;
    for (struct root *root = all; root < all + roots->all.count; root++) {
        if (!root_is_rebuilt(root))
            continue;
        carry_guard(changes->plan->program, root, memory, commit);
        if (root->match->moves && root->conversion->old->kind == TYPE_ARRAY &&
            root->conversion->old->cpp.is_nontrivial && root->wire.kind == WIRE_ROOT_STATIC &&
            !carry_array(root, commit)) {
            diagnostic_add(diagnostics, DIAGNOSTIC_LAYOUT_OF_CLASS, definition_location(root->match->fresh),
                           "The array %s has to move, but the code that destroys it at the end can't be told from "
                           "its neighbour's.",
                           root->name);
            return false;
        }
    }
    retire_destructors(changes, commit);
    return true;
}
