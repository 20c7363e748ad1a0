/* Runs snippets, one after the other: compiled, bound and linked as a generation is, but nothing is redirected, and
 * what they define belongs to no one else. A snippet waits while a save is on its way, and starts over if the game's
 * code changes under it. */
#include "session/reload.h"

#include "base/file.h"
#include "base/memory.h"
#include "link/linker.h"
#include "plan/planned_unit.h"
#include "program/version.h"
#include "snippet/console.h"
#include "snippet/value.h"
#include "wire/snippet.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    QUEUE_LIMIT = 64
};

struct snippet {
    struct session *session;
    unsigned id;
    char *file;
    char *text; /* typed, from which `file` is written; or null */
    bool as_expression;
    struct unit *unit;
    bool in_scope;

    unsigned generation; /* that it is bound to */
    struct snippet_compile *compile;
    struct process *linker;
    bool linked, sent;
    struct plan *plan;
    char *path;
    struct definition *entry, *shape, *bytes;
    struct list diagnostics;
    uint64_t started;
};

static void reset(struct snippet *snippet) {
    project_cancel_snippet(snippet->compile);
    process_cancel(snippet->linker);
    if (snippet->path)
        linker_clean_up(snippet->path, 1);
    if (snippet->path && !snippet->sent)
        unlink(snippet->path);
    plan_destroy(snippet->plan);
    free(snippet->path);
    list_deinit(&snippet->diagnostics, diagnostic_destroy);
    snippet->compile = NULL;
    snippet->linker = NULL;
    snippet->plan = NULL;
    snippet->path = NULL;
    snippet->linked = false;
}

static void snippet_destroy(void *snippet) {
    struct snippet *self = snippet;
    reset(self);
    free(self->file);
    free(self->text);
    free(self);
}

void snippets_deinit(struct session *session) {
    list_deinit(&session->snippets, snippet_destroy);
}

static void finish(struct snippet *snippet, struct event event) {
    struct session *session = snippet->session;
    event.kind = EVENT_EVALUATED;
    event.id = snippet->id;
    event.diagnostics = snippet->diagnostics;
    event.ms = (double)(uv_hrtime() - snippet->started) / 1e6;
    if (!snippet->text)
        list_push(&event.files, snippet->file);
    list_remove(&session->snippets, snippet);
    session_emit(session, &event);
    list_deinit(&event.files, NULL);
    if (!snippet->text) {
        list_deinit(&session->snippet_diagnostics, diagnostic_destroy);
        diagnostics_merge(&session->snippet_diagnostics, &snippet->diagnostics);
    }
    snippet_destroy(snippet);
    session_status_changed(session);
}

static void fail(struct snippet *snippet, enum diagnostic_kind kind, char *message) {
    diagnostic_add(&snippet->diagnostics, kind, (struct location){.file = snippet->file}, "%s", message);
    free(message);
    finish(snippet, (struct event){0});
}

static void send_to_game(struct snippet *snippet) {
    const char *error = "the linker has dropped its table of addresses";
    struct image *unloaded = image_create(snippet->path, snippet->path, 0, &error);
    if (!unloaded || !plan_locate(snippet->plan, unloaded)) {
        fail(snippet, DIAGNOSTIC_LOAD_FAILED, string_format("The snippet can't be loaded: %s.", error));
        return;
    }
    struct buffer body = {0};
    buffer_append(&body, &(struct wire_snippet_run){snippet->entry->address}, sizeof(struct wire_snippet_run));
    buffer_append(&body, snippet->path, strlen(snippet->path) + 1);
    game_send(snippet->session->game, (enum wire_kind)WIRE_SNIPPET_RUN, body.bytes, body.size);
    buffer_deinit(&body);
    snippet->sent = true;
}

static void on_linked(void *user, struct process_result *result) {
    struct snippet *snippet = user;
    snippet->linker = NULL;
    snippet->linked = true;
    if (process_succeeded(result))
        snippets_advance(snippet->session);
    else
        fail(snippet, DIAGNOSTIC_LINK_FAILED, linker_explain(result));
}

