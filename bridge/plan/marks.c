/* A compiler constructs a unit's globals in the order of their definitions. A mark is one more global, initialized by a
 * call, so the code for whatever is defined between two marks lies between those two calls.
 *
 * The text is cut into statements at each semicolon outside all brackets but those of namespaces. A function's body
 * ends one too, where it is plain to see. A statement defines a global if it has its name, outside any initializer, on
 * the line that the debug info gives or after the name of its class. */
#include "plan/marks.h"

#include "base/memory.h"
#include "plan/excerpts.h"

#include <stdlib.h>
#include <string.h>

struct marker {
    const struct list *wanted, *unwanted;
    struct list missing; /* of the wanted ones */
    struct buffer result;
    const char *copied; /* the text before this is in the result */
    unsigned marks;
    const struct global *obstacle;
    int line;
    bool in_library, is_grouping;
    struct token recent[3]; /* the newest last */
};

struct statement {
    const char *start;
    int depth;
    bool opens_scope, has_class, has_try, in_function, in_initializer, in_template, in_inline, has_priority,
        has_unwanted;
    const struct global *wanted;
};

static void add_mark(struct marker *marker, const char *at, enum mark_kind kind) {
    unsigned number = marker->marks++;
    buffer_append(&marker->result, marker->copied, (size_t)(at - marker->copied));
    marker->copied = at;
    buffer_format(&marker->result,
                  " static int __graft_mark%u() __asm__(\"" MARK_FUNCTION "%c%u\");"
                  " static int __graft_mark%u() { return 0; }"
                  " static int __graft_marked%u __asm__(\"graft.marked.%u\") = __graft_mark%u(); ",
                  number, kind, number, number, number, number, number);
}

static bool defines(const struct marker *marker, struct token name, struct global *global) {
    if (!token_is(name, global->name))
        return false;
    char *owner = token_is(marker->recent[2], ":") ? global_owner(&global->die) : NULL;
    bool found = marker->line == global->location.line || (owner && token_is(marker->recent[0], owner));
    free(owner);
    return found;
}

static void read_declarator(struct marker *marker, struct statement *statement, struct token name) {
    for (size_t i = 0; i < marker->unwanted->count; i++)
        statement->has_unwanted |= defines(marker, name, marker->unwanted->items[i]);
    for (size_t i = 0; i < marker->wanted->count; i++) {
        if (defines(marker, name, marker->wanted->items[i])) {
            statement->wanted = marker->wanted->items[i];
            list_remove(&marker->missing, statement->wanted);
        }
    }
}

static void read_word(struct marker *marker, struct statement *statement, struct token word) {
    bool is_pointer =
        statement->depth == 1 && token_is(marker->recent[1], "(") && token_is_any(marker->recent[2], "*&");
    statement->opens_scope |= !statement->depth && token_is(word, "namespace");
    statement->has_class |= !statement->depth && (token_is(word, "struct") || token_is(word, "class") ||
                                                  token_is(word, "union") || token_is(word, "enum"));
    statement->has_try |= !statement->depth && token_is(word, "try");
    statement->in_inline |= statement->depth && token_is(word, "inline");
    statement->has_priority |= token_is(word, "init_priority") || token_is(word, "__init_priority__");
    if (!statement->depth && token_is(marker->recent[1], "template") && token_is(marker->recent[2], "<"))
        statement->in_template = true;
    if (!statement->in_template &&
        (statement->in_inline || (!statement->in_initializer && (!statement->depth || is_pointer))))
        read_declarator(marker, statement, word);
}

/* A library's header needs no marks inside it, unless it brings a new global. */
static void end_statement(struct marker *marker, struct statement *statement, const char *end) {
    enum mark_kind kind = statement->wanted ? MARK_RUN : statement->has_unwanted ? MARK_SKIP : MARK_ASK;
    bool stands_alone = kind != MARK_ASK || !marker->in_library;
    if (statement->wanted && (statement->has_unwanted || statement->has_priority))
        marker->obstacle = statement->wanted;
    if (stands_alone || !marker->is_grouping)
        add_mark(marker, statement->start, kind);
    marker->is_grouping = !stands_alone;
    *statement = (struct statement){.start = end};
}

/* At a brace. The body of a function-try-block is not the end of its function. */
static bool starts_function(const struct marker *marker, const struct statement *statement) {
    struct token last = marker->recent[2];
    return (token_is(last, ")") || token_is(last, "const") || token_is(last, "noexcept")) && !statement->has_class &&
           !statement->in_initializer && !statement->in_template && !statement->has_try;
}

static void read_punctuation(struct marker *marker, struct statement *statement, struct token token) {
    bool is_linkage =
        token_is(marker->recent[1], "extern") && marker->recent[2].start && *marker->recent[2].start == '"';
    if (!statement->depth &&
        (token_is_any(token, ";}") || (token_is(token, "{") && (statement->opens_scope || is_linkage)))) {
        end_statement(marker, statement, token.start + 1);
        return;
    }
    if (!statement->depth && token_is(token, "{"))
        statement->in_function = starts_function(marker, statement);
    statement->depth += token_nesting(token);
    statement->in_inline &= !token_is_any(token, "=({;");
    if (statement->depth)
        return;
    if (statement->in_function) {
        end_statement(marker, statement, token.start + 1);
        return;
    }
    statement->in_template &= !token_is(token, "}");
    if (token_is_any(token, "=,}"))
        statement->in_initializer = token_is(token, "=");
}

/* A line marker, such as `# 12 "game.cpp"`, numbers the line after it. A 3 after the name means a system header. */
static void follow_lines(struct marker *marker, const char *from, struct token token) {
    for (; from < token.start; from++)
        marker->line += *from == '\n';
    char *end = NULL;
    long number = token.kind == TOKEN_DIRECTIVE ? strtol(token.start + 1, &end, 10) : 0;
    if (!end || end == token.start + 1)
        return;
    marker->line = (int)number - 1;
    const char *quote = memrchr(token.start, '"', token.length);
    marker->in_library = quote && memchr(quote, '3', (size_t)(token.start + token.length - quote));
}

char *marks_insert(const char *text, const struct list *wanted, const struct list *unwanted,
                   const struct global **obstacle) {
    struct marker marker = {.wanted = wanted, .unwanted = unwanted, .copied = text, .line = 1};
    struct statement statement = {0};
    struct lexer lexer = lexer_start(text);
    for (size_t i = 0; i < wanted->count; i++)
        list_push(&marker.missing, wanted->items[i]);
    const char *counted = text;
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END; counted = token.start) {
        follow_lines(&marker, counted, token);
        if (token.kind == TOKEN_DIRECTIVE)
            continue;
        statement.start = statement.start ? statement.start : token.start;
        (token.kind == TOKEN_WORD ? read_word : read_punctuation)(&marker, &statement, token);
        memmove(marker.recent, marker.recent + 1, 2 * sizeof *marker.recent);
        marker.recent[2] = token;
    }
    add_mark(&marker, statement.start ? statement.start : lexer.at, MARK_ASK);
    for (size_t i = 0; i < marker.missing.count; i++) {
        const struct global *global = marker.missing.items[i];
        if (!global->definition || !global_is_instance(global->definition))
            marker.obstacle = global;
    }
    list_deinit(&marker.missing, NULL);
    if ((*obstacle = marker.obstacle))
        buffer_deinit(&marker.result);
    return marker.obstacle ? NULL : buffer_release(&marker.result);
}
