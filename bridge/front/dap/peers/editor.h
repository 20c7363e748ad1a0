/* The adapter's connection to the editor. It gives each outgoing message a sequence number of its own, because the
 * adapter adds messages to those of lldb-dap. */
#pragma once

#include "front/control/stream.h"

struct editor {
    struct json_stream *stream;
    int sequence;
};

/* These take over the message or the body; a body may be null. editor_send() returns the sequence number. */
int editor_send(struct editor *editor, cJSON *message);
void editor_respond(struct editor *editor, const cJSON *request, cJSON *body);
void editor_event(struct editor *editor, const char *name, cJSON *body);
/* Answers `request` with the response that lldb-dap gave to another request. Takes over `response`. */
void editor_relay(struct editor *editor, const cJSON *request, cJSON *response);

/* Answers `request` with a failure. */
void editor_refuse(struct editor *editor, const cJSON *request, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* A line for the debug console. In the category "important", editors show it as a notification. */
void editor_say(struct editor *editor, const char *category, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
