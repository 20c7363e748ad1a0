/* The queue of compiles. */
#include "base/file.h"
#include "base/memory.h"
#include "build/compile/job.h"
#include "report/diagnostic.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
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
    size_t processors = options->processors ? options->processors : processor_count();
    *compiler =
        (struct compiler){.loop = loop,
                          .folder = string_copy(options->folder),
                          .scratch = path_resolve(options->scratch, "compile"),
                          .cache = options->cache ? cache_prepare(options->cache) : NULL,
                          .processors = processors,
                          .prepared = options->prepared,
                          .user = options->user,
                          .timeout_ms = options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS,
                          .foreground.width = processors > 1 ? processors : 2, /* so one slow file blocks nothing */
                          .background.width = (processors + 1) / 2};
    compiler->standby = standby_create(compiler);
    return compiler;
}

static void cancel_all(struct compile_list *compiles) {
    for (size_t i = compiles->count; i-- > 0;)
        compile_cancel(compiles->items[i]);
    list_clear(compiles);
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
    standby_destroy(compiler->standby);
    map_deinit(&compiler->toolchains, free);
    free(compiler->folder);
    free(compiler->scratch);
    free(compiler->cache);
    free(compiler);
}

char *compiler_new_path(struct compiler *compiler) {
    mkdir(compiler->scratch, 0700);
    return string_format("%s/%" PRIu64, compiler->scratch, ++compiler->names);
}

bool compiler_owns(const struct compiler *compiler, const char *text) {
    return strstr(text, compiler->scratch) || (compiler->cache && strstr(text, compiler->cache));
}

bool compiler_has_room(const struct compiler *compiler, size_t compiles) {
    return compiles <= compiler->processors;
}

static bool is_preamble_of(const struct compile_request *preamble, const struct compile_request *draft) {
    return preamble->as_built == (draft->goal == COMPILE_AS_BUILT) &&
           string_equal(preamble->command->file, draft->command->file);
}

/* The scan of a large project goes on for minutes, so what speeds up the next save comes first: the oldest draft, after
 * its own preamble, and then the newest preamble. */
static struct compile *most_useful(const struct compile_list *waiting) {
    struct compile *draft = NULL;
    for (size_t i = 0; !draft && i < waiting->count; i++)
        if (waiting->items[i]->request.overlay)
            draft = waiting->items[i];
    for (size_t i = waiting->count; i-- > 0;) {
        struct compile *compile = waiting->items[i];
        if (compile->request.goal == COMPILE_PREAMBLE && (!draft || is_preamble_of(&compile->request, &draft->request)))
            return compile;
    }
    return draft ? draft : waiting->items[0];
}

static void fill(struct lane *lane) {
    while (lane->waiting.count && lane->running.count < lane->width) {
        struct compile *next = lane->waiting.items[0];
        if (next->request.background)
            next = most_useful(&lane->waiting);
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
    free(compile->result.text);
    list_deinit(&compile->result.dependencies, free);
    footprint_deinit(&compile->result.footprint);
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

int64_t compile_age(const struct compile *compile) {
    return compile->result.started ? stamp_now() - compile->result.started : 0;
}

void compiler_pause(struct compiler *compiler, bool paused) {
    compiler->paused = paused;
    start_waiting(compiler);
}

/* The callback comes last, as it may destroy the compiler. A preamble's doesn't, and has it ready for the next in line.
 */
void compile_finish(struct compile *compile) {
    struct compiler *compiler = compile->compiler;
    bool is_preamble = compile->request.goal == COMPILE_PREAMBLE;
    leave_queue(compile);
    if (!is_preamble)
        start_waiting(compiler);
    if (compile->done)
        compile->done(compile->user, &compile->result);
    destroy(compile);
    if (is_preamble)
        start_waiting(compiler);
}
