#include "features/debugger/declarations.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DECLARATOR_LIMIT = 16 /* of pointers and arrays in one type; a deeper one is taken for void */
};

/* What is known of one type. */
struct declared_type {
    struct type *type;
    struct type *newest; /* `type`, unless its name has had several layouts */
    bool changed;        /* its name has had several layouts, or it leads to such a type */
    bool stale;          /* it has not the newest layout, or it leads to such a type */
    char name[24];       /* made up, for a type that has none */
    bool forward_declared, defined;
};

void declarations_deinit(struct declarations *declarations) {
    list_deinit(&declarations->order, free);
    list_clear(&declarations->unfinished);
    map_clear(&declarations->entries);
    types_deinit(&declarations->types);
    buffer_deinit(&declarations->forward);
    buffer_deinit(&declarations->text);
}

static const char *name_of(const struct declared_type *entry) {
    return entry->newest->name ? entry->newest->name : entry->name;
}

static struct declared_type *open_entry(struct declarations *declarations, struct type *type) {
    struct declared_type *entry = map_get(&declarations->entries, (uintptr_t)type);
    if (entry)
        return entry;
    struct type *newest = NULL;
    if (type_has_tag(type) && type->name && map_get(&declarations->history->changed, type->name))
        newest = type_history_newest(
            declarations->history, declarations->program, &declarations->types, type->name,
            type->incomplete ? NULL : location_of_die(declarations->program->sources, &type->die).file);
    entry = memory_alloc(sizeof *entry);
    *entry = (struct declared_type){.type = type, .newest = newest ? newest : type, .changed = newest != NULL};
    entry->stale = newest && (type->incomplete || !type_same_layout(type, newest));
    snprintf(entry->name, sizeof entry->name, "unnamed%zu", declarations->order.count);
    map_put(&declarations->entries, (uintptr_t)type, entry);
    list_push(&declarations->order, entry);
    return entry;
}

/* Gives `entry` the marks `changed` and `stale` of a type that is part of it. Returns whether one of them is new. */
static bool inherit_marks(struct declarations *declarations, struct declared_type *entry, struct type *part) {
    const struct declared_type *other = part ? open_entry(declarations, part) : entry;
    bool learns = other->changed > entry->changed || other->stale > entry->stale;
    entry->changed |= other->changed;
    entry->stale |= other->stale;
    return learns;
}

/* Types form cycles, so the marks are passed on until none spreads. */
static struct declared_type *mark_changes(struct declarations *declarations, struct type *type) {
    size_t first = declarations->order.count;
    struct declared_type *root = open_entry(declarations, type);
    for (bool spreading = true; spreading;) {
        spreading = false;
        for (size_t i = first; i < declarations->order.count; i++) {
            struct declared_type *entry = declarations->order.items[i];
            spreading |= inherit_marks(declarations, entry, entry->newest);
            spreading |= inherit_marks(declarations, entry, entry->type->target);
            for (size_t j = 0; j < entry->type->member_count; j++)
                spreading |= inherit_marks(declarations, entry, entry->type->members[j].type);
        }
    }
    return root;
}

bool declarations_is_stale(struct declarations *declarations, struct type *type) {
    return declarations->history->changed.count && mark_changes(declarations, type)->stale;
}

bool declarations_has_changed(struct declarations *declarations, struct type *type) {
    return declarations->history->changed.count && mark_changes(declarations, type)->changed;
}

/* ---- Writing ---- */

static char *spell(struct declarations *declarations, struct type *type, const char *inner, int depth);
static char *definition_of(struct declarations *declarations, const struct type *type, const char *name);

static const char *keyword(const struct type *type) {
    return type->kind == TYPE_ENUM ? "enum" : type->kind == TYPE_UNION ? "union" : "struct";
}

/* Expressions are C++, which has keywords that C may use for members. */
static char *member_name(const char *name) {
    static const char *const keywords[] = {"class",   "delete", "friend",   "namespace", "new",   "operator",
                                           "private", "public", "template", "this",      "throw", "try"};
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
        if (string_equal(name, keywords[i]))
            return string_format("%s_", name);
    return string_copy(name ? name : "");
}

/* The struct is packed, so each gap is asked for with the least alignment that gives it. */
static void align(struct buffer *text, uint64_t end, uint64_t offset) {
    uint64_t alignment = 1;
    while (alignment <= offset && (end + alignment - 1) / alignment * alignment < offset)
        alignment *= 2;
    if (alignment > 1)
        buffer_format(text, " __attribute__((aligned(%" PRIu64 ")))", alignment);
}

static void write_members(struct declarations *declarations, const struct type *type, struct buffer *text) {
    uint64_t end = 0; /* in bits */
    for (size_t i = 0; i < type->member_count; i++) {
        const struct member *member = &type->members[i];
        uint64_t start = member->offset * 8 + member->bit_offset;
        if (member->bit_size && start > end)
            buffer_format(text, " unsigned long long : %" PRIu64 ";", start - end);
        char *name = member_name(member->name);
        char *declaration = !member->name && type_has_tag(member->type) ? definition_of(declarations, member->type, "")
                                                                        : spell(declarations, member->type, name, 0);
        buffer_format(text, " %s", declaration);
        if (member->bit_size)
            buffer_format(text, " : %u", member->bit_size);
        else
            align(text, (end + 7) / 8, member->offset);
        buffer_format(text, ";");
        uint64_t member_end = start + (member->bit_size ? member->bit_size : member->type->size * 8);
        end = member_end > end ? member_end : end;
        free(declaration);
        free(name);
    }
    buffer_format(text, " } __attribute__((packed))");
    align(text, (end + 7) / 8, type->size);
}

