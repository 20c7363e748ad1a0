/* Stack frames. lldb gives a frame the line that it had when its code was compiled, and the file may have changed
 * since. If that line is still in the file, the frame is shown where it is now. If not, it is shown in the old text,
 * which the adapter serves by a sourceReference. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>
#include <stdint.h>

struct adapter;
struct frames;

/* A file's text as it was compiled for code that a frame still runs. */
struct old_text {
    char *file, *text;
};

/* What the session knows of an address: see struct address_description in features/debugger/addresses.h. All false
 * without a session. */
struct code_origin {
    bool known, old, is_runtime;
    bool in_stub; /* it is part of a redirection */
    int generation;
    uint64_t body; /* if it is among the bytes that a redirection overwrites: the first instruction after them */
};

/* A frame of a stopped thread, and where it is. */
struct frame_position {
    int thread, frame; /* lldb-dap's ids */
    uint64_t pc;
    int line;
};

struct frames *frames_create(void);
void frames_destroy(struct frames *frames);

/* Whether the runtime has put this frame on the stack to take a running function into its new code. The editor is
 * not shown such frames. */
bool frames_is_trampoline(struct adapter *adapter, const cJSON *frame);

/* The editor's requests. */
void frames_trace(struct adapter *adapter, const cJSON *request);
void frames_source(struct adapter *adapter, const cJSON *request);
/* The text behind a sourceReference, or null if the reference is lldb-dap's. */
const struct old_text *frames_old_text(const struct frames *frames, int reference);

struct code_origin frames_locate(struct adapter *adapter, uint64_t address);
/* lldb-dap's own frames, as an array that the caller deletes; all of them if `levels` is 0. */
cJSON *frames_fetch(struct adapter *adapter, int thread, int levels);
/* The thread's innermost frame. */
struct frame_position frames_top(struct adapter *adapter, int thread);
uint64_t frames_address(const cJSON *frame);
/* Whether the frame's line is in one of the project's files. */
bool frames_is_users(struct adapter *adapter, const cJSON *frame);
/* Makes lldb's commands apply to the thread's innermost frame. */
void frames_select_top(struct adapter *adapter, int thread);
/* Reads registers of the thread's innermost frame. `names` has spaces between them, and `values` has room for each. */
bool frames_read_registers(struct adapter *adapter, int thread, const char *names, uint64_t *values);
