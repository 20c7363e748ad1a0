#include "features/snippets/build.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/program/program.h"
#include "build/compile/compiler.h"
#include "build/project/snippet.h"
#include "features/snippets/console.h"
#include "features/snippets/scope.h"
#include "features/snippets/statics.h"
#include "patch/code/cpp/construction.h"
#include "patch/code/cpp/globals.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct snippet_build {
    struct reloader *reloader;
    const struct reload_context *context;
    struct snippet *snippet;
    void (*done)(void *user);
    void *user;
    enum build_state state;
    unsigned generation; /* the game's, when the build started */
    bool as_expression;  /* typed text is tried as an expression first, and then as statements */
    struct buffer source;
    struct snippet_compile *compile;

    /* A snippet that has C++ globals of its own is compiled once more, with marks around their construction. */
    char *preprocessed;
    struct query *query;

    struct built_snippet result;
};

static snippet_compiled on_compiled;

void snippet_add_error(struct snippet *snippet, enum diagnostic_kind kind, char *message) {
    diagnostic_add(&snippet->diagnostics, kind, (struct location){.file = snippet->file}, "%s", message);
    free(message);
}

/* After this the build may have been destroyed. */
static void end(struct snippet_build *build, enum build_state state) {
    build->state = state;
    build->done(build->user);
}

static void fail(struct snippet_build *build, enum diagnostic_kind kind, char *message) {
    snippet_add_error(build->snippet, kind, message);
    end(build, BUILD_FAILED);
}

static struct planned_unit *planned_unit_of(const struct snippet_build *build) {
    return build->result.plan->units.items[0];
}

/* ---- Linking ---- */

static void on_linked(void *user) {
    struct snippet_build *build = user;
    struct snippet *snippet = build->snippet;
    bool is_linked = link_check(build->result.link, (struct location){.file = snippet->file}, &snippet->diagnostics);
    end(build, is_linked ? BUILD_LINKED : BUILD_FAILED);
}

/* Reports the statics of the scope that the snippet can't share. If the compiler has dropped one, the game never
 * changes it or never reads it, so a copy is nearly as good. If the optimizer has split one, the game has a value
 * that the snippet can't reach. */
static void check_statics(struct snippet_build *build, const struct planned_unit *unit) {
    struct diagnostic_list *diagnostics = &build->snippet->diagnostics;
    struct definition_list unshared = {0};
    statics_find_unshared(unit, build->snippet->file, &unshared);
    for (size_t i = 0; i < unshared.count; i++) {
        const struct definition *variable = unshared.items[i];
        struct location place = definition_location(variable);
        if (!place.file || !project_unit_holding(build->context->project, place.file))
            continue; /* from a header that only the snippet includes */
        if (unit->before->split_variable.addr)
            diagnostic_add(diagnostics, DIAGNOSTIC_OPTIMIZED_VARIABLE, place,
                           "The optimizer has reshaped the statics of %s, so a snippet can't share `%s`.",
                           path_name(unit->unit->file), variable->name);
        else
            diagnostic_add(diagnostics, DIAGNOSTIC_SNIPPET_COPY, place,
                           "The compiler has kept no variable for `%s` in the game, so this read or changed a copy "
                           "with its initial value.",
                           variable->name);
    }
    list_clear(&unshared);
}

static void check_scope(struct snippet_build *build, const struct planned_unit *unit) {
    struct snippet *snippet = build->snippet;
    const struct definition *other =
        snippet->scope_is_guessed ? scope_find_ambiguous(build->context->model->program, unit->unit, snippet->text)
                                  : NULL;
    if (other)
        diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_SNIPPET_AMBIGUOUS, (struct location){.file = snippet->file},
                       "This used the `%s` of %s, but %s has one too.", other->name, path_name(unit->unit->file),
                       path_name(other->version->unit->file));
    if (unit->before)
        check_statics(build, unit);
}

static void bind_and_link(struct snippet_build *build) {
    const struct reload_context *context = build->context;
    struct diagnostic_list *diagnostics = &build->snippet->diagnostics;
    struct binding binding;
    struct link_input input;
    check_scope(build, planned_unit_of(build));
    bool is_bound = binding_init(&binding, build->result.plan, game_hello(context->game)->tls_room, diagnostics);
    link_input_init(&input, &binding, 0);
    for (size_t i = 0; is_bound && i < binding.missing.count; i++) {
        const struct missing_symbol *missing = binding.missing.items[i];
        struct library_find found;
        if (!link_input_find(&input, context, build->snippet->unit, missing->name, &found) || found.member)
            diagnostic_add(diagnostics, DIAGNOSTIC_SNIPPET_UNDEFINED, missing->location,
                           "The running game has no `%s`.", missing->name);
    }
    if (!diagnostics_have_error(diagnostics))
        build->result.link =
            link_start(&(struct link_options){context, &input, "generation-snippet", false, on_linked, build});
    link_input_deinit(&input);
    binding_deinit(&binding);
    if (!build->result.link)
        end(build, BUILD_FAILED);
    else if (!link_is_running(build->result.link))
        on_linked(build);
}

