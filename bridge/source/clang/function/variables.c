#include "source/clang/function/variables.h"

#include "source/clang/function/expressions.h"
#include "source/clang/function/statements.h"
#include "source/clang/function/stores.h"

#include <stdlib.h>
#include <string.h>

static bool is_automatic(CXCursor cursor) {
    return cursor.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(cursor) != 1;
}

/* libclang doesn't expose a structured binding. */
static bool is_local(CXCursor cursor) {
    return is_automatic(cursor) || cursor.kind == CXCursor_UnexposedDecl;
}

bool variables_are_declared_by(CXCursor declaration) {
    struct cursor_list parts = cursor_children(declaration);
    bool found = false;
    for (size_t i = 0; i < parts.count; i++)
        found |= is_local(parts.items[i]);
    list_clear(&parts);
    return found;
}

int32_t variable_index(const struct function_reader *reader, CXCursor declaration) {
    const CXCursor *all = reader->declarations.items;
    for (size_t i = 0; i < reader->declarations.count; i++)
        if (clang_equalCursors(all[i], declaration))
            return (int32_t)i;
    return NONE;
}

static bool is_deduced(CXType type) {
    while (type.kind == CXType_Pointer || clang_type_is_reference(type) || type.kind == CXType_Elaborated)
        type = type.kind == CXType_Elaborated ? clang_Type_getNamedType(type) : clang_getPointeeType(type);
    return type.kind == CXType_Auto;
}

/* `auto &&name`, whose type no longer shows the `auto`. */
static bool is_forwarding(const struct tokens *tokens, struct span name) {
    int32_t token = token_from(tokens, name.start);
    return token_reads(tokens, token - 1, "&&") && token_reads(tokens, token - 2, "auto");
}

/* As in `std::array points{1, 2};`, for which libclang has no kind of type. */
static bool has_deduced_arguments(const struct tokens *tokens, CXCursor cursor, struct span name) {
    struct cursor_list parts = cursor_children(cursor);
    bool found = false;
    for (size_t i = 0; i < parts.count && parts.items[i].kind != CXCursor_TypeRef; i++) {
        struct span span = cursor_span(tokens, parts.items[i]);
        if (parts.items[i].kind != CXCursor_TemplateRef || span.end > name.start)
            continue;
        found = !macro_at(tokens, span.start).end && !token_reads(tokens, token_from(tokens, span.end), "<");
        break;
    }
    list_clear(&parts);
    return found;
}

static bool is_variably_modified(CXType type) {
    while (type.kind != CXType_VariableArray && (clang_type_is_array(type) || type.kind == CXType_Pointer))
        type = clang_getCanonicalType(type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                                                  : clang_getArrayElementType(type));
    return type.kind == CXType_VariableArray;
}

static bool has_token(const struct tokens *tokens, struct span span, const char *text) {
    for (int32_t i = token_from(tokens, span.start); token_span(tokens, i).end && token_span(tokens, i).end <= span.end;
         i++)
        if (token_reads(tokens, i, text))
            return true;
    return false;
}

static bool has_cleanup(CXCursor cursor) {
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, 1);
    char *printed = take_string(clang_getCursorPrettyPrinted(cursor, policy));
    bool found = strstr(printed, "cleanup(") != NULL;
    free(printed);
    clang_PrintingPolicy_dispose(policy);
    return found;
}

static const char *find_obstacle(const struct tokens *tokens, CXCursor cursor, struct span name) {
    if (cursor.kind == CXCursor_UnexposedDecl)
        return "is a structured binding";
    if (cursor.kind == CXCursor_VarDecl && is_variably_modified(cursor_type(cursor)))
        return "is a variable-length array";
    if (cursor.kind == CXCursor_VarDecl &&
        cursor_is_named(clang_getTypeDeclaration(cursor_type(cursor)), "initializer_list"))
        return "is a std::initializer_list, whose elements are temporaries";
    if (macro_at(tokens, name.start).end)
        return "is declared by a macro";
    if (clang_Cursor_getStorageClass(cursor) == CX_SC_Register)
        return "is declared `register`";
    if (clang_Cursor_hasAttrs(cursor) && has_cleanup(cursor))
        return "has the attribute `cleanup`";
    return "";
}

