#include "front/control/stream.h"

#include "base/buffer.h"
#include "base/chunk.h"
#include "base/json.h"
#include "base/memory.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    HEADER_LIMIT = 1024,
    BACKLOG_LIMIT = 4 * JSON_STREAM_MESSAGE_LIMIT,
    FLUSH_MS = 1000,
    HANDLE_COUNT = 3
};

struct json_stream {
    uv_pipe_t input, output;
    uv_timer_t timer; /* limits the last writes; also defers the report of an overrun */
    struct json_stream_hooks hooks;
    struct buffer received;
    int open_handles;
    unsigned writes; /* under way */
    bool ended, destroyed, overrun;
};

struct write {
    uv_write_t request;
    char *text;
};

static void on_closed(uv_handle_t *handle) {
    struct json_stream *stream = handle->data;
    if (--stream->open_handles)
        return;
    buffer_deinit(&stream->received);
    free(stream);
}

static void close_output(uv_timer_t *timer) {
    struct json_stream *stream = timer->data;
    if (uv_is_closing((uv_handle_t *)timer))
        return;
    uv_close((uv_handle_t *)&stream->output, on_closed);
    uv_close((uv_handle_t *)timer, on_closed);
}

static void end(struct json_stream *stream, const char *error) {
    if (stream->ended || stream->destroyed)
        return;
    stream->ended = true;
    uv_read_stop((uv_stream_t *)&stream->input);
    stream->hooks.ended(stream->hooks.user, error);
}

/* Reads the length from the header lines in [at, stop), each of which ends in CR LF. Returns an error or null. */
static const char *parse_header(const char *at, const char *stop, size_t *length) {
    static const char name[] = "Content-Length:";
    for (; at < stop; at = (const char *)memchr(at, '\n', (size_t)(stop - at)) + 1) {
        if (strncasecmp(at, name, sizeof name - 1) != 0)
            continue;
        const char *digits = at + sizeof name - 1;
        digits += strspn(digits, " \t");
        char *rest;
        *length = strtoull(digits, &rest, 10);
        if (!isdigit((unsigned char)*digits) || rest[strspn(rest, " \t")] != '\r')
            return "a message's Content-Length is not a number";
        return *length > JSON_STREAM_MESSAGE_LIMIT ? "a message is longer than the limit of 64 MiB" : NULL;
    }
    return "a message has no Content-Length header";
}

/* Delivers the message at the start of `bytes`. Returns its size, or 0 if it is incomplete or has ended the stream. */
static size_t take_message(struct json_stream *stream, const char *bytes, size_t size) {
    const char *blank = memmem(bytes, size < HEADER_LIMIT ? size : HEADER_LIMIT, "\r\n\r\n", 4);
    if (!blank) {
        if (size >= HEADER_LIMIT)
            end(stream, "a message's header is longer than the limit of 1 KiB");
        return 0;
    }
    size_t length = 0, header = (size_t)(blank - bytes) + 4;
    const char *error = parse_header(bytes, blank + 2, &length);
    if (error)
        end(stream, error);
    if (error || size - header < length)
        return 0;
    cJSON *message = cJSON_ParseWithLength(bytes + header, length);
    if (cJSON_IsObject(message))
        stream->hooks.message(stream->hooks.user, message);
    else
        end(stream, "a message is not a JSON object, or is nested more than 1,000 deep");
    cJSON_Delete(message);
    return header + length;
}

static void take_messages(struct json_stream *stream) {
    size_t used = 0, taken = 1;
    while (taken && !stream->ended && !stream->destroyed) {
        taken = take_message(stream, stream->received.bytes + used, stream->received.size - used);
        used += taken;
    }
    if (used)
        buffer_consume(&stream->received, used);
}

static void on_read(uv_stream_t *input, ssize_t size, const uv_buf_t *chunk) {
    struct json_stream *stream = input->data;
    if (size > 0) {
        buffer_append(&stream->received, chunk->base, (size_t)size);
        take_messages(stream);
    } else if (size == UV_EOF || size == UV_ECONNRESET) {
        end(stream, stream->received.size ? "the input ended in the middle of a message" : NULL);
    } else if (size < 0) {
        end(stream, uv_strerror((int)size));
    }
    free(chunk->base);
}

struct json_stream *json_stream_create(uv_loop_t *loop, int input, int output, struct json_stream_hooks hooks) {
    uv_handle_type type = uv_guess_handle(input);
    if (type == UV_FILE || type == UV_UNKNOWN_HANDLE) {
        close(input);
        if (output != input)
            close(output);
        return NULL;
    }
    struct json_stream *stream = memory_alloc(sizeof *stream);
    stream->hooks = hooks;
    stream->open_handles = HANDLE_COUNT;
    uv_pipe_init(loop, &stream->input, 0);
    uv_pipe_init(loop, &stream->output, 0);
    uv_timer_init(loop, &stream->timer);
    stream->input.data = stream->output.data = stream->timer.data = stream;
    uv_pipe_open(&stream->input, input);
    uv_pipe_open(&stream->output, output == input ? fcntl(input, F_DUPFD_CLOEXEC, 3) : output);
    uv_read_start((uv_stream_t *)&stream->input, chunk_allocate, on_read);
    return stream;
}

static void write_destroy(struct write *write) {
    free(write->text);
    free(write);
}

/* A failed write needs no report: the other end is gone, so the input ends too. */
static void on_written(uv_write_t *request, int status) {
    (void)status;
    struct json_stream *stream = request->handle->data;
    write_destroy(request->data);
    if (--stream->writes == 0 && stream->destroyed)
        close_output(&stream->timer);
}

static void report_overrun(uv_timer_t *timer) {
    end(timer->data, "the other end has stopped reading");
}

void json_stream_send(struct json_stream *stream, const cJSON *message) {
    if (!stream->overrun && uv_stream_get_write_queue_size((uv_stream_t *)&stream->output) > BACKLOG_LIMIT) {
        stream->overrun = true;
        uv_timer_start(&stream->timer, report_overrun, 0, 0);
    }
    if (stream->overrun)
        return;
    char *body = json_print(message);
    struct write *write = memory_alloc(sizeof *write);
    write->text = string_format("Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    write->request.data = write;
    free(body);
    uv_buf_t bytes = uv_buf_init(write->text, (unsigned)strlen(write->text));
    if (uv_write(&write->request, (uv_stream_t *)&stream->output, &bytes, 1, on_written) == 0)
        stream->writes++;
    else
        write_destroy(write);
}

void json_stream_destroy(struct json_stream *stream) {
    if (!stream)
        return;
    stream->destroyed = true;
    uv_close((uv_handle_t *)&stream->input, on_closed);
    if (stream->writes)
        uv_timer_start(&stream->timer, close_output, FLUSH_MS, 0);
    else
        close_output(&stream->timer);
}
