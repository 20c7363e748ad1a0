/* Answers QUESTION_ERRORS from libclang's diagnostics. */
#include "base/file.h"
#include "source/clang/questions.h"

#include <stdlib.h>

static void add_error(struct answer *answer, CXDiagnostic diagnostic) {
    struct parse_error error = {0};
    CXFile file;
    clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, &error.line, &error.column, NULL);
    CXString name = clang_getFileName(file), message = clang_getDiagnosticSpelling(diagnostic);
    char *path = file ? path_resolve(NULL, clang_getCString(name)) : NULL;
    error.file = answer_add_string(answer, path ? path : "");
    error.message = answer_add_string(answer, clang_getCString(message));
    list_push(&answer->errors, error);
    free(path);
    clang_disposeString(name);
    clang_disposeString(message);
}

void answer_errors(struct parse *parse, const struct question *question, struct answer *answer) {
    (void)question;
    unsigned count = clang_getNumDiagnostics(parse->unit);
    for (unsigned i = 0; i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(parse->unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            add_error(answer, diagnostic);
        clang_disposeDiagnostic(diagnostic);
    }
}
