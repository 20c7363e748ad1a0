#include "source/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Leaves room for the size, which finish_message() fills in. */
static struct encoder start_message(void) {
    struct encoder encoder = {0};
    encode_number(&encoder, 0);
    return encoder;
}

static void finish_message(struct encoder *encoder, struct buffer *message) {
    uint64_t size = encoder->bytes.size - sizeof size;
    memcpy(encoder->bytes.bytes, &size, sizeof size);
    *message = encoder->bytes;
}

size_t message_size(const struct buffer *bytes) {
    struct decoder decoder = decoder_over(bytes->bytes, bytes->size);
    uint64_t size = decode_number(&decoder);
    return !decoder.failed && size <= bytes->size - sizeof size ? size + sizeof size : 0;
}

static struct decoder open_message(const struct buffer *message) {
    struct decoder decoder = decoder_over(message->bytes, message_size(message));
    decode_number(&decoder);
    return decoder;
}

void request_encode(const struct parse_request *request, struct buffer *message) {
    const struct question *question = &request->question;
    const struct text_range *range = &question->range;
    struct encoder encoder = start_message();
    encode_number(&encoder, question->kind);
    encode_number(&encoder, question->reading);
    encode_string(&encoder, range->file);
    encode_number(&encoder, (uint64_t)range->line);
    encode_number(&encoder, (uint64_t)range->column);
    encode_number(&encoder, (uint64_t)range->end_line);
    encode_number(&encoder, (uint64_t)range->end_column);
    encode_string(&encoder, request->directory);
    encode_string(&encoder, request->file);
    encode_number(&encoder, request->is_cxx);
    encode_number(&encoder, request->arguments.count);
    for (size_t i = 0; i < request->arguments.count; i++)
        encode_string(&encoder, request->arguments.items[i]);
    encode_number(&encoder, question->text_count);
    for (size_t i = 0; i < question->text_count; i++) {
        encode_string(&encoder, question->texts[i].path);
        encode_string(&encoder, question->texts[i].text);
    }
    finish_message(&encoder, message);
}

static struct text_range decode_range(struct decoder *decoder) {
    const char *file = decode_string(decoder);
    struct text_range range = {.file = *file ? file : NULL};
    range.line = (int)decode_number(decoder);
    range.column = (int)decode_number(decoder);
    range.end_line = (int)decode_number(decoder);
    range.end_column = (int)decode_number(decoder);
    return range;
}

bool request_decode(const struct buffer *message, struct parse_request *request) {
    struct decoder decoder = open_message(message);
    *request = (struct parse_request){.question.kind = (enum question_kind)decode_number(&decoder)};
    request->question.reading = (enum reading)decode_number(&decoder);
    request->question.range = decode_range(&decoder);
    request->directory = decode_string(&decoder);
    request->file = decode_string(&decoder);
    request->is_cxx = decode_number(&decoder);
    for (size_t left = decode_count(&decoder); left; left--)
        list_push(&request->arguments, (char *)decode_string(&decoder));
    struct file_text_list texts = {0};
    for (size_t left = decode_count(&decoder); left; left--) {
        struct file_text file = {.path = decode_string(&decoder)};
        file.text = decode_string(&decoder);
        list_push(&texts, file);
    }
    request->question.texts = texts.items;
    request->question.text_count = texts.count;
    return !decoder.failed;
}

void request_deinit(struct parse_request *request) {
    list_clear(&request->arguments);
    free((void *)request->question.texts);
}

void reply_encode(const struct answer *answer, struct buffer *message) {
    struct encoder encoder = start_message();
    answer_encode(&encoder, answer);
    finish_message(&encoder, message);
}

struct answer *reply_decode(const struct buffer *message) {
    struct decoder decoder = open_message(message);
    return answer_decode(&decoder);
}

static bool read_exactly(int descriptor, char *into, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = read(descriptor, into + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool message_read(int descriptor, struct buffer *message) {
    uint64_t size;
    if (!read_exactly(descriptor, (char *)&size, sizeof size))
        return false;
    buffer_append(message, &size, sizeof size);
    return read_exactly(descriptor, buffer_append(message, NULL, size), size);
}

bool message_write(int descriptor, const struct buffer *message) {
    for (size_t done = 0; done < message->size;) {
        ssize_t count = write(descriptor, message->bytes + done, message->size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}
