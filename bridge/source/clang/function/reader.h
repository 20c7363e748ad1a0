/* The state of one walk through a function, which fills in the records of source/function.h. function.c starts the
 * walk. Each other file of this folder adds the kind of record that it is named for. */
#pragma once

#include "base/map.h"
#include "source/clang/cursors.h"
#include "source/clang/function/search.h"
#include "source/clang/function/tokens.h"
#include "source/clang/parser.h"

struct function_reader {
    /* What is read. */
    CXTranslationUnit unit;
    CXFile file;
    const char *text; /* of the whole file */
    bool is_cxx;
    struct found_function function;
    struct tokens *tokens; /* null until function_read() */

    /* What is written. */
    struct answer *answer;
    struct function_answer *records; /* in the answer */
    struct cursor_list declarations; /* the cursor of each of the records' variables */
    struct number_set in_call_graph; /* the hashes of the functions whose calls have been listed */
};

/* Finds the function at the question's range, and returns false if there is none. Deinit the reader either way. */
bool function_reader_init(struct function_reader *reader, struct parse *parse, const struct question *question,
                          struct answer *answer);
void function_reader_deinit(struct function_reader *reader);
/* Records why no call of the function can be resumed, with the offset of the cause. Only the first reason is kept. */
void function_reader_obstruct(struct function_reader *reader, uint32_t at, const char *clause);

/* The pointer is valid until the next statement is added. */
static inline struct statement *reader_statement(struct function_reader *reader, int32_t index) {
    return &reader->records->statements.items[index];
}
