/* An added member gets a member function, right after its class's opening brace, where its default initializer means
 * what it means in the declaration. A removed member's type gets a plain function at the end of the text. */
#include "patch/data/member_helpers.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "patch/data/member_matching.h"
#include "source/classes.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char constructs[] = "graft_construct_", sets[] = "graft_set_", clears[] = "graft_clear_",
                  destroys[] = "graft_destroy_";

struct insertion {
    const char *at;
    char *code;
};
DEFINE_LIST(insertion_list, struct insertion *);

struct writer {
    struct changes *changes;
    const char *text;
    const struct answer *classes;
    struct insertion_list insertions;
    struct diagnostic_list *diagnostics;
};

bool needs_constructor(const struct type *type) {
    for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->member_count; i++)
        if (needs_constructor(type->members[i].type))
            return true;
    return type->cpp.has_constructor || type->cpp.is_nontrivial ||
           (type->kind == TYPE_ARRAY && needs_constructor(type->target));
}

/* g++ describes a class with a vtable only in the unit that has the vtable. */
bool needs_destructor(const struct type *type) {
    return type->cpp.is_nontrivial || (type->kind == TYPE_STRUCT && type->incomplete);
}

uint64_t helper_key(uint64_t class_id, const char *member) {
    return memory_hash(class_id, member ? member : "", member ? strlen(member) : 0);
}

uint64_t helper_key_of_removed(struct changes *changes, struct type *type) {
    return memory_hash(changes_identify(changes, type_element(type)), &type->size, sizeof type->size);
}

bool helper_only_clears(const struct definition *helper) {
    return string_starts_with(helper->name, clears);
}

bool helper_is_literal(const struct definition *helper) {
    return string_starts_with(helper->name, sets) || helper_only_clears(helper);
}

uint64_t helper_key_of_definition(struct changes *changes, struct definition *function) {
    if (function->kind != DEFINITION_FUNCTION || !function->has_die || !function->name)
        return 0;
    if (string_starts_with(function->name, destroys))
        return strtoull(function->name + strlen(destroys), NULL, 16);
    const char *prefix = helper_only_clears(function) ? clears : helper_is_literal(function) ? sets : constructs;
    if (!string_starts_with(function->name, prefix))
        return 0;
    const struct type *signature = types_read(&changes->fresh.types, &function->die);
    if (!signature->member_count || !signature->members[0].type->target)
        return 0;
    return helper_key(changes_identify(changes, signature->members[0].type->target), function->name + strlen(prefix));
}

