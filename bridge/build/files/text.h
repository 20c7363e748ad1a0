/* The contents of a file at one moment. A text never changes and is shared by reference, so an object or a unit's
 * running code can say cheaply and exactly what it was compiled from. A null text is one that is not known. */
#pragma once

#include "build/compile/stamp.h"

#include <stddef.h>

struct text {
    unsigned references;
    size_t size;
    uint64_t encoded_at; /* see encode_shared_block() */
    char bytes[];        /* a NUL follows them */
};

struct text *text_create(const char *bytes, size_t size);
/* Null if the file can't be read. `stamp` is the file's. */
struct text *text_read(const char *path, struct stamp stamp);
/* These two accept null. */
struct text *text_retain(struct text *text);
void text_release(struct text *text);
/* A null text is equal to none, not even to another null. */
bool text_equal(const struct text *a, const struct text *b);
