#include "base/encoding.h"

#include <string.h>

void encode_number(struct encoder *encoder, uint64_t number) {
    buffer_append(&encoder->bytes, &number, sizeof number);
}

void encode_block(struct encoder *encoder, const void *bytes, size_t size) {
    encode_number(encoder, size);
    buffer_append(&encoder->bytes, bytes, size);
    buffer_append(&encoder->bytes, NULL, 1);
}

void encode_string(struct encoder *encoder, const char *string) {
    encode_block(encoder, string, string ? strlen(string) : 0);
}

/* The form is always a block and a position. The block is empty if the position leads to an earlier one. */
void encode_shared_block(struct encoder *encoder, uint64_t *position, const void *bytes, size_t size) {
    bool is_first = !*position;
    if (is_first)
        *position = encoder->start + encoder->bytes.size;
    encode_block(encoder, bytes, is_first ? size : 0);
    encode_number(encoder, *position);
}

struct decoder decoder_over(const void *bytes, size_t size) {
    return (struct decoder){.file = bytes, .at = bytes, .end = (const char *)bytes + size};
}

uint64_t decode_number(struct decoder *decoder) {
    uint64_t number = 0;
    decoder->failed |= (size_t)(decoder->end - decoder->at) < sizeof number;
    if (decoder->failed)
        return 0;
    memcpy(&number, decoder->at, sizeof number);
    decoder->at += sizeof number;
    return number;
}

size_t decode_count(struct decoder *decoder) {
    uint64_t count = decode_number(decoder);
    decoder->failed |= count > (size_t)(decoder->end - decoder->at) / sizeof count;
    return decoder->failed ? 0 : count;
}

const char *decode_block(struct decoder *decoder, size_t *size) {
    *size = decode_number(decoder);
    decoder->failed |= *size >= (size_t)(decoder->end - decoder->at) || decoder->at[*size];
    if (decoder->failed) {
        *size = 0;
        return "";
    }
    decoder->at += *size + 1;
    return decoder->at - *size - 1;
}

const char *decode_string(struct decoder *decoder) {
    size_t size;
    return decode_block(decoder, &size);
}

const char *decode_shared_block(struct decoder *decoder, uint64_t *position, size_t *size) {
    decode_block(decoder, size);
    *position = decode_number(decoder);
    decoder->failed |= *position >= (size_t)(decoder->at - decoder->file);
    struct decoder there = *decoder;
    there.at = decoder->failed ? decoder->at : decoder->file + *position;
    const char *bytes = decode_block(&there, size);
    decoder->failed = there.failed;
    return bytes;
}

void decode_into(struct decoder *decoder, void *value, size_t size) {
    size_t found;
    const char *bytes = decode_block(decoder, &found);
    decoder->failed |= found != size;
    if (decoder->failed)
        memset(value, 0, size);
    else
        memcpy(value, bytes, size);
}

void decode_buffer(struct decoder *decoder, struct buffer *buffer) {
    size_t size;
    const char *bytes = decode_block(decoder, &size);
    if (size)
        buffer_append(buffer, bytes, size);
}

void decode_untyped_list(struct decoder *decoder, void *list, size_t element_size) {
    size_t size;
    const char *bytes = decode_block(decoder, &size);
    decoder->failed |= size % element_size != 0;
    if (size && !decoder->failed)
        untyped_list_extend(list, element_size, bytes, size / element_size);
}
