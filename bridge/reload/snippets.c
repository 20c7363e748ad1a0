/* Runs snippets, one after the other: compiled, bound and linked as a generation is, but nothing is redirected, and
 * what they define belongs to no one else. A snippet waits while a save is on its way, and starts over if the game's
 * code changes under it. */
#include "reload/snippet.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/program/program.h"
#include "build/compile/compiler.h"
#include "build/link/linker.h"
#include "build/project/snippet.h"
#include "build/units/texts.h"
#include "features/snippets/console.h"
#include "features/snippets/scope.h"
#include "features/snippets/statics.h"
#include "patch/code/construction.h"
#include "patch/code/globals.h"
#include "patch/code/planned_unit.h"
#include "patch/code/target.h"
#include "reload/linking.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    QUEUE_LIMIT = 64,
    TIMEOUT_S = 10
};

static void reset(struct snippet *snippet) {
    snippet_compile_cancel(snippet->compile);
    query_cancel(snippet->query);
    free(snippet->preprocessed);
    process_cancel(snippet->linker);
    if (snippet->path)
        linker_clean_up(snippet->path, 1);
    if (snippet->path && !snippet->sent)
        unlink(snippet->path);
    plan_destroy(snippet->plan);
    free(snippet->path);
    list_deinit(&snippet->diagnostics, diagnostic_destroy);
    snippet->compile = NULL;
    snippet->query = NULL;
    snippet->preprocessed = NULL;
    snippet->linker = NULL;
    snippet->plan = NULL;
    snippet->path = NULL;
    snippet->linked = snippet->is_marked = false;
    buffer_deinit(&snippet->source);
}

static void snippet_destroy(struct snippet *self) {
    reset(self);
    free(self->file);
    free(self->text);
    free(self->value);
    list_deinit(&self->crashes, diagnostic_destroy);
    free(self);
}

void snippets_deinit(struct session *session) {
    list_deinit(&session->snippets, snippet_destroy);
}

void snippet_finish(struct snippet *snippet, struct event event) {
    struct session *session = snippet->session;
    event.kind = EVENT_EVALUATED;
    event.id = snippet->id;
    event.diagnostics = snippet->diagnostics;
    event.ms = (double)(uv_hrtime() - snippet->started) / 1e6;
    if (!snippet->text)
        list_push(&event.files, snippet->file);
    list_remove(&session->snippets, snippet);
    session_emit(session, &event);
    list_clear(&event.files);
    if (!snippet->text) {
        list_deinit(&session->snippet_diagnostics, diagnostic_destroy);
        diagnostics_merge(&session->snippet_diagnostics, &snippet->diagnostics);
    }
    snippet_destroy(snippet);
    session_status_changed(session);
}

void snippet_fail(struct snippet *snippet, enum diagnostic_kind kind, char *message) {
    diagnostic_add(&snippet->diagnostics, kind, (struct location){.file = snippet->file}, "%s", message);
    free(message);
    snippet_finish(snippet, (struct event){0});
}

static void on_linked(void *user, struct process_result *result) {
    struct snippet *snippet = user;
    snippet->linker = NULL;
    snippet->linked = true;
    if (process_succeeded(result))
        snippets_advance(snippet->session);
    else
        snippet_fail(snippet, DIAGNOSTIC_LINK_FAILED, linker_explain(result));
}

/* A static that the game lacks has never changed, or is never read. One that is dissolved has a value of its own. */
static void check_statics(struct snippet *snippet, const struct planned_unit *unit) {
    struct definition_list unshared = {0};
    statics_find_unshared(unit, snippet->file, &unshared);
    for (size_t i = 0; i < unshared.count; i++) {
        const struct definition *variable = unshared.items[i];
        struct location place = definition_location(variable);
        if (!place.file || !project_unit_holding(snippet->session->project, place.file))
            continue; /* from a header that only the snippet includes */
        if (unit->before->split_variable.addr)
            diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_OPTIMIZED_VARIABLE, place,
                           "The optimizer has reshaped the statics of %s, so a snippet can't share `%s`.",
                           path_name(unit->unit->file), variable->name);
        else
            diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_SNIPPET_COPY, place,
                           "The compiler has kept no variable for `%s` in the game, so this read or changed a copy "
                           "with its initial value.",
                           variable->name);
    }
    list_clear(&unshared);
}

