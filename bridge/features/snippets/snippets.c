#include "features/snippets/snippets.h"

#include "base/file.h"
#include "base/memory.h"
#include "features/snippets/run.h"
#include "features/snippets/scope.h"
#include "wire/snippet.h"

#include <stdlib.h>

enum {
    QUEUE_LIMIT = 64,
    TIMEOUT_S = 10
};

DEFINE_LIST(snippet_list, struct snippet *);

struct snippets {
    struct reloader *reloader;
    const struct reload_context *context;
    struct snippet_hooks hooks;
    struct snippet_list queue;
    unsigned last_id;
    struct snippet_build *build; /* of the first in the queue, or null */
    struct snippet_run *run;     /* of that snippet, once it has been sent to the game */
    struct diagnostic_list diagnostics;
};

struct snippets *snippets_create(struct reloader *reloader, struct snippet_hooks hooks) {
    return memory_copy(&(struct snippets){reloader, reloader_context(reloader), .hooks = hooks},
                       sizeof(struct snippets));
}

static void snippet_destroy(struct snippet *snippet) {
    list_deinit(&snippet->diagnostics, diagnostic_destroy);
    free(snippet->file);
    free(snippet->text);
    free(snippet);
}

static void drop_work(struct snippets *snippets) {
    snippet_run_destroy(snippets->run);
    snippet_build_destroy(snippets->build);
    snippets->run = NULL;
    snippets->build = NULL;
}

void snippets_destroy(struct snippets *snippets) {
    drop_work(snippets);
    list_deinit(&snippets->queue, snippet_destroy);
    list_deinit(&snippets->diagnostics, diagnostic_destroy);
    free(snippets);
}

/* ---- The first snippet ---- */

/* Emits the first snippet's EVENT_EVALUATED, and destroys the snippet. */
static void finish(void *user, struct event event) {
    struct snippets *snippets = user;
    struct snippet *snippet = snippets->queue.items[0];
    event.kind = EVENT_EVALUATED;
    event.snippet.id = snippet->id;
    event.diagnostics = snippet->diagnostics;
    event.snippet.ms = (double)(uv_hrtime() - snippet->asked_at) / 1e6;
    if (!snippet->text) {
        event.files = (struct string_list){&snippet->file, 1, 1};
        list_deinit(&snippets->diagnostics, diagnostic_destroy);
        diagnostics_merge(&snippets->diagnostics, &snippet->diagnostics);
    }
    events_emit(snippets->context->events, &event);
    drop_work(snippets);
    list_remove(&snippets->queue, snippet);
    snippet_destroy(snippet);
    events_status_changed(snippets->context->events);
}

static void on_built(void *snippets) {
    snippets_advance(snippets);
}

void snippets_advance(struct snippets *snippets) {
    if (!snippets->queue.count)
        return;
    struct snippet *snippet = snippets->queue.items[0];
    if (!reloader_is_connected(snippets->reloader)) {
        snippet_add_error(snippet, DIAGNOSTIC_OUT_OF_STEP, string_copy("The connection to the game has ended."));
        finish(snippets, (struct event){0});
        return;
    }
    /* A snippet that has no build yet needs one, just as one whose build is outdated does. */
    enum build_state state = snippets->build ? snippet_build_state(snippets->build) : BUILD_OUTDATED;
    if (snippets->run || state == BUILD_UNDER_WAY || (state != BUILD_FAILED && reloader_has_work(snippets->reloader)))
        return;
    if (state == BUILD_OUTDATED) {
        drop_work(snippets);
        snippets->build = snippet_build_start(snippets->reloader, snippet, on_built, snippets);
        state = snippet_build_state(snippets->build);
    }
    if (state == BUILD_LINKED)
        snippets->run = snippet_run_start(&(struct snippet_run_options){
            snippets->context, &snippets->hooks, snippet, snippet_build_result(snippets->build), finish, snippets});
    if (state != BUILD_UNDER_WAY && !snippets->run)
        finish(snippets, (struct event){0});
}

/* ---- Requests ---- */

/* A snippet is compiled with the saved text of its scope, even after an undo, so the guess looks at the latest code. */
static const struct live_unit *guess_scope(struct model *model, const char *text) {
    unsigned viewed = timeline_view(&model->timeline, timeline_latest(&model->timeline));
    const struct live_unit *scope = scope_guess(model->program, text);
    timeline_view(&model->timeline, viewed);
    return scope;
}

