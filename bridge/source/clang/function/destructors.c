/* Answers QUESTION_DESTRUCTORS: finds the symbol of each variable's destructor. libclang shows neither an implicit
 * destructor nor that of a template's instance, unless the text calls it. So the text is parsed again with such a
 * call, a probe, after each declaration. */
#include "base/memory.h"
#include "source/clang/function/function.h"
#include "source/clang/questions.h"

#include <stdlib.h>

#define PROBE "graft__probe_"

struct probe {
    struct answer *answer;
    const struct destructor_list *rows; /* without their symbols */
};

static void add_probe(struct buffer *text, struct destructor_list *rows, const struct function_reader *reader,
                      int32_t index) {
    CXType type = cursor_type(reader->declarations.items[index]);
    const struct variable *variable = reader->records->variables.items + index;
    struct destructor row = {.variable = index, .count = 1};
    for (; type.kind == CXType_ConstantArray; type = clang_getCanonicalType(clang_getArrayElementType(type)))
        row.count *= (uint64_t)clang_getArraySize(type);
    buffer_format(text, " { typedef __remove_all_extents(decltype(%s)) T; int " PROBE "%zu = (((T *)0)->~T(), 0); }",
                  answer_string(reader->answer, variable->name), rows->count);
    list_push(rows, row);
}

static char *insert_probes(struct function_reader *reader, struct destructor_list *rows) {
    struct buffer text = {0};
    uint32_t copied = 0;
    for (int32_t i = 0; i < (int32_t)reader->records->variables.count; i++) {
        const struct variable *variable = reader->records->variables.items + i;
        if (!variable->type.may_have_destructor || variable->obstacle)
            continue;
        const struct statement *declaration =
            reader_statement(reader, reader_statement(reader, variable->statement)->parent);
        if (declaration->role != ROLE_ITEM)
            continue;
        buffer_append(&text, reader->text + copied, declaration->span.end - copied);
        copied = declaration->span.end;
        add_probe(&text, rows, reader, i);
    }
    buffer_format(&text, "%s", reader->text + copied);
    return buffer_release(&text);
}

static enum CXChildVisitResult find_callee(CXCursor cursor, CXCursor parent, CXClientData found) {
    (void)parent;
    *(CXCursor *)found = clang_getCursorReferenced(cursor);
    return ((CXCursor *)found)->kind == CXCursor_Destructor ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static enum CXChildVisitResult read_probe(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    const struct probe *probe = data;
    char *name = cursor.kind == CXCursor_VarDecl ? take_string(clang_getCursorSpelling(cursor)) : NULL;
    CXCursor callee = clang_getNullCursor();
    if (name && string_starts_with(name, PROBE))
        clang_visitChildren(cursor, find_callee, &callee);
    /* The base object's destructor comes first, and then the complete one's. */
    CXStringSet *symbols = callee.kind == CXCursor_Destructor ? clang_Cursor_getCXXManglings(callee) : NULL;
    size_t index = name && symbols ? strtoul(name + sizeof PROBE - 1, NULL, 10) : SIZE_MAX;
    if (index < probe->rows->count && symbols->Count >= 2) {
        struct destructor row = probe->rows->items[index];
        row.base_symbol = answer_add_string(probe->answer, clang_getCString(symbols->Strings[0]));
        row.symbol = answer_add_string(probe->answer, clang_getCString(symbols->Strings[1]));
        list_push(&probe->answer->destructors, row);
    }
    if (symbols)
        clang_disposeStringSet(symbols);
    free(name);
    return CXChildVisit_Recurse;
}

void answer_destructors(struct parse *parse, const struct question *question, struct answer *answer) {
    struct answer *function = answer_create();
    struct function_reader reader;
    struct destructor_list rows = {0};
    char *text = NULL;
    if (function_reader_init(&reader, parse, question, function)) {
        function_read(&reader);
        text = insert_probes(&reader, &rows);
    }
    function_reader_deinit(&reader);
    if (rows.count && parse_again(parse, question, (struct file_text){question->range.file, text})) {
        if (function_reader_init(&reader, parse, question, function))
            clang_visitChildren(reader.function.body, read_probe, &(struct probe){answer, &rows});
        function_reader_deinit(&reader);
    }
    free(text);
    list_clear(&rows);
    answer_release(function);
}
