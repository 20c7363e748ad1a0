#include "build/compile/depfile.h"

#include "base/file.h"
#include "base/memory.h"

#include <string.h>

enum {
    DEPFILE_LIMIT = 64 << 20
};

static size_t continuation_length(const char *at) {
    if (string_starts_with(at, "\\\n"))
        return 2;
    return string_starts_with(at, "\\\r\n") ? 3 : 0;
}

/* Make has no way to quote a line break, so compilers write one in a name as it is. Only another rule could follow. */
static bool is_break_in_name(const char *at) {
    size_t next_line = *at == '\n' ? strcspn(at + 1, ":\r\n") : 0;
    return next_line && at[1 + next_line] != ':';
}

/* Make's quoting: a blank or # is escaped with a backslash, the backslashes before a blank are doubled, and so is $. */
static const char *read_name(const char *at, struct buffer *name) {
    for (;;) {
        size_t plain = strcspn(at, " \t\r\n\\$");
        buffer_append(name, at, plain);
        at += plain;
        size_t slashes = strspn(at, "\\");
        if (*at == '$') {
            buffer_append(name, "$", 1);
            at += at[1] == '$' ? 2 : 1;
        } else if (name->size && is_break_in_name(at)) {
            buffer_append(name, at++, 1);
        } else if (!slashes || continuation_length(at)) {
            return at;
        } else if (at[slashes] == ' ' || at[slashes] == '\t') {
            buffer_append(name, at, slashes / 2);
            buffer_append(name, at + slashes, slashes % 2);
            at += slashes + slashes % 2;
        } else {
            buffer_append(name, at, slashes - (at[slashes] == '#' || at[slashes] == ':'));
            at += slashes;
        }
    }
}

void depfile_parse(const char *text, struct string_list *files) {
    struct buffer name = {0};
    bool past_targets = false;
    while (*text && !(*text == '\n' && past_targets)) {
        size_t blank = strchr(" \t\r\n", *text) ? 1 : continuation_length(text);
        if (blank) {
            text += blank;
            continue;
        }
        text = read_name(text, &name);
        if (past_targets)
            list_push(files, string_copy(buffer_string(&name)));
        else
            past_targets = string_ends_with(buffer_string(&name), ":");
        buffer_consume(&name, name.size);
    }
    buffer_deinit(&name);
}

bool depfile_read(const char *path, struct string_list *files) {
    struct buffer text = {0};
    bool found = file_read(path, DEPFILE_LIMIT, &text);
    if (found)
        depfile_parse(buffer_string(&text), files);
    buffer_deinit(&text);
    return found;
}