static struct variable describe(struct function_reader *reader, CXCursor cursor) {
    CXType type = cursor_type(cursor), element = clang_type_element(type);
    struct span name_span =
        token_span(reader->tokens, token_from(reader->tokens, location_offset(clang_getCursorLocation(cursor))));
    bool is_reference = clang_type_is_reference(type);
    bool is_sized = !is_reference && clang_Type_getSizeOf(type) >= 0;
    struct variable variable = {
        .statement = NONE,
        .name = answer_take_string(reader->answer, clang_getCursorSpelling(cursor)),
        .obstacle = answer_add_string(reader->answer, find_obstacle(reader->tokens, cursor, name_span)),
        .name_span = name_span,
        .type =
            {
                .hash = clang_type_hash(0, clang_getUnqualifiedType(element)),
                .is_array = clang_type_is_array(type),
                .is_reference = is_reference,
                .is_number = clang_type_is_number(element),
                .is_plain = !reader->is_cxx || is_reference || clang_isPODType(element),
                .is_pointer = element.kind == CXType_Pointer,
                .is_deduced = is_deduced(clang_getCursorType(cursor)) || is_forwarding(reader->tokens, name_span) ||
                              has_deduced_arguments(reader->tokens, cursor, name_span),
                .may_have_destructor =
                    reader->is_cxx && cursor.kind == CXCursor_VarDecl && clang_type_may_have_destructor(type),
                .size = is_sized ? (uint64_t)clang_Type_getSizeOf(type) : sizeof(void *),
                .alignment = is_sized ? (uint64_t)clang_Type_getAlignOf(type) : sizeof(void *),
            },
    };
    return variable;
}

static void add(struct function_reader *reader, CXCursor cursor, const struct variable *variable) {
    list_push(&reader->records->variables, *variable);
    list_push(&reader->declarations, cursor);
}

void variables_read_parameters(struct function_reader *reader) {
    struct cursor_list parts = cursor_children(reader->function.cursor);
    for (size_t i = 0; i < parts.count; i++) {
        if (parts.items[i].kind != CXCursor_ParmDecl || cursor_is_named(parts.items[i], ""))
            continue;
        struct variable variable = describe(reader, parts.items[i]);
        variable.type.is_pointer |= variable.type.is_array; /* libclang gives the type as it is written */
        variable.type.is_number &= !variable.type.is_array;
        variable.type.is_array = false;
        add(reader, parts.items[i], &variable);
    }
    list_clear(&parts);
}

/* A constructor's arguments and a function pointer's parameters both end in a parenthesis. */
static bool ends_with_arguments(const struct tokens *tokens, CXCursor initializer, int32_t name, int32_t last) {
    if (clang_Cursor_isNull(initializer) || !token_reads(tokens, last, ")") || token_partner(tokens, last) < name)
        return false;
    return cursor_span(tokens, initializer).end > token_span(tokens, token_partner(tokens, last)).start;
}

static void find_initializer(const struct tokens *tokens, CXCursor cursor, uint32_t end, struct variable *variable) {
    int32_t name = token_from(tokens, variable->name_span.start), last = token_from(tokens, end) - 1, at = name + 1;
    while (at <= last && !token_reads(tokens, at, "=") && !token_reads(tokens, at, "{"))
        at = token_reads(tokens, at, ")") ? at + 1 : token_partner(tokens, at) + 1;
    if (at <= last) {
        variable->style = token_reads(tokens, at, "=") ? INITIALIZER_EQUALS : INITIALIZER_BRACES;
    } else if (ends_with_arguments(tokens, clang_Cursor_getVarDeclInitializer(cursor), name, last)) {
        variable->style = INITIALIZER_PARENTHESES;
        at = token_partner(tokens, last);
    }
    variable->declarator_end = variable->style ? token_span(tokens, at - 1).end : end;
    if (variable->style)
        variable->initializer =
            (struct span){token_span(tokens, at + (variable->style == INITIALIZER_EQUALS)).start, end};
    if (token_reads(tokens, name + 1, "[") && token_reads(tokens, name + 2, "]"))
        variable->bound = (uint32_t)clang_getArraySize(cursor_type(cursor));
}

