/* Answers QUESTION_CLASSES: lists the classes of a preprocessed text, other than the C++ library's. The syntax tree
 * gives each member's extent, and its initializer is quoted from the tokens there. */
#include "base/file.h"
#include "base/map.h"
#include "base/memory.h"
#include "source/clang/cursors.h"
#include "source/clang/file_tokens.h"
#include "source/clang/questions.h"

#include <string.h>

struct lister {
    struct answer *answer;
    CXTranslationUnit unit;
    struct file_tokens tokens;
    struct number_set listed; /* by the offset of the body */
};

/* A user-defined literal counts as a name, because it calls a function. */
static bool is_name(const struct file_tokens *tokens, size_t index) {
    struct file_token token = tokens->items[index];
    const char *start = tokens->text + token.start, *end = tokens->text + token.end;
    if (token.kind == CXToken_Literal)
        return end[-1] != '"' && end[-1] != '\'' &&
               (memchr(start, '_', (size_t)(end - start)) || memchr(start, '"', (size_t)(end - start)));
    return token.kind != CXToken_Punctuation && !file_tokens_is(tokens, index, "true") &&
           !file_tokens_is(tokens, index, "false") && !file_tokens_is(tokens, index, "nullptr");
}

static void quote_initializer(struct lister *lister, size_t from, size_t to, struct class_member *member) {
    const struct file_tokens *tokens = &lister->tokens;
    struct buffer text = {0};
    member->is_direct = file_tokens_is(tokens, from, "{");
    for (size_t i = from + !member->is_direct; i < to; i++) {
        if (text.size && tokens->items[i - 1].end != tokens->items[i].start)
            buffer_append(&text, " ", 1);
        buffer_append(&text, tokens->text + tokens->items[i].start, tokens->items[i].end - tokens->items[i].start);
        member->has_names |= is_name(tokens, i);
    }
    member->initializer = answer_add_string(lister->answer, buffer_string(&text));
    buffer_deinit(&text);
}

/* The first of these punctuators outside the brackets that open from `at` on; or `limit`. */
static size_t find_outside(const struct file_tokens *tokens, size_t at, size_t limit, const char *punctuators) {
    for (int depth = 0; at < limit && (depth || !file_tokens_is_any(tokens, at, punctuators)); at++) {
        depth += file_tokens_nesting(tokens, at);
        depth = depth < 0 ? 0 : depth;
    }
    return at;
}

/* An error may have cut the extent short. Then the initializer still ends at the semicolon, if no comma comes first. */
static void add_member(struct lister *lister, CXCursor field) {
    const struct file_tokens *tokens = &lister->tokens;
    size_t name = file_tokens_find(tokens, clang_getCursorLocation(field));
    size_t end = file_tokens_find(tokens, clang_getRangeEnd(clang_getCursorExtent(field)));
    size_t start = find_outside(tokens, name, end, "={");
    if (start >= end)
        start = find_outside(tokens, start, tokens->count, "={,;");
    struct class_member member = {0};
    if (file_tokens_is_any(tokens, start, "={")) {
        if (end <= start + 1 || !file_tokens_is_any(tokens, end, ",;")) {
            end = find_outside(tokens, start, tokens->count, ",;");
            if (!file_tokens_is(tokens, end, ";"))
                return;
        }
        quote_initializer(lister, start, end, &member);
    }
    member.name = answer_take_string(lister->answer, clang_getCursorSpelling(field));
    list_push(&lister->answer->classes.members, member);
}

static enum CXChildVisitResult visit_member(CXCursor cursor, CXCursor parent, CXClientData lister) {
    (void)parent;
    if (cursor.kind == CXCursor_FieldDecl)
        add_member(lister, cursor);
    return clang_Cursor_isAnonymousRecordDecl(cursor) ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

/* The token that opens a class's body, or 0. It is found from the closing brace, because the arguments of a base may
 * have braces too. */
static size_t find_body(const struct file_tokens *tokens, CXCursor definition) {
    size_t at = file_tokens_find(tokens, clang_getRangeEnd(clang_getCursorExtent(definition)));
    if (!at || !file_tokens_is(tokens, at - 1, "}"))
        return 0;
    int depth = 0;
    do
        depth += file_tokens_nesting(tokens, --at);
    while (at && depth);
    return at;
}

static uint32_t count_members(const struct lister *lister) {
    return lister->answer->classes.members.count;
}

static void add_class(struct lister *lister, CXCursor cursor) {
    const struct file_tokens *tokens = &lister->tokens;
    size_t brace = find_body(tokens, cursor);
    if (!brace || set_contains(&lister->listed, brace))
        return;
    set_add(&lister->listed, brace);
    struct class_definition class = {.body = tokens->items[brace].end, .first_member = count_members(lister)};
    CXString file;
    clang_getPresumedLocation(clang_getCursorLocation(cursor), &file, NULL, NULL);
    class.file = answer_add_string(lister->answer, path_name(clang_getCString(file)));
    clang_disposeString(file);
    class.line = presumed_line(clang_getRangeStart(clang_getCursorExtent(cursor)));
    class.last_line = presumed_line(clang_getLocationForOffset(lister->unit, tokens->file, class.body - 1));
    size_t name = file_tokens_find(tokens, clang_getCursorLocation(cursor));
    if (name < brace && tokens->items[name].kind == CXToken_Identifier)
        class.name = answer_take_string(lister->answer, clang_getCursorSpelling(cursor));
    clang_visitChildren(cursor, visit_member, lister);
    class.member_count = count_members(lister) - class.first_member;
    list_push(&lister->answer->classes.definitions, class);
}

static bool is_library_namespace(CXCursor cursor) {
    if (cursor.kind != CXCursor_Namespace || !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return false;
    CXString name = clang_getCursorSpelling(cursor);
    bool is_std = string_equal(clang_getCString(name), "std");
    clang_disposeString(name);
    return is_std;
}

static enum CXChildVisitResult visit_any(CXCursor cursor, CXCursor parent, CXClientData lister) {
    (void)parent;
    bool is_class = cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
                    cursor.kind == CXCursor_ClassTemplate || cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
    if (is_class && clang_isCursorDefinition(cursor))
        add_class(lister, cursor);
    return is_library_namespace(cursor) ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

void answer_classes(struct parse *parse, const struct question *question, struct answer *answer) {
    (void)question;
    struct lister lister = {.answer = answer, .unit = parse->unit};
    file_tokens_init_main(&lister.tokens, parse->unit);
    answer->classes.first_token = lister.tokens.count ? lister.tokens.items[0].start : 0;
    clang_visitChildren(clang_getTranslationUnitCursor(parse->unit), visit_any, &lister);
    set_clear(&lister.listed);
    file_tokens_deinit(&lister.tokens);
}
