#include "features/restart/rebuild.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/toolchain.h"
#include "features/restart/build_errors.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OUTPUT_LIMIT = 64 << 20, /* how much output is kept to look for errors in */
    READS_PER_TURN = 16,     /* each read takes as much as a pipe holds */
    LINES_QUOTED = 8
};

struct rebuild {
    struct rebuild_options options; /* owns its strings */
    uv_process_t process;
    uv_timer_t start;
    uv_poll_t watch;
    int pipe; /* both of the build's outputs; -1 if it could not be made */
    int open_handles;
    struct buffer unfinished; /* the last line, until it ends */
    struct buffer output;
};

void rebuild_add_arguments(const char *command, struct string_list *arguments) {
    list_push(arguments, path_of_own_program());
    arguments_add(arguments, "build", "--", "/bin/sh", "-c", command, NULL);
}

static void on_closed(uv_handle_t *handle) {
    struct rebuild *rebuild = handle->data;
    if (--rebuild->open_handles)
        return;
    if (rebuild->pipe >= 0)
        close(rebuild->pipe);
    buffer_deinit(&rebuild->unfinished);
    buffer_deinit(&rebuild->output);
    free((char *)rebuild->options.command);
    free((char *)rebuild->options.folder);
    free(rebuild);
}

static void close_handles(struct rebuild *rebuild) {
    uv_handle_t *handles[] = {(uv_handle_t *)&rebuild->start, (uv_handle_t *)&rebuild->watch,
                              (uv_handle_t *)&rebuild->process};
    for (size_t i = 0; i < sizeof handles / sizeof(uv_handle_t *); i++) {
        if (handles[i]->data) {
            rebuild->open_handles++;
            uv_close(handles[i], on_closed);
        }
    }
}

/* ---- The output ---- */

/* Some builds force colours even into a pipe. */
static char *without_escape_codes(const char *text, size_t size) {
    struct buffer plain = {0};
    for (size_t at = 0; at < size; at++) {
        if (text[at] == '\033' && text[at + 1] == '[')
            at += 2 + strspn(text + at + 2, "0123456789;?");
        else if (text[at] && text[at] != '\r')
            buffer_append(&plain, text + at, 1);
    }
    return buffer_release(&plain);
}

static void pass_on_lines(struct rebuild *rebuild) {
    const char *bytes = buffer_string(&rebuild->unfinished), *last = memrchr(bytes, '\n', rebuild->unfinished.size);
    if (!last)
        return;
    size_t size = (size_t)(last - bytes) + 1;
    char *lines = without_escape_codes(bytes, size);
    buffer_consume(&rebuild->unfinished, size);
    if (rebuild->output.size < OUTPUT_LIMIT)
        buffer_append(&rebuild->output, lines, strlen(lines));
    rebuild->options.listener(rebuild->options.user, &(struct event){.kind = EVENT_BUILDING, .build_output = lines});
    free(lines);
}

static void read_output(struct rebuild *rebuild) {
    char chunk[65536];
    ssize_t size = 1;
    for (int i = 0; i < READS_PER_TURN && (size = TEMP_FAILURE_RETRY(read(rebuild->pipe, chunk, sizeof chunk))) > 0;
         i++)
        buffer_append(&rebuild->unfinished, chunk, (size_t)size);
    if (size == 0)
        uv_poll_stop(&rebuild->watch);
    pass_on_lines(rebuild);
}

static void on_readable(uv_poll_t *watch, int status, int events) {
    (void)status, (void)events;
    read_output(watch->data);
}

/* ---- The end ---- */

static const char *last_lines(const struct buffer *output) {
    const char *start = buffer_string(output), *at = start + output->size;
    for (int lines = 0; at > start && (at[-1] != '\n' || ++lines <= LINES_QUOTED);)
        at--;
    return at;
}

