#include "patch/frames/syntax.h"

#include "base/memory.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct syntax_storage {
    unsigned references;
    struct answer *answer;          /* owns the tables and their strings */
    struct uint32_list line_starts; /* the offset of each line in the text */
    uint64_t encoded_at;            /* see encode_shared_block() */
};

static void find_lines(struct syntax *syntax) {
    for (uint32_t at = 0;; at++) {
        bool starts = !at || syntax->text[at - 1] == '\n' || (syntax->text[at - 1] == '\r' && syntax->text[at] != '\n');
        if (starts)
            list_push(&syntax->storage->line_starts, at);
        if (!syntax->text[at])
            return;
    }
}

struct syntax *syntax_create(struct answer *answer, const char *file, const char *text) {
    const struct function_answer *function = &answer->function;
    if (!function->statements.count)
        return NULL;
    struct syntax *syntax = memory_alloc(sizeof *syntax);
    *syntax = (struct syntax){.file = string_copy(file),
                              .text = string_copy(text),
                              .head = &function->head,
                              .statements = function->statements.items,
                              .variables = function->variables.items,
                              .statement_count = (int32_t)function->statements.count,
                              .variable_count = (int32_t)function->variables.count,
                              .uses = function->uses,
                              .effects = function->effects,
                              .call_edges = function->call_edges,
                              .accesses = function->accesses,
                              .stores = function->stores,
                              .terms = function->terms,
                              .storage = memory_alloc(sizeof *syntax->storage)};
    *syntax->storage = (struct syntax_storage){.references = 1, .answer = answer_retain(answer)};
    find_lines(syntax);
    return syntax;
}

struct syntax *syntax_retain(struct syntax *syntax) {
    assert(syntax->storage->references);
    syntax->storage->references++;
    return syntax;
}

void syntax_release(struct syntax *self) {
    if (!self || --self->storage->references)
        return;
    answer_release(self->storage->answer);
    list_clear(&self->storage->line_starts);
    free(self->storage);
    free(self->file);
    free(self->text);
    free(self);
}

const char *syntax_string(const struct syntax *syntax, uint32_t offset) {
    return answer_string(syntax->storage->answer, offset);
}

const char *syntax_name(const struct syntax *syntax) {
    return syntax_string(syntax, syntax->head->name);
}

const char *syntax_variable_name(const struct syntax *syntax, int32_t variable) {
    return syntax_string(syntax, syntax->variables[variable].name);
}

static int line_count(const struct syntax *syntax) {
    return (int)syntax->storage->line_starts.count;
}

static uint32_t line_start(const struct syntax *syntax, int line) {
    return line <= line_count(syntax) ? syntax->storage->line_starts.items[line - 1] : (uint32_t)strlen(syntax->text);
}

