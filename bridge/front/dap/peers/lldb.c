#include "front/dap/peers/lldb.h"

#include "base/chunk.h"
#include "base/json.h"
#include "base/map.h"
#include "base/memory.h"
#include "front/control/stream.h"
#include "front/dap/peers/responses.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEADLINE_MS = 5000,
    ERROR_OUTPUT_LIMIT = 400,
    HANDLE_COUNT = 3
};

struct lldb {
    uv_loop_t *loop;
    struct message_queue *queue;
    char *path, *prefix;
    uv_process_t process;
    uv_pipe_t errors;
    uv_timer_t deadline;
    int open_handles;
    struct json_stream *stream;
    bool ended, exited; /* the stream has ended; the process has exited */
    int status, signal;
    struct buffer error_output; /* from its standard error */

    int sequence;
    struct json_by_number forwarded;        /* our number -> {seq, command, forwardedAs} of the editor's request */
    struct json_by_number reverse_requests; /* the editor's number -> lldb-dap's, as a cJSON */
    int awaited;
    cJSON *answer;
};

static void on_message(void *user, cJSON *message) {
    struct lldb *lldb = user;
    if (string_equal(json_string(message, "type"), "response")) {
        response_complete(message);
        int sequence = json_integer(message, "request_seq");
        if (sequence == lldb->awaited && !lldb->answer) {
            lldb->answer = cJSON_Duplicate(message, true);
            return;
        }
        cJSON *request = map_get(&lldb->forwarded, (uint64_t)sequence);
        if (!request)
            return;
        map_put(&lldb->forwarded, (uint64_t)sequence, NULL);
        json_set_number(message, "request_seq", json_number(request, "seq"));
        cJSON_Delete(request);
    }
    message_queue_put(lldb->queue, FROM_LLDB, message);
}

static void fail_request(struct lldb *lldb, const cJSON *request) {
    cJSON *failure = response_failure(request, "lldb-dap has ended.");
    message_queue_put(lldb->queue, FROM_LLDB, failure);
    cJSON_Delete(failure);
}

static void on_ended(void *user, const char *error) {
    struct lldb *lldb = user;
    lldb->ended = true;
    if (error)
        buffer_format(&lldb->error_output, "(On its output, %s.)", error);
    message_queue_put(lldb->queue, FROM_LLDB, NULL);
    size_t cursor = 0;
    for (const cJSON *request; (request = map_next(&lldb->forwarded, &cursor));)
        fail_request(lldb, request);
    map_deinit(&lldb->forwarded, cJSON_Delete);
}

static void on_exited(uv_process_t *process, int64_t status, int signal) {
    struct lldb *lldb = process->data;
    lldb->exited = true;
    lldb->status = (int)status;
    lldb->signal = signal;
}

static void on_errors(uv_stream_t *stream, ssize_t size, const uv_buf_t *chunk) {
    struct lldb *lldb = stream->data;
    if (size > 0 && lldb->error_output.size < ERROR_OUTPUT_LIMIT)
        buffer_append(&lldb->error_output, chunk->base, (size_t)size);
    if (size < 0)
        uv_read_stop(stream);
    free(chunk->base);
}

static void on_closed(uv_handle_t *handle) {
    struct lldb *lldb = handle->data;
    if (--lldb->open_handles)
        return;
    map_deinit(&lldb->forwarded, cJSON_Delete);
    map_deinit(&lldb->reverse_requests, cJSON_Delete);
    buffer_deinit(&lldb->error_output);
    free(lldb->prefix);
    free(lldb->path);
    free(lldb);
}

static void close_handles(struct lldb *lldb) {
    uv_close((uv_handle_t *)&lldb->process, on_closed);
    uv_close((uv_handle_t *)&lldb->errors, on_closed);
    uv_close((uv_handle_t *)&lldb->deadline, on_closed);
}

static int spawn(struct lldb *lldb, int input, int output) {
    uv_stdio_container_t streams[] = {
        {.flags = UV_INHERIT_FD, .data.fd = input},
        {.flags = UV_INHERIT_FD, .data.fd = output},
        {.flags = UV_CREATE_PIPE | UV_WRITABLE_PIPE, .data.stream = (uv_stream_t *)&lldb->errors},
    };
    char *arguments[] = {lldb->path, NULL};
    uv_process_options_t options = {
        .exit_cb = on_exited, .file = lldb->path, .args = arguments, .stdio_count = 3, .stdio = streams};
    return uv_spawn(lldb->loop, &lldb->process, &options);
}

