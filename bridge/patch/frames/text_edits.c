#include "patch/frames/text_edits.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct text_edit {
    struct span span;
    size_t order;
    char *pattern;
    bool is_token;
};

struct writer {
    const struct syntax *syntax;
    const struct text_edit_list *edits;
    struct buffer text;
    bool is_placed; /* what is written next stands where it is meant to */
};

static void add(struct edits *edits, struct span span, char *pattern, bool is_token) {
    struct text_edit edit = {span, edits->all.count, pattern, is_token};
    list_push(&edits->all, memory_copy(&edit, sizeof edit));
}

void edits_add(struct edits *edits, struct span span, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    add(edits, span, string_vformat(pattern, arguments), false);
    va_end(arguments);
}

void edits_replace_token(struct edits *edits, struct span span, char *text) {
    add(edits, span, text, true);
}

static void edit_destroy(struct text_edit *edit) {
    free(edit->pattern);
    free(edit);
}

/* An empty span comes ahead of what begins there. */
static int compare_edits(struct text_edit *const *left, struct text_edit *const *right) {
    const struct text_edit *a = *left, *b = *right;
    uint32_t a_end = a->span.end == a->span.start ? UINT32_MAX : a->span.end;
    uint32_t b_end = b->span.end == b->span.start ? UINT32_MAX : b->span.end;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    return a_end != b_end ? (a_end > b_end ? -1 : 1) : a->order < b->order ? -1 : 1;
}

static void move_to(struct writer *writer, uint32_t offset) {
    buffer_format(&writer->text, "\n#line %d\n%*s", syntax_line(writer->syntax, offset),
                  syntax_column(writer->syntax, offset) - 1, "");
    writer->is_placed = true;
}

static void copy_plain(struct writer *writer, uint32_t start, uint32_t end) {
    if (start < end && !writer->is_placed)
        move_to(writer, start);
    buffer_append(&writer->text, writer->syntax->text + start, end - start);
}

static void write_edit(struct writer *writer, size_t index);

/* Applies the edits from `first` on. */
static void copy(struct writer *writer, struct span span, size_t first) {
    uint32_t at = span.start;
    for (size_t i = first; i < writer->edits->count; i++) {
        const struct text_edit *edit = writer->edits->items[i];
        if (edit->span.start > span.end)
            break;
        if (edit->span.start < at || edit->span.end > span.end)
            continue;
        copy_plain(writer, at, edit->span.start);
        if (edit->is_token)
            buffer_format(&writer->text, "%s", edit->pattern);
        else
            write_edit(writer, i);
        at = edit->span.end;
    }
    copy_plain(writer, at, span.end);
}

static void write_edit(struct writer *writer, size_t index) {
    const struct text_edit *edit = writer->edits->items[index];
    bool has_line = false;
    for (char *at = edit->pattern; *at;) {
        size_t length = strcspn(at, SAME "\2\3");
        char mark = *at;
        if (length) {
            buffer_format(&writer->text, "%s%.*s", has_line ? "" : "\n#line 0\n", (int)length, at);
            at += length;
        } else if (mark == '\3') {
            move_to(writer, (uint32_t)strtoul(at + 1, &at, 10));
            at++;
        } else {
            struct span piece = edit->span;
            if (mark == '\2') {
                piece.start = (uint32_t)strtoul(at + 1, &at, 10);
                piece.end = (uint32_t)strtoul(at + 1, &at, 10);
            }
            at++;
            writer->is_placed = false;
            copy(writer, piece, index + 1);
        }
        has_line = mark == '\3';
    }
    writer->is_placed = false;
}

char *edits_apply(struct edits *edits, const struct syntax *syntax) {
    struct writer writer = {.syntax = syntax, .edits = &edits->all, .is_placed = true};
    list_sort(&edits->all, compare_edits);
    copy(&writer, (struct span){0, (uint32_t)strlen(syntax->text)}, 0);
    list_deinit(&edits->all, edit_destroy);
    return buffer_release(&writer.text);
}
