#include "source/clang/fingerprint.h"

#include "source/clang/cursors.h"

#include <stdbool.h>
#include <string.h>

struct walk {
    struct fingerprint print;
    CXSourceRange extent;
    CXCursor left_out; /* null unless the walk is through a whole unit */
    bool is_left_out;  /* the walk is inside `left_out`, but in no lambda or static there */
};

static uint64_t hash_value(uint64_t seed, CXCursor cursor) {
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    CXEvalResultKind kind = result ? clang_EvalResult_getKind(result) : CXEval_UnExposed;
    uint64_t bits = kind == CXEval_Int ? (uint64_t)clang_EvalResult_getAsLongLong(result) : 0;
    double real = kind == CXEval_Float ? clang_EvalResult_getAsDouble(result) : 0;
    if (kind == CXEval_Float)
        memcpy(&bits, &real, sizeof bits);
    if (result)
        clang_EvalResult_dispose(result);
    return hash_number(seed, bits);
}

/* A constant outside the function counts with its value. An enumerator does so only if it is given one, since live
 * values of an enum follow their names. */
static uint64_t hash_referenced(uint64_t seed, CXCursor reference) {
    CXCursor target = clang_getCursorReferenced(reference);
    if (target.kind == CXCursor_EnumConstantDecl && !clang_Cursor_isNull(cursor_child(target, 0)))
        return hash_number(seed, (uint64_t)clang_getEnumConstantDeclValue(target));
    if (target.kind != CXCursor_VarDecl || clang_Cursor_hasVarDeclGlobalStorage(target) != 1 ||
        !clang_isConstQualifiedType(cursor_type(target)))
        return seed;
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(target);
    static unsigned depth; /* a constant may name itself */
    if (clang_Cursor_isNull(initializer) || clang_type_is_array(cursor_type(target)) || depth > 8)
        return seed;
    depth++;
    seed = hash_number(seed, fingerprint_of(initializer).tree);
    depth--;
    return seed;
}

static unsigned expansion_offset(CXSourceLocation location) {
    unsigned offset;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* A local may be renamed, so it is left to the table of uses, unless the tree itself declares it. */
static bool names_outer_local(const struct walk *walk, CXCursor cursor) {
    CXCursor target = cursor.kind == CXCursor_DeclRefExpr ? clang_getCursorReferenced(cursor) : clang_getNullCursor();
    return clang_Cursor_isNull(walk->left_out) &&
           (target.kind == CXCursor_VarDecl || target.kind == CXCursor_ParmDecl) &&
           clang_Cursor_hasVarDeclGlobalStorage(target) != 1 &&
           expansion_offset(clang_getCursorLocation(target)) < expansion_offset(clang_getRangeStart(walk->extent));
}

/* What tells one node from another of its kind, apart from its children. */
static uint64_t hash_detail(CXCursor cursor) {
    uint64_t hash = cursor.kind;
    switch (cursor.kind) {
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return hash_number(hash, clang_getCursorBinaryOperatorKind(cursor));
    case CXCursor_UnaryOperator:
        return hash_number(hash, clang_getCursorUnaryOperatorKind(cursor));
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXNewExpr:
        return clang_type_hash(hash, clang_getCursorType(cursor));
    case CXCursor_StringLiteral:
        return hash;
    default:
        hash = hash_string(hash, clang_getCursorSpelling(cursor));
        return clang_isDeclaration(cursor.kind) ? clang_type_hash(hash, clang_getCursorType(cursor)) : hash;
    }
}

static uint64_t hash_bounds(uint64_t seed, CXType type) {
    for (; type.kind == CXType_ConstantArray; type = clang_getCanonicalType(clang_getArrayElementType(type)))
        seed = hash_number(seed, (uint64_t)clang_getArraySize(type));
    return seed;
}

/* Whether a literal comes from __LINE__, which is spelled in no file. Its value is left out, so that a statement
 * that has only moved keeps its fingerprint. */
static bool is_line_number(CXCursor literal) {
    CXFile file;
    unsigned first, last;
    clang_getSpellingLocation(clang_getCursorLocation(literal), &file, NULL, NULL, NULL);
    CXEvalResult result = file ? NULL : clang_Cursor_Evaluate(literal);
    if (!result)
        return false;
    long long value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    clang_getExpansionLocation(clang_getCursorLocation(literal), NULL, &first, NULL, NULL);
    clang_getExpansionLocation(clang_getRangeEnd(clang_getCursorExtent(literal)), NULL, &last, NULL, NULL);
    return value >= first && value <= last;
}

static uint64_t hash_constant(uint64_t seed, CXCursor cursor) {
    switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
        return is_line_number(cursor) ? seed : hash_value(seed, cursor);
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
        return hash_value(seed, cursor);
    case CXCursor_UnaryExpr: /* sizeof: only array bounds count, because live blocks follow a type whose layout changes
                              */
        return clang_Cursor_isNull(cursor_child(cursor, 0)) ? hash_value(seed, cursor)
                                                            : hash_bounds(seed, cursor_type(cursor_child(cursor, 0)));
    case CXCursor_StringLiteral:
        return hash_string(seed, clang_getCursorSpelling(cursor));
    case CXCursor_DeclRefExpr:
        return hash_referenced(seed, cursor);
    default:
        return seed;
    }
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    struct walk *walk = data;
    bool is_lambda_body = parent.kind == CXCursor_LambdaExpr && cursor.kind == CXCursor_CompoundStmt;
    if (is_lambda_body && clang_Cursor_isNull(walk->left_out))
        return CXChildVisit_Continue;
    bool was_left_out = walk->is_left_out;
    if (cursor.kind == CXCursor_CompoundStmt && walk->left_out.kind == cursor.kind &&
        clang_equalRanges(clang_getCursorExtent(cursor), clang_getCursorExtent(walk->left_out)))
        walk->is_left_out = true;
    else if (is_lambda_body || (cursor.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(cursor)))
        walk->is_left_out = false;
    /* Conversions come and go with types, and parentheses with macros. */
    bool counts = !walk->is_left_out && cursor.kind != CXCursor_UnexposedExpr && cursor.kind != CXCursor_ParenExpr;
    if (counts) {
        uint64_t detail = names_outer_local(walk, cursor) ? 1 : hash_detail(cursor);
        walk->print.shape = hash_number(walk->print.shape, detail);
        walk->print.tree = hash_constant(hash_number(walk->print.tree, detail), cursor);
    }
    clang_visitChildren(cursor, visit, walk);
    if (counts)
        walk->print = (struct fingerprint){hash_number(walk->print.tree, 0), hash_number(walk->print.shape, 0)};
    walk->is_left_out = was_left_out;
    return CXChildVisit_Continue;
}

struct fingerprint fingerprint_of(CXCursor cursor) {
    struct walk walk = {.extent = clang_getCursorExtent(cursor), .left_out = clang_getNullCursor()};
    visit(cursor, clang_getNullCursor(), &walk);
    return walk.print;
}

static enum CXChildVisitResult visit_own(CXCursor cursor, CXCursor parent, CXClientData walk) {
    if (!clang_isPreprocessing(cursor.kind) && !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        visit(cursor, parent, walk);
    return CXChildVisit_Continue;
}

uint64_t fingerprint_surroundings(CXTranslationUnit unit, CXCursor body) {
    struct walk walk = {.left_out = body};
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit_own, &walk);
    return walk.print.tree;
}
