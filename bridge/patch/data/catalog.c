#include "patch/data/catalog.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "binary/dwarf/die.h"
#include "binary/dwarf/location.h"
#include "binary/dwarf/type_units.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct scope_name {
    const char *name;
    const struct scope_name *outer;
    unsigned depth;
    bool in_library;
};

static bool is_keyed(int tag) {
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type;
}

static void write_key(struct buffer *key, const struct scope_name *scope) {
    if (scope->outer->name) {
        write_key(key, scope->outer);
        buffer_append(key, "::", 2);
    }
    buffer_append(key, scope->name, strlen(scope->name));
}

static struct catalog_entry *add_entry(struct catalog *catalog, Dwarf_Die *die, const struct scope_name *name) {
    struct buffer key = {0};
    write_key(&key, name);
    struct catalog_entry *entry = memory_alloc(sizeof *entry);
    entry->is_declaration = dwarf_hasattr(die, DW_AT_declaration) || dwarf_hasattr(die, DW_AT_signature);
    while (!entry->is_declaration && map_get(&catalog->by_key, key.bytes))
        buffer_append(&key, "'", 1);
    entry->key = buffer_release(&key);
    entry->die = *die;
    entry->catalog = catalog;
    entry->in_library = name->in_library;
    map_put(&catalog->owner->by_die, (uintptr_t)die->addr, entry);
    list_push(entry->is_declaration ? &catalog->declarations : &catalog->entries, entry);
    if (!entry->is_declaration)
        map_put(&catalog->by_key, entry->key, entry);
    return entry;
}

/* A variable inside a template may have any lambda's type, so only a variable in the type's own file may name it. */
static bool is_in_same_file(struct sources *sources, Dwarf_Die *a, Dwarf_Die *b) {
    const char *first = location_of_die(sources, a).file, *second = location_of_die(sources, b).file;
    return !first || !second || string_equal(first, second);
}

/* Finds the unnamed type that a typedef, variable or member is declared with, also through arrays and pointers. */
static bool find_unnamed(struct sources *sources, Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    *type = *die;
    for (int step = 0; step < TYPE_DEPTH_LIMIT; step++) {
        if (!dwarf_formref_die(dwarf_attr(type, DW_AT_type, &attribute), type))
            return false;
        if (dwarf_attr(type, DW_AT_signature, &attribute))
            dwarf_formref_die(&attribute, type);
        int tag = dwarf_tag(type);
        if (is_keyed(tag) && die_is_in_type_unit(type))
            return !dwarf_diename(type);
        if (is_keyed(tag))
            return !dwarf_diename(type) && is_in_same_file(sources, die, type);
        if (tag == DW_TAG_typedef || tag == DW_TAG_base_type || tag == DW_TAG_subroutine_type)
            return false;
    }
    return false;
}

static bool is_library_namespace(const char *name) {
    return string_equal(name, "std") || string_starts_with(name, "__");
}

/* The type of a coroutine's frame stays with the code that made it, so it is never converted. The names are those of
 * g++, clang 19 and clang 14. */
static bool is_coroutine_frame(const char *name) {
    return name && (string_ends_with(name, ".Frame") || string_ends_with(name, ".coro_frame_ty") ||
                    string_equal(name, "__coro_frame_ty"));
}

static void index_scope(struct catalog *catalog, Dwarf_Die *parent, const struct scope_name *scope);

/* In a type unit, gcc declares a type within its scopes, and then defines it outside them. */
static void take_declared_name(const struct catalog *catalog, Dwarf_Die *die, struct scope_name *name) {
    Dwarf_Attribute attribute;
    Dwarf_Die declaration;
    if (!dwarf_formref_die(dwarf_attr(die, DW_AT_specification, &attribute), &declaration))
        return;
    const struct catalog_entry *declared = map_get(&catalog->owner->by_die, (uintptr_t)declaration.addr);
    if (declared && die_is_in_type_unit(die)) {
        name->name = declared->key;
        name->in_library = declared->in_library;
    }
}

static void note_atomic(struct catalog *catalog, Dwarf_Die *die) {
    const char *producer = die_string(&catalog->unit, DW_AT_producer);
    if (producer && !string_starts_with(producer, "GNU "))
        list_push(&catalog->owner->atomics, memory_copy(die, sizeof *die));
}

/* A local that holds a lambda is constructed again when the captures change, and is never converted. */
static bool is_local_closure(Dwarf_Die *variable, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    Dwarf_Op *location;
    Dwarf_Die member;
    size_t length;
    if (!dwarf_attr(variable, DW_AT_location, &attribute) || dwarf_getlocation(&attribute, &location, &length) != 0 ||
        !length || (location->atom != DW_OP_fbreg && (location->atom < DW_OP_breg0 || location->atom > DW_OP_breg31)))
        return false;
    for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member))
        if (dwarf_tag(&member) == DW_TAG_subprogram && dwarf_diename(&member) &&
            string_starts_with(dwarf_diename(&member), "operator()"))
            return true;
    return false;
}