/* Takes over `message`. A failure with no error on a line, such as a link's, shows the end of the output. */
static void fail(struct rebuild *rebuild, char *message) {
    struct event event = {.kind = EVENT_FAILED, .message = message, .of_build = true};
    build_errors_read(buffer_string(&rebuild->output), rebuild->options.folder, &event.diagnostics);
    if (!event.diagnostics.count)
        diagnostic_add(&event.diagnostics, DIAGNOSTIC_BUILD_FAILED, (struct location){.file = rebuild->options.folder},
                       "%s\n%s", message, last_lines(&rebuild->output));
    close_handles(rebuild);
    rebuild->options.listener(rebuild->options.user, &event);
    event_deinit(&event);
    free(message);
}

/* The pipe's end is not waited for, since a daemon that the build has started may hold it open. */
static void on_exited(uv_process_t *process, int64_t status, int signal) {
    struct rebuild *rebuild = process->data;
    read_output(rebuild);
    if (rebuild->unfinished.size)
        buffer_format(&rebuild->unfinished, "\n");
    pass_on_lines(rebuild);
    if (status || signal) {
        fail(rebuild, string_format("The build `%s` ended with status %d.", rebuild->options.command,
                                    signal ? 128 + signal : (int)status));
        return;
    }
    close_handles(rebuild);
    rebuild->options.listener(rebuild->options.user, &(struct event){.kind = EVENT_BUILT});
}

/* ---- The start ---- */

/* The build gets a process group of its own, so that one signal ends all its processes. Returns 0 or a libuv error. */
static int spawn(struct rebuild *rebuild, uv_loop_t *loop) {
    uv_file ends[2];
    int error = uv_pipe(ends, UV_NONBLOCK_PIPE, 0);
    if (error)
        return error;
    rebuild->pipe = ends[0];
    struct string_list arguments = {0};
    rebuild_add_arguments(rebuild->options.command, &arguments);
    uv_stdio_container_t output = {.flags = UV_INHERIT_FD, .data.fd = ends[1]};
    uv_process_options_t options = {.exit_cb = on_exited,
                                    .file = arguments.items[0],
                                    .args = arguments.items,
                                    .cwd = rebuild->options.folder,
                                    .flags = UV_PROCESS_DETACHED,
                                    .stdio_count = 3,
                                    .stdio = (uv_stdio_container_t[]){{.flags = UV_IGNORE}, output, output}};
    error = uv_spawn(loop, &rebuild->process, &options);
    close(ends[1]);
    list_deinit(&arguments, free);
    uv_poll_init(loop, &rebuild->watch, rebuild->pipe);
    rebuild->process.data = rebuild->watch.data = rebuild;
    uv_poll_start(&rebuild->watch, UV_READABLE, on_readable);
    return error;
}

static void on_start(uv_timer_t *timer) {
    struct rebuild *rebuild = timer->data;
    rebuild->options.listener(rebuild->options.user,
                              &(struct event){.kind = EVENT_BUILDING, .message = rebuild->options.command});
    int error = spawn(rebuild, timer->loop);
    if (error)
        fail(rebuild, string_format("The build can't start in %s: %s.", rebuild->options.folder, uv_strerror(error)));
}

struct rebuild *rebuild_start(uv_loop_t *loop, const struct rebuild_options *options) {
    struct rebuild *rebuild = memory_alloc(sizeof *rebuild);
    *rebuild = (struct rebuild){.options = *options, .pipe = -1};
    rebuild->options.command = string_copy(options->command);
    rebuild->options.folder = string_copy(options->folder);
    uv_timer_init(loop, &rebuild->start);
    rebuild->start.data = rebuild;
    uv_timer_start(&rebuild->start, on_start, 0, 0);
    return rebuild;
}

/* SIGTERM lets make remove what it has half written. */
void rebuild_cancel(struct rebuild *rebuild) {
    if (!rebuild)
        return;
    if (rebuild->process.pid > 0)
        uv_kill(-rebuild->process.pid, SIGTERM);
    close_handles(rebuild);
}
