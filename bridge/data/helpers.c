/* An added member gets a member function, right after its class's opening brace, where its default initializer means
 * what it means in the declaration. A removed member's type gets a plain function at the end of the text. */
#include "data/helpers.h"

#include "base/memory.h"
#include "data/class_text.h"
#include "data/matching.h"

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

struct writer {
    struct changes *changes;
    const char *text;
    struct list insertions;
    struct list *diagnostics;
};

bool needs_constructor(const struct type *type) {
    for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->member_count; i++)
        if (needs_constructor(type->members[i].type))
            return true;
    return type->constructed || type->managed || (type->kind == TYPE_ARRAY && needs_constructor(type->target));
}

/* g++ describes a class with a vtable only in the unit that has the vtable. */
bool needs_destructor(const struct type *type) {
    return type->managed || (type->kind == TYPE_STRUCT && type->incomplete);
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

bool helpers_may_be_needed(struct changes *changes, const struct planned_unit *unit) {
    for (size_t i = 0; i < changes->changed.count; i++) {
        const struct change *change = changes->changed.items[i];
        if (is_for(change, unit) && !type_same_layout(change->old, change->new))
            return true;
    }
    return false;
}

/* The instances of a template share their text. */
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

/* A box takes the place of the member, since an array can't be constructed directly. */
static char *write_construction(const struct member *member, const struct initializer *initializer) {
    const char *name = member->name, *value = buffer_string(&initializer->text);
    if (member->bit_size)
        return string_format("this->%s = %s;", name, value);
    if (initializer->is_direct && member->type->kind != TYPE_ARRAY)
        return string_format("::new ((::graft_place *)__builtin_addressof(this->%s)) decltype(%s) %s;", name, name,
                             value);
    return string_format("struct graft_box { decltype(%s) graft_value; }; ::new ((::graft_place "
                         "*)__builtin_addressof(this->%s)) graft_box%s%s%s;",
                         name, name, *value ? "{" : "(", value, *value ? "}" : ")");
}

static void add_constructor(struct writer *writer, const struct change *change, const struct part *part) {
    const struct member *member = &part->member;
    struct type *element = type_element(member->type);
    struct initializer initializer = {0};
    const char *body = class_text_find(writer->changes->fresh.sources, writer->text, part->owner);
    int tag = element->die.addr ? dwarf_tag(&element->die) : 0;
    if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type) {
        diagnostic_add(writer->diagnostics, DIAGNOSTIC_LAYOUT_OF_CLASS,
                       location_of_die(writer->changes->fresh.sources, &change->entry->die),
                       "%s.%s is added, but a reference can be bound only as its object is constructed.",
                       change->entry->key, member->name);
    } else if (!body || !class_text_read_member(body, member->name, &initializer)) {
        diagnostic_add(writer->diagnostics, DIAGNOSTIC_LAYOUT_OF_CLASS,
                       location_of_die(writer->changes->fresh.sources, &change->entry->die),
                       "%s.%s is added, but its declaration could not be read, to learn its initial value.",
                       change->entry->key, member->name);
    } else if (initializer.text.size || element->kind == TYPE_STRUCT || needs_constructor(element)) {
        const struct entry *entry = catalogs_entry(&writer->changes->fresh, element);
        bool is_literal = !initializer.has_names && (element->kind != TYPE_STRUCT || (entry && entry->in_library));
        const char *prefix = !is_literal ? constructs : initializer.text.size ? sets : clears;
        char *statement = write_construction(member, &initializer);
        insert(writer, body,
               string_format(" __attribute__((used)) void %s%s() { %s } ", prefix, member->name, statement));
        free(statement);
    }
    buffer_deinit(&initializer.text);
}

/* At most one member of an anonymous union has an initializer. */
static void add_union_constructor(struct writer *writer, const struct change *change, const struct part *whole) {
    const char *body = class_text_find(writer->changes->fresh.sources, writer->text, whole->owner);
    for (size_t i = 0; body && i < whole->member.type->member_count; i++) {
        struct part part = {.member = whole->member.type->members[i], .owner = whole->owner};
        struct initializer initializer = {0};
        if (part.member.name && class_text_read_member(body, part.member.name, &initializer) && initializer.text.size)
            add_constructor(writer, change, &part);
        buffer_deinit(&initializer.text);
    }
}

static void add_destructor(struct writer *writer, const struct member *member) {
    static const char anonymous[] = "(anonymous namespace)::";
    struct type *element = type_element(member->type);
    const struct entry *entry = catalogs_entry(&writer->changes->layouts->catalogs, element);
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

static void add_helpers(struct writer *writer, const struct change *change) {
    struct matching matching;
    matching_init(&matching, writer->changes, change->old, change->new);
    for (size_t i = 0; i < matching.new_count; i++) {
        const struct member *member = &matching.new[i].member;
        if (matching.predecessor[i] == MATCH_NONE && member->name && !member->is_base && !part_is_vptr(member) &&
            !(member->type->kind == TYPE_ARRAY && member->type->incomplete))
            add_constructor(writer, change, &matching.new[i]);
        else if (matching.predecessor[i] == MATCH_NONE && !member->name && member->type->kind == TYPE_UNION)
            add_union_constructor(writer, change, &matching.new[i]);
    }
    for (size_t i = 0; i < matching.old_count; i++) {
        const struct member *member = &matching.old[i].member;
        if (matching.successor[i] == MATCH_NONE && !member->is_base && needs_destructor(member->type) &&
            can_be_destroyed(writer->changes, member->type))
            add_destructor(writer, member);
    }
    matching_deinit(&matching);
}

static int compare_insertions(const void *left, const void *right) {
    const struct insertion *a = *(void *const *)left, *b = *(void *const *)right;
    return (a->at > b->at) - (a->at < b->at);
}

char *helpers_insert(struct changes *changes, const struct planned_unit *unit, const char *text,
                     struct list *diagnostics) {
    struct writer writer = {changes, text, {0}, diagnostics};
    for (size_t i = 0; i < changes->changed.count; i++)
        if (is_for(changes->changed.items[i], unit))
            add_helpers(&writer, changes->changed.items[i]);
    if (!writer.insertions.count)
        return NULL;
    qsort((void *)writer.insertions.items, writer.insertions.count, sizeof(void *), compare_insertions);
    struct buffer result = {0};
    const char *at = class_text_start(text);
    buffer_append(&result, text, (size_t)(at - text));
    buffer_format(&result, "struct graft_place; __attribute__((always_inline)) inline void *operator new("
                           "decltype(sizeof 0), graft_place *place) { return place; } ");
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
