#include "source/clang/function/reader.h"

#include "base/memory.h"

bool function_reader_init(struct function_reader *reader, struct parse *parse, const struct question *question,
                          struct answer *answer) {
    *reader = (struct function_reader){.unit = parse->unit,
                                       .file = clang_getFile(parse->unit, question->range.file),
                                       .is_cxx = parse->is_cxx,
                                       .answer = answer,
                                       .records = &answer->function};
    for (size_t i = 0; i < question->text_count; i++)
        if (string_equal(question->texts[i].path, question->range.file))
            reader->text = question->texts[i].text;
    if (!reader->file || !reader->text)
        return false;
    reader->function = function_find(parse->unit, reader->file, question->range);
    return !clang_Cursor_isNull(reader->function.body);
}

void function_reader_deinit(struct function_reader *reader) {
    tokens_destroy(reader->tokens);
    list_clear(&reader->declarations);
    set_clear(&reader->in_call_graph);
}

void function_reader_obstruct(struct function_reader *reader, uint32_t at, const char *clause) {
    struct function_head *head = &reader->records->head;
    if (head->obstacle)
        return;
    head->obstacle = answer_add_string(reader->answer, clause);
    head->obstacle_at = at;
}