static void bind_and_link(struct snippet *snippet) {
    struct session *session = snippet->session;
    struct linking linking;
    bool bound = linking_init(&linking, session, snippet->plan, &snippet->diagnostics);
    for (size_t i = 0; bound && i < linking.binding.missing.count; i++) {
        const struct missing_symbol *missing = linking.binding.missing.items[i];
        struct library_find found;
        if (!linking_find(&linking, snippet->unit, missing->name, &found) || found.member)
            diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_SNIPPET_UNDEFINED, missing->location,
                           "The running game has no `%s`.", missing->name);
    }
    snippet->path = string_format("%s/generation-snippet-%u.so", session->folder, ++session->link_count);
    if (diagnostics_have_error(&snippet->diagnostics))
        finish(snippet, (struct event){0});
    else if (!(snippet->linker = linking_start(&linking, snippet->path, PRIORITY_NORMAL, on_linked, snippet)))
        fail(snippet, DIAGNOSTIC_LINK_FAILED, string_format("An object could not be written: %s.", strerror(errno)));
    linking_deinit(&linking);
}

static void find_own_definitions(struct snippet *snippet, const struct planned_unit *unit) {
    snippet->entry = snippet->shape = snippet->bytes = NULL;
    for (size_t i = 0; i < unit->matches.count; i++) {
        struct match *match = unit->matches.items[i];
        const char *key = match->fresh->key, *name = match->fresh->name;
        if (string_equal(key, "snippet") || string_equal(key, "_Z7snippetPv")) {
            match->live = NULL; /* even if the game has a function of that name */
            snippet->entry = match->fresh;
        }
        snippet->shape = string_equal(name, CONSOLE_SHAPE) ? match->fresh : snippet->shape;
        snippet->bytes = string_equal(name, CONSOLE_BYTES) ? match->fresh : snippet->bytes;
    }
}

static const char *read_text(void *project, const char *file, unsigned generation) {
    return project_owns(project, file) ? project_text(project, file, generation) : NULL;
}

/* A snippet's startup code is never run, since it would construct the scope's globals too. */
static const struct definition *find_unconstructed(const struct snippet *snippet, const struct planned_unit *unit) {
    bool has_startup = image_section(unit->after->image, ".init_array") != NULL;
    for (size_t i = 0; has_startup && i < unit->matches.count; i++) {
        const struct definition *fresh = ((struct match *)unit->matches.items[i])->fresh;
        bool is_global =
            fresh->kind != DEFINITION_FUNCTION && !string_starts_with(fresh->key, "_ZZ") && !strchr(fresh->key, '/');
        if (is_global && fresh->has_die && string_equal(definition_location(fresh).file, snippet->file) &&
            !image_bytes(unit->after->image, fresh->symbol->address, fresh->size))
            return fresh;
    }
    return NULL;
}

static void plan_snippet(struct snippet *snippet, struct buffer *object) {
    struct session *session = snippet->session;
    const struct tracked_unit *tracked = modules_find_unit(session, snippet->unit);
    if (!tracked) {
        fail(snippet, DIAGNOSTIC_SNIPPET_STALE,
             string_format("The plugin of %s has been unloaded.", path_name(snippet->unit->file)));
        return;
    }
    struct live_unit *unit =
        snippet->in_scope ? tracked->live : program_add_guest(session->program, tracked->live->module, snippet->file);
    snippet->plan = plan_create(session->program, (struct plan_texts){read_text, session->project});
    if (!plan_add(snippet->plan, unit, snippet->file, object, &snippet->diagnostics)) {
        finish(snippet, (struct event){0});
        return;
    }
    plan_close(snippet->plan);
    find_own_definitions(snippet, snippet->plan->units.items[0]);
    const struct definition *global = find_unconstructed(snippet, snippet->plan->units.items[0]);
    if (global)
        diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_SNIPPET_GLOBAL, definition_location(global),
                       "`%s` would not be constructed.", global->name);
    if (snippet->entry)
        bind_and_link(snippet);
    else
        fail(snippet, DIAGNOSTIC_SNIPPET_ENTRY, string_copy("This file has nothing to run."));
}