struct lldb *lldb_create(uv_loop_t *loop, struct message_queue *queue, const char *path, char **error) {
    uv_file to[2] = {-1, -1}, from[2] = {-1, -1};
    struct lldb *lldb = memory_alloc(sizeof *lldb);
    *lldb = (struct lldb){.loop = loop, .queue = queue, .path = string_copy(path), .open_handles = HANDLE_COUNT};
    lldb->prefix = string_copy("`");
    uv_pipe_init(loop, &lldb->errors, 0);
    uv_timer_init(loop, &lldb->deadline);
    /* If there is no pipe to be had, the spawn fails on its descriptor. */
    uv_pipe(to, 0, 0);
    uv_pipe(from, 0, 0);
    int failure = spawn(lldb, to[0], from[1]);
    lldb->process.data = lldb->errors.data = lldb->deadline.data = lldb;
    close(to[0]);
    close(from[1]);
    if (failure) {
        *error = string_format("Can't start %s: %s. Install lldb 19 or newer, or name another lldb-dap.", path,
                               uv_strerror(failure));
        close(to[1]);
        close(from[0]);
        close_handles(lldb);
        return NULL;
    }
    struct json_stream_hooks hooks = {.user = lldb, .message = on_message, .ended = on_ended};
    lldb->stream = json_stream_create(loop, from[0], to[1], hooks);
    uv_read_start((uv_stream_t *)&lldb->errors, chunk_allocate, on_errors);
    return lldb;
}

static void on_deadline(uv_timer_t *timer) {
    struct lldb *lldb = timer->data;
    if (!lldb->exited)
        uv_process_kill(&lldb->process, SIGKILL);
    if (lldb->stream && !lldb->ended)
        on_ended(lldb, NULL);
}

void lldb_set_deadline(struct lldb *lldb) {
    if (!uv_is_active((uv_handle_t *)&lldb->deadline))
        uv_timer_start(&lldb->deadline, on_deadline, DEADLINE_MS, 0);
}

static void await_exit(struct lldb *lldb) {
    lldb_set_deadline(lldb);
    while (!lldb->exited)
        uv_run(lldb->loop, UV_RUN_ONCE);
}

void lldb_destroy(struct lldb *lldb) {
    if (!lldb)
        return;
    json_stream_destroy(lldb->stream);
    lldb->stream = NULL;
    await_exit(lldb);
    message_queue_discard(lldb->queue, FROM_LLDB);
    close_handles(lldb);
}

int lldb_pid(const struct lldb *lldb) {
    return lldb->exited ? 0 : lldb->process.pid;
}

bool lldb_has_ended(const struct lldb *lldb) {
    return lldb->ended;
}

char *lldb_describe_end(struct lldb *lldb) {
    await_exit(lldb);
    struct buffer text = {0};
    if (lldb->signal)
        buffer_format(&text, "%s was ended by signal %d (%s).", lldb->path, lldb->signal, strsignal(lldb->signal));
    else
        buffer_format(&text, "%s has ended with status %d.", lldb->path, lldb->status);
    const char *words = buffer_string(&lldb->error_output);
    size_t length = strcspn(words, "\n");
    if (length)
        buffer_format(&text, " It said: %.*s", length < ERROR_OUTPUT_LIMIT ? (int)length : ERROR_OUTPUT_LIMIT, words);
    return buffer_release(&text);
}

/* A `cancel` names a request by the editor's number, which has to become ours. A request that lldb-dap doesn't have
 * gets 0, which matches none. */
static void renumber_cancelled(const struct lldb *lldb, cJSON *arguments) {
    int number = 0;
    size_t cursor = 0;
    for (const cJSON *request; (request = map_next(&lldb->forwarded, &cursor));)
        if (json_integer(request, "seq") == json_integer(arguments, "requestId"))
            number = json_integer(request, "forwardedAs");
    json_set_number(arguments, "requestId", number);
}

