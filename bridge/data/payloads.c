#include "data/payloads.h"

#include "base/memory.h"
#include "plan/excerpts.h"

#include <dwarf.h>
#include <string.h>

struct survey {
    struct pairs *pairs;
    Dwarf_Die *unit;
    unsigned generation;
};

/* What follows `sizeof`: a type's name, or with `is_pointer` that of a variable or member that points at the type. */
struct operand {
    struct token name;
    bool is_pointer;
};

/* Leaves `token` at what follows it. */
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

static void mark(struct pairs *pairs, struct type *type) {
    uint64_t id = changes_identify(pairs->changes, type);
    for (size_t i = 0; type->kind == TYPE_STRUCT && i < pairs->changes->changed.count; i++) {
        const struct change *change = pairs->changes->changed.items[i];
        struct pair *pair = pairs_get(pairs, change->old, change->new);
        pair->row.flags |= pair->row.old_id == id ? WIRE_HEADER : 0;
    }
}

/* Looks into no function but `scope` itself. False if nothing there has that name. */
static bool mark_named(struct pairs *pairs, Dwarf_Die *scope, struct operand operand, unsigned depth) {
    bool found = false;
    Dwarf_Die die;
    for (int end = depth > TYPE_DEPTH_LIMIT || dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        const char *name = dwarf_diename(&die);
        bool is_type = tag == DW_TAG_typedef || tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
        bool is_variable = tag == DW_TAG_variable || tag == DW_TAG_formal_parameter || tag == DW_TAG_member;
        if (name && (operand.is_pointer ? is_variable : is_type) && token_is(operand.name, name)) {
            struct type *type = is_type ? types_read(&pairs->changes->layouts->catalogs.types, &die)
                                        : changes_old_type(pairs->changes, &die);
            if (is_type || type->kind == TYPE_POINTER)
                mark(pairs, is_type ? type : type->target);
            found = true;
        } else if (tag != DW_TAG_subprogram) {
            found |= mark_named(pairs, &die, operand, depth + 1);
        }
    }
    return found;
}

struct sum {
    struct operand array; /* of the last `count * sizeof` */
    bool goes_on;         /* a plus has come since */
};

/* A term that is a `sizeof` alone is a header. So is an array that another follows. */
static void weigh_term(struct sum *sum, struct token before, struct operand operand, struct token after,
                       struct buffer *headers) {
    if (token_is(before, "*") || token_is(after, "*")) {
        struct token last = sum->array.name;
        if (sum->goes_on && last.kind == TOKEN_WORD &&
            (last.length != operand.name.length || memcmp(last.start, operand.name.start, last.length) != 0))
            buffer_append(headers, &sum->array, sizeof sum->array);
        *sum = (struct sum){.array = operand};
    } else if (operand.name.kind == TOKEN_WORD && (token_is(before, "+") || token_is(after, "+")) &&
               !token_is(before, "/") && !token_is(after, "/")) {
        buffer_append(headers, &operand, sizeof operand);
    }
}

/* Appends a struct operand for each header. False unless the function allocates. */
static bool read_body(const char *text, struct buffer *headers) {
    struct lexer lexer = lexer_start(text);
    struct token last = {0}, token = lexer_next(&lexer);
    struct sum sum = {0};
    bool allocates = false;
    for (int depth = 0; token.kind != TOKEN_END && !(depth <= 1 && token_is(token, "}"));) {
        if (token_is(token, "sizeof")) {
            struct operand operand = read_operand(&lexer, &token);
            weigh_term(&sum, last, operand, token, headers);
            continue;
        }
        depth += token_is(token, "{") - token_is(token, "}");
        allocates |= token.kind == TOKEN_WORD &&
                     (token_holds(token, "lloc") || token_holds(token, "LLOC") || token_is(token, "new"));
        sum.goes_on |= token_is(token, "+");
        if (token_is_any(token, ",;"))
            sum = (struct sum){0};
        last = token;
        token = lexer_next(&lexer);
    }
    return allocates;
}

static void survey_function(const struct survey *survey, Dwarf_Die *function) {
    const struct plan *plan = survey->pairs->changes->plan;
    const char *text = excerpt_source(plan, location_of_die(plan->program->sources, function), survey->generation);
    struct buffer found = {0};
    bool allocates = text && read_body(text, &found);
    const struct operand *operands = (const struct operand *)found.bytes;
    for (size_t i = 0; allocates && i < found.size / sizeof *operands; i++)
        if (!mark_named(survey->pairs, function, operands[i], 0))
            mark_named(survey->pairs, survey->unit, operands[i], 0);
    buffer_deinit(&found);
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

void payloads_survey(struct pairs *pairs, Dwarf_Die *unit, unsigned generation) {
    survey_scope(&(struct survey){pairs, unit, generation}, unit, 0);
}
