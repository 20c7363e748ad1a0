/* A symbol gives a closure's name. The debug info gives its place and its captures, but no name. The link between the
 * two is the closure's operator(), which has both a symbol and debug info. Once the optimizer has inlined that, the
 * link is a function made for the closure that calls no other lambda or has the closure as a template argument, or else
 * a static inside the lambda. */
#include "patch/code/lambdas/closures.h"

#include "base/demangle.h"
#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "patch/code/lambdas/closure_names.h"
#include "patch/code/source_tokens.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    NESTING_LIMIT = 64
};

DEFINE_MAP(closure_map, const char *, struct closure *);

/* A function whose symbol mentions only this closure, and that may have it as a template argument. */
struct instance {
    struct closure *closure;
    const struct definition *function;
};
DEFINE_LIST(instance_list, struct instance);

struct reader {
    const struct plan *plan;
    const struct version *version;
    struct closure_map by_name;
    struct closure_list found;
    struct instance_list instances;
};

void closure_destroy(struct closure *self) {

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
    bool is_unnamed = type->addr && (!dwarf_diename(type) || has_name_from(type, "<lambda"));
    for (int end = !is_unnamed || dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member))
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

/* If `call` is a lambda's operator(), changes it to its declaration, sets *type to the closure, and returns true. */
static bool find_class(Dwarf_Die *call, Dwarf_Die *type) {
    find_declaration(call);
    int end = !has_name_from(call, "operator()") || dwarf_child(call, type);
    while (!end && dwarf_tag(type) != DW_TAG_formal_parameter)
        end = dwarf_siblingof(type, type);
    return !end && follow(type, DW_AT_type) && dwarf_peel_type(type, type) == 0 && follow(type, DW_AT_type) &&
           dwarf_peel_type(type, type) == 0 && closure_is_type(type);
}

/* A closure that a search of the debug info has found, and how many different ones it has found in all. */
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
            plan_source_at(reader->plan, location_of_die(reader->plan->program->sources, &type),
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

/* A lambda may be optimized down to no instruction of its own. Its closure is still a template argument of the
 * function, or of the function's class. */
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

/* clang gives no columns for types, and doesn't number closures in the order of the text. The line table does have
 * columns, so the lambda's first instruction stands in. */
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

    closure->type = callee.type;
    closure->call = callee.call;
    closure->location = location_of_die(reader->plan->program->sources, &closure->type);
    closure->rank = rank_of(reader->version->image, closure, &callee.code);
}

static struct closure *intern(struct reader *reader, const char *text, struct mention mention,
                              const struct definition *definition) {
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
                                .mentioned_by = definition,
                                .version = reader->version};
    map_put(&reader->by_name, name, closure);
    list_push(&reader->found, closure);
    return closure;
}

/* Guesses from a function's name whether it keeps a copy of a closure. The standard library's algorithms only call one.
 * The parts of the library listed here keep one, and so may any template of the game's. */
static bool may_store(const char *name) {
    static const char *const storing[] = {
        "_Function_handler<", "__function::", "_State_impl<", "_Sp_counted_", "::_FUN(", "::__invoke(", "_Task_state<"};
    for (size_t i = 0; i < sizeof storing / sizeof *storing; i++)
        if (strstr(name, storing[i]))
            return true;
    return !strstr(name, "std::") && !strstr(name, "__gnu_cxx::");
}

static void read_definition(struct reader *reader, struct definition *definition, const char *name) {
    struct mention_value_list mentions = {0};
    struct closure *owner = NULL,
                   *last = NULL; /* the closure that it is defined in; the last that it otherwise mentions */
    bool mentions_one = true;
    for (size_t i = 0, count = closure_find_mentions(name, &mentions); i < count; i++) {
        struct mention mention = mentions.items[i];
        struct closure *closure = intern(reader, name, mention, definition);
        bool is_outermost = mention.start < 2 || (name[mention.start - 1] == ' ' && name[mention.start - 2] != ',');
        if (string_starts_with(name + mention.end, "::operator()")) {
            owner = is_outermost ? closure : owner;
            continue;
        }
        closure->may_be_stored |= definition->kind == DEFINITION_FUNCTION && may_store(name) &&
                                  (!is_outermost || strstr(name + mention.end, "::_"));
        mentions_one &= !last || last == closure;
        last = closure;
    }
    list_clear(&mentions);
    struct callee callee = {.call = definition->die, .code = definition->die};
    if (!definition->has_die)
        return;
    if (owner && definition->kind == DEFINITION_FUNCTION && find_class(&callee.call, &callee.type)) {
        describe(reader, owner, callee);
        return;
    }
    callee = (struct callee){0};
    struct closure *closure = definition->kind != DEFINITION_FUNCTION ? owner : mentions_one ? last : NULL;
    if (closure && !closure->type.addr && definition->kind == DEFINITION_FUNCTION)
        find_callees(reader, &definition->die, 0, &callee);
    else if (closure && !closure->type.addr)
        find_enclosing(&definition->die, &callee);
    if (closure && callee.count == 1)
        describe(reader, closure, callee);
    else if (closure && definition->kind == DEFINITION_FUNCTION && !closure->type.addr)
        list_push(&reader->instances, (struct instance){closure, definition});
}

static void describe_by_instance(const struct reader *reader, struct instance instance) {
    struct callee callee = {0};
    if (!instance.closure->type.addr)
        find_argument(instance.function->die, &callee);
    if (callee.count)
        describe(reader, instance.closure, callee);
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
    for (size_t i = 0; i < reader.instances.count; i++)
        describe_by_instance(&reader, reader.instances.items[i]);
    list_sort(&reader.found, compare_places);
    for (size_t i = 0; i < reader.found.count; i++)
        find_depth(&reader, reader.found.items[i]);
    list_take(closures, &reader.found);
    list_clear(&reader.found);
    list_clear(&reader.instances);
    map_clear(&reader.by_name);
}
