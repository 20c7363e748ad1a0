/* A unit as libclang has parsed it. Only the helper process sees this folder. Its current folder is the command's, so
 * path_resolve(NULL, name) resolves the name of a file. */
#pragma once

#include "source/answer.h"

#include <clang-c/Index.h>

struct parse {
    CXTranslationUnit unit; /* with a detailed preprocessing record, and with function bodies */
    bool is_cxx;
    struct parser *parser; /* private */
};

/* Parses the same question's texts again, but with `changed` in place of one file. All cursors become invalid. False if
 * that fails. */
bool parse_again(struct parse *parse, const struct question *question, struct file_text changed);

/* Hands the question to the function for its kind. */
void answer_question(struct parse *parse, const struct question *question, struct answer *answer);

/* One for each kind of question. */
void answer_errors(struct parse *parse, const struct question *question, struct answer *answer);
void answer_lambdas(struct parse *parse, const struct question *question, struct answer *answer);
void answer_globals(struct parse *parse, const struct question *question, struct answer *answer);
void answer_classes(struct parse *parse, const struct question *question, struct answer *answer);
void answer_function(struct parse *parse, const struct question *question, struct answer *answer);
void answer_surroundings(struct parse *parse, const struct question *question, struct answer *answer);
void answer_destructors(struct parse *parse, const struct question *question, struct answer *answer);