static void on_compiled(void *user, struct buffer *object, const struct list *inputs, const struct list *diagnostics) {
    struct snippet *snippet = user;
    struct session *session = snippet->session;
    snippet->compile = NULL;
    const char *changed = round_find_pending_file(session->round, inputs);
    if (session->reload || round_is_compiling(session->round) || snippet->generation != session->program->generation) {
        snippets_advance(session);
    } else if (changed) {
        fail(snippet, DIAGNOSTIC_SNIPPET_STALE,
             string_format("The snippet would be compiled with %s, whose edit has not gone in.", path_name(changed)));
    } else if (!object->size && snippet->as_expression) {
        snippet->as_expression = false;
        snippets_advance(session);
    } else {
        /* Warnings about typed text would be about what Graft has put around it. */
        if (!object->size || !snippet->text)
            diagnostics_merge(&snippet->diagnostics, diagnostics);
        if (object->size)
            plan_snippet(snippet, object);
        else
            finish(snippet, (struct event){0});
    }
}

static void compile(struct snippet *snippet) {
    struct session *session = snippet->session;
    char *source =
        snippet->text ? console_source(snippet->text, snippet->as_expression, project_is_cxx(snippet->unit)) : NULL;
    bool is_there = source ? file_write(snippet->file, source, strlen(source)) : access(snippet->file, R_OK) == 0;
    free(source);
    snippet->generation = session->program->generation;
    if (is_there)
        snippet->compile = project_compile_snippet(session->project, snippet->file, snippet->unit, snippet->in_scope,
                                                   on_compiled, snippet);
    else
        fail(snippet, DIAGNOSTIC_SNIPPET_ENTRY, string_format("The snippet can't be read: %s.", strerror(errno)));
}

void snippets_advance(struct session *session) {
    struct snippet *snippet = session->snippets.count ? session->snippets.items[0] : NULL;
    if (snippet && !session->connected) {
        fail(snippet, DIAGNOSTIC_OUT_OF_STEP, string_copy("The connection to the game has ended."));
        return;
    }
    if (!snippet || snippet->sent || snippet->compile || snippet->linker || session->reload ||
        round_is_compiling(session->round))
        return;
    if (snippet->linked && snippet->generation == session->program->generation) {
        send_to_game(snippet);
        return;
    }
    reset(snippet);
    compile(snippet);
}

static void take_loaded(struct snippet *snippet, const struct wire_loaded *loaded) {
    const char *error = (const char *)(loaded + 1);
    struct image *image = loaded->loaded ? image_create(snippet->path, snippet->path, loaded->bias, &error) : NULL;
    if (!image) {
        fail(snippet, DIAGNOSTIC_LOAD_FAILED, string_format("The game could not load the snippet: %s.", error));
        return;
    }
    struct plan *plan = snippet->plan;
    struct planned_unit *unit = plan->units.items[0];
    image_destroy(plan->image);
    plan_locate(plan, image);
    program_add_guest_code(plan->program, program_add_guest(plan->program, unit->unit->module, snippet->file), image,
                           unit->after);
    plan->program->tls_used = plan->tls_used;
    plan->applied = true;
}

static char *describe_value(const struct snippet *snippet) {
    struct session *session = snippet->session;
    if (!snippet->text || !snippet->shape || !snippet->bytes)
        return NULL;
    struct types types = {0};
    const struct type *type = types_of(&types, &snippet->shape->die)->target;
    uint64_t address = snippet->bytes->address;
    if (type->kind == TYPE_ARRAY && !project_is_cxx(snippet->unit))
        game_read(session->game, address, &address, sizeof address);
    struct type pointer = {.kind = TYPE_POINTER, .size = sizeof address, .target = (struct type *)type};
    char *value =
        value_describe(session->program, session->game, type->kind == TYPE_FUNCTION ? &pointer : type, address);
    types_deinit(&types);
    return value;
}

