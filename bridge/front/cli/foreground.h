/* Runs a program in the foreground as a shell would: the game of `graft run`, or a build.
 *
 * The program shares graft's terminal and process group, so Ctrl-C and Ctrl-Z reach it by themselves. A signal that
 * is sent to graft alone is passed on. It is started with posix_spawn, because libuv's spawn would undo what the
 * caller has set up, such as nohup. */
#pragma once

#include "base/list.h"

#include <signal.h>
#include <uv.h>

/* `status` is 128 + N after signal N. */
typedef void foreground_callback(void *user, int status);

struct foreground {
    pid_t pid;        /* 0 unless a program runs */
    bool interrupted; /* a signal has asked it to end, since the owner last cleared this */
    sigset_t caller_mask;
    int signals; /* a descriptor */
    uv_poll_t signal_watch;
    uv_signal_t child_watch;
    foreground_callback *ended;
    void *user;
};

/* Call it before any thread is started, since a thread that doesn't block a signal would die of it. */
void foreground_init(struct foreground *foreground, uv_loop_t *loop, foreground_callback *ended, void *user);
/* The loop has to run once more while the struct lasts. */
void foreground_deinit(struct foreground *foreground);

/* `variables` holds NAME=value strings that replace graft's own. `directory` is null for the current one. Returns 0 or
 * an errno value. Another program may be started once this one has ended. */
int foreground_start(struct foreground *foreground, const char *program, char **arguments,
                     const struct string_list *variables, const char *directory);