static const char *integer_name(uint64_t size) {
    return size == 1 ? "char" : size == 2 ? "short" : size == 4 ? "int" : "long";
}

static char *definition_of(struct declarations *declarations, const struct type *type, const char *name) {
    struct buffer text = {0};
    buffer_format(&text, "%s %s", keyword(type), name);
    if (type->kind != TYPE_ENUM) {
        buffer_format(&text, " {");
        write_members(declarations, type, &text);
        return buffer_release(&text);
    }
    const char *integer = integer_name(type->size);
    buffer_format(&text, " : %s {", integer);
    for (size_t i = 0; i < type->enumerator_count; i++)
        buffer_format(&text, " %s = (%s)%" PRId64 ",", type->enumerators[i].name, integer, type->enumerators[i].value);
    buffer_format(&text, " }");
    return buffer_release(&text);
}

/* Returns the entry under which this name is declared. Types from several units may share a name, which must be
 * declared only once. */
static struct declared_type *entry_of_name(struct declarations *declarations, struct declared_type *entry) {
    for (size_t i = 0; i < declarations->order.count; i++) {
        struct declared_type *other = declarations->order.items[i];
        if (other->forward_declared && string_equal(name_of(other), name_of(entry)))
            return other;
    }
    entry->forward_declared = true;
    if (entry->newest->kind != TYPE_ENUM)
        buffer_format(&declarations->forward, "%s %s; ", keyword(entry->newest), name_of(entry));
    return entry;
}

/* Writes a type's definition. The types that it holds by value are defined on the way, and so come before it. */
static void define(struct declarations *declarations, struct declared_type *entry) {
    if (entry->defined)
        return;
    entry->defined = true;
    list_push(&declarations->unfinished, (char *)name_of(entry));
    char *definition = definition_of(declarations, entry->newest, name_of(entry));
    list_remove(&declarations->unfinished, name_of(entry));
    buffer_format(&declarations->text, "%s; ", definition);
    free(definition);
}

static bool holds_unfinished(struct declarations *declarations, struct type *type) {
    if (type->kind == TYPE_ARRAY)
        return holds_unfinished(declarations, type->target);
    if (!type_has_tag(type))
        return false;
    const struct declared_type *entry = open_entry(declarations, type);
    type = entry->newest;
    bool holds = list_contains_string(&declarations->unfinished, name_of(entry));
    for (size_t i = 0; i < type->member_count && !holds; i++)
        holds = holds_unfinished(declarations, type->members[i].type);
    return holds;
}

/* A struct that is only pointed at is defined first, too, if it can be: lldb 22 takes it for incomplete otherwise. */
static char *spell_base(struct declarations *declarations, struct type *type, bool pointed_at) {
    if (type->kind == TYPE_SCALAR && type->name)
        return string_copy(string_equal(type->name, "_Bool") ? "bool" : type->name);
    if (!type_has_tag(type))
        return string_copy(type->kind == TYPE_VOID || pointed_at ? "void" : integer_name(type->size));
    struct declared_type *entry = open_entry(declarations, type);
    if (type->name && !entry->changed)
        return string_format("%s %s", dwarf_diename(&type->die) ? keyword(type) : "", type->name);
    entry = entry_of_name(declarations, entry);
    if (!pointed_at || !holds_unfinished(declarations, type))
        define(declarations, entry);
    return string_format("%s %s", keyword(type), name_of(entry));
}

static char *spell_parameters(struct declarations *declarations, const struct type *function, int depth) {
    struct buffer text = {0};
    for (size_t i = 0; i < function->member_count; i++) {
        char *parameter = spell(declarations, function->members[i].type, "", depth + 1);
        buffer_format(&text, "%s%s", i ? ", " : "", parameter);
        free(parameter);
    }
    buffer_format(&text, "%s", !function->variadic ? "" : text.size ? ", ..." : "...");
    return buffer_release(&text);
}

/* C's declarators grow from the name outwards. `depth` is 0 until a pointer has been passed. */
static char *spell(struct declarations *declarations, struct type *type, const char *inner, int depth) {
    char *part, *whole;
    if (depth > DECLARATOR_LIMIT)
        return string_format("void %s", inner);
    if (type->kind == TYPE_POINTER) {
        bool is_text = type->target->kind == TYPE_SCALAR && string_equal(type->target->name, "char");
        part = string_format("%s*%s", is_text && *inner != '*' ? "const " : "", inner);
    } else if (type->kind == TYPE_ARRAY) {
        part = string_format(*inner == '*' ? "(%s)[%" PRIu64 "]" : "%s[%" PRIu64 "]", inner, type->count);
    } else if (type->kind == TYPE_FUNCTION) {
        char *parameters = spell_parameters(declarations, type, depth);
        part = string_format("(%s)(%s)", inner, parameters);
        free(parameters);
    } else {
        part = spell_base(declarations, type, depth > 0);
        whole = string_format("%s %s", part, inner);
        free(part);
        return whole;
    }
    /* An array's element must be complete, even behind a pointer. */
    bool needs_body = type->kind == TYPE_ARRAY && type_has_tag(type->target);
    whole = spell(declarations, type->target, part, needs_body ? 0 : depth + (type->kind == TYPE_POINTER));
    free(part);
    return whole;
}

char *declarations_spell(struct declarations *declarations, struct type *type, const char *name) {
    mark_changes(declarations, type);
    char *text = spell(declarations, type, name, 0);
    for (bool more = true; more;) {
        more = false;
        for (size_t i = 0; i < declarations->order.count; i++) {
            struct declared_type *entry = declarations->order.items[i];
            more |= entry->forward_declared && !entry->defined;
            if (entry->forward_declared)
                define(declarations, entry);
        }
    }
    return text;
}
