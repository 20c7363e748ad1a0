#include "patch/data/payloads.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "patch/code/source_tokens.h"

#include <dwarf.h>
#include <string.h>

struct survey {
    struct conversions *conversions;
    Dwarf_Die *unit;
    unsigned generation;
};

/* What follows `sizeof`: a type's name, or with `is_pointer` that of a variable or member that points at the type. */
struct operand {
    struct token name;
    bool is_pointer;
};

/* Reads the operand of a `sizeof`, and leaves `token` at what follows it. */
static struct operand read_operand(struct lexer *lexer, struct token *token) {
    struct operand operand = {0};
    int depth = 0, brackets = 0;
    for (; (*token = lexer_next(lexer)).kind != TOKEN_END; depth += token_nesting(*token)) {
        if (!depth && operand.name.length && token->kind != TOKEN_WORD && !token_is_any(*token, "[.->"))
            break;
        brackets += token_is(*token, "[") - token_is(*token, "]");
        if (token->kind == TOKEN_WORD && !brackets)
            operand.name = *token;
        else if (token_is(*token, "[") || (token_is(*token, "*") && !operand.name.length))
            operand.is_pointer = true;
        else if (token_is(*token, "*") && !brackets) /* the size of a pointer */
            operand.name.kind = TOKEN_OTHER;
    }
    return operand;
}

static void mark(struct conversions *conversions, struct type *type) {
    uint64_t id = changes_identify(conversions->changes, type);
    for (size_t i = 0; type->kind == TYPE_STRUCT && i < conversions->changes->changed.count; i++) {
        const struct change *change = conversions->changes->changed.items[i];
        struct conversion *conversion = conversions_get(conversions, change->old, change->new);
        conversion->wire.flags |= conversion->wire.old.id == id ? WIRE_HAS_PAYLOAD : 0;
    }
}

/* Marks the type that the operand names in `scope`, without looking into other functions. False if nothing there has
 * that name. */
static bool mark_named(struct conversions *conversions, Dwarf_Die *scope, struct operand operand, unsigned depth) {
    bool found = false;
    Dwarf_Die die;
    for (int end = depth > TYPE_DEPTH_LIMIT || dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        const char *name = dwarf_diename(&die);
        bool is_type = tag == DW_TAG_typedef || tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
        bool is_variable = tag == DW_TAG_variable || tag == DW_TAG_formal_parameter || tag == DW_TAG_member;
        if (name && (operand.is_pointer ? is_variable : is_type) && token_is(operand.name, name)) {
            struct type *type = is_type ? types_read(&conversions->changes->layouts->catalogs.types, &die)
                                        : changes_old_type(conversions->changes, &die);
            if (is_type || type->kind == TYPE_POINTER)
                mark(conversions, is_type ? type : type->target);
            found = true;
        } else if (tag != DW_TAG_subprogram) {
            found |= mark_named(conversions, &die, operand, depth + 1);
        }
    }
    return found;
}

struct term {
    struct operand operand;
    bool is_product, is_added; /* it is multiplied; a plus is next to it */
};
DEFINE_LIST(term_list, struct term);
DEFINE_LIST(header_list, struct header);

/* A function's text, read one expression at a time. */
struct body {
    struct term_list terms; /* of the expression */
    struct token assigned;  /* the variable that the expression is for */
    bool allocates;         /* the statement has come to a call of an allocator */
    struct header_list headers;
};

struct header {
    struct operand operand;
    struct token size; /* the variable that has the sum */
    bool is_allocated;
};

static bool same_word(struct token a, struct token b) {
    return a.length && a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* The header in a sum of sizes is the first `sizeof` that is added by itself, or else the first of several arrays. A
 * sum that names only one type is an array, and has no header. */
static const struct term *find_header(const struct term *terms, size_t count) {
    const struct term *header = NULL;
    for (size_t i = count; i-- > 0;)
        header = !terms[i].is_product && terms[i].is_added ? &terms[i] : header;
    header = header || count < 2 || !terms[0].is_added || !terms[0].is_product ? header : terms;
    bool is_alone = count == 1;
    for (size_t i = 0; header && i < count; i++)
        is_alone |= !same_word(terms[i].operand.name, header->operand.name);
    return header && is_alone && header->operand.name.kind == TOKEN_WORD ? header : NULL;
}

static void end_expression(struct body *body) {
    const struct term *term = find_header(body->terms.items, body->terms.count);
    if (term)
        list_push(&body->headers, (struct header){term->operand, body->assigned, body->allocates});
    body->terms.count = 0;
}

static void read_token(struct body *body, struct token token, struct token word) {
    struct term *terms = body->terms.items;
    if (token_is_any(token, ",;"))
        end_expression(body);
    else if (token_is(token, "+") && body->terms.count && terms[0].is_product)
        terms[0].is_added = true;
    else if (token_is(token, "="))
        body->assigned = word;
    struct header *headers = body->headers.items;
    for (size_t i = 0; headers && body->allocates && i < body->headers.count; i++)
        headers[i].is_allocated |= same_word(headers[i].size, token);
    if (token.kind == TOKEN_WORD &&
        (token_holds(token, "lloc") || token_holds(token, "LLOC") || token_is(token, "new")))
        body->allocates = true;
    if (token_is(token, ";"))
        body->allocates = false, body->assigned = (struct token){0};
}

static void read_body(struct body *body, const char *text) {
    struct lexer lexer = lexer_start(text);
    struct token last = {0}, word = {0}, token = lexer_next(&lexer);
    for (int depth = 0; token.kind != TOKEN_END && !(depth <= 1 && token_is(token, "}"));) {
        if (token_is(token, "sizeof")) {
            struct term term = {.operand = read_operand(&lexer, &token)};
            term.is_product = token_is_any(last, "*/") || token_is_any(token, "*/");
            term.is_added = !term.is_product && (token_is(last, "+") || token_is(token, "+"));
            list_push(&body->terms, term);
            continue;
        }
        depth += token_is(token, "{") - token_is(token, "}");
        read_token(body, token, word);
        word = token.kind == TOKEN_WORD ? token : word;
        last = token;
        token = lexer_next(&lexer);
    }
}

static void survey_function(const struct survey *survey, Dwarf_Die *function) {
    const struct plan *plan = survey->conversions->changes->plan;
    const char *text = plan_source_at(plan, location_of_die(plan->program->sources, function), survey->generation);
    struct body body = {0};
    if (text)
        read_body(&body, text);
    const struct header *headers = body.headers.items;
    for (size_t i = 0; i < body.headers.count; i++)
        if (headers[i].is_allocated && !mark_named(survey->conversions, function, headers[i].operand, 0))
            mark_named(survey->conversions, survey->unit, headers[i].operand, 0);
    list_clear(&body.terms);
    list_clear(&body.headers);
}

static void survey_scope(const struct survey *survey, Dwarf_Die *scope, unsigned depth) {
    Dwarf_Die die;
    for (int end = depth > TYPE_DEPTH_LIMIT || dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_subprogram && !dwarf_hasattr(&die, DW_AT_declaration))
            survey_function(survey, &die);
        else if (dwarf_tag(&die) == DW_TAG_namespace)
            survey_scope(survey, &die, depth + 1);
    }
}

void payloads_survey(struct conversions *conversions, Dwarf_Die *unit, unsigned generation) {
    survey_scope(&(struct survey){conversions, unit, generation}, unit, 0);
}
