#include "source/wire.h"

#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct reader {
    const char *at, *end;
    bool failed;
};

static void put_number(struct buffer *message, uint64_t number) {
    buffer_append(message, &number, sizeof number);
}

/* A NUL follows each block, so a string can be used where it lies. */
static void put_block(struct buffer *message, const char *bytes, size_t size) {
    put_number(message, size);
    buffer_append(message, bytes, size);
    buffer_append(message, NULL, 1);
}

static void put_string(struct buffer *message, const char *string) {
    put_block(message, string, string ? strlen(string) : 0);
}

static void put_size(struct buffer *message) {
    uint64_t size = message->size - sizeof size;
    memcpy(message->bytes, &size, sizeof size);
}

static uint64_t take_number(struct reader *reader) {
    uint64_t number = 0;
    reader->failed |= (size_t)(reader->end - reader->at) < sizeof number;
    if (reader->failed)
        return 0;
    memcpy(&number, reader->at, sizeof number);
    reader->at += sizeof number;
    return number;
}

static const char *take_block(struct reader *reader, size_t *size) {
    *size = take_number(reader);
    reader->failed |= *size >= (size_t)(reader->end - reader->at) || reader->at[*size];
    if (reader->failed) {
        *size = 0;
        return "";
    }
    reader->at += *size + 1;
    return reader->at - *size - 1;
}

static const char *take_string(struct reader *reader) {
    size_t size;
    return take_block(reader, &size);
}

static void take_buffer(struct reader *reader, struct buffer *buffer) {
    size_t size;
    const char *bytes = take_block(reader, &size);
    if (size)
        buffer_append(buffer, bytes, size);
}

size_t message_size(const struct buffer *bytes) {
    struct reader reader = {.at = bytes->bytes, .end = bytes->bytes + bytes->size};
    uint64_t size = take_number(&reader);
    return !reader.failed && size <= bytes->size - sizeof size ? size + sizeof size : 0;
}

static struct reader open_message(const struct buffer *message) {
    struct reader reader = {.at = message->bytes, .end = message->bytes + message_size(message)};
    take_number(&reader);
    return reader;
}

void request_encode(const struct parse_request *request, struct buffer *message) {
    const struct question *question = &request->question;
    const struct text_range *range = &question->range;
    put_number(message, 0);
    put_number(message, question->kind);
    put_number(message, question->reading);
    put_string(message, range->file);
    put_number(message, (uint64_t)range->line);
    put_number(message, (uint64_t)range->column);
    put_number(message, (uint64_t)range->end_line);
    put_number(message, (uint64_t)range->end_column);
    put_string(message, request->directory);
    put_string(message, request->file);
    put_number(message, request->is_cxx);
    put_number(message, request->arguments.count);
    for (size_t i = 0; i < request->arguments.count; i++)
        put_string(message, request->arguments.items[i]);
    put_number(message, question->text_count);
    for (size_t i = 0; i < question->text_count; i++) {
        put_string(message, question->texts[i].path);
        put_string(message, question->texts[i].text);
    }
    put_size(message);
}

static struct text_range take_range(struct reader *reader) {
    const char *file = take_string(reader);
    struct text_range range = {.file = *file ? file : NULL};
    range.line = (int)take_number(reader);
    range.column = (int)take_number(reader);
    range.end_line = (int)take_number(reader);
    range.end_column = (int)take_number(reader);
    return range;
}

bool request_decode(const struct buffer *message, struct parse_request *request) {
    struct reader reader = open_message(message);
    *request = (struct parse_request){.question.kind = (enum question_kind)take_number(&reader)};
    request->question.reading = (enum reading)take_number(&reader);
    request->question.range = take_range(&reader);
    request->directory = take_string(&reader);
    request->file = take_string(&reader);
    request->is_cxx = take_number(&reader);
    for (uint64_t left = take_number(&reader); left && !reader.failed; left--)
        list_push(&request->arguments, (char *)take_string(&reader));
    struct file_text_list texts = {0};
    for (uint64_t left = take_number(&reader); left && !reader.failed; left--) {
        struct file_text file = {.path = take_string(&reader)};
        file.text = take_string(&reader);
        list_push(&texts, file);
    }
    request->question.texts = texts.items;
    request->question.text_count = texts.count;
    return !reader.failed;
}

void request_deinit(struct parse_request *request) {
    list_clear(&request->arguments);
    free((void *)request->question.texts);
}

void answer_encode(const struct answer *answer, struct buffer *message) {
    put_number(message, 0);
    put_string(message, answer->problem);
    put_number(message, answer->is_missing);
    for (int i = 0; i < ANSWER_TABLE_LIMIT; i++)
        put_block(message, answer->tables[i].bytes, answer->tables[i].size);
    put_block(message, answer->strings.bytes, answer->strings.size);
    put_size(message);
}

struct answer *answer_decode(const struct buffer *message) {
    struct reader reader = open_message(message);
    struct answer *answer = answer_create();
    const char *problem = take_string(&reader);
    answer->problem = *problem ? string_copy(problem) : NULL;
    answer->is_missing = take_number(&reader);
    for (int i = 0; i < ANSWER_TABLE_LIMIT; i++)
        take_buffer(&reader, &answer->tables[i]);
    take_buffer(&reader, &answer->strings);
    if (!reader.failed)
        return answer;
    answer_release(answer);
    return NULL;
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
    put_number(message, size);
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
