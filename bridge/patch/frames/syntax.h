/* One function in one version of its text, as the front end has described it: its statements, its variables, and what
 * each statement reads and writes. source/function.h explains the records. */
#pragma once

#include "base/encoding.h"
#include "report/diagnostic.h"
#include "source/answer.h"

/* It never changes once it is created, and is shared by counting references. */
struct syntax {
    char *file, *text;
    const struct function_head *head;
    /* All other records name a statement or a variable by its index in these two arrays. */
    const struct statement *statements;
    const struct variable *variables;
    int32_t statement_count, variable_count;
    /* The answer owns these lists. */
    struct syntax_use_list uses;
    struct syntax_effect_list effects;
    struct syntax_call_edge_list call_edges;
    struct syntax_access_list accesses;
    struct syntax_store_list stores;
    struct syntax_term_list terms;
    struct syntax_storage *storage; /* private */
};

/* Retains the answer to a QUESTION_FUNCTION, and copies the file's text. Null if the front end has found no
 * function. */
struct syntax *syntax_create(struct answer *answer, const char *file, const char *text);
struct syntax *syntax_retain(struct syntax *syntax);
/* Accepts null. */
void syntax_release(struct syntax *self);
/* For the game's journal (frames_encoding.h), which stores each syntax once. Decoding returns null if it fails. */
void syntax_encode(struct encoder *encoder, struct syntax *syntax);
struct syntax *syntax_decode(struct decoder *decoder);

const char *syntax_string(const struct syntax *syntax, uint32_t offset);
const char *syntax_name(const struct syntax *syntax);
const char *syntax_variable_name(const struct syntax *syntax, int32_t variable);

/* The line of an offset, and its column in bytes. Both count from 1. */
int syntax_line(const struct syntax *syntax, uint32_t offset);
int syntax_column(const struct syntax *syntax, uint32_t offset);
/* For a diagnostic. It borrows the file's name. */
struct location syntax_location(const struct syntax *syntax, uint32_t offset);
/* Where the function is, for another question about it. */
struct text_range syntax_range(const struct syntax *syntax);
/* Finds the offset of a location from the debug info. If that has no column, the line must have only one statement.
 * False if there is none. */
bool syntax_offset(const struct syntax *syntax, struct location location, uint32_t *offset);

static inline bool span_holds(struct span span, uint32_t offset) {
    return offset >= span.start && offset < span.end;
}

static inline bool span_covers(struct span outer, struct span inner) {
    return inner.start >= outer.start && inner.end <= outer.end;
}

/* The innermost statement at an offset, or NONE. */
int32_t syntax_statement_at(const struct syntax *syntax, uint32_t offset);
/* Whether `inner` is `outer` or a part of it. */
bool syntax_contains(const struct syntax *syntax, int32_t outer, int32_t inner);
/* The first child with that role, or NONE. */
int32_t syntax_child(const struct syntax *syntax, int32_t parent, enum statement_role role);
bool syntax_is_loop(const struct syntax *syntax, int32_t statement);
bool syntax_is_switch_body(const struct syntax *syntax, int32_t block);
/* The innermost loop that repeats the statement, or NONE. */
int32_t syntax_loop_around(const struct syntax *syntax, int32_t statement);
/* The variable that a STATEMENT_VARIABLE declares. */
int32_t syntax_declared(const struct syntax *syntax, int32_t statement);
/* Whether one of the block's own statements is a declaration. */
bool syntax_block_declares(const struct syntax *syntax, int32_t block);
