/* The framing of DAP and the control socket, over a real socket. */
#include "base/buffer.h"
#include "base/json.h"
#include "base/memory.h"
#include "front/control/stream.h"
#include "support/test.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct end {
    struct json_stream *stream;
    struct buffer heard; /* each message's `text`, then the error or "end" */
    bool leaves_early;
};

static void on_message(void *user, cJSON *message) {
    struct end *end = user;
    buffer_format(&end->heard, "%s;", json_string(message, "text"));
    if (end->leaves_early)
        json_stream_destroy(end->stream);
}

static void on_ended(void *user, const char *error) {
    struct end *end = user;
    buffer_format(&end->heard, "%s", error ? error : "end");
    json_stream_destroy(end->stream);
}

static void open_end(struct end *end, uv_loop_t *loop, int socket) {
    end->stream = json_stream_create(loop, socket, socket, (struct json_stream_hooks){end, on_message, on_ended});
    assert_non_null(end->stream);
}

/* Writes `input` in pieces of `step` bytes, with a turn of the loop after each. */
static void expect_heard(struct end end, const char *input, size_t step, const char *expected) {
    uv_loop_t loop;
    int sockets[2];
    uv_loop_init(&loop);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    open_end(&end, &loop, sockets[0]);
    for (size_t at = 0, size = strlen(input); at < size; at += step) {
        send(sockets[1], input + at, size - at < step ? size - at : step, MSG_NOSIGNAL);
        uv_run(&loop, UV_RUN_NOWAIT);
    }
    close(sockets[1]);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    assert_string_equal(buffer_string(&end.heard), expected);
    buffer_deinit(&end.heard);
}

static const char two_messages[] = "Content-Length: 12\r\n\r\n{\"text\":\"a\"}"
                                   "Content-Type: json\r\ncontent-length:13\r\n\r\n{\"text\":\"\xc3\xa9\"}";

TEST(messages_arrive_however_they_are_cut) {
    for (size_t step = 1; step <= sizeof two_messages; step++)
        expect_heard((struct end){0}, two_messages, step, "a;\xc3\xa9;end");
}

TEST(a_hook_may_destroy_the_stream) {
    expect_heard((struct end){.leaves_early = true}, two_messages, sizeof two_messages, "a;");
}

TEST(bad_input_ends_the_stream_with_the_reason) {
    static const char *const cases[][2] = {
        {"Length: 2\r\n\r\n{}", "a message has no Content-Length header"},
        {"\r\n\r\n", "a message has no Content-Length header"},
        {"Content-Length: -2\r\n\r\n{}", "a message's Content-Length is not a number"},
        {"Content-Length: 2x\r\n\r\n{}", "a message's Content-Length is not a number"},
        {"Content-Length: 67108865\r\n\r\n", "a message is longer than the limit of 64 MiB"},
        {"Content-Length: 99999999999999999999999\r\n\r\n", "a message is longer than the limit of 64 MiB"},
        {"Content-Length: 2\r\n\r\n[]", "a message is not a JSON object, or is nested more than 1,000 deep"},
        {"Content-Length: 0\r\n\r\n", "a message is not a JSON object, or is nested more than 1,000 deep"},
        {"Content-Length: 9\r\n\r\n{", "the input ended in the middle of a message"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_heard((struct end){0}, cases[i][0], 4096, cases[i][1]);
}

TEST(endless_headers_and_nesting_are_refused) {
    char *header = string_format("%*s", 2000, "");
    expect_heard((struct end){0}, header, 4096, "a message's header is longer than the limit of 1 KiB");
    free(header);

    enum {
        DEPTH = 20000
    };
    struct buffer deep = {0};
    buffer_format(&deep, "Content-Length: %d\r\n\r\n{\"a\":", 2 * DEPTH + 6);
    memset(buffer_append(&deep, NULL, DEPTH), '[', DEPTH);
    memset(buffer_append(&deep, NULL, DEPTH), ']', DEPTH);
    buffer_format(&deep, "}");
    expect_heard((struct end){0}, deep.bytes, 4096,
                 "a message is not a JSON object, or is nested more than 1,000 deep");
    buffer_deinit(&deep);
}

TEST(what_was_sent_before_destroy_still_arrives) {
    uv_loop_t loop;
    int sockets[2];
    uv_loop_init(&loop);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    struct end sender = {0}, receiver = {0};
    open_end(&sender, &loop, sockets[0]);
    open_end(&receiver, &loop, sockets[1]);
    char *text = string_format("%*s", 1 << 20, "more than a socket holds");
    cJSON *message = cJSON_CreateObject();
    cJSON_AddStringToObject(message, "text", text);
    json_stream_send(sender.stream, message);
    json_stream_destroy(sender.stream);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    assert_int_equal(receiver.heard.size, strlen(text) + strlen(";end"));
    assert_true(string_ends_with(receiver.heard.bytes, "holds;end"));
    buffer_deinit(&receiver.heard);
    cJSON_Delete(message);
    free(text);
}

TEST(a_file_is_no_stream) {
    uv_loop_t loop;
    uv_loop_init(&loop);
    int file = open("/dev/null", O_RDWR);
    assert_null(json_stream_create(&loop, file, file, (struct json_stream_hooks){0}));
    assert_int_equal(uv_loop_close(&loop), 0);
}
