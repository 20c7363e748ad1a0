#include "source/clang/file_tokens.h"

#include "base/memory.h"
#include "source/clang/cursors.h"

#include <stdlib.h>
#include <string.h>

/* The first line break that no backslash escapes. */
static unsigned end_of_directive(const char *text, size_t size, unsigned at) {
    for (char last = 0; at < size && (text[at] != '\n' || last == '\\'); at++)
        last = text[at] == '\r' ? last : text[at];
    return at;
}

void file_tokens_init(struct file_tokens *tokens, CXTranslationUnit unit, CXFile file) {
    size_t size = 0;
    *tokens = (struct file_tokens){.file = file, .text = file ? clang_getFileContents(unit, file, &size) : NULL};
    if (!tokens->text)
        return;
    CXToken *all = NULL;
    unsigned count = 0, skip_to = 0;
    CXSourceLocation start = clang_getLocationForOffset(unit, file, 0);
    clang_tokenize(unit, clang_getRange(start, clang_getLocationForOffset(unit, file, (unsigned)size)), &all, &count);
    tokens->items = memory_resize(NULL, count, sizeof *tokens->items);
    for (unsigned i = 0; i < count; i++) {
        CXSourceRange extent = clang_getTokenExtent(unit, all[i]);
        struct file_token token = {location_offset(clang_getRangeStart(extent)),
                                   location_offset(clang_getRangeEnd(extent)), clang_getTokenKind(all[i])};
        if (token.start >= skip_to && tokens->text[token.start] == '#')
            skip_to = end_of_directive(tokens->text, size, token.start);
        if (token.start >= skip_to && token.kind != CXToken_Comment)
            tokens->items[tokens->count++] = token;
    }
    clang_disposeTokens(unit, all, count);
}

void file_tokens_init_main(struct file_tokens *tokens, CXTranslationUnit unit) {
    CXString name = clang_getTranslationUnitSpelling(unit);
    file_tokens_init(tokens, unit, clang_getFile(unit, clang_getCString(name)));
    clang_disposeString(name);
}

void file_tokens_deinit(struct file_tokens *tokens) {
    free(tokens->items);
    *tokens = (struct file_tokens){0};
}

size_t file_tokens_find(const struct file_tokens *tokens, CXSourceLocation location) {
    unsigned offset = location_offset(location);
    size_t low = 0, high = tokens->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tokens->items[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool file_tokens_is(const struct file_tokens *tokens, size_t index, const char *spelling) {
    if (index >= tokens->count)
        return false;
    struct file_token token = tokens->items[index];
    return token.end - token.start == strlen(spelling) &&
           memcmp(tokens->text + token.start, spelling, token.end - token.start) == 0;
}

bool file_tokens_is_any(const struct file_tokens *tokens, size_t index, const char *characters) {
    return index < tokens->count && tokens->items[index].end - tokens->items[index].start == 1 &&
           strchr(characters, tokens->text[tokens->items[index].start]);
}

int file_tokens_nesting(const struct file_tokens *tokens, size_t index) {
    return file_tokens_is_any(tokens, index, "([{") - file_tokens_is_any(tokens, index, ")]}");
}

size_t file_tokens_statement_start(const struct file_tokens *tokens, size_t index) {
    while (index && !file_tokens_is_any(tokens, index - 1, ";{}"))
        index--;
    return index;
}
