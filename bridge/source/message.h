/* The messages between the bridge and the front end's helper process: a request, and then its reply. A message is
 * its size in 8 bytes, followed by that many bytes in the form of base/encoding.h. */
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

/* This and reply_encode() fill an empty buffer. */
void request_encode(const struct parse_request *request, struct buffer *message);
/* Returns false if the message is malformed. The request's strings point into the message. */
bool request_decode(const struct buffer *message, struct parse_request *request);
/* Call this after request_decode(), whatever that returned. */
void request_deinit(struct parse_request *request);

void reply_encode(const struct answer *answer, struct buffer *message);
/* Null if the message is malformed. */
struct answer *reply_decode(const struct buffer *message);

/* These two block, and return false when the other side has gone. */
bool message_read(int descriptor, struct buffer *message);
bool message_write(int descriptor, const struct buffer *message);