static void take_ran(struct snippet *snippet, const struct wire_snippet_ran *ran, size_t size) {
    char *output = string_format("%.*s%s", (int)(size - sizeof *ran), (const char *)(ran + 1),
                                 ran->cut ? "\n(cut off after 1 MiB)\n" : "");
    char *value = ran->returned ? describe_value(snippet) : NULL;
    if (!ran->returned && !diagnostics_have_error(&snippet->diagnostics))
        diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_CRASH, (struct location){.file = snippet->file},
                       "The snippet has crashed again.");
    finish(snippet, (struct event){.ran = ran->returned, .output = output, .value = value});
    free(output);
    free(value);
}

void snippets_note_crash(struct session *session, const struct list *diagnostics) {
    struct snippet *snippet = session->snippets.count ? session->snippets.items[0] : NULL;
    if (snippet && snippet->sent)
        diagnostics_merge(&snippet->diagnostics, diagnostics);
}

void snippets_receive(struct session *session, uint32_t kind, const void *body, size_t size) {
    struct snippet *snippet = session->snippets.count ? session->snippets.items[0] : NULL;
    bool is_awaited = snippet && snippet->sent;
    char *error = NULL;
    if (kind == WIRE_SNIPPET_LOADED && is_awaited && size > sizeof(struct wire_loaded)) {
        take_loaded(snippet, body);
    } else if (kind == WIRE_SNIPPET_RAN && is_awaited && size >= sizeof(struct wire_snippet_ran)) {
        take_ran(snippet, body, size);
    } else if (kind == WIRE_SNIPPET_WANTED && !session_evaluate(session, body, NULL, NULL, &error)) {
        struct list errors = {0};
        diagnostic_add(&errors, DIAGNOSTIC_SNIPPET_STALE, (struct location){.file = body}, "%s", error);
        session_emit(session, &(struct event){.kind = EVENT_NOTICE, .diagnostics = errors});
        list_deinit(&errors, diagnostic_destroy);
    }
    free(error);
}

static struct unit *find_unit(struct session *session, const char *file, const char *text, const char *scope) {
    char *path = path_resolve(NULL, scope ? scope : file ? file : ".");
    const struct live_unit *best = text && !scope ? console_find_scope(session->program, text) : NULL;
    struct unit *unit = best    ? best->source
                        : scope ? project_unit_holding(session->project, path)
                                : project_nearest_unit(session->project, path);
    free(path);
    return unit;
}

static char *find_objection(struct session *session, const struct unit *unit, const char *scope) {
    if (!session->ready || !session->connected)
        return string_copy("The game is not ready for snippets. `graft status` tells what is known.");
    if (!unit)
        return scope ? string_format("%s is not a file of the running game, so it can't be a snippet's scope.", scope)
                     : string_copy("The game has no reloadable file whose flags a snippet could use.");
    if (!safe_point_exists(session))
        return string_copy("A snippet runs at the safe point, and the game has none. Call graft_poll() once a frame.");
    if (session->debugger_stopped)
        return string_copy("The debugger has stopped the game. Continue, then run the snippet.");
    return session->snippets.count < QUEUE_LIMIT ? NULL
                                                 : string_format("%d snippets are waiting already.", QUEUE_LIMIT);
}

unsigned session_evaluate(struct session *session, const char *file, const char *text, const char *scope,
                          char **error) {
    struct unit *unit = session->ready ? find_unit(session, file, text, scope) : NULL;
    if ((*error = find_objection(session, unit, scope)))
        return 0;
    struct snippet *snippet = memory_alloc(sizeof *snippet);
    *snippet = (struct snippet){
        .session = session,
        .id = ++session->snippet_count,
        .file = text ? string_format("%s/console.%s", session->folder, project_is_cxx(unit) ? "cpp" : "c")
                     : path_resolve(NULL, file),
        .text = string_copy(text),
        .as_expression = text && !console_is_statement(text),
        .unit = unit,
        .in_scope = text || scope,
        .started = uv_hrtime()};
    list_push(&session->snippets, snippet);
    session_status_changed(session);
    return snippet->id;
}
