#include "build/files/text.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/compiler.h"

#include <stdlib.h>
#include <string.h>

struct text *text_create(const char *bytes, size_t size) {
    struct text *text = memory_alloc(sizeof *text + size + 1);
    text->references = 1;
    text->size = size;
    memcpy(text->bytes, bytes, size);
    return text;
}

struct text *text_retain(struct text *text) {
    if (text)
        text->references++;
    return text;
}

void text_release(struct text *text) {
    if (text && !--text->references)
        free(text);
}

bool text_equal(const struct text *a, const struct text *b) {
    return a && b && (a == b || (a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0));
}

/* A file too large to keep, such as an embedded asset, gets a text of a NUL and its stamp, which changes with it. */
struct text *text_read(const char *path, struct stamp stamp) {
    struct buffer contents = {0};
    struct text *text = NULL;
    if (stamp.size > SOURCE_SIZE_LIMIT)
        memcpy((char *)buffer_append(&contents, NULL, 1 + sizeof stamp) + 1, &stamp, sizeof stamp);
    if (contents.size || (stamp.inode && file_read(path, SOURCE_SIZE_LIMIT, &contents)))
        text = text_create(buffer_string(&contents), contents.size);
    buffer_deinit(&contents);
    return text;
}
