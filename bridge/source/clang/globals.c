/* Answers QUESTION_GLOBALS: cuts a preprocessed text before each declaration at namespace scope, and after each that
 * defines a variable. A cursor's extent leaves out attributes and the closing semicolon, so each cut moves outward to
 * the nearest semicolon or brace. */
#include "source/clang/cursors.h"
#include "source/clang/file_tokens.h"
#include "source/clang/questions.h"

struct cutter {
    struct answer *answer;
    struct file_tokens tokens;
    struct text_section section; /* the one that is being read */
    size_t first, end;           /* tokens: the section's first, and the one after its declarations so far */
};

static size_t count_globals(const struct cutter *cutter) {
    return cutter->answer->globals.definitions.count;
}

/* The end of the token before `index`. Unlike other places between the two tokens, that is never in a directive. */
static uint32_t offset_before(const struct file_tokens *tokens, size_t index) {
    return index ? tokens->items[index - 1].end : tokens->count ? tokens->items[0].start : 0;
}

static void close_section(struct cutter *cutter, size_t next) {
    struct text_section *section = &cutter->section;
    section->offset = offset_before(&cutter->tokens, cutter->first);
    for (size_t i = cutter->first; section->global_count && i < next; i++)
        section->has_priority |= file_tokens_is(&cutter->tokens, i, "init_priority") ||
                                 file_tokens_is(&cutter->tokens, i, "__init_priority__");
    list_push(&cutter->answer->globals.sections, *section);
    *section = (struct text_section){.first_global = count_globals(cutter), .in_library = section->in_library};
    cutter->first = next;
}

/* A section of variables ends at its semicolon, since what follows may be a declaration that libclang has dropped
 * after an error. */
static void cut_at(struct cutter *cutter, size_t next) {
    size_t semicolon = cutter->end;
    while (cutter->section.global_count && semicolon < next && !file_tokens_is(&cutter->tokens, semicolon, ";"))
        semicolon++;
    if (cutter->section.global_count && semicolon < next)
        close_section(cutter, semicolon + 1);
    if (next > cutter->first)
        close_section(cutter, next);
}

static void add_global(struct cutter *cutter, CXCursor variable) {
    CXSourceLocation name = clang_getCursorLocation(variable);
    /* An instance of a template's member has the place of the template, which came earlier. */
    if (!clang_isCursorDefinition(variable) || file_tokens_find(&cutter->tokens, name) < cutter->first)
        return;
    struct global_definition global = {.name = answer_take_string(cutter->answer, clang_getCursorSpelling(variable)),
                                       .line = presumed_line(name),
                                       .first_line =
                                           presumed_line(clang_getCursorLocation(clang_getCanonicalCursor(variable)))};
    list_push(&cutter->answer->globals.definitions, global);
    cutter->section.global_count++;
}

static bool is_plain_class(CXCursor cursor) {
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl || cursor.kind == CXCursor_UnionDecl;
}

static enum CXChildVisitResult visit_member(CXCursor cursor, CXCursor parent, CXClientData cutter) {
    (void)parent;
    if (cursor.kind == CXCursor_VarDecl)
        add_global(cutter, cursor);
    return is_plain_class(cursor) ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static bool starts_template(const struct file_tokens *tokens, size_t index) {
    return file_tokens_is(tokens, index, "template") && !file_tokens_is(tokens, index + 2, ">");
}

static enum CXChildVisitResult visit_declaration(CXCursor cursor, CXCursor parent, CXClientData user) {
    struct cutter *cutter = user;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    if (!clang_isDeclaration(cursor.kind) || clang_Range_isNull(extent))
        return CXChildVisit_Continue;
    size_t first = file_tokens_find(&cutter->tokens, clang_getRangeStart(extent));
    size_t statement = file_tokens_statement_start(&cutter->tokens, first);
    if (first >= cutter->end && statement > cutter->first) {
        cut_at(cutter, statement);
        cutter->section.in_library = clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
    }
    if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec)
        return CXChildVisit_Recurse;
    size_t end = file_tokens_find(&cutter->tokens, clang_getRangeEnd(extent));
    cutter->end = end > cutter->end ? end : cutter->end;
    if (!starts_template(&cutter->tokens, cutter->first) && visit_member(cursor, parent, user) == CXChildVisit_Recurse)
        clang_visitChildren(cursor, visit_member, cutter);
    return CXChildVisit_Continue;
}

void answer_globals(struct parse *parse, const struct question *question, struct answer *answer) {
    (void)question;
    struct cutter cutter = {.answer = answer};
    file_tokens_init_main(&cutter.tokens, parse->unit);
    clang_visitChildren(clang_getTranslationUnitCursor(parse->unit), visit_declaration, &cutter);
    cut_at(&cutter, cutter.tokens.count);
    cutter.section.in_library = false;
    close_section(&cutter, cutter.tokens.count);
    file_tokens_deinit(&cutter.tokens);
}
