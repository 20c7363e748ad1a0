#include "base/process.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    OUTPUT_LIMIT = 256 << 20,
    HANDLE_COUNT = 4,
    RENICE_RETRY_MS = 20,
};

struct process {
    uv_process_t child;
    uv_pipe_t pipes[2];
    uv_timer_t deadline;
    int open_handles;
    int lifeline; /* see tie() */
    bool running;
    enum process_priority priority;
    unsigned timeout_ms;
    struct process_result result;
    process_callback *done;
    void *user;
};

static void on_closed(uv_handle_t *handle) {
    struct process *process = handle->data;
    if (--process->open_handles == 1 && !uv_is_closing((uv_handle_t *)&process->deadline))
        uv_close((uv_handle_t *)&process->deadline, on_closed);
    if (process->open_handles)
        return;
    close(process->lifeline);
    if (process->done)
        process->done(process->user, &process->result);
    process_result_deinit(&process->result);
    free(process);
}

static void close_handle(void *handle) {
    if (!uv_is_closing(handle))
        uv_close(handle, on_closed);
}

static void on_child_exit(uv_process_t *child, int64_t status, int signal) {
    struct process *process = child->data;
    process->running = false;
    if (signal) /* a driver that is killed leaves its cc1 running, with the pipes open */
        uv_kill(-child->pid, SIGKILL);
    process->result.status = (int)status;
    process->result.signal = signal;
    close_handle(child);
}

/* The child's handle stays open until it has been reaped. */
static void stop(struct process *process) {
    if (process->running)
        uv_kill(-process->child.pid, SIGKILL);
    close_handle(&process->pipes[0]);
    close_handle(&process->pipes[1]);
}

static void on_deadline(uv_timer_t *timer) {
    struct process *process = timer->data;
    process->result.error = UV_ETIMEDOUT;
    stop(process);
}

/* Where the kernel shares processors out among sessions (see "autogroup" in sched(7)), a tool's nice value counts only
 * within its own, so the session gets one too. The whole system may set ten of those a second: returns false if it is
 * too early for the next. */
static bool lower_session(const struct process *process) {
    const char *nice = process->priority == PRIORITY_IDLE ? "19" : "10";
    char *path = string_format("/proc/%d/autogroup", process->child.pid);
    bool settled = file_write(path, nice, strlen(nice)) || errno != EAGAIN;
    free(path);
    return settled;
}

/* The timer first serves to lower the tool's priority, and then is its deadline. */
static void on_started(uv_timer_t *timer) {
    struct process *process = timer->data;
    if (process->running && process->priority != PRIORITY_NORMAL && !lower_session(process))
        uv_timer_start(timer, on_started, RENICE_RETRY_MS, 0);
    else if (process->timeout_ms)
        uv_timer_start(timer, on_deadline, process->timeout_ms, 0);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *chunk) {
    (void)handle;
    *chunk = uv_buf_init(memory_resize(NULL, suggested, 1), (unsigned)suggested);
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
}

/* A tool must not outlive a bridge that is killed. It holds the reading end of a pipe whose only writer is the bridge.
 * When that end closes, the kernel signals the reader's owner: here with SIGKILL, to the tool's whole group. */
static void tie(int reader, int group) {
    fcntl(reader, F_SETOWN, -group);
    fcntl(reader, F_SETSIG, SIGKILL);
    fcntl(reader, F_SETFL, O_ASYNC);
}

struct process *process_start(uv_loop_t *loop, const struct process_options *options, process_callback *done,
                              void *user) {
    struct process *process = memory_alloc(sizeof *process);
    *process = (struct process){.open_handles = HANDLE_COUNT,
                                .priority = options->priority,
                                .timeout_ms = options->timeout_ms,
                                .done = done,
                                .user = user};
    uv_timer_init(loop, &process->deadline);
    uv_stdio_container_t stdio[4] = {{.flags = UV_IGNORE}};
    uv_file lifeline[2] = {-1, -1};
    uv_pipe(lifeline, 0, 0); /* if there is none to be had, the spawn fails on its descriptor */
    process->lifeline = lifeline[1];
    stdio[3] = (uv_stdio_container_t){.flags = UV_INHERIT_FD, .data.fd = lifeline[0]};
    for (int i = 0; i < 2; i++) {
        uv_pipe_init(loop, &process->pipes[i], 0);
        process->pipes[i].data = process;
        stdio[i + 1].flags = UV_CREATE_PIPE | UV_WRITABLE_PIPE;
        stdio[i + 1].data.stream = (uv_stream_t *)&process->pipes[i];
    }
    process->child.data = process->deadline.data = process;
    /* Detached, it leads a process group, so that a compiler driver can be killed together with its cc1. */
    uv_process_options_t spawn = {.exit_cb = on_child_exit,
                                  .file = options->arguments[0],
                                  .args = options->arguments,
                                  .env = options->environment,
                                  .cwd = options->directory,
                                  .flags = UV_PROCESS_DETACHED,
                                  .stdio_count = 4,
                                  .stdio = stdio};
    process->result.error = uv_spawn(loop, &process->child, &spawn);
    if (!process->result.error)
        tie(lifeline[0], process->child.pid);
    close(lifeline[0]);
    if (process->result.error) {
        close_handle(&process->child);
        stop(process);
        return process;
    }
    process->running = true;
    if (options->priority != PRIORITY_NORMAL)
        setpriority(PRIO_PGRP, (id_t)process->child.pid, UV_PRIORITY_LOW);
    for (int i = 0; i < 2; i++)
        uv_read_start((uv_stream_t *)&process->pipes[i], on_allocate, on_read);
    uv_update_time(loop);
    on_started(&process->deadline);
    return process;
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

bool process_has_ended(int pid) {
    struct pollfd end = {.fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN};
    if (end.fd < 0)
        return kill(pid, 0) != 0 && errno == ESRCH;
    bool ended = poll(&end, 1, 0) > 0;
    close(end.fd);
    return ended;
}