static void check_scope(struct snippet *snippet, const struct planned_unit *unit) {
    const struct definition *namesake =
        snippet->scope_is_guessed ? scope_find_namesake(snippet->session->program, unit->unit, snippet->text) : NULL;
    if (namesake)
        diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_SNIPPET_AMBIGUOUS, (struct location){.file = snippet->file},
                       "This used the `%s` of %s, but %s has one too.", namesake->name, path_name(unit->unit->file),
                       path_name(namesake->version->unit->file));
    if (unit->before)
        check_statics(snippet, unit);
}

static void bind_and_link(struct snippet *snippet) {
    struct session *session = snippet->session;
    check_scope(snippet, snippet->plan->units.items[0]);
    struct linking linking;
    bool bound = linking_init(&linking, session, snippet->plan, &snippet->diagnostics);
    for (size_t i = 0; bound && i < linking.binding.missing.count; i++) {
        const struct missing_symbol *missing = linking.binding.missing.items[i];
        struct library_find found;
        if (!linking_find(&linking, snippet->unit, missing->name, &found) || found.member)
            diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_SNIPPET_UNDEFINED, missing->location,
                           "The running game has no `%s`.", missing->name);
    }
    snippet->path = string_format("%s/generation-snippet-%d.%u.so", journal_folder(session->journal), getpid(),
                                  ++session->link_count);
    if (diagnostics_have_error(&snippet->diagnostics))
        snippet_finish(snippet, (struct event){0});
    else if (!(snippet->linker = linking_start(&linking, snippet->path, PRIORITY_NORMAL, on_linked, snippet)))
        snippet_fail(snippet, DIAGNOSTIC_LINK_FAILED,
                     string_format("An object could not be written: %s.", strerror(errno)));
    linking_deinit(&linking);
}

/* Its globals are its own. One that the game has too would be silently bound to the game's. */
static void check_clash(struct snippet *snippet, const struct match *match) {
    const struct definition *fresh = match->fresh;
    if (match->live && fresh->external && fresh->has_die && !definition_is_shared(fresh) &&
        string_equal(definition_location(fresh).file, snippet->file))
        diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_SNIPPET_CLASH, definition_location(fresh),
                       "The game defines `%s` too.", fresh->name);
}

static void find_own_definitions(struct snippet *snippet, const struct planned_unit *unit) {
    snippet->entry = snippet->shape = NULL;
    for (size_t i = 0; i < unit->matches.count; i++) {
        struct match *match = unit->matches.items[i];
        const char *key = match->fresh->key;
        if (string_equal(key, "snippet") || string_equal(key, "_Z7snippetPv")) {
            match->live = NULL; /* even if the game has a function of that name */
            snippet->entry = match->fresh;
        }
        if (snippet->text && string_equal(match->fresh->name, CONSOLE_SHAPE))
            snippet->shape = match->fresh;
        check_clash(snippet, match);
    }
}

static const char *read_text(void *user, const char *file, unsigned generation) {
    struct snippet *snippet = user;
    struct project *project = snippet->session->project;
    if (string_equal(file, snippet->file))
        return buffer_string(&snippet->source);
    return project_owns(project, file) ? project_text(project, file, generation) : NULL;
}

static snippet_compiled on_compiled;

static struct snippet_request make_request(const struct snippet *snippet) {
    return (struct snippet_request){snippet->file, snippet->unit, snippet->in_scope,
                                    .sees_private = snippet->text != NULL};
}

/* `rewritten` is null for the snippet's own text. */
static void start_compile(struct snippet *snippet, const char *rewritten) {
    struct snippet_request request = make_request(snippet);
    request.rewritten = rewritten;
    snippet->compile = snippet_compile_start(&request, on_compiled, snippet);
}

static void insert_marks(void *user, struct answer *globals) {
    struct snippet *snippet = user;
    snippet->query = NULL;
    if (globals->problem) {
        snippet_fail(snippet, front_end_problem_kind(globals),
                     string_format("Graft has to set this snippet's globals apart from the live ones, but can't: %s",
                                   globals->problem));
        return;
    }
    char *marked = construction_mark(snippet->plan, snippet->plan->units.items[0], snippet->preprocessed, globals,
                                     &snippet->diagnostics);
    free(snippet->preprocessed);
    snippet->preprocessed = marked;
    if (marked)
        start_compile(snippet, marked);
    else
        snippet_finish(snippet, (struct event){0});
}

