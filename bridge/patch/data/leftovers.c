/* A function can get at an object only through its parameters and locals, the variables that it names, and the
 * functions that it calls. It depends on a change if the type of any of those leads to a changed one. What it names
 * shows in its code, where every reference is a whole address. */
#include "patch/data/leftovers.h"

#include "base/memory.h"
#include "binary/arch/arch.h"
#include "binary/version.h"
#include "patch/code/references.h"
#include "patch/data/old_code.h"

#include <dwarf.h>

struct search {
    struct roots *roots;
    struct catalogs catalogs;
    struct pair_map changed; /* a changed type's key -> its pair */
    const struct version *snippet;
    const struct pair *known; /* a changed type that the snippet describes, and so may cast a void * to */
    struct number_set seen;   /* types and functions */
};

static bool is_first_visit(struct search *search, const void *item) {
    bool is_first = !set_contains(&search->seen, (uintptr_t)item);
    set_add(&search->seen, (uintptr_t)item);
    return is_first;
}

static const struct pair *weigh_type(struct search *search, struct type *type) {
    if (!type || !is_first_visit(search, type))
        return NULL;
    if (type->kind == TYPE_POINTER && type->target->kind == TYPE_VOID)
        return search->known;
    const struct catalog_entry *entry = catalogs_entry(&search->catalogs, type);
    const struct pair *cause = entry ? map_get(&search->changed, entry->key) : NULL;
    cause = cause ? cause : weigh_type(search, type->target);
    for (size_t i = 0; !cause && i < type->member_count; i++)
        cause = weigh_type(search, type->members[i].type);
    return cause;
}

static const struct pair *weigh_locals(struct search *search, Dwarf_Die *scope) {
    const struct pair *cause = NULL;
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end && !cause; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_variable)
            cause = weigh_type(search, types_of(&search->catalogs.types, &child));
        else if (dwarf_tag(&child) == DW_TAG_lexical_block)
            cause = weigh_locals(search, &child);
    }
    return cause;
}

static const struct pair *weigh_function(struct search *search, struct definition *function);

static const struct pair *weigh_reference(struct search *search, uint64_t address) {
    struct definition *function = program_function_at(search->roots->pairs->changes->plan->program, address);
    if (function)
        return weigh_function(search, function);
    for (size_t i = 0; i < search->roots->statics.count; i++) {
        struct root *root = search->roots->statics.items[i];
        if (address - root->identity->address < root->identity->current->size)
            return root->match && root->match->moves
                       ? root->pair
                       : weigh_type(search, types_of(&search->catalogs.types, &root->die));
    }
    for (size_t i = 0; i < search->snippet->definitions.count; i++) {
        struct definition *own = search->snippet->definitions.items[i];
        if (own->has_die && address - own->address < own->size)
            return weigh_type(search, types_of(&search->catalogs.types, &own->die));
    }
    return NULL;
}

static const struct pair *weigh_code(struct search *search, const struct definition *function) {
    const uint8_t *code = image_bytes(function->image, function->address, function->size);
    const struct pair *cause = NULL;
    for (uint64_t at = 0; code && !cause && at < function->size; at++) {
        struct instruction load;
        if (arch_decode(&load, code + at, function->size - at, function->address + at) &&
            load.immediate_size == sizeof(uint64_t))
            cause = weigh_reference(
                search, image_pointer(function->image, load.address + load.size - load.immediate_size).value);
    }
    return cause;
}

/* Of the game's functions only the signature counts: their code follows the edit. */
static const struct pair *weigh_function(struct search *search, struct definition *function) {
    if (!function->has_die || !is_first_visit(search, function))
        return NULL;
    const struct pair *cause = weigh_type(search, types_read(&search->catalogs.types, &function->die));
    if (cause || function->version != search->snippet)
        return cause;
    cause = weigh_locals(search, &function->die);
    return cause ? cause : weigh_code(search, function);
}

static bool is_callback(const struct version *snippet, const struct definition *function) {
    return function->kind == DEFINITION_FUNCTION && !string_equal(function->name, "snippet") &&
           string_equal(location_of_address(function->image, function->address + function->size - 1).file,
                        snippet->unit->file);
}

static void begin_snippet(struct search *search, struct version *snippet) {
    const struct entry_list *entries = &catalogs_get(&search->catalogs, &snippet->die)->entries;
    search->snippet = snippet;
    search->known = NULL;
    set_clear(&search->seen);
    for (size_t i = 0; !search->known && i < entries->count; i++)
        search->known = map_get(&search->changed, entries->items[i]->key);
}

static bool find_caller(const struct version *snippet, const struct match *callee, struct old_code *code) {
    for (size_t i = 0; i < snippet->definitions.count; i++) {
        const struct definition *function = snippet->definitions.items[i];
        if (is_callback(snippet, function) &&
            code_refers_to(function->image, function->address, function->address + function->size, callee->live)) {
            *code = (struct old_code){.callee = callee->fresh, .location = definition_location(function)};
            return true;
        }
    }
    return false;
}

static bool find_stale_call(const struct plan *plan, const struct version *snippet, struct old_code *code) {
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct match_list *matches = &plan->units.items[i]->matches;
        for (size_t j = 0; j < matches->count; j++)
            if (matches->items[j]->signature_changes && find_caller(snippet, matches->items[j], code))
                return true;
    }
    return false;
}

bool leftovers_have_stale_call(const struct plan *plan) {
    for (size_t i = 0; i < plan->program->guests.count; i++)
        if (find_stale_call(plan, plan->program->guests.items[i], &(struct old_code){0}))
            return true;
    return false;
}

/* The address that the game holds may be that of a thunk or of a std::function's manager, so all count. */
static void weigh_snippet(struct search *search, struct version *snippet, struct old_code_list *all) {
    struct old_code code = {0};
    for (size_t i = 0; !code.cause && i < snippet->definitions.count; i++) {
        struct definition *function = snippet->definitions.items[i];
        if (!is_callback(snippet, function))
            continue;
        if (search->snippet != snippet)
            begin_snippet(search, snippet);
        code.cause = weigh_function(search, function);
        code.location = definition_location(function);
    }
    if (!code.cause && !find_stale_call(search->roots->pairs->changes->plan, snippet, &code))
        return;
    for (size_t i = 0; i < snippet->definitions.count; i++) {
        const struct definition *function = snippet->definitions.items[i];
        if (function->kind != DEFINITION_FUNCTION)
            continue;
        code.address = function->address;
        code.text = string_format("a snippet's callback, which %s and has to be taken out first",
                                  code.cause ? "knows the old layout" : "would call it the old way");
        list_push(all, memory_copy(&code, sizeof code));
    }
}

void leftovers_find(struct roots *roots, struct old_code_list *all) {
    const struct changes *changes = roots->pairs->changes;
    const struct program *program = changes->plan->program;
    struct search search = {.roots = roots, .catalogs.sources = program->sources};
    for (size_t i = 0; program->guests.count && i < changes->changed.count; i++) {
        const struct change *change = changes->changed.items[i];
        struct pair *pair = change->entry->in_library ? NULL : pairs_get(roots->pairs, change->old, change->new);
        if (pair && (pair_is_changed(pair) || type_same_layout(pair->old, pair->new)))
            map_put(&search.changed, change->entry->key, pair);
    }
    for (size_t i = 0; i < program->guests.count; i++)
        weigh_snippet(&search, program->guests.items[i], all);
    map_clear(&search.changed);
    set_clear(&search.seen);
    catalogs_deinit(&search.catalogs);
}
