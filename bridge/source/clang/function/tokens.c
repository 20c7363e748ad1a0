#include "source/clang/function/tokens.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct tokens {
    const char *text;
    struct span_list spans;
    struct span_list macros; /* the outermost calls */
    uint32_t compiler_test;
};

static void note_macro(struct tokens *tokens, CXCursor cursor) {
    struct span span = span_of_range(clang_getCursorExtent(cursor));
    if (!tokens->macros.count || span.start >= tokens->macros.items[tokens->macros.count - 1].end)
        list_push(&tokens->macros, span);
}

/* The end of a directive's line. */
static uint32_t directive_end(const char *text, uint32_t at) {
    while (text[at] && (text[at] != '\n' || text[at - 1] == '\\' || (text[at - 1] == '\r' && text[at - 2] == '\\')))
        at++;
    return at;
}

static bool names_compiler(const char *token) {
    return string_starts_with(token, "__clang") || string_starts_with(token, "__GNUC") ||
           string_starts_with(token, "__llvm");
}

static bool is_skipped(const CXSourceRangeList *skipped, uint32_t offset) {
    for (unsigned i = 0; i < skipped->count; i++) {
        struct span span = span_of_range(skipped->ranges[i]);
        if (offset >= span.start && offset < span.end)
            return true;
    }
    return false;
}

struct tokens *tokens_create(CXTranslationUnit unit, CXFile file, const char *text, struct span span) {
    struct tokens *tokens = memory_copy(&(struct tokens){.text = text}, sizeof *tokens);
    CXSourceRange range = clang_getRange(clang_getLocationForOffset(unit, file, span.start),
                                         clang_getLocationForOffset(unit, file, span.end));
    CXToken *all;
    unsigned count;
    clang_tokenize(unit, range, &all, &count);
    CXCursor *cursors = memory_resize(NULL, count, sizeof *cursors);
    clang_annotateTokens(unit, all, count, cursors);
    CXSourceRangeList *skipped = clang_getSkippedRanges(unit, file);
    uint32_t directive = 0; /* where the latest one ends */
    for (unsigned i = 0; i < count; i++) {
        struct span token = span_of_range(clang_getTokenExtent(unit, all[i]));
        CXTokenKind kind = clang_getTokenKind(all[i]);
        if (kind == CXToken_Punctuation && text[token.start] == '#' && token.start >= directive)
            directive = directive_end(text, token.start);
        if (token.start < directive && !tokens->compiler_test && names_compiler(text + token.start))
            tokens->compiler_test = token.start;
        if (token.start < directive || kind == CXToken_Comment || is_skipped(skipped, token.start))
            continue;
        list_push(&tokens->spans, token);
        if (cursors[i].kind == CXCursor_MacroExpansion)
            note_macro(tokens, cursors[i]);
    }
    clang_disposeSourceRangeList(skipped);
    free(cursors);
    clang_disposeTokens(unit, all, count);
    return tokens;
}

void tokens_destroy(struct tokens *tokens) {
    if (!tokens)
        return;
    list_clear(&tokens->spans);
    list_clear(&tokens->macros);
    free(tokens);
}

uint32_t tokens_compiler_test(const struct tokens *tokens) {
    return tokens->compiler_test;
}

/* The index of the first of these sorted spans that starts at or after `offset`. */
static int32_t find_from(const struct span_list *spans, uint32_t offset) {
    size_t low = 0, high = spans->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (spans->items[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return (int32_t)low;
}

struct span macro_at(const struct tokens *tokens, uint32_t offset) {
    int32_t after = find_from(&tokens->macros, offset + 1);
    const struct span *macros = tokens->macros.items;
    return after && offset < macros[after - 1].end ? macros[after - 1] : (struct span){0};
}

struct span cursor_span(const struct tokens *tokens, CXCursor cursor) {
    struct span span = span_of_range(clang_getCursorExtent(cursor));
    struct span first = macro_at(tokens, span.start), last = macro_at(tokens, span.end - 1);
    span.start = first.end ? first.start : span.start;
    span.end = last.end ? last.end : span.end;
    span.end = span.end < first.end ? first.end : span.end;
    return span;
}

int32_t token_from(const struct tokens *tokens, uint32_t offset) {
    return find_from(&tokens->spans, offset);
}

struct span token_span(const struct tokens *tokens, int32_t index) {
    bool exists = index >= 0 && (size_t)index < tokens->spans.count;
    return exists ? tokens->spans.items[index] : (struct span){0};
}

bool token_reads(const struct tokens *tokens, int32_t index, const char *text) {
    struct span span = token_span(tokens, index);
    return span.end - span.start == strlen(text) && memcmp(tokens->text + span.start, text, strlen(text)) == 0;
}

static int nesting_of(const struct tokens *tokens, int32_t index) {
    struct span span = token_span(tokens, index);
    if (span.end - span.start != 1)
        return 0;
    return strchr("([{", tokens->text[span.start]) ? 1 : strchr(")]}", tokens->text[span.start]) ? -1 : 0;
}

int32_t token_partner(const struct tokens *tokens, int32_t index) {
    int step = nesting_of(tokens, index);
    for (int depth = step; depth && token_span(tokens, index).end; depth += nesting_of(tokens, index))
        index += step;
    return index;
}
