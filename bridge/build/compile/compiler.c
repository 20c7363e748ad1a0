/* The queue of compiles. It has two lanes: the foreground, for what the user waits for, and the background. */
#include "build/compile/compiler.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "build/compile/compile.h"
#include "build/compile/preamble/sharing.h"
#include "build/compile/standby.h"
#include "report/diagnostic.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_TIMEOUT_MS = 180 * 1000
};

struct lane {
    struct compile_list waiting, running;
    size_t width; /* how many may run at once */
};

struct compiler {
    struct compile_services services;
    size_t processors;
    struct lane foreground, background;
    bool paused;
};

static void finish(struct compile *compile);

struct compiler *compiler_create(uv_loop_t *loop, const struct compiler_options *options) {
    struct compiler *compiler = memory_alloc(sizeof *compiler);
    size_t processors = options->processors ? options->processors : system_processor_count();
    *compiler =
        (struct compiler){.services.finish = finish,
                          .processors = processors,
                          .foreground.width = processors > 1 ? processors : 2, /* so one slow file blocks nothing */
                          .background.width = (processors + 1) / 2};
    struct compile_services *services = &compiler->services;
    services->workspace =
        (struct workspace){.loop = loop,
                           .folder = string_copy(options->folder),
                           .scratch = path_resolve(options->scratch, "compile"),
                           .cache = options->cache ? cache_prepare(options->cache) : NULL,
                           .timeout_ms = options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS};
    services->standby = standby_create(&services->workspace, &compiler->foreground.running.count);
    services->preambles = preamble_set_create(compiler, &services->workspace, options->prepared, options->user);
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
    preamble_set_destroy(compiler->services.preambles);
    cancel_all(&compiler->foreground.waiting);
    cancel_all(&compiler->foreground.running);
    cancel_all(&compiler->background.waiting);
    cancel_all(&compiler->background.running);
    standby_destroy(compiler->services.standby);
    map_deinit(&compiler->services.toolchains, free);
    free(compiler->services.workspace.folder);
    free(compiler->services.workspace.scratch);
    free(compiler->services.workspace.cache);
    free(compiler);
}

void compiler_prepare(struct compiler *compiler, struct command *command, const char *text,
                      enum preamble_extent extent) {
    preamble_set_prepare(compiler->services.preambles, command, text, extent);
}

void compiler_share(struct compiler *compiler, const struct command_list *commands) {
    sharing_build_preambles(compiler->services.preambles, commands, compiler->foreground.width);
}

bool compiler_is_preparing(const struct compiler *compiler) {
    return preamble_set_is_building(compiler->services.preambles);
}

bool compiler_has_room(const struct compiler *compiler, size_t compiles) {
    return compiles <= compiler->processors;
}

static bool is_preamble_of(const struct compile_request *preamble, const struct compile_request *draft) {
    return preamble->for_baseline == (draft->goal == COMPILE_BASELINE) &&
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
        compile_cancel(compile_begin(next, &next->compiler->foreground.running));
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
    *compile = (struct compile){
        .compiler = compiler, .services = &compiler->services, .request = *request, .done = done, .user = user};
    command_retain(request->command);
    list_push(&lane_of(compile)->waiting, compile);
    start_waiting(compiler);
    return compile;
}

static void leave_queue(struct compile *compile) {
    if (list_remove(&lane_of(compile)->running, compile))
        compile_end(compile);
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

/* The callback comes last, as it may destroy the compiler. A preamble's callback never does, and comes first, so that
 * the next compile in line finds the preamble ready. */
static void finish(struct compile *compile) {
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
