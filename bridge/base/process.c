/* Tools are started by posix_spawn(). uv_spawn() forks, which takes longer the more memory the bridge has: with a large
 * game, or after many reloads, longer than linking a generation. */
#include "base/process.h"

#include "base/chunk.h"
#include "base/memory.h"
#include "base/system.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OUTPUT_LIMIT = 256 << 20,
    HANDLE_COUNT = 4,
    PIPE_COUNT = 4,
    RENICE_RETRY_MS = 20,
};

struct process {
    pid_t pid;
    uv_signal_t child;  /* SIGCHLD */
    uv_pipe_t pipes[2]; /* its stdout and stderr */
    uv_pipe_t requests; /* its stdin, if it has a listener */
    process_listener *listener;
    uv_timer_t deadline;
    int open_handles;
    int lifeline; /* closing this descriptor kills the tool */
    int input;    /* the tool's stdin until process_feed(); otherwise -1 */
    bool running;
    enum process_priority priority;
    unsigned timeout_ms;
    struct process_result result;
    process_callback *done;
    void *user;
};

/* The timer is closed last. Once it has closed, the result is complete and the process is freed. */
static void on_closed(uv_handle_t *handle) {
    struct process *process = handle->data;
    if (--process->open_handles == 1 && !uv_is_closing((uv_handle_t *)&process->deadline))
        uv_close((uv_handle_t *)&process->deadline, on_closed);
    if (process->open_handles)
        return;
    close(process->lifeline);
    if (process->input >= 0)
        close(process->input);
    if (process->done)
        process->done(process->user, &process->result);
    process_result_deinit(&process->result);
    free(process);
}

static void close_handle(void *handle) {
    if (!uv_is_closing(handle))
        uv_close(handle, on_closed);
}

static void on_child_signal(uv_signal_t *child, int number) {
    (void)number;
    struct process *process = child->data;
    int status;
    if (waitpid(process->pid, &status, WNOHANG) != process->pid)
        return;
    process->running = false;
    if (WIFSIGNALED(status)) { /* a driver that is killed leaves its cc1 running, with the pipes open */
        uv_kill(-process->pid, SIGKILL);
        process->result.signal = WTERMSIG(status);
    } else {
        process->result.status = WEXITSTATUS(status);
    }
    close_handle(child);
    if (process->listener)
        close_handle(&process->requests);
}

/* The child's handle stays open until it has been reaped. */
static void stop(struct process *process) {
    if (process->running)
        uv_kill(-process->pid, SIGKILL);
    close_handle(&process->pipes[0]);
    close_handle(&process->pipes[1]);
    if (process->listener)
        close_handle(&process->requests);
}

static void on_deadline(uv_timer_t *timer) {
    struct process *process = timer->data;
    process->result.error = UV_ETIMEDOUT;
    stop(process);
}

/* The timer first serves to lower the tool's priority, and then is its deadline. */
static void on_started(uv_timer_t *timer) {
    struct process *process = timer->data;
    int nice = process->priority == PRIORITY_IDLE ? 19 : 10;
    if (process->running && process->priority != PRIORITY_NORMAL && !system_lower_session(process->pid, nice))
        uv_timer_start(timer, on_started, RENICE_RETRY_MS, 0);
    else if (process->timeout_ms && process->input < 0)
        uv_timer_start(timer, on_deadline, process->timeout_ms, 0);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *chunk) {
    struct process *process = stream->data;
    bool is_output = stream == (uv_stream_t *)&process->pipes[0];
    struct buffer *into = is_output ? &process->result.output : &process->result.errors;
    if (size < 0)
        close_handle(stream);
    else if (into->size < OUTPUT_LIMIT)
        buffer_append(into, chunk->base, (size_t)size);
    free(chunk->base);
    if (size > 0 && is_output && process->listener)
        process->listener(process->user, into);
}

/* `ends` become the tool's descriptors 0 to 3. The tool leads a session and a process group, so that a compiler driver
 * can be killed together with its cc1. */
static int spawn(pid_t *pid, const struct process_options *options, const int ends[PIPE_COUNT]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < PIPE_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, ends[i], i);
    if (options->directory)
        posix_spawn_file_actions_addchdir_np(&actions, options->directory);
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(pid, options->arguments[0], &actions, &attributes, options->arguments,
                             options->environment ? options->environment : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return uv_translate_sys_error(error);
}

