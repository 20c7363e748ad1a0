/* Runs a tool from an argument vector and collects what it prints. The tool and its children die with the bridge. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <uv.h>

enum process_priority {
    PRIORITY_NORMAL,
    PRIORITY_LOW,  /* a tenth of a contended processor, so the tool still finishes on a busy machine */
    PRIORITY_IDLE, /* almost no time on a contended processor */
};

/* Gets all that the tool has printed and the callback has not yet consumed. */
typedef void process_listener(void *user, struct buffer *output);

struct process_options {
    char **arguments;      /* null-terminated; the first is looked up in PATH */
    const char *directory; /* null for the current one */
    char **environment;    /* null for the bridge's own */
    unsigned timeout_ms;   /* 0 for none */
    enum process_priority priority;
    bool awaits_input;          /* its stdin is a pipe for process_feed(), and its time counts only from then */
    process_listener *listener; /* for a tool that stays, and answers what process_send() writes to its stdin */
};

struct process_result {
    int error;  /* a libuv error if it could not start, or UV_ETIMEDOUT */
    int status; /* its exit status */
    int signal; /* the signal that killed it, or 0 */
    struct buffer output;
    struct buffer errors;
};

struct process;
typedef void process_callback(void *user, struct process_result *result);

/* Calls back exactly once, from the loop, even if the tool can't be started. Then the process and result are gone. */
struct process *process_start(uv_loop_t *loop, const struct process_options *options, process_callback *done,
                              void *user);
/* Gives a tool all of its input. False if it has ended, or a pipe can't hold that much; the caller then cancels it. */
bool process_feed(struct process *process, const struct buffer *input);
/* Writes a copy to a tool that has a listener, without blocking. What a tool that has ended can't read is lost. */
void process_send(struct process *process, const struct buffer *input);
int process_id(const struct process *process);
/* Replaces the callback. */
void process_hand_over(struct process *process, process_callback *done, void *user);
/* Kills the tool and its children. There is no callback. Accepts null. */
void process_cancel(struct process *process);

/* Blocks until the tool ends. Returns process_succeeded(result); the caller deinits the result. */
bool process_run(const struct process_options *options, struct process_result *result);
/* Whether the tool started, and exited with status 0. */
bool process_succeeded(const struct process_result *result);
/* If the tool has failed, and says that a disk is full or read-only: that errno. Otherwise 0. */
int process_write_error(const struct process_result *result);
void process_result_deinit(struct process_result *result);
