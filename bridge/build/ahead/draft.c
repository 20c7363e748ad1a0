#include "build/ahead/draft.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static bool ends_lines_with_crlf(const char *text) {
    const char *first = strchr(text, '\n');
    return first && first > text && first[-1] == '\r';
}

/* What an editor will write, if it keeps the file's byte order mark and line ends. */
static struct text *as_saved(const char *typed, const struct text *saved) {
    struct buffer bytes = {0};
    if (text_skip_mark(typed) == typed)
        buffer_append(&bytes, saved->bytes, (size_t)(text_skip_mark(saved->bytes) - saved->bytes));
    bool adds_returns = ends_lines_with_crlf(saved->bytes) && !strchr(typed, '\r');
    for (const char *end; adds_returns && (end = strchr(typed, '\n')); typed = end + 1)
        buffer_format(&bytes, "%.*s\r\n", (int)(end - typed), typed);
    buffer_append(&bytes, typed, strlen(typed));
    struct text *text = text_create(bytes.bytes, bytes.size);
    buffer_deinit(&bytes);
    return text;
}

struct draft *draft_create(const char *path, const char *typed, struct text *base) {
    struct draft *draft = memory_alloc(sizeof *draft);
    *draft = (struct draft){.references = 1, .path = string_copy(path), .text = as_saved(typed, base), .base = base};
    return draft;
}

struct draft *draft_retain(struct draft *draft) {
    draft->references++;
    return draft;
}

void draft_release(struct draft *draft) {
    if (--draft->references)
        return;
    text_release(draft->text);
    text_release(draft->base);
    free(draft->path);
    free(draft);
}

struct text *draft_list_text(const struct draft_list *drafts, const struct source_file *source) {
    for (size_t i = 0; i < drafts->count; i++)
        if (string_equal(drafts->items[i]->path, source->path))
            return drafts->items[i]->text;
    return source->text;
}
