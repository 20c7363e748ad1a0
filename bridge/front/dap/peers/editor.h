/* The adapter's side towards the editor. It numbers all that goes out, because much of it is not lldb-dap's. */
#pragma once

#include "front/control/stream.h"

struct editor {
    struct json_stream *stream;
    int sequence;
};

/* These take over the message or the body, which may be null. The first returns the number it gave. */
int editor_send(struct editor *editor, cJSON *message);
void editor_respond(struct editor *editor, const cJSON *request, cJSON *body);
void editor_event(struct editor *editor, const char *name, cJSON *body);
/* Answers `request` with what lldb-dap answered to another. */
void editor_relay(struct editor *editor, const cJSON *request, cJSON *response);

void editor_refuse(struct editor *editor, const cJSON *request, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* A line for the debug console. In the category "important", editors show it as a notification. */
void editor_say(struct editor *editor, const char *category, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
