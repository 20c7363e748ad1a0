/* The syntax tree doesn't say where a semicolon or an = stands, nor how far the call of a macro reaches. The tokens do.
 */
#include "source/clang/function_reader.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

uint32_t location_offset(CXSourceLocation location) {
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static struct span span_of_range(CXSourceRange range) {
    return (struct span){location_offset(clang_getRangeStart(range)), location_offset(clang_getRangeEnd(range))};
}

static void note_macro(struct function_reader *reader, CXCursor cursor) {
    struct span span = span_of_range(clang_getCursorExtent(cursor));
    if (!reader->macros.count || span.start >= reader->macros.items[reader->macros.count - 1].end)
        list_push(&reader->macros, span);
}

/* The end of a directive's line. */
static uint32_t directive_end(const char *text, uint32_t at) {
    while (text[at] && (text[at] != '\n' || text[at - 1] == '\\' || (text[at - 1] == '\r' && text[at - 2] == '\\')))
        at++;
    return at;
}

/* libclang sees the text as clang does, which is not what gcc compiles if the text asks which compiler it is. */
static void weigh_directive(struct function_reader *reader, struct span token) {
    static const char *const compiler_macros[] = {"__clang", "__GNUC", "__llvm", NULL};
    for (const char *const *name = compiler_macros; *name; name++)
        if (string_starts_with(reader->text + token.start, *name))
            function_reader_obstruct(reader, token.start, "it has code that depends on the compiler");
}

static bool is_skipped(const CXSourceRangeList *skipped, uint32_t offset) {
    for (unsigned i = 0; i < skipped->count; i++) {
        struct span span = span_of_range(skipped->ranges[i]);
        if (offset >= span.start && offset < span.end)
            return true;
    }
    return false;
}

void tokens_read(struct function_reader *reader) {
    CXSourceRange range =
        clang_getRange(clang_getLocationForOffset(reader->unit, reader->file, reader->head.span.start),
                       clang_getLocationForOffset(reader->unit, reader->file, reader->head.span.end));
    CXToken *tokens;
    unsigned count;
    clang_tokenize(reader->unit, range, &tokens, &count);
    CXCursor *cursors = memory_resize(NULL, count, sizeof *cursors);
    clang_annotateTokens(reader->unit, tokens, count, cursors);
    CXSourceRangeList *skipped = clang_getSkippedRanges(reader->unit, reader->file);
    uint32_t directive = 0;
    for (unsigned i = 0; i < count; i++) {
        struct source_token token = {span_of_range(clang_getTokenExtent(reader->unit, tokens[i])),
                                     clang_getTokenKind(tokens[i])};
        if (token.kind == CXToken_Punctuation && reader->text[token.span.start] == '#' && token.span.start >= directive)
            directive = directive_end(reader->text, token.span.start);
        if (token.span.start < directive)
            weigh_directive(reader, token.span);
        if (token.span.start < directive || token.kind == CXToken_Comment || is_skipped(skipped, token.span.start))
            continue;
        list_push(&reader->tokens, token);
        if (cursors[i].kind == CXCursor_MacroExpansion)
            note_macro(reader, cursors[i]);
    }
    clang_disposeSourceRangeList(skipped);
    free(cursors);
    clang_disposeTokens(reader->unit, tokens, count);
}

/* The index of the first of these sorted rows, each of which begins with a span, that starts at or after `offset`. */
static int32_t find_from(const void *rows, size_t count, size_t row_size, uint32_t offset) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (((const struct span *)((const char *)rows + middle * row_size))->start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return (int32_t)low;
}

struct span macro_at(const struct function_reader *reader, uint32_t offset) {
    int32_t after = find_from(reader->macros.items, reader->macros.count, sizeof(struct span), offset + 1);
    const struct span *macros = reader->macros.items;
    return after && offset < macros[after - 1].end ? macros[after - 1] : (struct span){0};
}

struct span cursor_span(const struct function_reader *reader, CXCursor cursor) {
    struct span span = span_of_range(clang_getCursorExtent(cursor));
    struct span first = macro_at(reader, span.start), last = macro_at(reader, span.end - 1);
    span.start = first.end ? first.start : span.start;
    span.end = last.end ? last.end : span.end;
    span.end = span.end < first.end ? first.end : span.end;
    return span;
}

int32_t token_from(const struct function_reader *reader, uint32_t offset) {
    return find_from(reader->tokens.items, reader->tokens.count, sizeof(struct source_token), offset);
}

struct span token_span(const struct function_reader *reader, int32_t index) {
    bool exists = index >= 0 && (size_t)index < reader->tokens.count;
    return exists ? reader->tokens.items[index].span : (struct span){0};
}

bool token_reads(const struct function_reader *reader, int32_t index, const char *text) {
    struct span span = token_span(reader, index);
    return span.end - span.start == strlen(text) && memcmp(reader->text + span.start, text, strlen(text)) == 0;
}

static int nesting_of(const struct function_reader *reader, int32_t index) {
    struct span span = token_span(reader, index);
    if (span.end - span.start != 1)
        return 0;
    return strchr("([{", reader->text[span.start]) ? 1 : strchr(")]}", reader->text[span.start]) ? -1 : 0;
}

int32_t token_partner(const struct function_reader *reader, int32_t index) {
    int step = nesting_of(reader, index);
    for (int depth = step; depth && token_span(reader, index).end; depth += nesting_of(reader, index))
        index += step;
    return index;
}
