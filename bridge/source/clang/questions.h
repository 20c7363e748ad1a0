/* The functions that answer the front end's questions, one for each kind. Each is in the file that is named for its
 * kind, and fills in its own field of the answer. */
#pragma once

#include "source/clang/parser.h"

typedef void question_handler(struct parse *parse, const struct question *question, struct answer *answer);

question_handler answer_errors, answer_lambdas, answer_globals, answer_classes;
question_handler answer_function, answer_surroundings, answer_destructors;

/* Calls the handler for the question's kind. */
void answer_question(struct parse *parse, const struct question *question, struct answer *answer);
