#include "source/clang/function/obstacles.h"

#include "base/memory.h"
#include "source/clang/abi.h"

#include <stdlib.h>

/* An error may hide any use of a variable, unless it is in the body of another function. */
static bool is_harmless(struct function_reader *reader, CXDiagnostic error) {
    CXSourceLocation location = clang_getDiagnosticLocation(error);
    struct position at = position_of(location);
    if (clang_getDiagnosticSeverity(error) == CXDiagnostic_Fatal)
        return false;
    if (!at.file || clang_Location_isInSystemHeader(location))
        return true;
    if (clang_File_isEqual(at.file, reader->file) && at.offset >= reader->function.span.start &&
        at.offset < reader->function.span.end)
        return false;
    return function_exists_at(reader->unit, at);
}

static void check_errors(struct function_reader *reader) {
    for (unsigned i = 0; i < clang_getNumDiagnostics(reader->unit) && !reader->records->head.obstacle; i++) {
        CXDiagnostic error = clang_getDiagnostic(reader->unit, i);
        if (clang_getDiagnosticSeverity(error) >= CXDiagnostic_Error && !is_harmless(reader, error)) {
            struct position at = position_of(clang_getDiagnosticLocation(error));
            char *message = take_string(clang_getDiagnosticSpelling(error));
            char *clause = string_format("clang, which reads it for Graft, finds an error (%s)", message);
            function_reader_obstruct(
                reader, clang_File_isEqual(at.file, reader->file) ? at.offset : reader->function.span.start, clause);
            free(clause);
            free(message);
        }
        clang_disposeDiagnostic(error);
    }
}

/* The function itself, or a lambda's operator(). */
static CXCursor declaration_of(CXCursor function) {
    if (function.kind != CXCursor_LambdaExpr)
        return function;
    struct cursor_list members = cursor_children(clang_getTypeDeclaration(cursor_type(function)));
    CXCursor found = clang_getNullCursor();
    for (size_t i = 0; i < members.count; i++)
        found = cursor_is_named(members.items[i], "operator()") ? members.items[i] : found;
    list_clear(&members);
    return found;
}

static void check_signature(struct function_reader *reader) {
    uint32_t at = reader->function.span.start;
    CXCursor function = declaration_of(reader->function.cursor);
    CXType result = clang_getCanonicalType(clang_getCursorResultType(function));
    CXSourceLocation end = clang_getRangeEnd(clang_getCursorExtent(reader->function.body));
    if (function.kind == CXCursor_Constructor || function.kind == CXCursor_Destructor)
        function_reader_obstruct(reader, at, "it is a constructor or a destructor");
    else if (reader->function.body.kind != CXCursor_CompoundStmt)
        function_reader_obstruct(reader, at, "its body is a function try block");
    else if (clang_Cursor_isVariadic(function) && clang_Cursor_getNumArguments(function))
        function_reader_obstruct(reader, at, "it takes a variable number of arguments");
    else if (result.kind == CXType_Record && !abi_returns_in_registers(result))
        function_reader_obstruct(reader, at, "it returns an object through its caller's memory");
    else if (macro_at(reader->tokens, cursor_span(reader->tokens, reader->function.body).start).end)
        function_reader_obstruct(reader, at, "a macro has made its body");
    else if (presumed_line(end) != position_of(end).line)
        function_reader_obstruct(reader, at, "#line has renumbered its lines");
}

void obstacles_find(struct function_reader *reader) {
    check_errors(reader);
    uint32_t compiler_test = tokens_compiler_test(reader->tokens);
    if (compiler_test)
        function_reader_obstruct(reader, compiler_test, "it has code that depends on the compiler");
    check_signature(reader);
}
