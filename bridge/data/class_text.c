/* The text is known to compile, so it is enough to count brackets and to look at a name's neighbours. */
#include "data/class_text.h"

#include "base/file.h"
#include "base/memory.h"
#include "compile/lexer.h"
#include "program/image.h"

#include <ctype.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

static struct token next_token(struct lexer *lexer) {
    struct token token = lexer_next(lexer);
    while (token.kind == TOKEN_DIRECTIVE)
        token = lexer_next(lexer);
    return token;
}

static struct token peek(struct lexer lexer) {
    return next_token(&lexer);
}

/* Goes past the bracket that closes one which has just been read. */
static void skip_group(struct lexer *lexer) {
    for (int depth = 1; depth && *lexer->at;)
        depth += token_nesting(next_token(lexer));
}

const char *class_text_start(const char *text) {
    return peek(lexer_start(text)).start;
}

/* ---- The class ---- */

static const char *find_brace(struct lexer lexer) {
    for (struct token token; (token = next_token(&lexer)).kind != TOKEN_END && !token_is_any(token, ";)}");) {
        if (token_is_any(token, "{"))
            return lexer.at;
        if (token_is_any(token, "(["))
            skip_group(&lexer);
    }
    return NULL;
}

/* `name` is null for a class without one. Its keyword may be on the line before. */
static const char *find_on_line(const char *line, const char *name) {
    const char *end = strchrnul(line, '\n');
    struct lexer lexer = {.at = line, .mid_line = true};
    bool after_keyword = true;
    for (struct token token; (token = next_token(&lexer)).start < end;) {
        bool is_keyword = token_is(token, "struct") || token_is(token, "class");
        struct token next = peek(lexer);
        bool is_it =
            name ? after_keyword && token_is(token, name) && (token_is_any(next, "{:<") || token_is(next, "final"))
                 : is_keyword && token_is_any(next, "{");
        if (is_it && find_brace(lexer))
            return find_brace(lexer);
        after_keyword = is_keyword || (after_keyword && !token_is_any(token, ";{}<,"));
    }
    return NULL;
}

static bool marks_file(const char *marker_end, const char *file) {
    const char *start = strchr(marker_end, '"'), *end = start ? strchr(start + 1, '"') : NULL;
    size_t length = strlen(file);
    /* A compiler escapes what is not ASCII. The line and the name still have to fit. */
    return end && (memchr(start, '\\', (size_t)(end - start)) ||
                   ((size_t)(end - start) > length && memcmp(end - length, file, length) == 0));
}

const char *class_text_find(struct sources *sources, const char *text, struct type *type) {
    struct location location = location_of_die(sources, &type->die);
    const char *tag = dwarf_diename(&type->die), *body = NULL;
    char *name = tag ? memory_copy(tag, strcspn(tag, "<")) : NULL;
    bool in_file = false;
    long number = 0;
    for (const char *line = text; location.file && *line && !body;) {
        if (line[0] == '#' && line[1] == ' ' && isdigit((unsigned char)line[2])) {
            char *rest;
            number = strtol(line + 2, &rest, 10);
            in_file = marks_file(rest, path_name(location.file));
        } else if (number++ == location.line && in_file) {
            body = find_on_line(line, name);
        }
        line = strchrnul(line, '\n');
        line += *line != 0;
    }
    free(name);
    return body;
}

/* ---- Its members ---- */

static bool is_name(struct token token) {
    return token.kind == TOKEN_WORD && !isdigit((unsigned char)*token.start) && !token_is(token, "true") &&
           !token_is(token, "false") && !token_is(token, "nullptr") && !token_is(token, "f");
}

/* Reads up to the comma or semicolon that ends it. */
static void read_value(struct lexer *lexer, struct initializer *initializer) {
    struct token last = {0};
    for (int depth = 0, angles = 0;;) {
        struct token token = next_token(lexer);
        if (token.kind == TOKEN_END || (!depth && token_is_any(token, angles ? ";" : ";,")))
            return;
        depth += token_nesting(token);
        if (!depth && token_is_any(token, "<") && is_name(last) && !strchr("<=", token.start[1]))
            angles++;
        else if (!depth && angles && token_is_any(token, ">"))
            angles--;
        if (last.start && last.start + last.length != token.start)
            buffer_append(&initializer->text, " ", 1);
        buffer_append(&initializer->text, token.start, token.length);
        initializer->has_names |= is_name(token);
        last = token;
    }
}

/* From just after the member's name. */
static void read_initializer(struct lexer lexer, struct initializer *initializer) {
    for (struct token token; (token = peek(lexer)).kind != TOKEN_END && !token_is_any(token, ";,");) {
        initializer->is_direct = token_is_any(token, "{");
        if (!initializer->is_direct)
            next_token(&lexer);
        if (token_is_any(token, "={")) {
            read_value(&lexer, initializer);
            return;
        }
        if (token_is_any(token, "(["))
            skip_group(&lexer);
    }
}

/* From just after the colon, through the constructor's body. */
static void skip_constructor(struct lexer *lexer) {
    for (struct token last = {0}, token; (token = next_token(lexer)).kind != TOKEN_END; last = token) {
        if (token_nesting(token) > 0)
            skip_group(lexer);
        if (token_is_any(token, "{") && token_is_any(last, "({."))
            return;
    }
}

/* From just after a parenthesis: whether it is that of `(*name)` or `(Class::*name)`. */
static bool opens_pointer(struct lexer lexer) {
    struct token last = {0}, token = next_token(&lexer);
    for (; token.kind == TOKEN_WORD || token_is_any(token, ":<>"); token = next_token(&lexer))
        last = token;
    return token_is_any(token, "*") && (!last.start || token_is_any(last, ":"));
}

bool class_text_read_member(const char *body, const char *name, struct initializer *initializer) {
    struct lexer lexer = {.at = body, .mid_line = true};
    int unnamed = 0; /* how deep in anonymous structs and unions, whose members count as the class's */
    for (struct token last = {0}, token; (token = next_token(&lexer)).kind != TOKEN_END; last = token) {
        struct token next = peek(lexer);
        if (token_is(token, name) && (token_is_any(next, "={;,[:)") || token_is(next, "__attribute__")) &&
            !(token_is_any(next, ":") && next.start[1] == ':')) {
            read_initializer(lexer, initializer);
            return true;
        }
        if (token_is_any(token, "{") && (token_is(last, "struct") || token_is(last, "union"))) {
            unnamed++;
        } else if (token_is_any(token, "}") && unnamed-- == 0) {
            return false;
        } else if (token_is_any(token, ":") && (token_is_any(last, "(") || token_is(last, "noexcept")) &&
                   !token_is_any(next, ":")) {
            skip_constructor(&lexer);
        } else if (token_is_any(token, "=") && !token_is(last, "operator") && !token_is_any(next, "(=")) {
            struct initializer other = {0};
            read_value(&lexer, &other);
            buffer_deinit(&other.text);
        } else if (token_nesting(token) > 0 && !(token_is_any(token, "(") && opens_pointer(lexer))) {
            skip_group(&lexer);
        }
    }
    return false;
}
