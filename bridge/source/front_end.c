/* The bridge's side of the front end. Questions wait in a queue, and the helper process works on one at a time. A
 * question that is cancelled meanwhile is still worked out, and its answer is cached: stopping the helper would lose
 * its precompiled headers. */
#include "source/front_end.h"

#include "base/file.h"
#include "base/handle.h"
#include "base/memory.h"
#include "base/process.h"
#include "source/arguments.h"
#include "source/cache.h"
#include "source/helper.h"
#include "source/message.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_TIMEOUT_MS = 30000
};

struct query {
    struct front_end *front_end;
    struct buffer request;
    char *name;           /* of its file, for messages */
    query_callback *done; /* null once cancelled */
    void *user;
    bool has_crashed; /* a helper has died on it once, so a second death is final */
};
DEFINE_LIST(query_list, struct query *);

struct front_end {
    uv_loop_t *loop;
    char *folder; /* the helper's own */
    unsigned timeout_ms;
    uv_timer_t timer; /* with a current query, its deadline; otherwise it starts the next */
    struct process *helper;
    bool has_answered; /* since the helper last started */
    struct query *current;
    struct query_list waiting;
    struct answer_cache cache;
};

static void start_next(uv_timer_t *timer);

static void query_destroy(struct query *self) {
    if (!self)
        return;
    buffer_deinit(&self->request);
    free(self->name);
    free(self);
}

static void stop_helper(struct front_end *front_end) {
    process_cancel(front_end->helper);
    front_end->helper = NULL;
}

/* Takes over the answer. The callback comes last, as it may destroy the front end. */
static void finish(struct front_end *front_end, struct answer *answer) {
    struct query *query = front_end->current;
    front_end->current = NULL;
    uv_timer_start(&front_end->timer, start_next, 0, 0);
    if (query->done)
        query->done(query->user, answer);
    answer_release(answer);
    query_destroy(query);
}

/* Takes over `cause`. */
static void fail(struct front_end *front_end, char *cause) {
    struct answer *answer = answer_create();
    answer->problem = string_format("libclang %s while it read %s. Save again, or restart the game.", cause,
                                    front_end->current->name);
    free(cause);
    stop_helper(front_end);
    finish(front_end, answer);
}

static void on_deadline(uv_timer_t *timer) {
    struct front_end *front_end = timer->data;
    fail(front_end, string_format("was stopped after %g s", front_end->timeout_ms / 1000.0));
}

static void on_output(void *user, struct buffer *output) {
    struct front_end *front_end = user;
    size_t size = message_size(output);
    if (!size || !front_end->current)
        return;
    struct answer *answer = reply_decode(output);
    buffer_consume(output, size);
    if (!answer) {
        fail(front_end, string_copy("gave a malformed answer"));
        return;
    }
    front_end->has_answered = true;
    if (answer->is_missing) /* the next helper looks for libclang again */
        stop_helper(front_end);
    if (!answer->problem)
        answer_cache_add(&front_end->cache, &front_end->current->request, answer);
    finish(front_end, answer);
}

static char *describe_end(const struct process_result *result) {
    if (result->error)
        return string_format("had no process to run in (%s)", uv_strerror(result->error));
    if (result->signal)
        return string_format("was ended by signal %d (%s)", result->signal, strsignal(result->signal));
    return string_format("ended with status %d", result->status);
}

static void send_current(struct front_end *front_end);

/* The query is sent once more. An idle helper ends by itself if it holds too much memory, perhaps just as a question
 * is sent, and that is no crash. */
static void on_ended(void *user, struct process_result *result) {
    struct front_end *front_end = user;
    struct query *query = front_end->current;
    front_end->helper = NULL;
    if (!query)
        return;
    if (query->has_crashed || !query->done) {
        fail(front_end, describe_end(result));
        return;
    }
    query->has_crashed = !(front_end->has_answered && process_succeeded(result));
    send_current(front_end);
}

static void start_helper(struct front_end *front_end) {
    char *program = path_in_installation("bin/graft");
    struct process_options options = {.arguments = (char *[]){program, HELPER_COMMAND, front_end->folder, NULL},
                                      .listener = on_output};
    folder_remove(front_end->folder); /* a helper that was killed has left its precompiled headers there */
    front_end->helper = process_start(front_end->loop, &options, on_ended, front_end);
    front_end->has_answered = false;
    free(program);
}

static void send_current(struct front_end *front_end) {
    if (!front_end->helper)
        start_helper(front_end);
    process_send(front_end->helper, &front_end->current->request);
    uv_update_time(front_end->loop);
    uv_timer_start(&front_end->timer, on_deadline, front_end->timeout_ms, 0);
}

