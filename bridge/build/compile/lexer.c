#include "build/compile/lexer.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum {
    RAW_DELIMITER_LIMIT = 16
};

static size_t line_break(const char *at) {
    if (at[0] == '\r')
        return at[1] == '\n' ? 2 : 1;
    return at[0] == '\n';
}

/* Compilers allow blanks between a backslash and the line break that it splices. */
static size_t splice(const char *at) {
    if (at[0] != '\\')
        return 0;
    size_t before = 1 + strspn(at + 1, " \t"), end = line_break(at + before);
    return end ? before + end : 0;
}

/* The length of the blank, splice or comment at `at`; not of a line break. */
static size_t gap(const char *at) {
    const char *end = at + 2;
    if (at[0] == '/' && at[1] == '*') {
        end = strstr(end, "*/");
        return end ? (size_t)(end + 2 - at) : strlen(at);
    }
    if (at[0] == '/' && at[1] == '/') {
        while (*end && !line_break(end))
            end += splice(end) ? splice(end) : 1;
        return (size_t)(end - at);
    }
    return *at && strchr(" \t\f\v", *at) ? 1 : splice(at);
}

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$' || character & 0x80;
}

static const char *skip_quoted(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && !line_break(at))
        at += splice(at) ? splice(at) : 1U + (at[0] == '\\' && at[1]);
    return at + (*at == quote);
}

/* `at` is the quote of R"delimiter( ... )delimiter". */
static const char *skip_raw(const char *at) {
    size_t length = strcspn(at + 1, "( \\\"\r\n");
    if (length > RAW_DELIMITER_LIMIT || at[1 + length] != '(')
        return skip_quoted(at);
    for (const char *end = strchr(at, ')'); end; end = strchr(end + 1, ')'))
        if (strncmp(end + 1, at + 1, length) == 0 && end[1 + length] == '"')
            return end + length + 2;
    return at + strlen(at);
}

static struct token read_token(const char *start) {
    const char *at = start;
    bool number = isdigit((unsigned char)*at);
    while (is_word_character(*at) || (number && at[0] == '\'' && is_word_character(at[1])))
        at++;
    bool raw = at > start && at - start <= 3 && at[0] == '"' && at[-1] == 'R' && strchr("RuUL", *start);
    if (at > start && !raw)
        return (struct token){TOKEN_WORD, start, (size_t)(at - start)};
    if (raw)
        at = skip_raw(at);
    else
        at = *at == '"' || *at == '\'' ? skip_quoted(at) : at + 1;
    return (struct token){TOKEN_OTHER, start, (size_t)(at - start)};
}

static struct token read_directive(const char *start) {
    const char *at = start + 1;
    while (*at && !line_break(at)) {
        size_t length = gap(at);
        at += length ? length : read_token(at).length;
    }
    return (struct token){TOKEN_DIRECTIVE, start, (size_t)(at - start) + line_break(at)};
}

struct lexer lexer_start(const char *text) {
    return (struct lexer){.at = text_skip_mark(text)};
}

struct lexer lexer_enter(struct token directive) {
    return (struct lexer){.at = directive.start + 1, .mid_line = true};
}

struct token lexer_next(struct lexer *lexer) {
    for (size_t length; (length = line_break(lexer->at)) || (length = gap(lexer->at)); lexer->at += length)
        if (line_break(lexer->at))
            lexer->mid_line = false;
    if (!*lexer->at)
        return (struct token){TOKEN_END, lexer->at, 0};
    struct token token = *lexer->at == '#' && !lexer->mid_line ? read_directive(lexer->at) : read_token(lexer->at);
    lexer->at += token.length;
    lexer->mid_line = token.kind != TOKEN_DIRECTIVE;
    return token;
}

bool lexer_next_leading_include(struct lexer *lexer, char **quoted) {
    for (struct token token; (token = lexer_next(lexer)).kind == TOKEN_DIRECTIVE;) {
        struct lexer inside = lexer_enter(token);
        if (!token_is(lexer_next(&inside), "include"))
            continue;
        struct token header = lexer_next(&inside);
        *quoted = *header.start == '"' && header.length > 2 ? memory_copy(header.start + 1, header.length - 2) : NULL;
        return true;
    }
    return false;
}

bool token_is(struct token token, const char *text) {
    return strlen(text) == token.length && memcmp(token.start, text, token.length) == 0;
}

bool token_holds(struct token token, const char *text) {
    return memmem(token.start, token.length, text, strlen(text)) != NULL;
}

bool token_is_any(struct token token, const char *characters) {
    return token.kind == TOKEN_OTHER && token.length == 1 && strchr(characters, *token.start);
}

int token_nesting(struct token token) {
    return token_is_any(token, "([{") - token_is_any(token, ")]}");
}
