/* Has the game load and run a linked snippet, and gathers what comes of it: output, a value, or a crash. One that runs
 * for too long is abandoned, as if it had crashed there. */
#include "reload/snippet.h"

#include "base/memory.h"
#include "features/snippets/value.h"
#include "patch/code/startup.h"
#include "reload/takeover.h"
#include "wire/snippet.h"

#include <stdlib.h>
#include <string.h>

enum {
    STOP_AGAIN_MS = 500
};

static struct snippet *find_sent(const struct session *session) {
    struct snippet *snippet = session->snippets.count ? session->snippets.items[0] : NULL;
    return snippet && snippet->sent ? snippet : NULL;
}

bool snippets_have_file(const struct session *session, const char *file) {
    const struct snippet *snippet = find_sent(session);
    return snippet && string_equal(snippet->file, file);
}

void snippet_send(struct snippet *snippet) {
    const char *error = "the linker has dropped its table of addresses";
    struct image *unloaded = image_create(snippet->path, snippet->path, 0, &error);
    if (!unloaded || !plan_locate(snippet->plan, unloaded)) {
        snippet_fail(snippet, DIAGNOSTIC_LOAD_FAILED, string_format("The snippet can't be loaded: %s.", error));
        return;
    }
    struct number_list calls = {0};
    startup_list_calls(snippet->plan->units.items[0], &calls);
    list_push(&calls, snippet->entry->address);
    struct buffer body = {0};
    buffer_append(&body, &(struct wire_snippet_run){.call_count = calls.count}, sizeof(struct wire_snippet_run));
    buffer_append(&body, calls.items, list_size(&calls));
    list_clear(&calls);
    buffer_append(&body, snippet->path, strlen(snippet->path) + 1);
    game_send(snippet->session->game, (enum wire_kind)WIRE_SNIPPET_RUN, body.bytes, body.size);
    buffer_deinit(&body);
    snippet->sent = true;
}

static void take_loaded(struct snippet *snippet, const struct wire_loaded *loaded) {
    const char *error = (const char *)(loaded + 1);
    struct image *image = loaded->loaded ? image_create(snippet->path, snippet->path, loaded->bias, &error) : NULL;
    if (!image) {
        snippet_fail(snippet, DIAGNOSTIC_LOAD_FAILED, string_format("The game could not load the snippet: %s.", error));
        return;
    }
    struct plan *plan = snippet->plan;
    struct planned_unit *unit = plan->units.items[0];
    image_destroy(plan->image);
    plan_locate(plan, image);
    takeover_record_snippet(snippet->session, plan);
    program_add_snippet_code(plan->program, program_add_snippet_unit(plan->program, unit->unit->module, snippet->file),
                             image, unit->after);
    plan->program->tls_used = plan->tls_used;
    plan->applied = true;
}

static void on_overrun(uv_timer_t *timer) {
    struct session *session = timer->data;
    struct snippet *snippet = find_sent(session);
    if (!snippet || !snippet->thread || !session->connected) {
        uv_timer_stop(timer);
        return;
    }
    snippet->overran = true;
    recovery_stop_callback(session->recovery, snippet->thread);
}

void snippets_restart_clock(struct session *session) {
    const struct snippet *snippet = find_sent(session);
    uv_update_time(session->loop);
    if (snippet && snippet->thread && !session->debugger_stopped)
        uv_timer_start(&session->snippet_timer, on_overrun, snippet->timeout_s * UINT64_C(1000), STOP_AGAIN_MS);
    else
        uv_timer_stop(&session->snippet_timer);
}

static void take_value(struct snippet *snippet, uint64_t address) {
    struct session *session = snippet->session;
    if (snippet->shape && !snippet->value)
        snippet->value = value_describe(session->program, session->game, &snippet->shape->die, address);
    game_send(session->game, (enum wire_kind)WIRE_SNIPPET_SEEN, NULL, 0);
}