static struct unit *find_unit(const struct reload_context *context, const struct evaluation *evaluation) {
    const char *scope = evaluation->scope;
    char *path = path_resolve(NULL, scope ? scope : evaluation->file ? evaluation->file : ".");
    const struct live_unit *best = evaluation->text && !scope ? guess_scope(context->model, evaluation->text) : NULL;
    struct unit *unit = best    ? best->source
                        : scope ? project_unit_holding(context->project, path)
                                : project_nearest_unit(context->project, path);
    free(path);
    return unit;
}

static char *why_refused(const struct snippets *snippets, const struct unit *unit,
                         const struct evaluation *evaluation) {
    const char *scope = evaluation->scope;
    if (!reloader_is_connected(snippets->reloader))
        return string_copy("The game is not ready for snippets. `graft status` tells what is known.");
    if (!unit)
        return scope ? string_format("%s is not a file of the running game, so it can't be a snippet's scope.", scope)
                     : string_copy("The game has no reloadable file whose flags a snippet could use.");
    if (evaluation->file && scope && language_of(evaluation->file) == LANGUAGE_CXX && !unit_is_cxx(unit))
        return string_format("%s is C, so it can't be the scope of a C++ snippet.", path_name(unit->file));
    if (!safe_point_exists(snippets->context->safe_point))
        return string_copy("A snippet runs at the safe point, and the game has none. Call graft_poll() once a frame.");
    if (debugger_has_stopped(snippets->context->debugger))
        return string_copy("The debugger has stopped the game. Continue, then run the snippet.");
    return snippets->queue.count < QUEUE_LIMIT ? NULL : string_format("%d snippets are waiting already.", QUEUE_LIMIT);
}

unsigned snippets_evaluate(struct snippets *snippets, const struct evaluation *evaluation, char **error) {
    struct unit *unit = reloader_is_ready(snippets->reloader) ? find_unit(snippets->context, evaluation) : NULL;
    if ((*error = why_refused(snippets, unit, evaluation)))
        return 0;
    const char *text = evaluation->text;
    struct snippet snippet = {.id = ++snippets->last_id,
                              .file = text ? path_resolve(reloader_folder(snippets->reloader), TYPED_TEXT_FILE)
                                           : path_resolve(NULL, evaluation->file),
                              .text = string_copy(text),
                              .unit = unit,
                              .in_scope = text || evaluation->scope,
                              .scope_is_guessed = text && !evaluation->scope,
                              .timeout_s = evaluation->timeout_s ? evaluation->timeout_s : TIMEOUT_S,
                              .asked_at = uv_hrtime()};
    list_push(&snippets->queue, memory_copy(&snippet, sizeof snippet));
    events_status_changed(snippets->context->events);
    return snippet.id;
}

/* The game itself has asked for this file to be run. */
static void take_wanted(struct snippets *snippets, const char *file) {
    char *error = NULL;
    struct event event = {.kind = EVENT_NOTICE};
    if (!snippets_evaluate(snippets, &(struct evaluation){.file = file}, &error)) {
        diagnostic_add(&event.diagnostics, DIAGNOSTIC_SNIPPET_STALE, (struct location){.file = file}, "%s", error);
        events_emit(snippets->context->events, &event);
    }
    event_deinit(&event);
    free(error);
}

void snippets_receive(struct snippets *snippets, uint32_t kind, const void *body, size_t size) {
    if (kind == WIRE_SNIPPET_WANTED)
        take_wanted(snippets, body);
    else if (snippets->run)
        snippet_run_receive(snippets->run, kind, body, size);
}

void snippets_restart_clock(struct snippets *snippets) {
    if (snippets->run)
        snippet_run_restart_clock(snippets->run);
}

bool snippets_note_crash(struct snippets *snippets, const struct diagnostic_list *diagnostics) {
    return snippets->run && snippet_run_note_crash(snippets->run, diagnostics);
}

bool snippets_have_file(const struct snippets *snippets, const char *file) {
    return snippets->run && string_equal(snippets->queue.items[0]->file, file);
}

const struct diagnostic_list *snippets_diagnostics(const struct snippets *snippets) {
    return &snippets->diagnostics;
}
