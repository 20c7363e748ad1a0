/* What the front end is asked, and what it answers. Both are plain data, so they can pass between the bridge and the
 * helper process. Each kind of question has a header that describes the records of its answer. */
#pragma once

#include "base/encoding.h"
#include "build/compile/file_text.h"
#include "report/diagnostic.h"
#include "source/classes.h"
#include "source/errors.h"
#include "source/function.h"
#include "source/globals.h"
#include "source/lambdas.h"

enum question_kind {
    QUESTION_ERRORS,
    QUESTION_LAMBDAS,
    QUESTION_GLOBALS,
    QUESTION_CLASSES,
    /* The rest are about the innermost function or lambda around the question's range. */
    QUESTION_FUNCTION,
    QUESTION_SURROUNDINGS,
    QUESTION_DESTRUCTORS,
};

/* A stretch of a file. Lines and columns count from 1. A column counts bytes, and 0 stands for anywhere on the line. */
struct text_range {
    const char *file; /* a resolved path */
    int line, column, end_line, end_column;
};

/* What libclang is given to read. */
enum reading {
    READING_SOURCES,
    /* The question has one text: the unit as the game's compiler has preprocessed it. In gcc's output, libclang finds
     * errors in the library's headers, and reads on past them. */
    READING_PREPROCESSED,
    READING_PREPROCESSED_DECLARATIONS, /* that text without function bodies, which is several times as fast */
};

struct question {
    enum question_kind kind;
    const struct file_text *texts; /* read in place of the files on disk */
    size_t text_count;
    struct text_range range; /* unused by questions about the whole unit */
    enum reading reading;
};

/* A question about the whole unit. It borrows the texts. */
static inline struct question texts_question(const struct file_text_list *texts, enum question_kind kind) {
    return (struct question){.kind = kind, .texts = texts->items, .text_count = texts->count};
}

/* Answers are cached, and shared by counting references, so only the helper process writes to one. */
struct answer {
    unsigned references;
    char *problem;         /* null, or why the front end could not answer: a sentence that ends with the remedy */
    bool is_missing;       /* the problem is that the front end is not installed */
    struct buffer strings; /* records hold offsets into this, for answer_string() */

    /* One field for each kind of question. The others stay empty. */
    struct parse_error_list errors;
    struct lambda_list lambdas;
    struct globals_answer globals;
    struct classes_answer classes;
    struct function_answer function;
    uint64_t surroundings; /* a fingerprint of all else that the project's files declare in the function's unit */
    struct destructor_list destructors;
};
DEFINE_LIST(answer_list, struct answer *);

/* An empty answer with one reference. */
struct answer *answer_create(void);
struct answer *answer_retain(struct answer *answer);
/* Accepts null. */
void answer_release(struct answer *self);

/* Copies a string into the answer, and returns its offset. The empty string has offset 0. */
uint32_t answer_add_string(struct answer *answer, const char *string);
const char *answer_string(const struct answer *answer, uint32_t offset);
/* The kind of diagnostic that reports the answer's `problem`. */
enum diagnostic_kind answer_problem_kind(const struct answer *answer);
/* The bytes that its records and strings take up. */
size_t answer_size(const struct answer *answer);

void answer_encode(struct encoder *encoder, const struct answer *answer);
/* Null if the bytes are malformed. */
struct answer *answer_decode(struct decoder *decoder);