/* The line of its own that a crash in one of the game's functions was called from. */
static struct location find_own_line(const struct snippet *snippet, const struct diagnostic *crash) {
    if (crash && string_equal(crash->location.file, snippet->file))
        return crash->location;
    for (size_t i = 0; crash && i < crash->notes.count; i++)
        if (string_equal(crash->notes.items[i]->location.file, snippet->file))
            return crash->notes.items[i]->location;
    return (struct location){.file = snippet->file};
}

/* The crash is the snippet's to show, and is over when the next one runs. Of the recovery's message the cause is kept,
 * which is its first sentence. */
static void explain_end(struct snippet *snippet) {
    struct diagnostic *crash = snippet->crashes.count ? snippet->crashes.items[snippet->crashes.count - 1] : NULL;
    struct location place = find_own_line(snippet, crash);
    const char *cause = crash ? crash->message : "A crash that the game has had before", *end = strstr(cause, "(). ");
    struct diagnostic *told = snippet->overran && (!crash || crash->kind == DIAGNOSTIC_ABANDONED_CALL)
                                  ? diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_SNIPPET_TIMEOUT, place,
                                                   "The snippet was stopped here after %u s.", snippet->timeout_s)
                                  : diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_CRASH, place,
                                                   "%.*s. The snippet ended there, and the game goes on.",
                                                   (int)(end ? (size_t)(end + 2 - cause) : strlen(cause)), cause);
    recovery_forget(snippet->session->recovery, &snippet->crashes);
    if (crash)
        list_take(&told->notes, &crash->notes);
}

static void take_ran(struct snippet *snippet, const struct wire_snippet_ran *ran, size_t size) {
    char *output = string_format("%.*s%s", (int)(size - sizeof *ran), (const char *)(ran + 1),
                                 ran->cut ? "\n(cut off after 1 MiB)\n" : "");
    uv_timer_stop(&snippet->session->snippet_timer);
    if (!ran->returned)
        explain_end(snippet);
    snippet_finish(
        snippet,
        (struct event){.ran = ran->returned, .output = output, .value = ran->returned ? snippet->value : NULL});
    free(output);
}

bool snippets_note_crash(struct session *session, const struct diagnostic_list *diagnostics) {
    struct snippet *snippet = find_sent(session);
    if (!snippet || !snippet->thread)
        return false;
    diagnostics_merge(&snippet->crashes, diagnostics);
    return snippet->overran && diagnostics->items[0]->kind == DIAGNOSTIC_ABANDONED_CALL;
}

static void take_wanted(struct session *session, const char *file) {
    char *error = NULL;
    struct event event = {.kind = EVENT_NOTICE};
    if (!session_evaluate(session, &(struct evaluation){.file = file}, &error)) {
        diagnostic_add(&event.diagnostics, DIAGNOSTIC_SNIPPET_STALE, (struct location){.file = file}, "%s", error);
        session_emit(session, &event);
    }
    event_deinit(&event);
    free(error);
}

void snippets_receive(struct session *session, uint32_t kind, const void *body, size_t size) {
    struct snippet *snippet = find_sent(session);
    if (kind == WIRE_SNIPPET_WANTED) {
        take_wanted(session, body);
    } else if (!snippet) {
        return;
    } else if (kind == WIRE_SNIPPET_LOADED && size > sizeof(struct wire_loaded)) {
        take_loaded(snippet, body);
    } else if (kind == WIRE_SNIPPET_STARTED && size == sizeof(int32_t)) {
        snippet->thread = *(const int32_t *)body;
        snippets_restart_clock(session);
    } else if (kind == WIRE_SNIPPET_VALUE && size == sizeof(uint64_t)) {
        take_value(snippet, *(const uint64_t *)body);
    } else if (kind == WIRE_SNIPPET_RAN && size >= sizeof(struct wire_snippet_ran)) {
        take_ran(snippet, body, size);
    }
}
