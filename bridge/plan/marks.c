/* A compiler constructs a unit's globals in the order of their definitions. A mark is one more global, initialized by a
 * call, so the code for whatever is defined between two marks lies between those two calls.
 *
 * The text is cut into statements at each semicolon outside all brackets but those of namespaces. Functions end with
 * none, and so count as a part of the next statement, which does no harm. A statement defines a global if it has its
 * name, outside any initializer, on the line that the debug info gives or after the name of its class. */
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
    struct token recent[3]; /* the newest last */
};

struct statement {
    const char *start;
    int depth;
    bool opens_scope, in_initializer, in_template, in_inline, has_priority, has_unwanted;
    const struct global *wanted;
};

static void add_mark(struct marker *marker, const char *at) {
    unsigned number = marker->marks++;
    buffer_append(&marker->result, marker->copied, (size_t)(at - marker->copied));
    marker->copied = at;
    buffer_format(
        &marker->result,
        " static int __graft_mark%u() __asm__(\"" MARK_FUNCTION "%u\");"
        " __attribute__((nodebug)) static int __graft_mark%u() { return 0; }"
        " __attribute__((nodebug)) static int __graft_marked%u __asm__(\"graft.marked.%u\") = __graft_mark%u(); ",
        number, number, number, number, number, number);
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
    statement->in_inline |= statement->depth && token_is(word, "inline");
    statement->has_priority |= token_is(word, "init_priority") || token_is(word, "__init_priority__");
    if (!statement->depth && token_is(marker->recent[1], "template") && token_is(marker->recent[2], "<"))
        statement->in_template = true;
    if (!statement->in_template &&
        (statement->in_inline || (!statement->in_initializer && (!statement->depth || is_pointer))))
        read_declarator(marker, statement, word);
}

static void end_statement(struct marker *marker, struct statement *statement, const char *end) {
    if (statement->wanted && (statement->has_unwanted || statement->has_priority)) {
        marker->obstacle = statement->wanted;
    } else if (statement->wanted) {
        add_mark(marker, statement->start);
        add_mark(marker, end);
    }
    *statement = (struct statement){.start = end};
}

static void read_punctuation(struct marker *marker, struct statement *statement, struct token token) {
    bool is_linkage = token_is(marker->recent[1], "extern") && *marker->recent[2].start == '"';
    if (!statement->depth &&
        (token_is_any(token, ";}") || (token_is(token, "{") && (statement->opens_scope || is_linkage)))) {
        end_statement(marker, statement, token.start + 1);
        return;
    }
    statement->depth += token_nesting(token);
    statement->in_inline &= !token_is_any(token, "=({;");
    if (statement->depth)
        return;
    statement->in_template &= !token_is(token, "}");
    if (token_is_any(token, "=,}"))
        statement->in_initializer = token_is(token, "=");
}

/* A line marker, such as `# 12 "game.cpp"`, numbers the line after it. */
static void follow_lines(struct marker *marker, const char *from, struct token token) {
    for (; from < token.start; from++)
        marker->line += *from == '\n';
    char *end = NULL;
    long number = token.kind == TOKEN_DIRECTIVE ? strtol(token.start + 1, &end, 10) : 0;
    if (end && end != token.start + 1)
        marker->line = (int)number - 1;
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
        if (!statement.start)
            add_mark(&marker, statement.start = token.start);
        (token.kind == TOKEN_WORD ? read_word : read_punctuation)(&marker, &statement, token);
        memmove(marker.recent, marker.recent + 1, 2 * sizeof *marker.recent);
        marker.recent[2] = token;
    }
    add_mark(&marker, lexer.at);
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
