/* JSON messages in both directions, framed as the Debug Adapter Protocol frames them:
 *
 *     Content-Length: 13\r\n\r\n{"event":"x"}
 *
 * It carries DAP and the control socket alike. Input that breaks the framing, is not a JSON object, is nested more than
 * 1,000 deep or is longer than the limit ends the stream with an error. */
#pragma once

#include <cJSON.h>
#include <uv.h>

enum {
    JSON_STREAM_MESSAGE_LIMIT = 64 << 20
};

/* Called from the loop, and never after json_stream_destroy(), which either of them may call. */
struct json_stream_hooks {
    void *user;
    /* The message is an object, and lasts for the call. The hook may change it, or detach parts to keep. */
    void (*message)(void *user, cJSON *message);
    /* No more input will come. `error` is null at a clean end. Sending may still work; destroy the stream when done. */
    void (*ended)(void *user, const char *error);
};

struct json_stream;

/* Takes over both descriptors, which may be one socket. For a child process, make them with uv_pipe() or
 * uv_socketpair(). Returns null if `input` is a plain file or device, which a loop can't wait for. */
struct json_stream *json_stream_create(uv_loop_t *loop, int input, int output, struct json_stream_hooks hooks);
/* Never blocks, and never calls a hook. The caller keeps the message. */
void json_stream_send(struct json_stream *stream, const cJSON *message);
/* What was sent is still written, for a second at most, if the loop runs on. Accepts null. */
void json_stream_destroy(struct json_stream *stream);
