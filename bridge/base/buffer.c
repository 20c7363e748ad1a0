#include "base/buffer.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void *buffer_append(struct buffer *buffer, const void *bytes, size_t size) {
    if (!buffer->bytes || buffer->size + size >= buffer->capacity) {
        buffer->capacity = 2 * buffer->capacity + size + 16;
        buffer->bytes = memory_resize(buffer->bytes, buffer->capacity, 1);
    }
    char *added = buffer->bytes + buffer->size;
    if (bytes)
        memcpy(added, bytes, size);
    else
        memset(added, 0, size);
    added[size] = 0;
    buffer->size += size;
    return added;
}

void buffer_format(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    buffer_append(buffer, text, strlen(text));
    free(text);
}

void buffer_consume(struct buffer *buffer, size_t size) {
    assert(size <= buffer->size);
    if (!size)
        return;
    buffer->size -= size;
    memmove(buffer->bytes, buffer->bytes + size, buffer->size + 1);
}

const char *buffer_string(const struct buffer *buffer) {
    return buffer->bytes ? buffer->bytes : "";
}

char *buffer_release(struct buffer *buffer) {
    char *text = buffer->bytes ? buffer->bytes : memory_alloc(1);
    *buffer = (struct buffer){0};
    return text;
}

void buffer_deinit(struct buffer *buffer) {
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
