/* A function can get at an object only through its parameters and locals, the variables that it names, and the
 * functions that it calls. It depends on a change if the type of any of those leads to a changed type. What it names
 * shows in its machine code, where every reference is a whole address. */
#include "patch/data/snippet_layouts.h"

#include "base/memory.h"
#include "binary/arch/arch.h"
#include "binary/dwarf/location.h"
#include "binary/elf/slots.h"
#include "binary/program/program.h"

#include <dwarf.h>

struct search {
    struct roots *roots;
    struct catalogs catalogs;
    struct conversion_map changed; /* by the key of a changed type */
    const struct version *snippet;
    const struct conversion *known; /* a changed type that the snippet describes, and so may cast a void * to */
    struct number_set seen;         /* types and functions */
};

static bool is_first_visit(struct search *search, const void *item) {
    bool is_first = !set_contains(&search->seen, (uintptr_t)item);
    set_add(&search->seen, (uintptr_t)item);
    return is_first;
}

static const struct conversion *search_type(struct search *search, struct type *type) {
    if (!type || !is_first_visit(search, type))
        return NULL;
    if (type->kind == TYPE_POINTER && type->target->kind == TYPE_VOID)
        return search->known;
    const struct catalog_entry *entry = catalogs_entry(&search->catalogs, type);
    const struct conversion *cause = entry ? map_get(&search->changed, entry->key) : NULL;
    cause = cause ? cause : search_type(search, type->target);
    for (size_t i = 0; !cause && i < type->member_count; i++)
        cause = search_type(search, type->members[i].type);
    return cause;
}

static const struct conversion *search_locals(struct search *search, Dwarf_Die *scope) {
    const struct conversion *cause = NULL;
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end && !cause; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_variable)
            cause = search_type(search, types_of(&search->catalogs.types, &child));
        else if (dwarf_tag(&child) == DW_TAG_lexical_block)
            cause = search_locals(search, &child);
    }
    return cause;
}

static const struct conversion *search_function(struct search *search, struct definition *function);

static const struct conversion *search_reference(struct search *search, uint64_t address) {
    struct definition *function = program_function_at(search->roots->conversions->changes->plan->program, address);
    if (function)
        return search_function(search, function);
    for (size_t i = 0; i < search->roots->statics.count; i++) {
        struct root *root = search->roots->statics.items[i];
        if (address - root->identity->address < root->identity->current->size)
            return root->match && root->match->moves
                       ? root->conversion
                       : search_type(search, types_of(&search->catalogs.types, &root->die));
    }
    for (size_t i = 0; i < search->snippet->definitions.count; i++) {
        struct definition *own = search->snippet->definitions.items[i];
        if (own->has_die && address - own->address < own->size)
            return search_type(search, types_of(&search->catalogs.types, &own->die));
    }
    return NULL;
}

static const struct conversion *search_code(struct search *search, const struct definition *function) {
    const uint8_t *code = image_bytes(function->image, function->address, function->size);
    const struct conversion *cause = NULL;
    for (uint64_t at = 0; code && !cause && at < function->size; at++) {
        struct instruction load;
        if (arch_decode(&load, code + at, function->size - at, function->address + at) &&
            load.immediate_size == sizeof(uint64_t))
            cause = search_reference(
                search, image_pointer(function->image, load.address + load.size - load.immediate_size).value);
    }
    return cause;
}

/* Of the game's own functions only the signature counts, since the edit replaces their code. */
static const struct conversion *search_function(struct search *search, struct definition *function) {
    if (!function->has_die || !is_first_visit(search, function))
        return NULL;
    const struct conversion *cause = search_type(search, types_read(&search->catalogs.types, &function->die));
    if (cause || function->version != search->snippet)
        return cause;
    cause = search_locals(search, &function->die);
    return cause ? cause : search_code(search, function);
}

bool snippet_has_callback(const struct version *snippet, const struct definition *function) {
    return function->kind == DEFINITION_FUNCTION && !string_equal(function->name, "snippet") &&
           string_equal(location_of_address(function->image, function->address + function->size - 1).file,
                        snippet->unit->file);
}

static void list_changed_types(struct search *search, struct version *snippet) {
    struct conversions *conversions = search->roots->conversions;
    for (size_t i = 0; i < conversions->changes->changed.count; i++) {
        const struct change *change = conversions->changes->changed.items[i];
        struct conversion *conversion =
            change->entry->in_library ? NULL : conversions_get(conversions, change->old, change->new);
        if (conversion && (conversion_is_changed(conversion) || type_same_layout(conversion->old, conversion->new)))
            map_put(&search->changed, change->entry->key, conversion);
    }
    const struct entry_list *entries = &catalogs_get(&search->catalogs, &snippet->die)->entries;
    for (size_t i = 0; !search->known && i < entries->count; i++)
        search->known = map_get(&search->changed, entries->items[i]->key);
    search->snippet = snippet;
}

const struct conversion *snippet_find_layout(struct roots *roots, struct version *snippet,
                                             const struct definition **callback) {
    struct search search = {.roots = roots, .catalogs.sources = roots->conversions->changes->plan->program->sources};
    const struct conversion *layout = NULL;
    for (size_t i = 0; !layout && i < snippet->definitions.count; i++) {
        struct definition *function = snippet->definitions.items[i];
        if (!snippet_has_callback(snippet, function))
            continue;
        if (!search.snippet)
            list_changed_types(&search, snippet);
        if ((layout = search_function(&search, function)))
            *callback = function;
    }
    map_clear(&search.changed);
    set_clear(&search.seen);
    catalogs_deinit(&search.catalogs);
    return layout;
}
