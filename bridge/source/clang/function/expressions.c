#include "source/clang/function/expressions.h"

#include "base/list.h"
#include "base/memory.h"
#include "source/clang/abi.h"
#include "source/clang/fingerprint.h"
#include "source/clang/function/accesses.h"
#include "source/clang/function/variables.h"

#include <stdlib.h>
#include <string.h>

enum {
    CALL_GRAPH_LIMIT = 2000 /* functions whose calls are listed */
};

struct walk {
    struct function_reader *reader;
    int32_t statement;
    CXCursor root;
    struct string_list strings; /* the literals that macros have made, perhaps of their arguments */
};

bool expression_is_assignment(CXCursor cursor) {
    enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(cursor);
    return cursor.kind == CXCursor_CompoundAssignOperator ||
           (cursor.kind == CXCursor_BinaryOperator &&
            clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Assign) ||
           (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec);
}

static enum CXChildVisitResult find_side_effect(CXCursor cursor, CXCursor parent, CXClientData found) {
    bool is_body = parent.kind == CXCursor_Constructor && cursor.kind == CXCursor_CompoundStmt;
    if (is_body ? !clang_Cursor_isNull(cursor_child(cursor, 0))
                : cursor.kind == CXCursor_CXXThisExpr ||
                      (clang_isExpression(cursor.kind) && expression_has_effects(cursor)))
        *(bool *)found = true;
    return CXChildVisit_Recurse;
}

/* Whether the call is of a constructor that only sets members from its arguments, as that of a 2D vector does. */
static bool only_sets_members(CXCursor call, CXCursor callee) {
    static unsigned depth; /* a constructor may delegate to itself */
    CXCursor definition = clang_getCursorDefinition(callee);
    bool has_side_effect = callee.kind != CXCursor_Constructor || clang_Cursor_isNull(definition) || depth > 8 ||
                           !clang_Cursor_getNumArguments(call) || clang_type_may_have_destructor(cursor_type(call));
    depth++;
    if (!has_side_effect)
        clang_visitChildren(definition, find_side_effect, &has_side_effect);
    depth--;
    return !has_side_effect;
}

/* Constructors that only set bytes are not counted, such as the one in `Plain plain;`. */
static bool is_call(CXCursor cursor) {
    if (cursor.kind == CXCursor_CXXNewExpr || cursor.kind == CXCursor_CXXDeleteExpr ||
        cursor.kind == CXCursor_CXXThrowExpr || cursor.kind == CXCursor_GCCAsmStmt)
        return true;
    if (cursor.kind != CXCursor_CallExpr)
        return false;
    CXCursor callee = clang_getCursorReferenced(cursor);
    bool is_empty = callee.kind == CXCursor_Constructor && clang_CXXMethod_isDefaulted(callee) &&
                    clang_isPODType(cursor_type(cursor));
    return !is_empty && !(cursor_only_copies(cursor) && callee.kind == CXCursor_Constructor) &&
           !only_sets_members(cursor, callee);
}

