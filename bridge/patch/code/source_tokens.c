#include "patch/code/source_tokens.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

static void add_token(struct buffer *tokens, struct token token) {
    buffer_append(tokens, token.start, token.length);
    buffer_append(tokens, " ", 1);
}

static const char *end_of_line(const char *text) {
    return text + strcspn(text, "\n");
}

static const char *start_of_line(const char *text, const char *at) {
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

const char *plan_source_at(const struct plan *plan, struct location location, unsigned generation) {
    const char *text = location.file ? plan->texts.read(plan->texts.user, location.file, generation) : NULL;
    for (int line = 1; text && line < location.line; line++)
        text = (text = strchr(text, '\n')) ? text + 1 : NULL;
    return text;
}

/* Leaves the lexer after the word. */
static bool find_in_line(struct lexer *lexer, const char *word) {
    const char *end = end_of_line(lexer->at);
    for (struct token token; (token = lexer_next(lexer)).start < end;)
        if (token_is(token, word))
            return true;
    return false;
}

bool source_tokens_line_has(const char *text, const char *word) {
    struct lexer lexer = lexer_start(text);
    return find_in_line(&lexer, word);
}

char *source_tokens_of_line(const char *text) {
    struct buffer tokens = {0};
    struct lexer lexer = lexer_start(text);
    const char *end = end_of_line(text);
    for (struct token token; (token = lexer_next(&lexer)).start < end;)
        add_token(&tokens, token);
    return buffer_release(&tokens);
}

char *source_tokens_of_statement(const char *text) {
    struct buffer tokens = {0};
    struct lexer lexer = lexer_start(text);
    const char *end = end_of_line(text);
    struct token token;
    for (int depth = 0; (token = lexer_next(&lexer)).kind != TOKEN_END; depth += token_nesting(token)) {
        if (depth <= 0 && token.start >= end && !token_is(token, "{"))
            break;
        add_token(&tokens, token);
    }
    return buffer_release(&tokens);
}

/* A `[` after an operand is a subscript, and `[[` starts an attribute. */
static bool starts_lambda(struct token previous, struct token token) {
    bool follows_operand = (previous.kind == TOKEN_WORD && !token_is(previous, "return")) ||
                           token_is_any(previous, ")]>[") || (previous.kind == TOKEN_OTHER && previous.length > 1);
    return token_is(token, "[") && !follows_operand && token.start[1] != '[';
}

/* Reads on from an opening bracket, until `last` closes all that is open. `tokens` may be null. */
static void read_through(struct lexer *lexer, const char *last, struct buffer *tokens) {
    struct token token;
    for (int depth = 1; depth >= 0 && (token = lexer_next(lexer)).kind != TOKEN_END;) {
        depth += token_nesting(token);
        if (tokens)
            add_token(tokens, token);
        if (!depth && token_is(token, last))
            return;
    }
}

char *source_tokens_of_initializer(const char *text, const char *name) {
    struct lexer lexer = lexer_start(text);
    if (!find_in_line(&lexer, name))
        return source_tokens_of_line(text);
    struct buffer tokens = {0};
    struct token previous = {.kind = TOKEN_WORD, .start = ""}, token;
    for (int depth = 0; (token = lexer_next(&lexer)).kind != TOKEN_END; previous = token) {
        if (depth <= 0 && token_is(token, ";"))
            break;
        if (!tokens.size && token_is(token, "[")) {
            read_through(&lexer, "]", NULL);
        } else if (starts_lambda(previous, token)) {
            read_through(&lexer, "}", NULL);
            buffer_format(&tokens, "lambda ");
        } else {
            depth += token_nesting(token);
            add_token(&tokens, token);
        }
    }
    return buffer_release(&tokens);
}

bool source_tokens_are_literal(const char *initializer) {
    struct lexer lexer = lexer_start(initializer);
    struct token previous = {0};
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END; previous = token) {
        bool is_number = isdigit((unsigned char)*token.start) || (token_is(token, "f") && token_is(previous, "."));
        if (token.kind == TOKEN_WORD && !is_number && !token_is(token, "true") && !token_is(token, "false") &&
            !token_is(token, "nullptr") && !token_is(token, "NULL"))
            return false;
    }
    return true;
}

const char *source_tokens_find_member(const char *text, const char *owner, const char *name) {
    struct lexer lexer = lexer_start(text);
    struct token recent[5] = {0}; /* type owner : : name */
    bool in_expression = false;
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (!in_expression && token_is_any(token, "=({[;") && token_is(recent[4], name) && token_is(recent[3], ":") &&
            token_is(recent[1], owner) && (recent[0].kind == TOKEN_WORD || token_is_any(recent[0], "*&>")))
            return start_of_line(text, recent[4].start);
        in_expression =
            !token_is_any(token, ";{}") && (in_expression || token_is_any(token, "=(") || token_is(token, "return"));
        memmove(recent, recent + 1, 4 * sizeof *recent);
        recent[4] = token;
    }
    return NULL;
}