static void start_next(uv_timer_t *timer) {
    struct front_end *front_end = timer->data;
    if (!front_end->waiting.count)
        return;
    front_end->current = front_end->waiting.items[0];
    list_remove(&front_end->waiting, front_end->current);
    struct answer *known = answer_cache_find(&front_end->cache, &front_end->current->request);
    if (known)
        finish(front_end, answer_retain(known));
    else
        send_current(front_end);
}

struct front_end *front_end_create(uv_loop_t *loop, const struct front_end_options *options) {
    struct front_end *front_end = memory_alloc(sizeof *front_end);
    *front_end = (struct front_end){.loop = loop,
                                    .folder = path_resolve(options->scratch, "front-end"),
                                    .timeout_ms = options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS};
    uv_timer_init(loop, &front_end->timer);
    front_end->timer.data = front_end;
    return front_end;
}

void front_end_destroy(struct front_end *front_end) {
    if (!front_end)
        return;
    stop_helper(front_end);
    query_destroy(front_end->current);
    list_deinit(&front_end->waiting, query_destroy);
    answer_cache_deinit(&front_end->cache);
    free(front_end->folder);
    handle_close_and_free(&front_end->timer);
}

/* Only the folder is resolved, because a source that is a symbolic link finds its "headers" beside the link. */
static char *path_to_parse(const struct command *command) {
    char *spelled = path_directory(command->source), *folder = path_resolve(command->directory, spelled);
    char *path = string_format("%s/%s", folder, path_name(command->source));
    free(folder);
    free(spelled);
    return path;
}

/* clang finds the text of a file that is no longer on disk only under the very path that it was given. So each
 * folder on that path is searched too, after all others. */
static void add_folders_of_removed(const struct question *question, struct string_list *arguments) {
    for (size_t i = 0; i < question->text_count; i++) {
        const char *path = question->texts[i].path;
        for (const char *end = access(path, F_OK) == 0 ? NULL : strchr(path + 1, '/'); end;
             end = strchr(end + 1, '/')) {
            list_push(arguments, string_copy("-idirafter"));
            list_push(arguments, memory_copy(path, (size_t)(end - path)));
        }
    }
}

static void encode(const struct command *command, const struct question *question, struct buffer *message) {
    char *file = path_to_parse(command);
    struct parse_request request = {.directory = command->directory,
                                    .file = file,
                                    .is_cxx = command->language == LANGUAGE_CXX,
                                    .question = *question};
    arguments_for_clang(command, question->reading != READING_SOURCES, &request.arguments);
    add_folders_of_removed(question, &request.arguments);
    request_encode(&request, message);
    list_deinit(&request.arguments, free);
    free(file);
}

struct query *front_end_ask(struct front_end *front_end, struct command *command, const struct question *question,
                            query_callback *done, void *user) {
    struct query *query = memory_alloc(sizeof *query);
    *query = (struct query){
        .front_end = front_end, .name = string_copy(path_name(command->file)), .done = done, .user = user};
    encode(command, question, &query->request);
    list_push(&front_end->waiting, query);
    if (!front_end->current)
        uv_timer_start(&front_end->timer, start_next, 0, 0);
    return query;
}

void query_cancel(struct query *query) {
    if (!query)
        return;
    query->done = NULL;
    if (list_remove(&query->front_end->waiting, query))
        query_destroy(query);
}

struct answer *front_end_recall(struct front_end *front_end, const struct command *command,
                                const struct question *question) {
    struct buffer request = {0};
    encode(command, question, &request);
    struct answer *answer = answer_cache_find(&front_end->cache, &request);
    buffer_deinit(&request);
    return answer;
}

bool front_end_is_busy(const struct front_end *front_end) {
    return front_end->current || front_end->waiting.count;
}

int front_end_process_id(const struct front_end *front_end) {
    return front_end->helper ? process_id(front_end->helper) : 0;
}

char *front_end_check(void) {
    char *program = path_in_installation("bin/graft"), *problem = NULL;
    struct process_options options = {.arguments = (char *[]){program, HELPER_COMMAND, NULL},
                                      .timeout_ms = DEFAULT_TIMEOUT_MS};
    struct process_result result;
    if (!process_run(&options, &result)) {
        char *end = describe_end(&result);
        const char *printed = buffer_string(&result.output);
        problem = *printed ? memory_copy(printed, strcspn(printed, "\n"))
                           : string_format("libclang %s while it was loaded. Install it again.", end);
        free(end);
    }
    process_result_deinit(&result);
    free(program);
    return problem;
}