static enum CXChildVisitResult find_effect(CXCursor cursor, CXCursor parent, CXClientData found) {
    if (parent.kind == CXCursor_LambdaExpr && cursor.kind == CXCursor_CompoundStmt)
        return CXChildVisit_Continue;
    *(bool *)found = is_call(cursor) || expression_is_assignment(cursor);
    return *(bool *)found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

bool expression_has_effects(CXCursor cursor) {
    bool found = false;
    if (find_effect(cursor, cursor, &found) == CXChildVisit_Recurse)
        clang_visitChildren(cursor, find_effect, &found);
    return found;
}

/* ---- Uses ---- */

/* Whether the parent is the same object as the node, or a part of it. */
static bool leads_to_part(const struct node *node) {
    CXCursor parent = node->parent->cursor;
    if (parent.kind == CXCursor_MemberRefExpr)
        return cursor_type(node->cursor).kind == CXType_Record &&
               clang_getCursorReferenced(parent).kind == CXCursor_FieldDecl;
    if (parent.kind == CXCursor_UnexposedExpr && clang_type_is_array(cursor_type(node->cursor)))
        return node->parent->parent && node->parent->parent->cursor.kind == CXCursor_ArraySubscriptExpr;
    return parent.kind == CXCursor_ParenExpr ||
           (parent.kind == CXCursor_ArraySubscriptExpr && node->cursor.kind == CXCursor_UnexposedExpr &&
            clang_type_is_array(cursor_type(cursor_child(node->cursor, 0))));
}

/* Reading a value shows as an implicit conversion. In C++ one may also lead to a base class. */
static bool is_read(const struct walk *walk, const struct node *node) {
    CXCursor parent = node->parent->cursor;
    CXType type = cursor_type(node->cursor);
    if (parent.kind == CXCursor_UnaryExpr || clang_isConstQualifiedType(clang_type_element(type)))
        return true;
    if (parent.kind == CXCursor_InitListExpr) /* libclang shows a list as it is written, without conversions */
        return !walk->reader->is_cxx && !clang_type_is_array(type);
    return parent.kind == CXCursor_UnexposedExpr && !clang_type_is_array(type) &&
           (!walk->reader->is_cxx || type.kind != CXType_Record || clang_isConstQualifiedType(cursor_type(parent)));
}

static void add_use(struct walk *walk, const struct node *node) {
    struct function_reader *reader = walk->reader;
    CXCursor declaration = clang_getCursorReferenced(node->cursor);
    struct use use = {.variable = variable_index(reader, declaration), .statement = walk->statement};
    if (use.variable == NONE)
        return;
    use.offset = location_offset(clang_getCursorLocation(node->cursor));
    use.macro = macro_at(reader->tokens, use.offset);
    int32_t token = token_from(reader->tokens, use.offset);
    char *name = take_string(clang_getCursorSpelling(declaration));
    use.is_spelled = token_reads(reader->tokens, token, name);
    free(name);
    use.is_in_decltype =
        token_reads(reader->tokens, token - 2, "decltype") && token_reads(reader->tokens, token + 1, ")");
    for (; node->parent && leads_to_part(node); node = node->parent)
        if (!use.member && node->parent->cursor.kind == CXCursor_MemberRefExpr)
            use.member = hash_string(0, clang_getCursorSpelling(node->parent->cursor));
    use.is_assigned = node->parent && expression_is_assignment(node->parent->cursor) && node->index == 0;
    use.is_in_sizeof = node->is_in_sizeof;
    use.may_write = !use.is_in_sizeof && (use.is_assigned || !node->parent || !is_read(walk, node));
    list_push(&reader->records->uses, use);
}

static bool has_member_named(const struct tokens *tokens, struct span macro, const char *name) {
    for (int32_t i = token_from(tokens, macro.start); i < token_from(tokens, macro.end); i++)
        if (token_reads(tokens, i, name) && (token_reads(tokens, i - 1, ".") || token_reads(tokens, i - 1, "->")))
            return true;
    return false;
}

/* A use in an argument that the macro turns into a string with # can't be rewritten, since the string would change. */
static void protect_stringified_uses(struct walk *walk, int32_t first) {
    struct function_reader *reader = walk->reader;
    for (int32_t i = first; i < (int32_t)reader->records->uses.count; i++) {
        struct use *use = reader->records->uses.items + i;
        const char *name = answer_string(reader->answer, reader->records->variables.items[use->variable].name);
        for (size_t j = 0; use->macro.end && j < walk->strings.count; j++)
            if (strstr(walk->strings.items[j], name) && !has_member_named(reader->tokens, use->macro, name))
                use->is_spelled = false;
    }
}

static void note_string(struct walk *walk, CXCursor literal) {
    struct function_reader *reader = walk->reader;
    struct span span = cursor_span(reader->tokens, literal);
    uint32_t offset = location_offset(clang_getCursorLocation(literal));
    if (macro_at(reader->tokens, span.start).end && reader->text[offset] != '"')
        list_push(&walk->strings, take_string(clang_getCursorSpelling(literal)));
}

/* ---- Effects ---- */

static uint64_t hash_callee(CXCursor call) {
    return hash_string(call.kind == CXCursor_CallExpr ? 0 : call.kind, clang_getCursorSpelling(call));
}

static void follow_calls(struct function_reader *reader, CXCursor call);

struct caller {
    struct function_reader *reader;
    uint64_t name;
};

static enum CXChildVisitResult add_edge(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    struct caller *caller = data;
    if (cursor.kind == CXCursor_CallExpr) {
        struct call_edge edge = {caller->name, hash_callee(cursor)};
        list_push(&caller->reader->records->call_edges, edge);
        follow_calls(caller->reader, cursor);
    }
    return CXChildVisit_Recurse;
}

static void follow_calls(struct function_reader *reader, CXCursor call) {
    struct caller caller = {reader, hash_callee(call)};
    if (set_contains(&reader->in_call_graph, caller.name) || reader->in_call_graph.count == CALL_GRAPH_LIMIT)
        return;
    set_add(&reader->in_call_graph, caller.name);
    CXCursor definition = clang_getCursorDefinition(clang_getCursorReferenced(call));
    if (!clang_Cursor_isNull(definition) && !clang_Location_isInSystemHeader(clang_getCursorLocation(definition)))
        clang_visitChildren(definition, add_edge, &caller);
}

/* The name of the type of a call's result if that is void or is returned in registers; otherwise empty. */
static char *result_type_name(CXCursor call) {
    CXCursor callee = clang_getCursorReferenced(call);
    CXType type = cursor_type(call);
    bool is_plain = type.kind == CXType_Void || abi_returns_in_registers(type);
    if (call.kind != CXCursor_CallExpr || callee.kind == CXCursor_Constructor || !is_plain ||
        clang_type_is_reference(clang_getCanonicalType(clang_getCursorResultType(callee))))
        return string_copy("");
    return take_string(clang_getTypeSpelling(type.kind == CXType_Void ? type : clang_getCursorType(call)));
}

static void describe_call(struct walk *walk, CXCursor call, struct effect *effect) {
    static const char *const jumps[] = {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "getcontext", "vfork", NULL};
    struct function_reader *reader = walk->reader;
    struct statement *statement = reader_statement(reader, walk->statement);
    CXType type = cursor_type(call);
    for (const char *const *name = jumps; *name; name++)
        if (cursor_is_named(call, *name))
            function_reader_obstruct(reader, effect->span.start, "it calls setjmp() or the like, which returns twice");
    if (cursor_is_named(call, "alloca") || cursor_is_named(call, "__builtin_alloca")) {
        reader->records->head.calls_alloca = true;
        statement->flags |= STATEMENT_HAS_UNNAMED_STORAGE;
    }
    if (call.kind == CXCursor_CXXNewExpr
            ? token_reads(reader->tokens, token_from(reader->tokens, effect->span.end) - 1, "]") ||
                  token_reads(reader->tokens, token_from(reader->tokens, effect->span.end) - 3, "]")
            : type.kind == CXType_Pointer && clang_getPointeeType(type).kind == CXType_Void)
        statement->flags |= STATEMENT_ALLOCATES;
    CXCursor callee = clang_getCursorReferenced(call);
    bool is_new_object = reader->is_cxx && call.kind == CXCursor_CallExpr && clang_type_may_have_destructor(type) &&
                         !clang_type_is_reference(clang_getCanonicalType(clang_getCursorResultType(callee)));
    effect->builds_in_place = is_new_object && effect->is_root && statement->kind == STATEMENT_VARIABLE;
    if (is_new_object && !effect->builds_in_place)
        statement->flags |= STATEMENT_HAS_TEMPORARY;
    char *result = result_type_name(call), *signature = take_string(clang_getTypeSpelling(clang_getCursorType(callee)));
    effect->result = answer_add_string(reader->answer, result);
    statement->never_ends |= effect->is_root && strstr(signature, "noreturn");
    free(signature);
    free(result);
    effect->callee = hash_callee(call);
    follow_calls(reader, call);
}

static void add_effect(struct walk *walk, const struct node *node) {
    struct function_reader *reader = walk->reader;
    struct effect effect = {
        .statement = walk->statement,
        .span = cursor_span(reader->tokens, node->cursor),
        .tree = fingerprint_of(node->cursor).tree,
        .is_root = node->cursor.kind == walk->root.kind &&
                   clang_equalRanges(clang_getCursorExtent(node->cursor), clang_getCursorExtent(walk->root)),
        .is_conditional = node->is_conditional};
    struct span macro = macro_at(reader->tokens, effect.span.end - 1);
    effect.is_in_macro = macro.end != 0;
    if (is_call(node->cursor) && !cursor_only_copies(node->cursor))
        describe_call(walk, node->cursor, &effect);
    list_push(&reader->records->effects, effect);
}

/* ---- The walk ---- */

static bool takes_address_of_literal(const struct walk *walk, const struct node *node) {
    while (node->parent && leads_to_part(node))
        node = node->parent;
    if (walk->reader->is_cxx || !node->parent || node->parent->cursor.kind == CXCursor_UnaryExpr)
        return false;
    return clang_type_is_array(cursor_type(node->cursor)) ||
           clang_getCursorUnaryOperatorKind(node->parent->cursor) == CXUnaryOperator_AddrOf;
}

static bool is_branching(CXCursor cursor) {
    enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(cursor);
    return cursor.kind == CXCursor_ConditionalOperator ||
           (cursor.kind == CXCursor_BinaryOperator &&
            (binary == CXBinaryOperator_LAnd || binary == CXBinaryOperator_LOr || binary == CXBinaryOperator_Comma));
}

static void visit(struct walk *walk, const struct node *node) {
    CXCursor cursor = node->cursor;
    if (!node->is_in_lambda && !node->is_in_sizeof)
        accesses_read(walk->reader, node, walk->statement);
    if (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_VariableRef)
        add_use(walk, node);
    else if (cursor.kind == CXCursor_StringLiteral)
        note_string(walk, cursor);
    else if (cursor.kind == CXCursor_CompoundLiteralExpr && takes_address_of_literal(walk, node))
        reader_statement(walk->reader, walk->statement)->flags |= STATEMENT_HAS_UNNAMED_STORAGE;
    else if (cursor.kind == CXCursor_AddrLabelExpr)
        function_reader_obstruct(walk->reader, cursor_span(walk->reader->tokens, cursor).start,
                                 "it takes the address of a label");
    else if (!node->is_in_lambda && (is_call(cursor) || expression_is_assignment(cursor)))
        add_effect(walk, node);
    struct cursor_list children = cursor_children(cursor);
    for (size_t i = 0; i < children.count; i++)
        visit(walk,
              &(struct node){.cursor = children.items[i],
                             .parent = node,
                             .index = i,
                             .is_in_sizeof = node->is_in_sizeof || cursor.kind == CXCursor_UnaryExpr,
                             .is_conditional = node->is_conditional || (i && is_branching(cursor)),
                             .is_in_lambda = node->is_in_lambda || (cursor.kind == CXCursor_LambdaExpr &&
                                                                    children.items[i].kind == CXCursor_CompoundStmt)});
    list_clear(&children);
}

void expressions_read(struct function_reader *reader, CXCursor cursor, CXCursor root, int32_t statement) {
    struct walk walk = {reader, statement, cursor_unwrap(root), {0}};
    int32_t first = (int32_t)reader->records->uses.count;
    visit(&walk, &(struct node){.cursor = cursor});
    protect_stringified_uses(&walk, first);
    list_deinit(&walk.strings, free);
}