static void index_die(struct catalog *catalog, Dwarf_Die *die, const struct scope_name *scope) {
    int tag = dwarf_tag(die);
    bool names_its_type = tag == DW_TAG_typedef || tag == DW_TAG_variable || tag == DW_TAG_member;
    bool is_function = tag == DW_TAG_subprogram && !dwarf_hasattr(die, DW_AT_declaration);
    Dwarf_Die type = *die;
    if (tag == DW_TAG_atomic_type)
        note_atomic(catalog, die);
    if (names_its_type ? !find_unnamed(catalog->owner->sources, die, &type)
                       : !is_keyed(tag) && !is_function && tag != DW_TAG_namespace && tag != DW_TAG_lexical_block)
        return;
    struct scope_name inner = {dwarf_diename(die), scope, scope->depth + 1, scope->in_library};
    if (is_coroutine_frame(inner.name) || (tag == DW_TAG_variable && is_local_closure(die, &type)))
        return;
    if (is_keyed(tag))
        take_declared_name(catalog, die, &inner);
    if (names_its_type || is_keyed(tag)) {
        if ((!inner.name && !names_its_type) || map_get(&catalog->owner->by_die, (uintptr_t)type.addr))
            return;
        inner.name = inner.name ? inner.name : "(unnamed)";
        add_entry(catalog, &type, &inner)->is_named_by_typedef = tag == DW_TAG_typedef;
    }
    if (!inner.name)
        inner = (struct scope_name){scope->name, scope->outer, inner.depth, inner.in_library};
    else if (tag == DW_TAG_namespace)
        inner.in_library |= is_library_namespace(inner.name);
    if (dwarf_tag(&type) != DW_TAG_enumeration_type)
        index_scope(catalog, &type, &inner);
}

static void index_scope(struct catalog *catalog, Dwarf_Die *parent, const struct scope_name *scope) {
    Dwarf_Die child;
    for (int end = scope->depth > TYPE_DEPTH_LIMIT || dwarf_child(parent, &child); !end;
         end = dwarf_siblingof(&child, &child))
        index_die(catalog, &child, scope);
}

/* A type has one entry, so a type unit counts as a part of the first compile unit that is found to use it. */
static void index_unit(struct catalog *catalog) {
    struct die_pointer_list shared = {0};
    index_scope(catalog, &catalog->unit, &(struct scope_name){0});
    type_units_find(&catalog->unit, &catalog->owner->type_units, &shared);
    for (size_t i = 0; i < shared.count; i++)
        index_scope(catalog, shared.items[i], &(struct scope_name){0});
    list_deinit(&shared, free);
}

struct catalog *catalogs_get(struct catalogs *catalogs, Dwarf_Die *unit) {
    struct catalog *catalog = map_get(&catalogs->by_unit, (uintptr_t)unit->addr);
    if (catalog)
        return catalog;
    catalog = memory_alloc(sizeof *catalog);
    catalog->owner = catalogs;
    catalog->unit = *unit;
    map_put(&catalogs->by_unit, (uintptr_t)unit->addr, catalog);
    if (unit->addr)
        index_unit(catalog);
    return catalog;
}

struct catalog_entry *catalogs_entry(struct catalogs *catalogs, struct type *type) {
    Dwarf_Die unit;
    if (type->kind != TYPE_STRUCT && type->kind != TYPE_UNION && type->kind != TYPE_ENUM)
        return NULL;
    if (map_get(&catalogs->types.by_die, (uintptr_t)type->die.addr) != type)
        return NULL;
    if (dwarf_diecu(&type->die, &unit, NULL, NULL) && dwarf_tag(&unit) != DW_TAG_type_unit)
        catalogs_get(catalogs, &unit);
    return map_get(&catalogs->by_die, (uintptr_t)type->die.addr);
}

static void entry_destroy(struct catalog_entry *entry) {
    free(entry->key);
    free(entry);
}

static void catalog_destroy(struct catalog *catalog) {
    map_clear(&catalog->by_key);
    list_deinit(&catalog->entries, entry_destroy);
    list_deinit(&catalog->declarations, entry_destroy);
    free(catalog);
}

char *catalogs_describe(struct catalogs *catalogs, struct type *type) {
    const struct catalog_entry *entry = type->name ? NULL : catalogs_entry(catalogs, type);
    return entry && entry->is_named_by_typedef ? string_copy(entry->key) : type_describe(type);
}

void catalogs_deinit(struct catalogs *catalogs) {
    map_clear(&catalogs->by_die);
    seen_type_units_deinit(&catalogs->type_units);
    list_deinit(&catalogs->atomics, free);
    map_deinit(&catalogs->by_unit, catalog_destroy);
    types_deinit(&catalogs->types);
}

struct type *entry_type(struct catalog_entry *entry) {
    return types_read(&entry->catalog->owner->types, &entry->die);
}

const char *entry_file(struct catalog_entry *entry) {
    if (!entry->file)
        entry->file = location_of_die(entry->catalog->owner->sources, &entry->die).file;
    return entry->file ? entry->file : "";
}

static bool shares_a_name(const struct type *a, const struct type *b) {
    for (size_t i = 0; i < a->member_count; i++)
        if (type_member(b, a->members[i].name))
            return true;
    return a->enumerator_count && type_enumerator(b, a->enumerators[0].name, 0);
}

static bool is_renamed(struct catalog_entry *old, struct catalog_entry *new) {
    if (old->in_library || dwarf_tag(&old->die) != dwarf_tag(&new->die) ||
        !shares_a_name(entry_type(old), entry_type(new)) || !string_equal(entry_file(old), entry_file(new)))
        return false;
    struct sources *sources = new->catalog->owner->sources;
    if (location_of_die(sources, &old->die).line == location_of_die(sources, &new->die).line)
        return true;
    /* In a header, the unit may just have gone from using one type to using another of the same layout. */
    return string_equal(entry_file(new), location_of_die(sources, &new->catalog->unit).file) &&
           type_same_layout(entry_type(old), entry_type(new));
}

struct catalog_entry *catalog_counterpart(const struct catalog *earlier, struct catalog_entry *entry) {
    struct catalog_entry *old = map_get(&earlier->by_key, entry->key);
    for (size_t i = 0; !old && !entry->in_library && i < earlier->entries.count; i++) {
        struct catalog_entry *gone = earlier->entries.items[i];
        if (!map_get(&entry->catalog->by_key, gone->key) && is_renamed(gone, entry))
            old = gone;
    }
    return old;
}
