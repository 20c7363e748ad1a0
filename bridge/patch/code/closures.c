/* A symbol gives a closure's name, and the debug info gives its place and captures, but no name. The two meet in the
 * closure's operator(); or, once that is inlined, in a function made for the closure that calls no other lambda or has
 * it as a template argument, or in a static inside it. */
#include "patch/code/closures.h"

#include "base/demangle.h"
#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "patch/code/closure_names.h"
#include "patch/code/excerpts.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    NESTING_LIMIT = 64
};

struct reader {
    const struct plan *plan;
    const struct version *version;
    struct closure_map by_name;
    struct closure_list found;
};

void closure_destroy(struct closure *self) {
    list_clear(&self->instances);
    free(self->name);
    free(self->scope);
    free(self->form);
    free(self->context);
    free(self->body);
    free(self);
}

static bool follow(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr(die, name, &attribute), die) != NULL;
}

static bool has_name_from(Dwarf_Die *die, const char *prefix) {
    const char *name = dwarf_diename(die);
    return name && string_starts_with(name, prefix);
}

bool closure_is_type(Dwarf_Die *type) {
    Dwarf_Die member;
    bool is_nameless = type->addr && (!dwarf_diename(type) || has_name_from(type, "<lambda"));
    for (int end = !is_nameless || dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member))
        if (has_name_from(&member, "operator()") || has_name_from(&member, "~<lambda"))
            return true;
    return false;
}

static void find_declaration(Dwarf_Die *function) {
    for (int i = 0; i < NESTING_LIMIT; i++)
        if (!follow(function, DW_AT_abstract_origin) && !follow(function, DW_AT_call_origin) &&
            !follow(function, DW_AT_specification))
            break;
}

/* Makes `call` the declaration of a lambda's operator(), and gives its class. False if it is another function. */
static bool find_class(Dwarf_Die *call, Dwarf_Die *type) {
    find_declaration(call);
    int end = !has_name_from(call, "operator()") || dwarf_child(call, type);
    while (!end && dwarf_tag(type) != DW_TAG_formal_parameter)
        end = dwarf_siblingof(type, type);
    return !end && follow(type, DW_AT_type) && dwarf_peel_type(type, type) == 0 && follow(type, DW_AT_type) &&
           dwarf_peel_type(type, type) == 0 && closure_is_type(type);
}

struct callee {
    Dwarf_Die type, call, code;
    unsigned count;
};

static void find_callees(const struct reader *reader, Dwarf_Die *parent, int depth, struct callee *callee) {
    Dwarf_Die die;
    for (int end = depth > NESTING_LIMIT || dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        Dwarf_Die call = die, type;
        bool is_call = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site;
        if (is_call && find_class(&call, &type) &&
            excerpt_source(reader->plan, location_of_die(reader->plan->program->sources, &type),
                           reader->version->generation))
            *callee = (struct callee){type, call, die, callee->count + (type.addr != callee->type.addr)};
        else if (is_call || tag == DW_TAG_lexical_block)
            find_callees(reader, &die, depth + 1, callee);
    }
}

/* clang leaves out an operator() that has no code. */
static bool is_bare_class(Dwarf_Die *type) {
    return dwarf_tag(type) == DW_TAG_class_type && !dwarf_diename(type);
}

static void find_in_arguments(Dwarf_Die *instance, struct callee *callee) {
    Dwarf_Die die;
    for (int end = dwarf_child(instance, &die); !end; end = dwarf_siblingof(&die, &die)) {
        Dwarf_Die type = die, call;
        if (dwarf_tag(&die) != DW_TAG_template_type_parameter || !follow(&type, DW_AT_type) ||
            dwarf_peel_type(&type, &type) != 0 || !(closure_is_type(&type) || is_bare_class(&type)))
            continue;
        int missing = dwarf_child(&type, &call);
        while (!missing && !has_name_from(&call, "operator()"))
            missing = dwarf_siblingof(&call, &call);
        *callee = (struct callee){.type = type, .call = missing ? (Dwarf_Die){0} : call, .count = 1};
    }
}

/* A lambda may be optimized down to no instruction of its own. It is still an argument of the function or its class. */
static void find_argument(Dwarf_Die function, struct callee *callee) {
    find_in_arguments(&function, callee);
    find_declaration(&function);
    Dwarf_Die *scopes = NULL;
    int count = callee->count ? 0 : dwarf_getscopes_die(&function, &scopes);
    for (int i = 0; i < count && i < 2 && !callee->count; i++)
        find_in_arguments(&scopes[i], callee);
    free(scopes);
}

static void find_enclosing(Dwarf_Die *variable, struct callee *callee) {
    Dwarf_Die *scopes = NULL;
    for (int i = 0, count = dwarf_getscopes_die(variable, &scopes); i < count && !callee->count; i++) {
        callee->call = scopes[i];
        callee->count = dwarf_tag(&scopes[i]) == DW_TAG_subprogram && find_class(&callee->call, &callee->type);
    }
    free(scopes);
}

/* clang gives no columns for types, and does not number in the order of the text. The lines of the code have columns.
 */
static unsigned long rank_of(struct image *image, const struct closure *closure, Dwarf_Die *code) {
    Dwarf_Addr base, start = 0, end = 0;
    if (closure->location.column || !code->addr || dwarf_ranges(code, 0, &base, &start, &end) <= 0)
        return (unsigned long)closure->location.column;
    for (uint64_t at = start; at < end; at++) {
        struct location place = location_of_address(image, image->bias + at);
        if (place.column && place.line >= closure->location.line && string_equal(place.file, closure->location.file))
            return (unsigned long)(place.line - closure->location.line) << 32 | (unsigned)place.column;
    }
    return 0;
}

