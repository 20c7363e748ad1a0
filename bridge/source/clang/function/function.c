#include "source/clang/function/function.h"

#include "source/clang/fingerprint.h"
#include "source/clang/function/obstacles.h"
#include "source/clang/function/statements.h"
#include "source/clang/function/variables.h"
#include "source/clang/questions.h"

void function_read(struct function_reader *reader) {
    const struct found_function *function = &reader->function;
    uint32_t name = function->cursor.kind == CXCursor_LambdaExpr
                        ? answer_add_string(reader->answer, "the lambda")
                        : answer_take_string(reader->answer, clang_getCursorSpelling(function->cursor));
    reader->records->head =
        (struct function_head){.name = name, .span = function->span, .top = function->top, .is_cxx = reader->is_cxx};
    reader->tokens = tokens_create(reader->unit, reader->file, reader->text, function->span);
    obstacles_find(reader);
    variables_read_parameters(reader);
    statements_read(reader);
}

void answer_function(struct parse *parse, const struct question *question, struct answer *answer) {
    struct function_reader reader;
    if (function_reader_init(&reader, parse, question, answer))
        function_read(&reader);
    function_reader_deinit(&reader);
}

void answer_surroundings(struct parse *parse, const struct question *question, struct answer *answer) {
    struct function_reader reader;
    if (function_reader_init(&reader, parse, question, answer))
        answer->surroundings = fingerprint_surroundings(parse->unit, reader.function.body);
    function_reader_deinit(&reader);
}