/* ---- C++ globals ---- */

static struct snippet_request make_request(const struct snippet *snippet) {
    return (struct snippet_request){snippet->file, snippet->unit, snippet->in_scope,
                                    .sees_private = snippet->text != NULL};
}

static void on_globals_read(void *user, struct answer *globals) {
    struct snippet_build *build = user;
    build->query = NULL;
    if (globals->problem) {
        fail(build, answer_problem_kind(globals),
             string_format("Graft has to set this snippet's globals apart from the live ones, but can't: %s",
                           globals->problem));
        return;
    }
    struct snippet_request request = make_request(build->snippet);
    char *marked = construction_mark(build->result.plan, planned_unit_of(build), build->preprocessed, globals,
                                     &build->snippet->diagnostics);
    free(build->preprocessed);
    request.rewritten = build->preprocessed = marked;
    if (marked)
        build->compile = snippet_compile_start(&request, on_compiled, build);
    else
        end(build, BUILD_FAILED);
}

static void on_preprocessed(void *user, struct buffer *text, const struct string_list *inputs,
                            const struct diagnostic_list *diagnostics) {
    struct snippet_build *build = user;
    if (!text->size) {
        on_compiled(build, text, inputs, diagnostics);
        return;
    }
    struct snippet_request request = make_request(build->snippet);
    struct command *command = snippet_command(&request);
    struct file_text file = {command->file, build->preprocessed = buffer_release(text)};
    struct question question = {QUESTION_GLOBALS, &file, 1, .reading = READING_PREPROCESSED_DECLARATIONS};
    build->compile = NULL;
    build->query = front_end_ask(build->context->front_end, command, &question, on_globals_read, build);
    command_release(command);
}

/* The snippet's globals are constructed in the same way as those that an edit adds. */
static void construct_and_link(struct snippet_build *build) {
    struct planned_unit *unit = planned_unit_of(build);
    enum construction construction = !unit->before || globals_have_new(unit)
                                         ? construction_plan(build->result.plan, unit, &build->snippet->diagnostics)
                                         : CONSTRUCTION_SETTLED;
    struct snippet_request request = make_request(build->snippet);
    request.preprocesses = true;
    if (construction == CONSTRUCTION_NEEDS_MARKS && !build->preprocessed)
        build->compile = snippet_compile_start(&request, on_preprocessed, build);
    else
        bind_and_link(build);
}

/* ---- Planning ---- */

/* A snippet must not define a global that the game has too, since it would silently be bound to the game's. */
static void check_clash(struct snippet *snippet, const struct match *match) {
    const struct definition *fresh = match->fresh;
    if (match->live && fresh->external && fresh->has_die && !definition_is_shared(fresh) &&
        string_equal(definition_location(fresh).file, snippet->file))
        diagnostic_add(&snippet->diagnostics, DIAGNOSTIC_SNIPPET_CLASH, definition_location(fresh),
                       "The game defines `%s` too.", fresh->name);
}

static void find_own_definitions(struct snippet_build *build) {
    const struct match_list *matches = &planned_unit_of(build)->matches;
    build->result.entry = build->result.type_variable = NULL;
    for (size_t i = 0; i < matches->count; i++) {
        struct match *match = matches->items[i];
        if (string_equal(match->fresh->key, "snippet") || string_equal(match->fresh->key, "_Z7snippetPv")) {
            match->live = NULL; /* even if the game has a function of that name */
            build->result.entry = match->fresh;
        }
        if (build->snippet->text && string_equal(match->fresh->name, CONSOLE_TYPE_VARIABLE))
            build->result.type_variable = match->fresh;
        check_clash(build->snippet, match);
    }
}

static const char *read_text(void *user, const char *file, unsigned generation) {
    const struct snippet_build *build = user;
    const struct project *project = build->context->project;
    if (string_equal(file, build->snippet->file))
        return buffer_string(&build->source);
    return project_owns(project, file) ? project_text(project, file, generation) : NULL;
}