static void describe(const struct reader *reader, struct closure *closure, struct callee callee) {
    closure->is_known = true;
    closure->type = callee.type;
    closure->call = callee.call;
    closure->location = location_of_die(reader->plan->program->sources, &closure->type);
    closure->rank = rank_of(reader->version->image, closure, &callee.code);
    closure->is_library =
        !excerpt_source(reader->plan, (struct location){.file = closure->location.file}, reader->plan->generation);
}

static struct closure *intern(struct reader *reader, const char *text, struct mention mention,
                              const struct definition *witness) {
    char *name = memory_copy(text + mention.start, mention.end - mention.start);
    struct closure *closure = map_get(&reader->by_name, name);
    if (closure) {
        free(name);
        return closure;
    }
    closure = memory_alloc(sizeof *closure);
    *closure = (struct closure){.name = name,
                                .scope = memory_copy(name, mention.own - mention.start),
                                .form = memory_copy(text + mention.own, mention.digits - mention.own),
                                .number = mention.number,
                                .witness = witness,
                                .version = reader->version};
    map_put(&reader->by_name, name, closure);
    list_push(&reader->found, closure);
    return closure;
}

/* The library's algorithms only call a lambda. These parts of it keep one, and so may any template of the game's. */
static bool may_store(const char *name) {
    static const char *const keepers[] = {
        "_Function_handler<", "__function::", "_State_impl<", "_Sp_counted_", "::_FUN(", "::__invoke(", "_Task_state<"};
    for (size_t i = 0; i < sizeof keepers / sizeof *keepers; i++)
        if (strstr(name, keepers[i]))
            return true;
    return !strstr(name, "std::") && !strstr(name, "__gnu_cxx::");
}

static void read_definition(struct reader *reader, struct definition *definition, const char *name) {
    struct mention_value_list mentions = {0};
    struct closure *subject = NULL, *last = NULL; /* the one that it belongs to, and the last that is no scope */
    bool is_one = true;
    for (size_t i = 0, count = closure_find_mentions(name, &mentions); i < count; i++) {
        struct mention mention = mentions.items[i];
        struct closure *closure = intern(reader, name, mention, definition);
        bool is_outermost = mention.start < 2 || (name[mention.start - 1] == ' ' && name[mention.start - 2] != ',');
        if (string_starts_with(name + mention.end, "::operator()")) {
            subject = is_outermost ? closure : subject;
            continue;
        }
        closure->may_be_stored |= definition->kind == DEFINITION_FUNCTION && may_store(name) &&
                                  (!is_outermost || strstr(name + mention.end, "::_"));
        is_one &= !last || last == closure;
        last = closure;
    }
    list_clear(&mentions);
    struct callee callee = {.call = definition->die, .code = definition->die};
    if (!definition->has_die)
        return;
    if (subject && definition->kind == DEFINITION_FUNCTION && find_class(&callee.call, &callee.type)) {
        describe(reader, subject, callee);
        return;
    }
    callee = (struct callee){0};
    struct closure *closure = definition->kind != DEFINITION_FUNCTION ? subject : is_one ? last : NULL;
    if (closure && !closure->is_known && definition->kind == DEFINITION_FUNCTION)
        find_callees(reader, &definition->die, 0, &callee);
    else if (closure && !closure->is_known)
        find_enclosing(&definition->die, &callee);
    if (closure && callee.count == 1)
        describe(reader, closure, callee);
    else if (closure && definition->kind == DEFINITION_FUNCTION && !closure->is_known)
        list_push(&closure->instances, definition);
}

static void describe_by_instances(const struct reader *reader, struct closure *closure) {
    for (size_t i = 0; i < closure->instances.count && !closure->is_known; i++) {
        struct callee callee = {0};
        find_argument(closure->instances.items[i]->die, &callee);
        if (callee.count)
            describe(reader, closure, callee);
    }
}

static int compare_places(struct closure *const *left, struct closure *const *right) {
    const struct closure *a = *left, *b = *right;
    if (a->location.line != b->location.line)
        return a->location.line - b->location.line;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->number > b->number) - (a->number < b->number);
}

/* A lambda's name is a part of the scope of those inside it. */
static void find_depth(const struct reader *reader, struct closure *closure) {
    for (size_t i = 0; i < reader->found.count; i++) {
        const struct closure *other = reader->found.items[i];
        closure->depth += other->location.line == closure->location.line &&
                          string_starts_with(closure->scope, other->name) && closure->scope[strlen(other->name)] == ':';
    }
}

void closures_read(const struct plan *plan, const struct version *version, struct closure_list *closures) {
    struct reader reader = {.plan = plan, .version = version};
    for (size_t i = 0; i < closures->count; i++)
        map_put(&reader.by_name, closures->items[i]->name, closures->items[i]);
    for (size_t i = 0; version && i < version->definitions.count; i++) {
        struct definition *definition = version->definitions.items[i];
        char *name = closure_may_be_in(definition->symbol->name) ? demangle(definition->symbol->name) : NULL;
        if (name)
            read_definition(&reader, definition, name);
        free(name);
    }
    for (size_t i = 0; i < reader.found.count; i++)
        describe_by_instances(&reader, reader.found.items[i]);
    list_sort(&reader.found, compare_places);
    for (size_t i = 0; i < reader.found.count; i++)
        find_depth(&reader, reader.found.items[i]);
    list_take(closures, &reader.found);
    list_clear(&reader.found);
    map_clear(&reader.by_name);
}