static bool is_for(const struct change *change, const struct planned_unit *unit) {
    Dwarf_Die die = unit->after->die;
    if (change->entry->in_library || change->new->kind != TYPE_STRUCT || change->old->kind != TYPE_STRUCT ||
        change->entry->catalog->unit.addr != die.addr)
        return false;
    int language = dwarf_srclang(&die);
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

/* Takes over `code`. The instances of a template share their text, so a helper that is there already is dropped. */
static void insert(struct writer *writer, const char *at, char *code) {
    size_t name_length = strcspn(code, "{");
    for (size_t i = 0; i < writer->insertions.count; i++) {
        const struct insertion *other = writer->insertions.items[i];
        if (other->at == at && strncmp(other->code, code, name_length) == 0) {
            free(code);
            return;
        }
    }
    list_push(&writer->insertions, memory_copy(&(struct insertion){at, code}, sizeof(struct insertion)));
}

/* A member as the text declares it. */
struct declared {
    const char *body; /* just past its class's opening brace */
    const struct class_member *member;
};

static bool is_defined_at(const struct answer *classes, const struct class_definition *class, const char *tag,
                          struct location location) {
    const char *name = answer_string(classes, class->name);
    return (int)class->line <= location.line && location.line <= (int)class->last_line &&
           strlen(name) == strcspn(tag, "<") && string_starts_with(tag, name) &&
           string_equal(answer_string(classes, class->file), basename(location.file));
}

/* Zeros unless exactly one class of the owner's name and line has such a member. */
static struct declared find_declared(const struct writer *writer, struct type *owner, const char *name) {
    const struct answer *answer = writer->classes;
    const struct class_definition *classes = answer->classes.definitions.items;
    const struct class_member *members = answer->classes.members.items;
    struct location location = location_of_die(writer->changes->fresh.sources, &owner->die);
    const char *tag = dwarf_diename(&owner->die);
    struct declared found = {0};
    size_t count = 0;
    for (size_t i = 0; location.file && i < answer->classes.definitions.count; i++) {
        if (!is_defined_at(answer, &classes[i], tag ? tag : "", location))
            continue;
        for (size_t j = classes[i].first_member; j < classes[i].first_member + classes[i].member_count; j++) {
            if (string_equal(answer_string(answer, members[j].name), name)) {
                found = (struct declared){writer->text + classes[i].body, &members[j]};
                count++;
            }
        }
    }
    return count == 1 ? found : (struct declared){0};
}

/* An array can't be the type of a placement new with an initializer, so a struct that wraps the member is constructed
 * in its place. */
static char *write_construction(const struct member *member, const char *value, bool is_direct) {
    const char *name = member->name;
    if (member->bit_size)
        return string_format("this->%s = %s;", name, value);
    if (is_direct && member->type->kind != TYPE_ARRAY)
        return string_format("::new ((::graft_place *)__builtin_addressof(this->%s)) decltype(%s) %s;", name, name,
                             value);
    return string_format("struct graft_box { decltype(%s) graft_value; }; ::new ((::graft_place "
                         "*)__builtin_addressof(this->%s)) graft_box%s%s%s;",
                         name, name, *value ? "{" : "(", value, *value ? "}" : ")");
}

static void add_constructor(struct writer *writer, const struct change *change, const struct flat_member *part) {
    const struct member *member = &part->member;
    struct type *element = type_element(member->type);
    struct declared declared = find_declared(writer, part->owner, member->name);
    int tag = element->die.addr ? dwarf_tag(&element->die) : 0;
    if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type) {
        diagnostic_add(writer->diagnostics, DIAGNOSTIC_LAYOUT_OF_CLASS,
                       location_of_die(writer->changes->fresh.sources, &change->entry->die),
                       "%s.%s is added, but a reference can be bound only as its object is constructed.",
                       change->entry->key, member->name);
    } else if (!declared.member) {
        diagnostic_add(writer->diagnostics, DIAGNOSTIC_LAYOUT_OF_CLASS,
                       location_of_die(writer->changes->fresh.sources, &change->entry->die),
                       "%s.%s is added, but its declaration could not be read, to learn its initial value.",
                       change->entry->key, member->name);
    } else if (declared.member->initializer || element->kind == TYPE_STRUCT || needs_constructor(element)) {
        const struct catalog_entry *entry = catalogs_entry(&writer->changes->fresh, element);
        bool is_literal = !declared.member->has_names && (element->kind != TYPE_STRUCT || (entry && entry->in_library));
        const char *prefix = !is_literal ? constructs : declared.member->initializer ? sets : clears;
        const char *value = answer_string(writer->classes, declared.member->initializer);
        char *statement = write_construction(member, value, declared.member->is_direct);
        insert(writer, declared.body,
               string_format(" __attribute__((used)) void %s%s() { %s } ", prefix, member->name, statement));
        free(statement);
    }
}

/* At most one member of an anonymous union has an initializer. */
static void add_union_constructor(struct writer *writer, const struct change *change, const struct flat_member *whole) {
    for (size_t i = 0; i < whole->member.type->member_count; i++) {
        struct flat_member part = {.member = whole->member.type->members[i], .owner = whole->owner};
        struct declared declared = find_declared(writer, whole->owner, part.member.name);
        if (part.member.name && (!declared.member || declared.member->initializer))
            add_constructor(writer, change, &part);
    }
}

static void add_destructor(struct writer *writer, const struct member *member) {
    static const char anonymous[] = "(anonymous namespace)::";
    struct type *element = type_element(member->type);
    const struct catalog_entry *entry = catalogs_entry(&writer->changes->layouts->catalogs, element);
    if (!entry || !element->name)
        return;
    struct buffer name = {0};
    for (const char *at = entry->key; *at; at += string_starts_with(at, anonymous) ? strlen(anonymous) : 1)
        buffer_append(&name, at, !string_starts_with(at, anonymous));
    insert(writer, writer->text + strlen(writer->text),
           string_format("\n__attribute__((used)) static void %s%" PRIx64 "(void *graft_member) { struct graft_box { "
                         "%s graft_value[%" PRIu64 "]; }; ((graft_box *)graft_member)->~graft_box(); }\n",
                         destroys, helper_key_of_removed(writer->changes, member->type), name.bytes,
                         element->size ? member->type->size / element->size : 1));
    buffer_deinit(&name);
}

/* The old object is destroyed as it is, so the new code must lay it out as the old did. */
static bool can_be_destroyed(struct changes *changes, struct type *type) {
    type = changes_live(changes, type_element(type));
    return type_same_layout(type, changes_after(changes, type)) && !changes_shift_virtuals(changes, type);
}

