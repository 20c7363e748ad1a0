#include "features/snippets/run.h"

#include "base/handle.h"
#include "base/memory.h"
#include "features/snippets/printer.h"
#include "patch/code/cpp/startup.h"
#include "reload/steps/adoption.h"
#include "wire/snippet.h"

#include <stdlib.h>
#include <string.h>

enum {
    STOP_AGAIN_MS = 500
};

struct snippet_run {
    struct snippet_run_options options;
    uv_timer_t timer;
    int thread; /* the thread that runs the snippet; 0 until it has begun */
    bool has_overrun;
    struct diagnostic_list crashes;
    char *value;
};

/* The functions to call are sent as offsets in the file, since the game has not loaded it yet. */
struct snippet_run *snippet_run_start(const struct snippet_run_options *options) {
    const struct built_snippet *built = options->built;
    const char *error = link_locate(built->link, built->plan, 0), *path = link_path(built->link);
    if (error) {
        snippet_add_error(options->snippet, DIAGNOSTIC_LOAD_FAILED,
                          string_format("The snippet can't be loaded: %s.", error));
        return NULL;
    }
    struct number_list calls = {0};
    struct buffer body = {0};
    startup_list_calls(built->plan->units.items[0], &calls);
    list_push(&calls, built->entry->address);
    buffer_append(&body, &(struct wire_snippet_run){.call_count = calls.count}, sizeof(struct wire_snippet_run));
    buffer_append(&body, calls.items, list_size(&calls));
    buffer_append(&body, path, strlen(path) + 1);
    game_send(options->context->game, (enum wire_kind)WIRE_SNIPPET_RUN, body.bytes, body.size);
    buffer_deinit(&body);
    list_clear(&calls);
    link_keep_file(built->link);
    struct snippet_run *run = memory_copy(&(struct snippet_run){.options = *options}, sizeof *run);
    uv_timer_init(options->context->loop, &run->timer);
    run->timer.data = run;
    return run;
}

void snippet_run_destroy(struct snippet_run *run) {
    if (!run)
        return;
    list_deinit(&run->crashes, diagnostic_destroy);
    free(run->value);
    handle_close_and_free(&run->timer);
}

/* ---- The time limit ---- */

static void on_overrun(uv_timer_t *timer) {
    struct snippet_run *run = timer->data;
    run->has_overrun = true;
    run->options.hooks->stop(run->options.hooks->user, run->thread);
}

void snippet_run_restart_clock(struct snippet_run *run) {
    uv_update_time(run->options.context->loop);
    if (run->thread && !debugger_has_stopped(run->options.context->debugger))
        uv_timer_start(&run->timer, on_overrun, run->options.snippet->timeout_s * UINT64_C(1000), STOP_AGAIN_MS);
    else
        uv_timer_stop(&run->timer);
}

/* ---- Crashes ---- */

bool snippet_run_note_crash(struct snippet_run *run, const struct diagnostic_list *diagnostics) {
    if (!run->thread)
        return false;
    diagnostics_merge(&run->crashes, diagnostics);
    return run->has_overrun && diagnostics->items[0]->kind == DIAGNOSTIC_ABANDONED_CALL;
}

/* The snippet's own line of a crash. If the crash is in one of the game's functions, that is the line of the call. */
static struct location find_own_line(const struct snippet *snippet, const struct diagnostic *crash) {
    if (crash && string_equal(crash->location.file, snippet->file))
        return crash->location;
    for (size_t i = 0; crash && i < crash->notes.count; i++)
        if (string_equal(crash->notes.items[i]->location.file, snippet->file))
            return crash->notes.items[i]->location;
    return (struct location){.file = snippet->file};
}

/* Reports why the snippet has not returned. The crash becomes the snippet's diagnostic and stops being the game's,
 * so it is cleared when the next snippet runs. Only the cause is kept of its message, which is the first sentence. */
static void explain_end(struct snippet_run *run) {
    struct snippet *snippet = run->options.snippet;
    struct diagnostic *crash = run->crashes.count ? run->crashes.items[run->crashes.count - 1] : NULL;
    struct location place = find_own_line(snippet, crash);
    const char *cause = crash ? crash->message : "A crash that the game has had before", *end = strstr(cause, "(). ");
    struct diagnostic *diagnostic = run->has_overrun && (!crash || crash->kind == DIAGNOSTIC_ABANDONED_CALL)
                                        ? diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_SNIPPET_TIMEOUT, place,
                                                         "The snippet was stopped here after %u s.", snippet->timeout_s)
                                        : diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_CRASH, place,
                                                         "%.*s. The snippet ended there, and the game goes on.",
                                                         (int)(end ? (size_t)(end + 2 - cause) : strlen(cause)), cause);
    run->options.hooks->forget_crashes(run->options.hooks->user, &run->crashes);
    if (crash)
        list_take(&diagnostic->notes, &crash->notes);
}

/* ---- The game's answers ---- */

static void take_loaded(struct snippet_run *run, const struct wire_loaded *loaded) {
    const struct built_snippet *built = run->options.built;
    const char *error = loaded->loaded ? link_locate(built->link, built->plan, loaded->bias)
                                       : link_explain_load(built->link, (const char *)(loaded + 1));
    if (error) {
        snippet_add_error(run->options.snippet, DIAGNOSTIC_LOAD_FAILED,
                          string_format("The game could not load the snippet: %s.", error));
        run->options.finished(run->options.user, (struct event){0});
        return;
    }
    adoption_record_snippet(run->options.context, built->plan, run->options.snippet->file);
    plan_adopt_snippet(built->plan, run->options.snippet->file);
}

static void take_value(struct snippet_run *run, uint64_t address) {
    const struct reload_context *context = run->options.context;
    struct definition *type_variable = run->options.built->type_variable;
    if (type_variable && !run->value)
        run->value = value_describe(context->model->program, context->game, &type_variable->die, address);
    game_send(context->game, (enum wire_kind)WIRE_SNIPPET_SEEN, NULL, 0);
}

static void take_ran(struct snippet_run *run, const struct wire_snippet_ran *ran, size_t size) {
    char *output = string_format("%.*s%s", (int)(size - sizeof *ran), (const char *)(ran + 1),
                                 ran->cut ? "\n(cut off after 1 MiB)\n" : "");
    if (!ran->returned)
        explain_end(run);
    run->options.finished(run->options.user, (struct event){.snippet = {.ran = ran->returned,
                                                                        .output = output,
                                                                        .value = ran->returned ? run->value : NULL}});
    free(output);
}

void snippet_run_receive(struct snippet_run *run, uint32_t kind, const void *body, size_t size) {
    if (kind == WIRE_SNIPPET_LOADED && size > sizeof(struct wire_loaded)) {
        take_loaded(run, body);
    } else if (kind == WIRE_SNIPPET_STARTED && size == sizeof(int32_t)) {
        run->thread = *(const int32_t *)body;
        snippet_run_restart_clock(run);
    } else if (kind == WIRE_SNIPPET_VALUE && size == sizeof(uint64_t)) {
        take_value(run, *(const uint64_t *)body);
    } else if (kind == WIRE_SNIPPET_RAN && size >= sizeof(struct wire_snippet_ran)) {
        take_ran(run, body, size);
    }
}
