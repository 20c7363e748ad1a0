#include "source/clang/questions.h"

#include "base/memory.h"

static question_handler *const handlers[] = {
    [QUESTION_CLASSES] = answer_classes,           [QUESTION_GLOBALS] = answer_globals,
    [QUESTION_LAMBDAS] = answer_lambdas,           [QUESTION_ERRORS] = answer_errors,
    [QUESTION_FUNCTION] = answer_function,         [QUESTION_DESTRUCTORS] = answer_destructors,
    [QUESTION_SURROUNDINGS] = answer_surroundings,
};

void answer_question(struct parse *parse, const struct question *question, struct answer *answer) {
    if (question->kind < sizeof handlers / sizeof *handlers && handlers[question->kind])
        handlers[question->kind](parse, question, answer);
    else
        answer->problem = string_copy("Graft's front end is of another version than Graft. Install Graft again.");
}
