/* Answers QUESTION_FUNCTION and QUESTION_SURROUNDINGS. */
#pragma once

#include "source/clang/function/reader.h"

/* Fills in all the records of the function that the reader has found. */
void function_read(struct function_reader *reader);