static void on_preprocessed(void *user, struct buffer *text, const struct string_list *inputs,
                            const struct diagnostic_list *diagnostics) {
    struct snippet *snippet = user;
    if (!text->size) {
        on_compiled(snippet, text, inputs, diagnostics);
        return;
    }
    struct snippet_request request = make_request(snippet);
    struct command *command = snippet_command(&request);
    struct file_text file = {command->file, snippet->preprocessed = buffer_release(text)};
    struct question question = {QUESTION_GLOBALS, &file, 1, .reading = READING_PREPROCESSED_DECLARATIONS};
    snippet->compile = NULL;
    snippet->query = front_end_ask(snippet->session->front_end, command, &question, insert_marks, snippet);
    command_release(command);
}

static void start_marking(struct snippet *snippet) {
    struct snippet_request request = make_request(snippet);
    request.preprocesses = snippet->is_marked = true;
    snippet->compile = snippet_compile_start(&request, on_preprocessed, snippet);
}

static bool has_new_globals(const struct planned_unit *unit) {
    for (size_t i = 0; i < unit->globals.count; i++)
        if (unit->globals.items[i]->is_new)
            return true;
    for (size_t i = 0; i < unit->matches.count; i++)
        if (unit->matches.items[i]->is_new)
            return true;
    return !unit->before;
}

/* Its globals are constructed as those that an edit adds are. */
static void construct_and_link(struct snippet *snippet, struct planned_unit *unit) {
    enum construction construction =
        has_new_globals(unit) ? construction_plan(snippet->plan, unit, &snippet->diagnostics) : CONSTRUCTION_SETTLED;
    if (construction == CONSTRUCTION_NEEDS_MARKS && !snippet->is_marked)
        start_marking(snippet);
    else
        bind_and_link(snippet);
}

static void plan_snippet(struct snippet *snippet, struct buffer *object) {
    struct session *session = snippet->session;
    const struct tracked_unit *tracked = modules_find_unit(session, snippet->unit);
    if (!tracked) {
        snippet_fail(snippet, DIAGNOSTIC_SNIPPET_STALE,
                     string_format("The plugin of %s has been unloaded.", path_name(snippet->unit->file)));
        return;
    }
    struct live_unit *unit = snippet->in_scope
                                 ? tracked->live
                                 : program_add_snippet_unit(session->program, tracked->live->module, snippet->file);
    plan_destroy(snippet->plan);
    snippet->plan = plan_create(session->program, (struct plan_texts){.read = read_text, .user = snippet});
    if (!plan_add(snippet->plan, unit, snippet->file, object, &snippet->diagnostics)) {
        snippet_finish(snippet, (struct event){0});
        return;
    }
    plan_close(snippet->plan);
    find_own_definitions(snippet, snippet->plan->units.items[0]);
    if (snippet->entry)
        construct_and_link(snippet, snippet->plan->units.items[0]);
    else
        snippet_fail(snippet, DIAGNOSTIC_SNIPPET_ENTRY, string_copy("This file has nothing to run."));
}

/* Warnings in the scope's files are no news, and those about typed text would be about what Graft has put around it. */
static void take_messages(struct snippet *snippet, const struct diagnostic_list *diagnostics) {
    struct diagnostic_list wanted = {0};
    for (size_t i = 0; i < diagnostics->count; i++) {
        struct diagnostic *message = diagnostics->items[i];
        if (message->severity == SEVERITY_ERROR ||
            (!snippet->text && string_equal(message->location.file, snippet->file)))
            list_push(&wanted, message);
    }
    diagnostics_merge(&snippet->diagnostics, &wanted);
    list_clear(&wanted);
}

static void on_compiled(void *user, struct buffer *object, const struct string_list *inputs,
                        const struct diagnostic_list *diagnostics) {
    struct snippet *snippet = user;
    struct session *session = snippet->session;
    snippet->compile = NULL;
    const char *changed = round_find_pending_file(session->round, inputs);
    for (size_t i = 0; !changed && i < inputs->count; i++)
        if (project_is_unreported(session->project, inputs->items[i]) ||
            project_is_newer(session->project, inputs->items[i]))
            changed = inputs->items[i];
    if (session->reload || round_is_compiling(session->round) || snippet->generation != session->program->generation) {
        snippets_advance(session);
    } else if (changed) {
        snippet_fail(
            snippet, DIAGNOSTIC_SNIPPET_STALE,
            string_format("The snippet would be compiled with %s, whose edit has not gone in.", path_name(changed)));
    } else if (!object->size && snippet->as_expression) {
        snippet->as_expression = false;
        snippets_advance(session);
    } else {
        take_messages(snippet, diagnostics);
        if (object->size)
            plan_snippet(snippet, object);
        else
            snippet_finish(snippet, (struct event){0});
    }
}

