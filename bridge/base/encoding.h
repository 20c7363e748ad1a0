/* Turns numbers, strings and blocks of bytes into one run of bytes, and back. Both ends are the same release on the
 * same machine, so a plain struct is encoded as it lies in memory.
 *
 * A decoder checks every bound. After the first failure it gives only zeros and empty blocks, so its user can read on
 * and look at `failed` once, at the end. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

struct encoder {
    struct buffer bytes;
    uint64_t start; /* where these bytes will be in their file; only shared blocks need it */
};

void encode_number(struct encoder *encoder, uint64_t number);
void encode_block(struct encoder *encoder, const void *bytes, size_t size);
/* Null is encoded as "". */
void encode_string(struct encoder *encoder, const char *string);
/* For a large block that one file holds many times. It is written only if *position is 0, which then becomes its place
 * in the file. Otherwise only that place is. */
void encode_shared_block(struct encoder *encoder, uint64_t *position, const void *bytes, size_t size);

struct decoder {
    const char *file; /* its first byte, from which the positions of shared blocks count */
    const char *at, *end;
    bool failed;
};

struct decoder decoder_over(const void *bytes, size_t size);
uint64_t decode_number(struct decoder *decoder);
/* A number of items that follow. It fails if so many can't fit, so a loop over them is never long. */
size_t decode_count(struct decoder *decoder);
/* These three return pointers into the decoder's bytes. A NUL follows each block. */
const char *decode_block(struct decoder *decoder, size_t *size);
const char *decode_string(struct decoder *decoder);
const char *decode_shared_block(struct decoder *decoder, uint64_t *position, size_t *size);
/* Copies a block that must have exactly this size. */
void decode_into(struct decoder *decoder, void *value, size_t size);
/* Appends a block to the buffer. */
void decode_buffer(struct decoder *decoder, struct buffer *buffer);
/* Appends a block of whole elements to a list of values. */
#define decode_list(decoder, list) decode_untyped_list((decoder), LIST_WRITABLE(list), LIST_ELEMENT_SIZE(list))
void decode_untyped_list(struct decoder *decoder, void *list, size_t element_size);