static int start_with_pipes(struct process *process, const struct process_options *options) {
    uv_file input[2] = {-1, -1}, output[2] = {-1, -1}, errors[2] = {-1, -1}, lifeline[2] = {-1, -1};
    int error = uv_pipe(input, 0, UV_NONBLOCK_PIPE);
    error = error ? error : uv_pipe(output, 0, 0);
    error = error ? error : uv_pipe(errors, 0, 0);
    error = error ? error : uv_pipe(lifeline, 0, 0);
    const int ends[PIPE_COUNT] = {input[0], output[1], errors[1], lifeline[0]};
    error = error ? error : spawn(&process->pid, options, ends);
    /* A tool must not outlive a bridge that is killed. The tool holds the reading end of a pipe whose only writer is
     * the bridge. When the writing end closes, the kernel kills the tool's whole process group. */
    if (!error)
        system_kill_on_hang_up(lifeline[0], -process->pid);
    for (int i = 0; i < PIPE_COUNT; i++)
        close(ends[i]);
    process->lifeline = lifeline[1];
    process->input = options->awaits_input ? input[1] : -1;
    if (options->listener)
        uv_pipe_open(&process->requests, input[1]);
    else if (!options->awaits_input)
        close(input[1]);
    uv_pipe_open(&process->pipes[0], output[0]);
    uv_pipe_open(&process->pipes[1], errors[0]);
    return error;
}

struct process *process_start(uv_loop_t *loop, const struct process_options *options, process_callback *done,
                              void *user) {
    struct process *process = memory_alloc(sizeof *process);
    *process = (struct process){.open_handles = HANDLE_COUNT + (options->listener != NULL),
                                .listener = options->listener,
                                .priority = options->priority,
                                .timeout_ms = options->timeout_ms,
                                .done = done,
                                .user = user};
    uv_timer_init(loop, &process->deadline);
    uv_signal_init(loop, &process->child);
    for (int i = 0; i < 2; i++) {
        uv_pipe_init(loop, &process->pipes[i], 0);
        process->pipes[i].data = process;
    }
    if (options->listener)
        uv_pipe_init(loop, &process->requests, 0);
    process->child.data = process->deadline.data = process->requests.data = process;
    uv_signal_start(&process->child, on_child_signal, SIGCHLD);
    process->result.error = start_with_pipes(process, options);
    if (process->result.error) {
        close_handle(&process->child);
        stop(process);
        return process;
    }
    process->running = true;
    if (options->priority != PRIORITY_NORMAL)
        setpriority(PRIO_PGRP, (id_t)process->pid, UV_PRIORITY_LOW);
    for (int i = 0; i < 2; i++)
        uv_read_start((uv_stream_t *)&process->pipes[i], chunk_allocate, on_read);
    uv_update_time(loop);
    on_started(&process->deadline);
    return process;
}

bool process_feed(struct process *process, const struct buffer *input) {
    if (!process->running || system_has_ended(process->pid) ||
        write(process->input, input->bytes, input->size) != (ssize_t)input->size)
        return false;
    close(process->input);
    process->input = -1;
    uv_update_time(process->deadline.loop);
    on_started(&process->deadline);
    return true;
}

static void on_sent(uv_write_t *request, int status) {
    (void)status;
    free(request->data);
    free(request);
}

void process_send(struct process *process, const struct buffer *input) {
    if (uv_is_closing((uv_handle_t *)&process->requests))
        return;
    uv_write_t *request = memory_alloc(sizeof *request);
    request->data = memory_copy(input->bytes, input->size);
    uv_buf_t bytes = uv_buf_init(request->data, (unsigned)input->size);
    int error = uv_write(request, (uv_stream_t *)&process->requests, &bytes, 1, on_sent);
    if (error)
        on_sent(request, error);
}

int process_id(const struct process *process) {
    return process->pid;
}

void process_hand_over(struct process *process, process_callback *done, void *user) {
    process->done = done;
    process->user = user;
}

void process_cancel(struct process *process) {
    if (!process)
        return;
    process->done = NULL;
    stop(process);
}

static void keep_result(void *user, struct process_result *result) {
    *(struct process_result *)user = *result;
    *result = (struct process_result){0};
}

bool process_run(const struct process_options *options, struct process_result *result) {
    uv_loop_t loop;
    *result = (struct process_result){.error = uv_loop_init(&loop)};
    if (result->error)
        return false;
    process_start(&loop, options, keep_result, result);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return process_succeeded(result);
}

bool process_succeeded(const struct process_result *result) {
    return !result->error && !result->status && !result->signal;
}

int process_write_error(const struct process_result *result) {
    static const int errors[] = {ENOSPC, EDQUOT, EROFS, EFBIG};
    for (size_t i = 0; !process_succeeded(result) && i < sizeof errors / sizeof *errors; i++)
        if (strstr(buffer_string(&result->errors), strerror(errors[i])))
            return errors[i];
    return result->signal == SIGXFSZ ? EFBIG : 0;
}

void process_result_deinit(struct process_result *result) {
    buffer_deinit(&result->output);
    buffer_deinit(&result->errors);
}