static void plan_snippet(struct snippet_build *build, struct buffer *object) {
    struct snippet *snippet = build->snippet;
    struct program *program = build->context->model->program;
    const struct unit_status *status = modules_place_unit(build->context->modules, snippet->unit);
    if (!status) {
        fail(build, DIAGNOSTIC_SNIPPET_STALE,
             string_format("The plugin of %s has been unloaded.", path_name(snippet->unit->file)));
        return;
    }
    struct live_unit *unit =
        snippet->in_scope ? status->live : program_add_snippet_unit(program, status->live->module, snippet->file);
    plan_destroy(build->result.plan);
    build->result.plan = plan_create(program, (struct plan_texts){.read = read_text, .user = build});
    if (!plan_add(build->result.plan, unit, snippet->file, object, &snippet->diagnostics)) {
        end(build, BUILD_FAILED);
        return;
    }
    plan_close(build->result.plan);
    find_own_definitions(build);
    if (build->result.entry)
        construct_and_link(build);
    else
        fail(build, DIAGNOSTIC_SNIPPET_ENTRY, string_copy("This file has nothing to run."));
}

/* ---- Compiling ---- */

/* Returns false after an error. */
static bool start_compile(struct snippet_build *build) {
    struct snippet *snippet = build->snippet;
    char *source =
        snippet->text ? console_source(snippet->text, build->as_expression, unit_is_cxx(snippet->unit)) : NULL;
    buffer_deinit(&build->source);
    bool is_there = (!source || file_write(snippet->file, source, strlen(source))) &&
                    file_read(snippet->file, SOURCE_SIZE_LIMIT, &build->source);
    struct snippet_request request = make_request(snippet);
    if (is_there)
        build->compile = snippet_compile_start(&request, on_compiled, build);
    else
        snippet_add_error(snippet, DIAGNOSTIC_SNIPPET_ENTRY,
                          string_format("The snippet can't be read: %s.", strerror(errno)));
    free(source);
    return is_there;
}

/* Keeps the errors, and the warnings in a snippet's own file. Warnings in the scope's files are known already, and
 * those about typed text would be about the code that Graft has put around it. */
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

/* One of the compile's inputs whose text is not the one that the game runs, or null. */
static const char *find_changed_input(const struct snippet_build *build, const struct string_list *inputs) {
    const struct project *project = build->context->project;
    const char *changed = reloader_find_pending_file(build->reloader, inputs);
    for (size_t i = 0; !changed && i < inputs->count; i++)
        if (project_is_unreported(project, inputs->items[i]) || project_is_newer(project, inputs->items[i]))
            changed = inputs->items[i];
    return changed;
}

static void on_compiled(void *user, struct buffer *object, const struct string_list *inputs,
                        const struct diagnostic_list *diagnostics) {
    struct snippet_build *build = user;
    const char *changed = find_changed_input(build, inputs);
    build->compile = NULL;
    if (reloader_has_work(build->reloader) || build->generation != build->context->model->program->generation) {
        end(build, BUILD_OUTDATED);
    } else if (changed) {
        fail(build, DIAGNOSTIC_SNIPPET_STALE,
             string_format("The snippet would be compiled with %s, whose edit has not gone in.", path_name(changed)));
    } else if (!object->size && build->as_expression && !build->result.plan) {
        build->as_expression = false;
        if (!start_compile(build))
            end(build, BUILD_FAILED);
    } else {
        take_messages(build->snippet, diagnostics);
        if (object->size)
            plan_snippet(build, object);
        else
            end(build, BUILD_FAILED);
    }
}

/* ---- The build's life ---- */

struct snippet_build *snippet_build_start(struct reloader *reloader, struct snippet *snippet, void (*done)(void *user),
                                          void *user) {
    const struct reload_context *context = reloader_context(reloader);
    struct snippet_build *build = memory_alloc(sizeof *build);
    *build = (struct snippet_build){reloader,
                                    context,
                                    snippet,
                                    done,
                                    user,
                                    .generation = context->model->program->generation,
                                    .as_expression = snippet->text && !console_is_statement(snippet->text)};
    list_deinit(&snippet->diagnostics, diagnostic_destroy);
    build->state = start_compile(build) ? BUILD_UNDER_WAY : BUILD_FAILED;
    return build;
}

void snippet_build_destroy(struct snippet_build *build) {
    if (!build)
        return;
    snippet_compile_cancel(build->compile);
    query_cancel(build->query);
    link_destroy(build->result.link);
    plan_destroy(build->result.plan);
    buffer_deinit(&build->source);
    free(build->preprocessed);
    free(build);
}

enum build_state snippet_build_state(const struct snippet_build *build) {
    bool is_outdated = build->generation != build->context->model->program->generation;
    return build->state == BUILD_LINKED && is_outdated ? BUILD_OUTDATED : build->state;
}

const struct built_snippet *snippet_build_result(const struct snippet_build *build) {
    return &build->result;
}
