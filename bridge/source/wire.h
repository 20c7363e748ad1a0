/* The messages between the bridge and the front end's helper process: a request, and then its answer. Each is its size
 * in 8 bytes, followed by that many bytes of numbers and blocks. Both sides come from one build, on one machine. */
#pragma once

#include "base/list.h"
#include "source/answer.h"

/* A question, with all that the parser has to know of its unit. */
struct parse_request {
    const char *directory;
    const char *file;
    bool is_cxx;
    struct string_list arguments; /* for clang, without the file */
    struct question question;
};

/* The size of the first message among these bytes, or 0 if it is not complete. */
size_t message_size(const struct buffer *bytes);

void request_encode(const struct parse_request *request, struct buffer *message);
/* The strings point into the message. Returns false if that is malformed. Either way, deinit the request. */
bool request_decode(const struct buffer *message, struct parse_request *request);
/* Of a decoded one. */
void request_deinit(struct parse_request *request);

void answer_encode(const struct answer *answer, struct buffer *message);
/* Null if the message is malformed. */
struct answer *answer_decode(const struct buffer *message);

/* These two block, and return false when the other side has gone. */
bool message_read(int descriptor, struct buffer *message);
bool message_write(int descriptor, const struct buffer *message);
