/* Answers QUESTION_LAMBDAS: walks the declarations of the question's own files, finds their lambda expressions, and
 * quotes each. */
#include "base/list.h"
#include "base/map.h"
#include "base/memory.h"
#include "source/clang/cursors.h"
#include "source/clang/file_tokens.h"
#include "source/clang/questions.h"

#include <stdlib.h>
#include <string.h>

struct found_lambda {
    CXSourceRange extent;
    CXFile file;
    size_t order;
    struct lambda record;
};
DEFINE_LIST(found_lambda_list, struct found_lambda *);

struct search {
    struct answer *answer;
    struct string_by_number paths; /* by file_key() */
    struct found_lambda_list found;
    const struct found_lambda *enclosing;
};

static uint64_t file_key(CXFile file) {
    CXFileUniqueID id = {0};
    clang_getFileUniqueID(file, &id);
    return memory_hash(0, id.data, 2 * sizeof *id.data); /* the device and the inode */
}

/* The path of the file at a location, or null if that is none of the question's files. */
static const char *path_at(const struct search *search, CXSourceLocation location, CXFile *file, unsigned *line) {
    clang_getExpansionLocation(location, file, line, NULL, NULL);
    return *file ? map_get(&search->paths, file_key(*file)) : NULL;
}

/* The walk comes past some expressions more than once. */
static bool is_found(const struct search *search, CXSourceRange extent) {
    for (size_t i = search->found.count; i-- > 0;)
        if (clang_equalRanges(search->found.items[i]->extent, extent))
            return true;
    return false;
}

static enum CXChildVisitResult visit_code(CXCursor cursor, CXCursor parent, CXClientData user);

static void add_lambda(struct search *search, CXCursor cursor) {
    struct found_lambda lambda = {.extent = clang_getCursorExtent(cursor), .order = search->found.count};
    CXSourceLocation start = clang_getRangeStart(lambda.extent);
    const char *path = path_at(search, start, &lambda.file, &lambda.record.line);
    if (!path || is_found(search, lambda.extent))
        return;
    const struct found_lambda *outer = search->enclosing;
    lambda.record.file = answer_add_string(search->answer, path);
    lambda.record.depth = outer && outer->record.line == lambda.record.line ? outer->record.depth + 1 : 0;
    clang_getFileLocation(start, NULL, NULL, NULL, &lambda.record.offset);
    list_push(&search->found, memory_copy(&lambda, sizeof lambda));
    search->enclosing = search->found.items[lambda.order];
    clang_visitChildren(cursor, visit_code, search);
    search->enclosing = outer;
}

static enum CXChildVisitResult visit_code(CXCursor cursor, CXCursor parent, CXClientData user) {
    CXFile file;
    if (clang_isPreprocessing(cursor.kind) ||
        (parent.kind == CXCursor_TranslationUnit && !path_at(user, clang_getCursorLocation(cursor), &file, NULL)))
        return CXChildVisit_Continue;
    if (cursor.kind != CXCursor_LambdaExpr)
        return CXChildVisit_Recurse;
    add_lambda(user, cursor);
    return CXChildVisit_Continue;
}

static uint32_t add_excerpt(struct answer *answer, const struct file_tokens *tokens, size_t from, size_t to) {
    struct buffer excerpt = {0};
    for (size_t i = from; i < to && i < tokens->count; i++) {
        buffer_append(&excerpt, tokens->text + tokens->items[i].start, tokens->items[i].end - tokens->items[i].start);
        buffer_append(&excerpt, " ", 1);
    }
    uint32_t string = answer_add_string(answer, buffer_string(&excerpt));
    buffer_deinit(&excerpt);
    return string;
}

static bool starts_line(const struct file_tokens *tokens, size_t index) {
    unsigned gap = tokens->items[index - 1].end;
    return memchr(tokens->text + gap, '\n', tokens->items[index].start - gap) != NULL;
}

/* Calls of a macro often follow each other with no semicolon between them, so each counts from its own line. */
static size_t find_statement(const struct file_tokens *tokens, size_t lambda) {
    size_t statement = file_tokens_statement_start(tokens, lambda), line = lambda;
    if (lambda < tokens->count && !file_tokens_is(tokens, lambda, "[")) {
        while (line > statement && !starts_line(tokens, line))
            line--;
        statement = line;
    }
    while (file_tokens_is(tokens, statement, ","))
        statement++;
    return statement;
}

static void quote(struct answer *answer, const struct file_tokens *tokens, struct found_lambda *lambda) {
    size_t first = file_tokens_find(tokens, clang_getRangeStart(lambda->extent));
    size_t end = file_tokens_find(tokens, clang_getRangeEnd(lambda->extent));
    size_t statement = find_statement(tokens, first), context_end = first;
    while (context_end < end && !file_tokens_is_any(tokens, context_end, ",["))
        context_end++;
    lambda->record.context = add_excerpt(answer, tokens, statement, context_end);
    lambda->record.body = add_excerpt(answer, tokens, first, end);
}

static int compare_lambdas(struct found_lambda *const *left, struct found_lambda *const *right) {
    const struct found_lambda *a = *left, *b = *right;
    uint64_t one = file_key(a->file), other = file_key(b->file);
    if (one != other)
        return one < other ? -1 : 1;
    if (a->record.offset != b->record.offset)
        return a->record.offset < b->record.offset ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

void answer_lambdas(struct parse *parse, const struct question *question, struct answer *answer) {
    struct search search = {.answer = answer};
    for (size_t i = 0; i < question->text_count; i++) {
        CXFile file = clang_getFile(parse->unit, question->texts[i].path);
        if (file)
            map_put(&search.paths, file_key(file), (char *)question->texts[i].path);
    }
    clang_visitChildren(clang_getTranslationUnitCursor(parse->unit), visit_code, &search);
    list_sort(&search.found, compare_lambdas);
    struct file_tokens tokens = {0};
    for (size_t i = 0; i < search.found.count; i++) {
        struct found_lambda *lambda = search.found.items[i];
        if (!clang_File_isEqual(tokens.file, lambda->file)) {
            file_tokens_deinit(&tokens);
            file_tokens_init(&tokens, parse->unit, lambda->file);
        }
        quote(answer, &tokens, lambda);
        list_push(&answer->lambdas, lambda->record);
    }
    file_tokens_deinit(&tokens);
    list_deinit(&search.found, free);
    map_clear(&search.paths);
}
