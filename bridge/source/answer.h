/* What the front end is asked, and what it answers. Both are plain data, so they pass between the two processes. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "build/compile/file_text.h"
#include "report/diagnostic.h"

#include <stdbool.h>
#include <stdint.h>

enum question_kind {
    QUESTION_ERRORS,       /* see source/errors.h */
    QUESTION_LAMBDAS,      /* see source/lambdas.h */
    QUESTION_GLOBALS,      /* see source/globals.h */
    QUESTION_CLASSES,      /* see source/classes.h */
    QUESTION_FUNCTION,     /* see source/function.h */
    QUESTION_SURROUNDINGS, /* the same */
    QUESTION_DESTRUCTORS,  /* the same */
};

/* A stretch of a file. Both ends count from 1; a column counts bytes, and 0 is anywhere on its line. */
struct text_range {
    const char *file; /* resolved */
    int line, column, end_line, end_column;
};

/* What libclang is given to read. */
enum reading {
    READING_SOURCES,
    /* The one text is what the game's compiler has preprocessed the unit to. In gcc's, libclang finds errors in the
     * library's headers, and reads on past them. */
    READING_PREPROCESSED,
    READING_PREPROCESSED_DECLARATIONS, /* the same without the bodies of functions, which is several times as fast */
};

struct question {
    enum question_kind kind;
    const struct file_text *texts;
    size_t text_count;
    struct text_range range; /* what it is about, if not the whole unit */
    enum reading reading;
};

/* A question about the whole unit. It borrows the texts. */
static inline struct question texts_question(const struct file_text_list *texts, enum question_kind kind) {
    return (struct question){.kind = kind, .texts = texts->items, .text_count = texts->count};
}

enum {
    ANSWER_TABLE_LIMIT = 12
};

/* Tables of plain records, whose meaning the kind of question gives. A record names a string by its offset. */
struct answer {
    unsigned references;
    char *problem;   /* why there is none: a sentence that ends with the remedy. Otherwise null. */
    bool is_missing; /* the problem is that the front end is not installed */
    struct buffer tables[ANSWER_TABLE_LIMIT];
    struct buffer strings;
};
DEFINE_LIST(answer_list, struct answer *);

struct answer *answer_create(void);
struct answer *answer_retain(struct answer *answer);
/* Accepts null. */
void answer_release(struct answer *self);

/* Offset 0 is the empty string. */
uint32_t answer_add_string(struct answer *answer, const char *string);
const char *answer_string(const struct answer *answer, uint32_t offset);

/* The kind of diagnostic that tells of an answer's `problem`. */
enum diagnostic_kind answer_problem_kind(const struct answer *answer);
