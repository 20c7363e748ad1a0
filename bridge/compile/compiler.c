/* The queue of compiles. */
#include "base/file.h"
#include "base/memory.h"
#include "compile/job.h"
#include "report/diagnostic.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DEFAULT_TIMEOUT_MS = 180 * 1000
};

static size_t processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

struct compiler *compiler_create(uv_loop_t *loop, const struct compiler_options *options) {
    struct compiler *compiler = memory_alloc(sizeof *compiler);
    size_t processors = processor_count();
    *compiler =
        (struct compiler){.loop = loop,
                          .folder = string_copy(options->folder),
                          .scratch = path_resolve(options->scratch, "compile"),
                          .timeout_ms = options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS,
                          .foreground.width = processors > 1 ? processors : 2, /* so one slow file blocks nothing */
                          .background.width = (processors + 1) / 2};
    return compiler;
}

static void cancel_all(struct list *compiles) {
    for (size_t i = compiles->count; i-- > 0;)
        compile_cancel(compiles->items[i]);
    list_deinit(compiles, NULL);
}

void compiler_destroy(struct compiler *compiler) {
    if (!compiler)
        return;
    compiler->paused = true;
    list_deinit(&compiler->preambles, preamble_release);
    cancel_all(&compiler->foreground.waiting);
    cancel_all(&compiler->foreground.running);
    cancel_all(&compiler->background.waiting);
    cancel_all(&compiler->background.running);
    map_deinit(&compiler->toolchains, free);
    free(compiler->folder);
    free(compiler->scratch);
    free(compiler);
}

char *compiler_new_path(struct compiler *compiler) {
    mkdir(compiler->scratch, 0700);
    return string_format("%s/%" PRIu64, compiler->scratch, ++compiler->names);
}

static void fill(struct lane *lane) {
    while (lane->waiting.count && lane->running.count < lane->width) {
        struct compile *next = lane->waiting.items[0];
        /* A preamble speeds up the next save, while the scan of a large project goes on for minutes. */
        struct compile *newest = lane->waiting.items[lane->waiting.count - 1];
        if (newest->request.goal == COMPILE_PREAMBLE)
            next = newest;
        list_remove(&lane->waiting, next);
        list_push(&lane->running, next);
        job_begin(next);
    }
}

static void start_waiting(struct compiler *compiler) {
    if (compiler->paused)
        return;
    fill(&compiler->foreground);
    if (!compiler->foreground.running.count)
        fill(&compiler->background);
}

static struct lane *lane_of(const struct compile *compile) {
    return compile->request.background ? &compile->compiler->background : &compile->compiler->foreground;
}

struct compile *compile_start(struct compiler *compiler, const struct compile_request *request, compile_callback *done,
                              void *user) {
    struct compile *compile = memory_alloc(sizeof *compile);
    *compile = (struct compile){.compiler = compiler, .request = *request, .done = done, .user = user};
    command_retain(request->command);
    list_push(&lane_of(compile)->waiting, compile);
    start_waiting(compiler);
    return compile;
}

static void leave_queue(struct compile *compile) {
    if (list_remove(&lane_of(compile)->running, compile))
        job_end(compile);
    else
        list_remove(&lane_of(compile)->waiting, compile);
}

static void destroy(struct compile *compile) {
    if (compile->result.object)
        unlink(compile->result.object);
    free(compile->result.object);
    list_deinit(&compile->result.dependencies, free);
    list_deinit(&compile->result.diagnostics, diagnostic_destroy);
    command_release(compile->request.command);
    free(compile);
}

void compile_cancel(struct compile *compile) {
    if (!compile)
        return;
    struct compiler *compiler = compile->compiler;
    leave_queue(compile);
    destroy(compile);
    start_waiting(compiler);
}

void compiler_pause(struct compiler *compiler, bool paused) {
    compiler->paused = paused;
    start_waiting(compiler);
}

/* The callback comes last, as it may destroy the compiler. */
void compile_finish(struct compile *compile) {
    leave_queue(compile);
    start_waiting(compile->compiler);
    if (compile->done)
        compile->done(compile->user, &compile->result);
    destroy(compile);
}