int syntax_line(const struct syntax *syntax, uint32_t offset) {
    int low = 1, high = line_count(syntax);
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (line_start(syntax, middle) <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

int syntax_column(const struct syntax *syntax, uint32_t offset) {
    return (int)(offset - line_start(syntax, syntax_line(syntax, offset))) + 1;
}

struct location syntax_location(const struct syntax *syntax, uint32_t offset) {
    int line = syntax_line(syntax, offset);
    return (struct location){
        .file = syntax->file,
        .line = line,
        .column = text_utf16_column(syntax->text + line_start(syntax, line), syntax_column(syntax, offset))};
}

struct text_range syntax_range(const struct syntax *syntax) {
    struct span body = syntax->statements[0].span;
    return (struct text_range){syntax->file, syntax_line(syntax, body.start), syntax_column(syntax, body.start),
                               syntax_line(syntax, body.end - 1), syntax_column(syntax, body.end - 1)};
}

static bool find_lone_statement(const struct syntax *syntax, struct span line, uint32_t *offset) {
    unsigned count = 0;
    for (int32_t i = 0; i < syntax->statement_count; i++) {
        const struct statement *statement = &syntax->statements[i];
        if (statement->end == i + 1 && statement->span.start < line.end && statement->span.end > line.start) {
            *offset = statement->span.start > line.start ? statement->span.start : line.start;
            count++;
        }
    }
    return count == 1;
}

bool syntax_offset(const struct syntax *syntax, struct location location, uint32_t *offset) {
    if (!string_equal(location.file, syntax->file) || location.line < 1 || location.line > line_count(syntax))
        return false;
    struct span line = {line_start(syntax, location.line), line_start(syntax, location.line + 1)};
    *offset = line.start + (uint32_t)location.column - 1;
    return location.column ? *offset < line.end : find_lone_statement(syntax, line, offset);
}

int32_t syntax_statement_at(const struct syntax *syntax, uint32_t offset) {
    int32_t found = NONE;
    for (int32_t i = 0; i < syntax->statement_count;) {
        bool holds = span_holds(syntax->statements[i].span, offset);
        found = holds ? i : found;
        i = holds ? i + 1 : syntax->statements[i].end;
    }
    return found;
}

bool syntax_contains(const struct syntax *syntax, int32_t outer, int32_t inner) {
    return outer != NONE && inner >= outer && inner < syntax->statements[outer].end;
}

int32_t syntax_child(const struct syntax *syntax, int32_t parent, enum statement_role role) {
    for (int32_t i = parent + 1; i < syntax->statements[parent].end; i = syntax->statements[i].end)
        if (syntax->statements[i].role == role)
            return i;
    return NONE;
}

bool syntax_is_loop(const struct syntax *syntax, int32_t statement) {
    enum statement_kind kind = syntax->statements[statement].kind;
    return kind == STATEMENT_WHILE || kind == STATEMENT_DO || kind == STATEMENT_FOR;
}

bool syntax_is_switch_body(const struct syntax *syntax, int32_t block) {
    int32_t parent = syntax->statements[block].parent;
    return parent != NONE && syntax->statements[parent].kind == STATEMENT_SWITCH;
}

int32_t syntax_loop_around(const struct syntax *syntax, int32_t statement) {
    for (int32_t parent; (parent = syntax->statements[statement].parent) != NONE; statement = parent)
        if (syntax_is_loop(syntax, parent) && syntax->statements[statement].role != ROLE_INIT)
            return parent;
    return NONE;
}

int32_t syntax_declared(const struct syntax *syntax, int32_t statement) {
    for (int32_t i = 0; i < syntax->variable_count; i++)
        if (syntax->variables[i].statement == statement)
            return i;
    return NONE;
}

bool syntax_block_declares(const struct syntax *syntax, int32_t block) {
    for (int32_t i = block + 1; i < syntax->statements[block].end; i = syntax->statements[i].end)
        if (syntax->statements[i].kind == STATEMENT_DECLARATION)
            return true;
    return false;
}

void syntax_encode(struct encoder *encoder, struct syntax *syntax) {
    struct encoder whole = {0};
    if (!syntax->storage->encoded_at) {
        answer_encode(&whole, syntax->storage->answer);
        encode_string(&whole, syntax->file);
        encode_string(&whole, syntax->text);
    }
    encode_shared_block(encoder, &syntax->storage->encoded_at, whole.bytes.bytes, whole.bytes.size);
    buffer_deinit(&whole.bytes);
}

struct syntax *syntax_decode(struct decoder *decoder) {
    uint64_t position;
    size_t size;
    const char *bytes = decode_shared_block(decoder, &position, &size);
    struct decoder whole = decoder_over(bytes, size);
    struct answer *answer = answer_decode(&whole);
    const char *file = decode_string(&whole), *text = decode_string(&whole);
    struct syntax *syntax = answer && !whole.failed ? syntax_create(answer, file, text) : NULL;
    if (syntax)
        syntax->storage->encoded_at = position;
    decoder->failed |= !syntax;
    answer_release(answer);
    return syntax;
}
