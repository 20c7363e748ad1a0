#include "features/snippets/console.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "build/compile/lexer.h"
#include "wire/snippet.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* A header is included only if the text seems to need it: each takes time, and may declare a name such as `index` or
 * `y1` that the scope has for a static of its own. A function's name ends in its parenthesis here. */
static const struct {
    const char *header, *names;
} library[] = {
    {"stdio.h",
     "@(stdout|stderr|FILE|@(*printf|*scanf|puts|putchar|perror|f@(open|close|flush|put?|gets|read|write))[(])"},
    {"stdlib.h", "@(malloc|calloc|realloc|free|?(l|ll)abs|?(s)rand|ato[ifl]|strto*|[gs]etenv|qsort|exit|abort)[(]"},
    {"string.h", "@(str@(len|?(n)cpy|?(n)cat|?(n)cmp|?(r)chr|str|dup|error)|mem@(cpy|move|set|cmp|chr))[(]"},
    {"math.h", "@(M_PI*|INFINITY|NAN|isnan[(]|@(?(a)@(sin|cos|tan)|atan2|sqrt|cbrt|hypot|pow|exp|log?(2|10)|floor|ceil|"
               "?(l)round|trunc|f@(abs|mod|min|max))?(f)[(])"},
    {"stddef.h", "@(NULL|size_t|offsetof[(])"},
};

void console_list_names(const char *text, struct string_list *names) {
    struct lexer lexer = lexer_start(text);
    const char *member_at = NULL;
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        struct lexer ahead = lexer;
        struct token next = lexer_next(&ahead);
        if (token.kind == TOKEN_WORD && token.start != member_at)
            list_push(names, string_format("%.*s%s", (int)token.length, token.start, token_is(next, "(") ? "(" : ""));
        if (token_is(token, ".") || (token_is(token, ">") && token.start > text && token.start[-1] == '-'))
            member_at = next.start;
    }
}

bool console_is_statement(const char *text) {
    struct lexer lexer = lexer_start(text);
    struct token last = {0};
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        last = token;
    return !last.length || token_is(last, ";");
}

static void add_includes(struct buffer *source, const char *text) {
    struct string_list names = {0};
    console_list_names(text, &names);
    for (size_t i = 0; i < sizeof library / sizeof *library; i++) {
        bool is_needed = false;
        for (size_t j = 0; j < names.count; j++)
            is_needed |= fnmatch(library[i].names, names.items[j], FNM_EXTMATCH) == 0;
        if (is_needed)
            buffer_format(source, "#include <%s>\n", library[i].header);
    }
    list_deinit(&names, free);
}

/* The text is evaluated once, though it stands here four times. After a comma, a bit-field is a plain value and an
 * array a pointer. Only for pointers (class 5) is the type taken without that, so that an array keeps its own. */
static void add_c_expression(struct buffer *source, const char *text) {
    buffer_format(
        source,
        "void " WIRE_SNIPPET_SHOW "(const volatile void *);\n"
        "void snippet(void *context) {\n"
        "enum { graft_is_void = __builtin_types_compatible_p(__typeof__((void)0, (\n%s\n)), void) };\n"
        "__auto_type graft_value = __builtin_choose_expr(graft_is_void, ((\n%s\n), 0), ((void)0, (\n%s\n)));\n"
        "static __typeof__(__builtin_choose_expr(__builtin_classify_type(graft_value) == 5, (\n%s\n), "
        "graft_value)) *" CONSOLE_TYPE_VARIABLE " __attribute__((used));\n"
        "if (!graft_is_void) " WIRE_SNIPPET_SHOW "((const volatile void *)__builtin_choose_expr("
        "__builtin_types_compatible_p(__typeof__(*" CONSOLE_TYPE_VARIABLE "), __typeof__(graft_value)), "
        "&graft_value, graft_value));\n}\n",
        text, text, text, text);
}

/* An operand of type void gets the built-in comma. */
static void add_cxx_expression(struct buffer *source, const char *text) {
    buffer_format(source,
                  "extern \"C\" void " WIRE_SNIPPET_SHOW "(const volatile void *);\n"
                  "namespace {\nstruct graft_printer {};\n"
                  "template <class graft_type> void operator,(const graft_type &graft_value, graft_printer) {\n"
                  "static graft_type *" CONSOLE_TYPE_VARIABLE " __attribute__((used));\n" WIRE_SNIPPET_SHOW
                  "((const volatile void *)__builtin_addressof(graft_value));\n}\n}\n"
                  "void snippet(void *context) {\n(\n%s\n), graft_printer();\n}\n",
                  text);
}

char *console_source(const char *text, bool as_expression, bool is_cxx) {
    struct buffer source = {0};
    add_includes(&source, text);
    if (!as_expression)
        buffer_format(&source, "void snippet(void *context) {\n%s\n;}\n", text);
    else
        (is_cxx ? add_cxx_expression : add_c_expression)(&source, text);
    return buffer_release(&source);
}