/* Whether the new type's member at `index` is a field or an anonymous union that the edit adds. */
static bool is_added(const struct matching *matching, size_t index) {
    const struct member *member = &matching->new[index].member;
    if (matching->predecessor[index] != MATCH_NONE)
        return false;
    if (!member->name)
        return member->type->kind == TYPE_UNION;
    return !member->is_base && !member_is_vptr(member) &&
           !(member->type->kind == TYPE_ARRAY && member->type->incomplete);
}

static bool is_to_destroy(struct changes *changes, const struct matching *matching, size_t index) {
    const struct member *member = &matching->old[index].member;
    return matching->successor[index] == MATCH_NONE && !member->is_base && needs_destructor(member->type) &&
           can_be_destroyed(changes, member->type);
}

static bool is_local(struct type *type) {
    Dwarf_Die *scopes = NULL;
    bool found = false;
    for (int i = 0, count = type->die.addr ? dwarf_getscopes_die(&type->die, &scopes) : 0; i < count; i++)
        found |= dwarf_tag(&scopes[i]) == DW_TAG_subprogram;
    free(scopes);
    return found;
}

static void survey_change(struct changes *changes, const struct change *change, struct helper_needs *needs) {
    struct matching matching;
    matching_init(&matching, changes, change->old, change->new);
    for (size_t i = 0; i < matching.new_count; i++) {
        if (!is_added(&matching, i))
            continue;
        needs->any = needs->adds = true;
        needs->in_function |= is_local(matching.new[i].owner);
        needs->location = location_of_die(changes->fresh.sources, &change->entry->die);
    }
    for (size_t i = 0; i < matching.old_count; i++)
        needs->any |= is_to_destroy(changes, &matching, i);
    matching_deinit(&matching);
}

struct helper_needs helpers_survey(struct changes *changes, const struct planned_unit *unit) {
    struct helper_needs needs = {0};
    bool layout_changes = false;
    for (size_t i = 0; i < changes->changed.count; i++) {
        const struct change *change = changes->changed.items[i];
        if (!is_for(change, unit))
            continue;
        layout_changes |= !type_same_layout(change->old, change->new);
        survey_change(changes, change, &needs);
    }
    return layout_changes ? needs : (struct helper_needs){0};
}

static void add_helpers(struct writer *writer, const struct change *change) {
    struct matching matching;
    matching_init(&matching, writer->changes, change->old, change->new);
    for (size_t i = 0; i < matching.new_count; i++)
        if (is_added(&matching, i))
            (matching.new[i].member.name ? add_constructor : add_union_constructor)(writer, change, &matching.new[i]);
    for (size_t i = 0; i < matching.old_count; i++)
        if (is_to_destroy(writer->changes, &matching, i))
            add_destructor(writer, &matching.old[i].member);
    matching_deinit(&matching);
}

static int compare_insertions(struct insertion *const *left, struct insertion *const *right) {
    const struct insertion *a = *left, *b = *right;
    return (a->at > b->at) - (a->at < b->at);
}

/* Declares a placement new ahead of the first declaration, since the unit may not include <new>. Returns how far it has
 * copied the text. */
static const char *add_placement_new(const struct writer *writer, struct buffer *result) {
    uint32_t start = writer->classes->classes.first_token;
    buffer_append(result, writer->text, start);
    buffer_format(result, "struct graft_place; __attribute__((always_inline)) inline void *operator new("
                          "decltype(sizeof 0), graft_place *place) { return place; } ");
    return writer->text + start;
}

char *helpers_insert(struct changes *changes, const struct planned_unit *unit, const char *text,
                     const struct answer *classes, struct diagnostic_list *diagnostics) {
    struct writer writer = {changes, text, classes, {0}, diagnostics};
    for (size_t i = 0; i < changes->changed.count; i++)
        if (is_for(changes->changed.items[i], unit))
            add_helpers(&writer, changes->changed.items[i]);
    if (!writer.insertions.count)
        return NULL;
    list_sort(&writer.insertions, compare_insertions);
    struct buffer result = {0};
    const char *at = classes ? add_placement_new(&writer, &result) : text;
    for (size_t i = 0; i < writer.insertions.count; i++) {
        struct insertion *insertion = writer.insertions.items[i];
        buffer_append(&result, at, (size_t)(insertion->at - at));
        buffer_format(&result, "%s", insertion->code);
        at = insertion->at;
        free(insertion->code);
    }
    buffer_append(&result, at, strlen(at));
    list_deinit(&writer.insertions, free);
    if (diagnostics_have_error(diagnostics))
        buffer_deinit(&result);
    return result.bytes;
}