void lldb_forward(struct lldb *lldb, const cJSON *request) {
    if (lldb->ended) {
        fail_request(lldb, request);
        return;
    }
    cJSON *copy = cJSON_Duplicate(request, true);
    cJSON *arguments = json_open_object(copy, "arguments"); /* lldb-dap 19 crashes without any */
    if (string_equal(json_string(copy, "command"), "cancel"))
        renumber_cancelled(lldb, arguments);
    json_set_number(copy, "seq", ++lldb->sequence);
    json_stream_send(lldb->stream, copy);
    cJSON_DeleteItemFromObjectCaseSensitive(copy, "arguments");
    json_set_number(copy, "seq", json_number(request, "seq"));
    json_set_number(copy, "forwardedAs", lldb->sequence);
    map_put(&lldb->forwarded, (uint64_t)lldb->sequence, copy);
}

void lldb_expect_answer(struct lldb *lldb, int sequence, int editor_sequence) {
    map_put(&lldb->reverse_requests, (uint64_t)editor_sequence, cJSON_CreateNumber(sequence));
}

void lldb_answer(struct lldb *lldb, cJSON *response) {
    uint64_t editor_sequence = (uint64_t)json_integer(response, "request_seq");
    cJSON *sequence = map_get(&lldb->reverse_requests, editor_sequence);
    if (!sequence)
        return;
    map_put(&lldb->reverse_requests, editor_sequence, NULL);
    json_set(response, "request_seq", sequence);
    json_set_number(response, "seq", ++lldb->sequence);
    json_stream_send(lldb->stream, response);
}

cJSON *lldb_ask(struct lldb *lldb, const char *command, cJSON *arguments) {
    cJSON *request = json_pair("type", cJSON_CreateString("request"));
    lldb->awaited = ++lldb->sequence;
    json_set_number(request, "seq", lldb->awaited);
    json_set_string(request, "command", command);
    json_set(request, "arguments", arguments ? arguments : cJSON_CreateObject());
    json_stream_send(lldb->stream, request);
    while (!lldb->answer && !lldb->ended)
        uv_run(lldb->loop, UV_RUN_ONCE);
    cJSON *response = lldb->answer ? lldb->answer : response_failure(request, "lldb-dap has ended.");
    lldb->answer = NULL;
    lldb->awaited = -1;
    cJSON_Delete(request);
    return response;
}

cJSON *lldb_ask_for(struct lldb *lldb, const cJSON *request) {
    return lldb_ask(lldb, json_string(request, "command"), cJSON_Duplicate(json_member(request, "arguments"), true));
}

bool lldb_tell(struct lldb *lldb, const char *command, cJSON *arguments) {
    cJSON *response = lldb_ask(lldb, command, arguments);
    bool succeeded = json_is_true(response, "success");
    cJSON_Delete(response);
    return succeeded;
}

static char *run_command(struct lldb *lldb, const char *format, va_list values) {
    char *line = string_vformat(format, values), *expression = string_format("%s%s", lldb->prefix, line);
    cJSON *arguments = json_pair("context", cJSON_CreateString("repl"));
    json_set_string(arguments, "expression", expression);
    cJSON *response = lldb_ask(lldb, "evaluate", arguments);
    const char *result = json_string(json_member(response, "body"), "result");
    char *echo = string_format("(lldb) %s\n", line);
    char *output = !json_is_true(response, "success") || !result
                       ? string_format("error: %s", response_reason(response))
                       : string_copy(result + (string_starts_with(result, echo) ? strlen(echo) : 0));
    cJSON_Delete(response);
    free(echo);
    free(expression);
    free(line);
    return output;
}

char *lldb_command(struct lldb *lldb, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *output = run_command(lldb, format, values);
    va_end(values);
    return output;
}

bool lldb_run(struct lldb *lldb, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *output = run_command(lldb, format, values);
    va_end(values);
    bool succeeded = !string_starts_with(output, "error:") && !strstr(output, "\nerror:");
    free(output);
    return succeeded;
}

void lldb_set_command_prefix(struct lldb *lldb, const char *prefix) {
    free(lldb->prefix);
    lldb->prefix = string_copy(prefix);
}

const char *lldb_command_prefix(const struct lldb *lldb) {
    return lldb->prefix;
}

void lldb_add_option(struct buffer *command, const char *option, const char *text) {
    buffer_format(command, " %s \"", option);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_append(command, "\\", 1);
        buffer_append(command, text, 1);
    }
    buffer_append(command, "\"", 1);
}
