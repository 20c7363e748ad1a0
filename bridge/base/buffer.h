/* Growing bytes: text, a file's contents or a message. Arrays are lists (list.h). A zeroed buffer is empty. */
#pragma once

#include "base/list.h"

#include <stddef.h>

struct buffer {
    char *bytes; /* once anything was added, a NUL follows the last byte */
    size_t size;
    size_t capacity;
};
DEFINE_LIST(buffer_list, struct buffer *);

/* Adds `size` bytes, which are zeros if `bytes` is null. Returns where they are until the next addition. */
void *buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_format(struct buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Drops the first `size` bytes. */
void buffer_consume(struct buffer *buffer, size_t size);
/* The text; "" when empty. */
const char *buffer_string(const struct buffer *buffer);
/* Hands the text over to the caller, who frees it, and leaves the buffer empty. */
char *buffer_release(struct buffer *buffer);
void buffer_deinit(struct buffer *buffer);