static bool is_constant(const struct function_reader *reader, CXCursor cursor, struct span specifiers) {
    CXType type = cursor_type(cursor);
    if (!reader->is_cxx || has_token(reader->tokens, specifiers, "constexpr"))
        return reader->is_cxx;
    if (!clang_isConstQualifiedType(type) || !clang_type_is_number(type))
        return false;
    int64_t value;
    return cursor_evaluate_integer(cursor, &value);
}

/* The first declarator begins with the first of the stars and parentheses before its name. */
static uint32_t find_declarator(const struct tokens *tokens, CXCursor cursor) {
    int32_t start = token_from(tokens, location_offset(clang_getCursorLocation(cursor)));
    for (int32_t at = start - 1;; at--) {
        if (token_reads(tokens, at, "*") || token_reads(tokens, at, "&") || token_reads(tokens, at, "&&") ||
            token_reads(tokens, at, "("))
            start = at;
        else if (!token_reads(tokens, at, "const") && !token_reads(tokens, at, "volatile") &&
                 !token_reads(tokens, at, "restrict") && !token_reads(tokens, at, "__restrict"))
            return token_span(tokens, start).start;
    }
}

/* A declarator with its initializer reaches to the comma or the semicolon. */
static uint32_t find_end(const struct tokens *tokens, CXCursor cursor, uint32_t limit) {
    int32_t at = token_from(tokens, cursor_span(tokens, cursor).end);
    while (token_span(tokens, at).end < limit && token_span(tokens, at).end && !token_reads(tokens, at, ","))
        at = token_reads(tokens, at, ")") ? at + 1 : token_partner(tokens, at) + 1;
    return token_span(tokens, at - 1).end;
}

/* Returns where the next declarator begins. */
static uint32_t read_variable(struct function_reader *reader, CXCursor cursor, int32_t parent, uint32_t start) {
    struct statement declaration = *reader_statement(reader, parent);
    struct variable variable = describe(reader, cursor);
    struct span span = {start, find_end(reader->tokens, cursor, declaration.span.end)};
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(cursor);
    if (variable.obstacle)
        span = declaration.span;
    else
        find_initializer(reader->tokens, cursor, span.end, &variable);
    variable.is_constant = is_constant(reader, cursor, (struct span){declaration.span.start, declaration.mark});
    variable.type.is_closure = cursor_unwrap(initializer).kind == CXCursor_LambdaExpr && variable.type.is_deduced;
    variable.statement =
        statement_add(reader, initializer, parent, (struct statement){.kind = STATEMENT_VARIABLE, .span = span});
    add(reader, cursor, &variable);
    expressions_read(reader, cursor, initializer, variable.statement);
    stores_read_initializer(reader, cursor, variable.statement);
    return token_span(reader->tokens, token_from(reader->tokens, span.end) + 1).start;
}

void variables_read_declaration(struct function_reader *reader, CXCursor declaration, int32_t statement) {
    struct cursor_list parts = cursor_children(declaration);
    uint32_t start = 0;
    for (size_t i = 0; i < parts.count; i++) {
        if (!is_local(parts.items[i]))
            continue;
        if (!start)
            start = reader_statement(reader, statement)->mark = find_declarator(reader->tokens, parts.items[i]);
        start = read_variable(reader, parts.items[i], statement, start);
    }
    list_clear(&parts);
}
