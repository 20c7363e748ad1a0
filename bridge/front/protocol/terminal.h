/* Shows events to a person: a line for each outcome, then its diagnostics as a compiler prints them. It reads the JSON
 * of docs/protocol.md, so a session in another process looks the same as one in this. */
#pragma once

#include "base/buffer.h"

#include <cJSON.h>
#include <stdbool.h>

enum color {
    COLOR_BOLD = 1,
    COLOR_FAINT = 2,
    COLOR_RED = 31,
    COLOR_GREEN = 32,
    COLOR_YELLOW = 33,
    COLOR_CYAN = 36
};

/* Text is gathered, then written at once, so that the game's own output can't land in the middle of a line. */
struct terminal {
    int descriptor;
    bool interactive; /* a terminal that understands escape codes */
    bool colored;
    char *folder; /* paths inside it are shown relative to it */
    struct buffer text;
};

void terminal_init(struct terminal *terminal, int descriptor);
/* Flushes. */
void terminal_deinit(struct terminal *terminal);
void terminal_flush(struct terminal *terminal);

/* Control characters other than newline and tab become '?', so that no file or message can command the terminal. */
void terminal_print(struct terminal *terminal, const char *format, ...) __attribute__((format(printf, 2, 3)));
void terminal_print_colored(struct terminal *terminal, enum color color, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Points into `path`. Null gives "". */
const char *terminal_path(const struct terminal *terminal, const char *path);

void terminal_print_diagnostics(struct terminal *terminal, const cJSON *diagnostics);
/* What a snippet has printed, and its value. */
void terminal_print_evaluation(struct terminal *terminal, const cJSON *event);
/* Prints nothing for `compiling`, `status`, a clean exit, and events it doesn't know. */
void terminal_print_event(struct terminal *terminal, const cJSON *event);
