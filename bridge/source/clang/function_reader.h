/* What the files that answer QUESTION_FUNCTION share:
 *
 *     function.c             finds the function, and what keeps it from being resumed
 *     function_tokens.c      its tokens, and the calls of macros among them
 *     function_statements.c  its statements
 *     function_variables.c   its variables, and how each is declared
 *     function_expressions.c the uses of variables, and the calls
 *     function_accesses.c    the parts of objects that are read and set
 *     function_conditions.c  the conditions that the bridge can evaluate
 *     function_stores.c      initializers and assignments, part by part
 *     function_destructors.c answers QUESTION_DESTRUCTORS */
#pragma once

#include "base/map.h"
#include "source/clang/cursors.h"
#include "source/clang/parse.h"
#include "source/function.h"

struct source_token {
    struct span span;
    CXTokenKind kind;
};
DEFINE_LIST(source_token_list, struct source_token);

struct function_reader {
    CXTranslationUnit unit;
    struct answer *answer;
    CXFile file;
    const char *text;
    CXCursor function, body;
    struct function_head head;
    struct source_token_list tokens; /* without comments */
    struct span_list macros;         /* the outermost calls */
    struct cursor_list declarations; /* one for each variable */
    struct number_set followed;      /* the hashes of the functions whose calls are in the table */
};

static inline struct statement *reader_statement(struct function_reader *reader, int32_t index) {
    return reader->answer->function.statements.items + index;
}

/* function.c. False if there is no function at the question's range; it is to be deinited either way. */
bool function_reader_init(struct function_reader *reader, struct parse *parse, const struct question *question,
                          struct answer *answer);
void function_reader_read(struct function_reader *reader);
void function_reader_deinit(struct function_reader *reader);
/* The first such reason is kept. */
void function_reader_obstruct(struct function_reader *reader, uint32_t at, const char *clause);

/* function_tokens.c */
void tokens_read(struct function_reader *reader);
/* Where the location is in the file; for the body of a macro, where the macro is called. */
uint32_t location_offset(CXSourceLocation location);
struct span cursor_span(const struct function_reader *reader, CXCursor cursor);
/* The call of a macro that covers an offset. Empty if there is none. */
struct span macro_at(const struct function_reader *reader, uint32_t offset);
/* The index of the first token that begins at or after an offset. */
int32_t token_from(const struct function_reader *reader, uint32_t offset);
/* Empty past either end. */
struct span token_span(const struct function_reader *reader, int32_t index);
bool token_reads(const struct function_reader *reader, int32_t index, const char *text);
/* The bracket that closes, or opens, the one at `index`. */
int32_t token_partner(const struct function_reader *reader, int32_t index);

/* function_statements.c */
void statements_read(struct function_reader *reader);
/* Appends one without children, which the caller may then give it. Returns its index. */
int32_t statement_add(struct function_reader *reader, CXCursor cursor, int32_t parent, struct statement statement);

/* function_variables.c */
void variables_read_parameters(struct function_reader *reader);
/* Gives a declaration its children. */
void variables_read_declaration(struct function_reader *reader, CXCursor declaration, int32_t statement);
bool variables_are_declared_by(CXCursor declaration);
/* NONE if the declaration is none of the function's variables. */
int32_t variable_index(const struct function_reader *reader, CXCursor declaration);

/* An expression, with those around it. */
struct node {
    CXCursor cursor;
    const struct node *parent;
    size_t index; /* among its siblings */
    bool is_conditional, is_in_lambda, is_in_sizeof;
};

/* function_accesses.c. Adds one if the node is a variable, or a member of `this`. */
void accesses_read(struct function_reader *reader, const struct node *node, int32_t statement);

/* function_expressions.c. `root` is what would be the whole of the statement if it is a call. */
void expressions_read(struct function_reader *reader, CXCursor cursor, CXCursor root, int32_t statement);
bool expression_has_effects(CXCursor cursor);
bool expression_is_assignment(CXCursor cursor);

/* function_conditions.c */
void conditions_read(struct function_reader *reader, CXCursor condition, int32_t statement);

/* function_stores.c */
void stores_read_initializer(struct function_reader *reader, CXCursor variable, int32_t statement);
/* Adds nothing unless the expression is a plain assignment. */
void stores_read_assignment(struct function_reader *reader, CXCursor expression, int32_t statement);
