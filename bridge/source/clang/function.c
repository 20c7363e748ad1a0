/* Finds the function that a question is about, and judges whether the text shows all that a resumed call needs. */
#include "source/clang/function_reader.h"

#include "base/memory.h"
#include "source/clang/fingerprint.h"

#include <stdlib.h>
#include <string.h>

enum {
    REGISTER_RESULT_LIMIT = 16
};

struct search {
    struct function_reader *reader;
    struct text_range range;
    uint32_t top;
};

struct position {
    CXFile file;
    unsigned line, column, offset;
};

static struct position position_of(CXSourceLocation location) {
    struct position position;
    clang_getExpansionLocation(location, &position.file, &position.line, &position.column, &position.offset);
    return position;
}

static bool covers(const struct search *search, struct position start, struct position end) {
    struct text_range range = search->range;
    return start.file && clang_File_isEqual(start.file, search->reader->file) &&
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

static enum CXChildVisitResult look(CXCursor cursor, CXCursor parent, CXClientData data) {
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
        search->reader->function = cursor;
        search->reader->body = body;
        search->reader->head.span = (struct span){start.offset, end.offset};
        search->reader->head.top = search->top;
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
static void find_function(struct search *search) {
    CXTranslationUnit unit = search->reader->unit;
    CXCursor root = clang_getTranslationUnitCursor(unit);
    unsigned places[][2] = {{search->range.end_line, 1},
                            {search->range.line, search->range.column ? search->range.column : 1}};
    for (size_t i = 0; i < 2 && clang_Cursor_isNull(search->reader->body); i++) {
        CXCursor top = find_top(unit, clang_getLocation(unit, search->reader->file, places[i][0], places[i][1]));
        if (!clang_Cursor_isNull(top) && look(top, root, search) == CXChildVisit_Recurse)
            clang_visitChildren(top, look, search);
    }
    if (clang_Cursor_isNull(search->reader->body))
        clang_visitChildren(root, look, search);
}

bool function_reader_init(struct function_reader *reader, struct parse *parse, const struct question *question,
                          struct answer *answer) {
    *reader = (struct function_reader){.unit = parse->unit,
                                       .answer = answer,
                                       .file = clang_getFile(parse->unit, question->range.file),
                                       .body = clang_getNullCursor(),
                                       .head.is_cxx = parse->is_cxx};
    for (size_t i = 0; i < question->text_count; i++)
        if (string_equal(question->texts[i].path, question->range.file))
            reader->text = question->texts[i].text;
    if (reader->file && reader->text)
        find_function(&(struct search){reader, question->range, 0});
    return !clang_Cursor_isNull(reader->body);
}

void function_reader_deinit(struct function_reader *reader) {
    list_clear(&reader->tokens);
    list_clear(&reader->macros);
    list_clear(&reader->declarations);
    set_clear(&reader->followed);
}

void function_reader_obstruct(struct function_reader *reader, uint32_t at, const char *clause) {
    if (reader->head.obstacle)
        return;
    reader->head.obstacle = answer_add_string(reader->answer, clause);
    reader->head.obstacle_at = at;
}

/* An error may hide any use of a variable, unless it is in the body of another function. */
static bool is_harmless(struct function_reader *reader, CXDiagnostic error) {
    CXSourceLocation location = clang_getDiagnosticLocation(error);
    struct position at = position_of(location);
    if (clang_getDiagnosticSeverity(error) == CXDiagnostic_Fatal)
        return false;
    if (!at.file || clang_Location_isInSystemHeader(location))
        return true;
    if (clang_File_isEqual(at.file, reader->file) && at.offset >= reader->head.span.start &&
        at.offset < reader->head.span.end)
        return false;
    struct function_reader other = {.file = at.file, .body = clang_getNullCursor()};
    struct text_range range = {NULL, (int)at.line, (int)at.column, (int)at.line, (int)at.column};
    clang_visitChildren(clang_getTranslationUnitCursor(reader->unit), look, &(struct search){&other, range, 0});
    return !clang_Cursor_isNull(other.body);
}

static void weigh_errors(struct function_reader *reader) {
    for (unsigned i = 0; i < clang_getNumDiagnostics(reader->unit) && !reader->head.obstacle; i++) {
        CXDiagnostic error = clang_getDiagnostic(reader->unit, i);
        if (clang_getDiagnosticSeverity(error) >= CXDiagnostic_Error && !is_harmless(reader, error)) {
            struct position at = position_of(clang_getDiagnosticLocation(error));
            char *message = take_string(clang_getDiagnosticSpelling(error));
            char *clause = string_format("clang, which reads it for Graft, finds an error (%s)", message);
            function_reader_obstruct(
                reader, clang_File_isEqual(at.file, reader->file) ? at.offset : reader->head.span.start, clause);
            free(clause);
            free(message);
        }
        clang_disposeDiagnostic(error);
    }
}

static CXCursor declaration_of(CXCursor function) {
    if (function.kind != CXCursor_LambdaExpr)
        return function;
    struct cursors members = cursor_children(clang_getTypeDeclaration(cursor_type(function)));
    CXCursor found = clang_getNullCursor();
    for (size_t i = 0; i < members.count; i++)
        found = cursor_is_named(members.items[i], "operator()") ? members.items[i] : found;
    free(members.items);
    return found;
}

static void weigh_signature(struct function_reader *reader) {
    uint32_t at = reader->head.span.start;
    CXCursor function = declaration_of(reader->function);
    CXType result = clang_getCanonicalType(clang_getCursorResultType(function));
    unsigned presumed, line = position_of(clang_getRangeEnd(clang_getCursorExtent(reader->body))).line;
    clang_getPresumedLocation(clang_getRangeEnd(clang_getCursorExtent(reader->body)), NULL, &presumed, NULL);
    if (function.kind == CXCursor_Constructor || function.kind == CXCursor_Destructor)
        function_reader_obstruct(reader, at, "it is a constructor or a destructor");
    else if (reader->body.kind != CXCursor_CompoundStmt)
        function_reader_obstruct(reader, at, "its body is a function try block");
    else if (clang_Cursor_isVariadic(function) && clang_Cursor_getNumArguments(function))
        function_reader_obstruct(reader, at, "it takes a variable number of arguments");
    else if (result.kind == CXType_Record &&
             (!clang_isPODType(result) || clang_Type_getSizeOf(result) > REGISTER_RESULT_LIMIT))
        function_reader_obstruct(reader, at, "it returns an object through its caller's memory");
    else if (macro_at(reader, cursor_span(reader, reader->body).start).end)
        function_reader_obstruct(reader, at, "a macro has made its body");
    else if (presumed != line)
        function_reader_obstruct(reader, at, "#line has renumbered its lines");
}

void function_reader_read(struct function_reader *reader) {
    bool is_lambda = reader->function.kind == CXCursor_LambdaExpr;
    char *name = is_lambda ? string_copy("the lambda") : take_string(clang_getCursorSpelling(reader->function));
    reader->head.name = answer_add_string(reader->answer, name);
    free(name);
    weigh_errors(reader);
    tokens_read(reader);
    weigh_signature(reader);
    variables_read_parameters(reader);
    statements_read(reader);
    reader->answer->function.head = reader->head;
}

void answer_function(struct parse *parse, const struct question *question, struct answer *answer) {
    struct function_reader reader;
    if (function_reader_init(&reader, parse, question, answer))
        function_reader_read(&reader);
    function_reader_deinit(&reader);
}

void answer_surroundings(struct parse *parse, const struct question *question, struct answer *answer) {
    struct function_reader reader;
    if (function_reader_init(&reader, parse, question, answer))
        answer->surroundings = fingerprint_surroundings(parse->unit, reader.body);
    function_reader_deinit(&reader);
}
