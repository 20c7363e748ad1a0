/* Stack frames. lldb gives a frame the line that it had when its code was compiled, and the file may have changed
 * since. If that line is still in the file, the frame is shown where it is now. If not, it is shown in the old text,
 * which the adapter serves by a sourceReference. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>
#include <stdint.h>

struct adapter;
struct frames;

struct old_text {
    char *file, *text;
};

/* What the session knows of an address. All false without a session. */
struct code_origin {
    bool known, old, is_runtime;
    bool in_stub; /* it is part of a redirection */
    int generation;
    uint64_t body; /* if it is among the bytes that a redirection overwrites: the first instruction after them */
};

/* A thread's innermost frame. */
struct frame_position {
    int thread, frame; /* lldb-dap's ids */
    uint64_t pc;
    int line;
};

struct frames *frames_create(void);
void frames_destroy(struct frames *frames);

/* Whether the runtime has put the frame there, to take a running function into its new code. */
bool frames_is_trampoline(struct adapter *adapter, const cJSON *frame);

/* The editor's requests. */
void frames_trace(struct adapter *adapter, const cJSON *request);
void frames_source(struct adapter *adapter, const cJSON *request);
/* Null unless the reference is the adapter's. */
const struct old_text *frames_old_text(const struct frames *frames, int reference);

struct code_origin frames_locate(struct adapter *adapter, uint64_t address);
/* lldb-dap's own frames, as an array that the caller deletes; all of them if `levels` is 0. */
cJSON *frames_fetch(struct adapter *adapter, int thread, int levels);
struct frame_position frames_top(struct adapter *adapter, int thread);
uint64_t frames_address(const cJSON *frame);
/* Whether its line is in one of the project's files. */
bool frames_is_users(struct adapter *adapter, const cJSON *frame);
/* Makes lldb's commands apply to that frame. */
void frames_select_top(struct adapter *adapter, int thread);
/* Reads registers of that frame, named with spaces between them, into as many values. */
bool frames_read_registers(struct adapter *adapter, int thread, const char *names, uint64_t *values);