static void compile(struct snippet *snippet) {
    char *source =
        snippet->text ? console_source(snippet->text, snippet->as_expression, unit_is_cxx(snippet->unit)) : NULL;
    bool is_there = (!source || file_write(snippet->file, source, strlen(source))) &&
                    file_read(snippet->file, SOURCE_SIZE_LIMIT, &snippet->source);
    free(source);
    snippet->generation = snippet->session->program->generation;
    if (is_there)
        start_compile(snippet, NULL);
    else
        snippet_fail(snippet, DIAGNOSTIC_SNIPPET_ENTRY,
                     string_format("The snippet can't be read: %s.", strerror(errno)));
}

void snippets_advance(struct session *session) {
    struct snippet *snippet = session->snippets.count ? session->snippets.items[0] : NULL;
    if (snippet && !session->connected) {
        snippet_fail(snippet, DIAGNOSTIC_OUT_OF_STEP, string_copy("The connection to the game has ended."));
        return;
    }
    if (!snippet || snippet->sent || snippet->compile || snippet->query || snippet->linker || session->reload ||
        round_is_compiling(session->round))
        return;
    if (snippet->linked && snippet->generation == session->program->generation) {
        snippet_send(snippet);
        return;
    }
    reset(snippet);
    compile(snippet);
}

/* It is the saved text that is compiled, also after an undo. */
static const struct live_unit *guess_scope(struct session *session, const char *text) {
    unsigned modelled = session->timeline.modelled;
    timeline_model(&session->timeline, (unsigned)session->timeline.steps.count);
    const struct live_unit *scope = scope_find(session->program, text);
    timeline_model(&session->timeline, modelled);
    return scope;
}

static struct unit *find_unit(struct session *session, const char *file, const char *text, const char *scope) {
    char *path = path_resolve(NULL, scope ? scope : file ? file : ".");
    const struct live_unit *best = text && !scope ? guess_scope(session, text) : NULL;
    struct unit *unit = best    ? best->source
                        : scope ? project_unit_holding(session->project, path)
                                : project_nearest_unit(session->project, path);
    free(path);
    return unit;
}

static char *find_objection(struct session *session, const struct unit *unit, const char *file, const char *scope) {
    if (!session->ready || !session->connected)
        return string_copy("The game is not ready for snippets. `graft status` tells what is known.");
    if (!unit)
        return scope ? string_format("%s is not a file of the running game, so it can't be a snippet's scope.", scope)
                     : string_copy("The game has no reloadable file whose flags a snippet could use.");
    if (file && scope && language_of(file) == LANGUAGE_CXX && !unit_is_cxx(unit))
        return string_format("%s is C, so it can't be the scope of a C++ snippet.", path_name(unit->file));
    if (!safe_point_exists(session))
        return string_copy("A snippet runs at the safe point, and the game has none. Call graft_poll() once a frame.");
    if (session->debugger_stopped)
        return string_copy("The debugger has stopped the game. Continue, then run the snippet.");
    return session->snippets.count < QUEUE_LIMIT ? NULL
                                                 : string_format("%d snippets are waiting already.", QUEUE_LIMIT);
}

unsigned session_evaluate(struct session *session, const struct evaluation *evaluation, char **error) {
    const char *file = evaluation->file, *text = evaluation->text, *scope = evaluation->scope;
    struct unit *unit = session->ready ? find_unit(session, file, text, scope) : NULL;
    if ((*error = find_objection(session, unit, file, scope)))
        return 0;
    struct snippet *snippet = memory_alloc(sizeof *snippet);
    *snippet =
        (struct snippet){.session = session,
                         .id = ++session->snippet_count,
                         .file = text ? path_resolve(session->folder, TYPED_TEXT_FILE) : path_resolve(NULL, file),
                         .text = string_copy(text),
                         .as_expression = text && !console_is_statement(text),
                         .unit = unit,
                         .in_scope = text || scope,
                         .scope_is_guessed = text && !scope,
                         .timeout_s = evaluation->timeout_s ? evaluation->timeout_s : TIMEOUT_S,
                         .started = uv_hrtime()};
    list_push(&session->snippets, snippet);
    session_status_changed(session);
    return snippet->id;
}
