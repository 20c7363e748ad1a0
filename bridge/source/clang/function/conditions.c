#include "source/clang/function/conditions.h"

#include "source/clang/function/expressions.h"
#include "source/clang/function/variables.h"

static void add_term(struct function_reader *reader, int32_t statement, enum term_kind kind, int64_t value) {
    struct term term = {statement, kind, value};
    list_push(&reader->records->terms, term);
}

static bool read_terms(struct function_reader *reader, CXCursor cursor, int32_t statement);

/* All comparisons are written with == and <: a > b is b < a, and a >= b is !(a < b). */
static bool read_binary(struct function_reader *reader, CXCursor cursor, int32_t statement) {
    static const struct {
        enum CXBinaryOperatorKind source;
        enum term_kind term;
        bool swaps, negates;
    } operators[] = {{CXBinaryOperator_LAnd, TERM_AND, false, false}, {CXBinaryOperator_LOr, TERM_OR, false, false},
                     {CXBinaryOperator_EQ, TERM_EQUAL, false, false}, {CXBinaryOperator_NE, TERM_EQUAL, false, true},
                     {CXBinaryOperator_LT, TERM_LESS, false, false},  {CXBinaryOperator_GT, TERM_LESS, true, false},
                     {CXBinaryOperator_GE, TERM_LESS, false, true},   {CXBinaryOperator_LE, TERM_LESS, true, true}};
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        if (clang_getCursorBinaryOperatorKind(cursor) != operators[i].source)
            continue;
        enum CXTypeKind compared = cursor_type(cursor_child(cursor, 0)).kind;
        if ((compared != CXType_Int && compared != CXType_Bool) ||
            !read_terms(reader, cursor_child(cursor, operators[i].swaps), statement) ||
            !read_terms(reader, cursor_child(cursor, !operators[i].swaps), statement))
            return false;
        add_term(reader, statement, operators[i].term, 0);
        if (operators[i].negates)
            add_term(reader, statement, TERM_NOT, 0);
        return true;
    }
    return false;
}

static bool read_terms(struct function_reader *reader, CXCursor cursor, int32_t statement) {
    int64_t value;
    if (cursor_evaluate_integer(cursor, &value)) {
        add_term(reader, statement, TERM_CONSTANT, value);
        return true;
    }
    cursor = cursor_unwrap(cursor);
    if (cursor.kind == CXCursor_BinaryOperator)
        return read_binary(reader, cursor, statement);
    if (clang_getCursorUnaryOperatorKind(cursor) == CXUnaryOperator_LNot) {
        bool is_known = read_terms(reader, cursor_child(cursor, 0), statement);
        add_term(reader, statement, TERM_NOT, 0);
        return is_known;
    }
    CXCursor declaration = clang_getCursorReferenced(cursor);
    int32_t variable = variable_index(reader, declaration);
    add_term(reader, statement, TERM_VARIABLE, variable);
    return cursor.kind == CXCursor_DeclRefExpr && declaration.kind == CXCursor_ParmDecl && variable != NONE &&
           cursor_type(declaration).kind == CXType_Int;
}

void conditions_read(struct function_reader *reader, CXCursor condition, int32_t statement) {
    struct syntax_term_list *terms = &reader->records->terms;
    size_t before = terms->count;
    if (expression_has_effects(condition) || !read_terms(reader, condition, statement))
        terms->count = before;
}
