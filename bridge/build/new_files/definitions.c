#include "build/new_files/definitions.h"

#include "base/memory.h"
#include "build/compile/lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Walks the words at file scope. The flags are of the declaration so far. */
struct scope_walk {
    struct lexer lexer;
    struct token previous;
    bool is_static, is_extern, is_shared, has_initializer;
    bool opens_scope; /* the next brace is a namespace's or an extern "C"'s, which hold more of the file scope */
    bool saw_namespace;
};

struct definition {
    struct token name;
    bool is_unique_function;
};

static void skip_bracket(struct lexer *lexer, const char *open, const char *close) {
    for (size_t depth = 1; depth;) {
        struct token token = lexer_next(lexer);
        if (token.kind == TOKEN_END)
            return;
        depth += token_is(token, open);
        depth -= token_is(token, close);
    }
}

/* `lexer` is just inside the parameter list. */
static bool body_follows(struct lexer lexer) {
    enum {
        LOOK_AHEAD = 64
    };
    skip_bracket(&lexer, "(", ")");
    struct token token = lexer_next(&lexer);
    if (token_is(token, ":"))
        return true;
    for (int i = 0; i < LOOK_AHEAD && token.kind != TOKEN_END && !token_is_any(token, ";,={"); i++)
        token = lexer_next(&lexer);
    return token_is(token, "{");
}

static void pass(struct scope_walk *walk, struct token token) {
    if (token_is(token, "("))
        skip_bracket(&walk->lexer, "(", ")");
    else if (token_is(token, "["))
        skip_bracket(&walk->lexer, "[", "]");
    else if (token_is(token, "{") && !walk->opens_scope)
        skip_bracket(&walk->lexer, "{", "}");
    bool goes_on = !token_is_any(token, ";{}"), is_namespace = token_is(token, "namespace");
    walk->opens_scope =
        is_namespace || (walk->is_extern && *token.start == '"') || (goes_on && walk->opens_scope && !walk->is_extern);
    walk->is_static = goes_on && (walk->is_static || token_is(token, "static") || token_is(token, "typedef"));
    walk->is_extern = goes_on && (walk->is_extern || token_is(token, "extern"));
    walk->is_shared = goes_on && (walk->is_shared || token_is(token, "inline") || token_is(token, "template"));
    walk->has_initializer = goes_on && !token_is(token, ",") && (walk->has_initializer || token_is(token, "="));
    walk->saw_namespace |= is_namespace && !token_is(walk->previous, "using");
    walk->previous = token;
}

static bool has_lower_case(struct token token) {
    for (size_t i = 0; i < token.length; i++)
        if (islower((unsigned char)token.start[i]))
            return true;
    return false;
}

static bool next_definition(struct scope_walk *walk, struct definition *definition) {
    for (struct token token; (token = lexer_next(&walk->lexer)).kind != TOKEN_END;) {
        bool qualified = token_is(walk->previous, ":") || token_is(walk->previous, "~");
        if (token.kind != TOKEN_DIRECTIVE)
            pass(walk, token);
        if (token.kind != TOKEN_WORD || walk->is_static || walk->has_initializer || walk->opens_scope)
            continue;
        struct lexer ahead = walk->lexer;
        struct token after = lexer_next(&ahead);
        bool is_function = token_is(after, "(") && body_follows(ahead);
        if (is_function || token_is(after, "=") || (!walk->is_extern && token_is_any(after, ";,[{"))) {
            *definition =
                (struct definition){token, is_function && !qualified && !walk->is_shared && !walk->saw_namespace &&
                                               has_lower_case(token) && !string_starts_with(token.start, "__")};
            return true;
        }
    }
    return false;
}

bool text_defines(const char *text, const char *name) {
    if (!strstr(text, name))
        return false;
    struct scope_walk walk = {.lexer = lexer_start(text)};
    for (struct definition definition; next_definition(&walk, &definition);)
        if (token_is(definition.name, name))
            return true;
    return false;
}

void text_unique_functions(const char *text, size_t limit, struct string_list *names) {
    struct scope_walk walk = {.lexer = lexer_start(text)};
    for (struct definition definition; names->count < limit && next_definition(&walk, &definition);)
        if (definition.is_unique_function)
            list_push(names, memory_copy(definition.name.start, definition.name.length));
}

/* In the Itanium ABI a name is its length and its letters; a nested one is a row of such between N and E. */
char *symbol_identifier(const char *symbol) {
    if (!string_starts_with(symbol, "_Z"))
        return string_copy(symbol);
    const char *at = symbol + strcspn(symbol, "0123456789"), *name = symbol;
    bool nested = memchr(symbol, 'N', (size_t)(at - symbol)) != NULL;
    size_t length = strlen(symbol);
    while (isdigit((unsigned char)*at)) {
        char *letters;
        size_t count = strtoul(at, &letters, 10);
        if (count > strlen(letters))
            break;
        name = letters;
        length = count;
        at = nested ? letters + count : "";
    }
    return memory_copy(name, length);
}
