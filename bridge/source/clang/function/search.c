#include "source/clang/function/search.h"

#include "source/clang/cursors.h"

struct search {
    CXFile file;
    struct text_range range;
    uint32_t top; /* where the declaration at file scope that is being walked begins */
    struct found_function found;
};

struct position position_of(CXSourceLocation location) {
    struct position position;
    clang_getExpansionLocation(location, &position.file, &position.line, &position.column, &position.offset);
    return position;
}

static bool covers(const struct search *search, struct position start, struct position end) {
    struct text_range range = search->range;
    return start.file && clang_File_isEqual(start.file, search->file) &&
           ((int)start.line < range.line ||
            ((int)start.line == range.line && (!range.column || (int)start.column <= range.column))) &&
           ((int)end.line > range.end_line || ((int)end.line == range.end_line && (int)end.column >= range.end_column));
}

static bool is_function(CXCursor cursor) {
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate ||
           cursor.kind == CXCursor_LambdaExpr ||
           (cursor.kind >= CXCursor_CXXMethod && cursor.kind <= CXCursor_ConversionFunction &&
            cursor.kind != CXCursor_Namespace && cursor.kind != CXCursor_LinkageSpec);
}

static CXCursor body_of(CXCursor function) {
    CXCursor last = is_function(function) ? cursor_last_child(function) : clang_getNullCursor();
    return last.kind == CXCursor_CompoundStmt || last.kind == CXCursor_CXXTryStmt ? last : clang_getNullCursor();
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    struct search *search = data;
    if (clang_isPreprocessing(cursor.kind))
        return CXChildVisit_Continue;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    struct position start = position_of(clang_getRangeStart(extent)), end = position_of(clang_getRangeEnd(extent));
    /* An extern "C" or a namespace may be in another file than what it holds. */
    if (!covers(search, start, end))
        return CXChildVisit_Continue;
    if (parent.kind == CXCursor_TranslationUnit)
        search->top = start.offset;
    CXCursor body = body_of(cursor);
    if (!clang_Cursor_isNull(body)) {
        search->found.cursor = cursor;
        search->found.body = body;
        search->found.span = (struct span){start.offset, end.offset};
        search->found.top = search->top;
    }
    return CXChildVisit_Recurse;
}

/* The declaration at file scope around a place, or the null cursor. */
static CXCursor find_top(CXTranslationUnit unit, CXSourceLocation location) {
    CXCursor cursor = clang_getCursor(unit, location);
    if (!clang_isDeclaration(cursor.kind))
        cursor = clang_getCursorSemanticParent(cursor);
    while (clang_isDeclaration(cursor.kind) && clang_isDeclaration(clang_getCursorLexicalParent(cursor).kind))
        cursor = clang_getCursorLexicalParent(cursor);
    return clang_isDeclaration(cursor.kind) ? cursor : clang_getNullCursor();
}

/* A walk from the root loads all of the preamble, which takes ten times as long as the parse. So it is the last resort,
 * for a place in a macro or in the space before a function. */
struct found_function function_find(CXTranslationUnit unit, CXFile file, struct text_range range) {
    struct search search = {file, range, .found.body = clang_getNullCursor()};
    CXCursor root = clang_getTranslationUnitCursor(unit);
    unsigned places[][2] = {{range.end_line, 1}, {range.line, range.column ? range.column : 1}};
    for (size_t i = 0; i < 2 && clang_Cursor_isNull(search.found.body); i++) {
        CXCursor top = find_top(unit, clang_getLocation(unit, file, places[i][0], places[i][1]));
        if (!clang_Cursor_isNull(top) && visit(top, root, &search) == CXChildVisit_Recurse)
            clang_visitChildren(top, visit, &search);
    }
    if (clang_Cursor_isNull(search.found.body))
        clang_visitChildren(root, visit, &search);
    return search.found;
}

bool function_exists_at(CXTranslationUnit unit, struct position at) {
    struct text_range range = {NULL, (int)at.line, (int)at.column, (int)at.line, (int)at.column};
    struct search search = {at.file, range, .found.body = clang_getNullCursor()};
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit, &search);
    return !clang_Cursor_isNull(search.found.body);
}
