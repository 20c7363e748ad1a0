/* For each request, the front end is asked about the function in the new text, and the request's points are carried
 * over to that. Then the files are rewritten, and compiled through an overlay. */
#include "reload/parts/continuation_build.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/memory.h"
#include "build/project/rewritten.h"
#include "build/units/texts.h"
#include "patch/frames/debug_info.h"
#include "patch/frames/pairing.h"
#include "patch/frames/sites.h"
#include "reload/parts/context.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct continuation_work {
    const struct reload_context *context;
    struct continuation_order order;
    struct file_text_list texts;
    struct string_list strings, rewritten; /* owned: what `texts` and the overlay point at */
    struct continuation_request_list requests;
    size_t next_request;
    struct query *query;
    struct compile *compile;
    bool has_started;
    struct number_by_number numbers; /* see debug_info_restore_locals(); of the object that was mended last */
};

static const char *text_of(const struct continuation_work *work, const char *path) {
    const struct file_text *files = work->texts.items;
    for (size_t i = 0; i < work->texts.count; i++)
        if (string_equal(files[i].path, path))
            return files[i].text;
    return NULL;
}

static void finish(struct continuation_build *build) {
    build->is_done = true;
    if (build->work->has_started)
        build->work->order.done(build->work->order.user);
}

/* ---- The compile ---- */

static bool add_file(struct overlay *overlay, const char *path, const char *text) {
    if (overlay_text(overlay, path))
        return true;
    if (overlay->count == OVERLAY_LIMIT)
        return false;
    overlay->files[overlay->count].path = path;
    overlay->files[overlay->count++].text = text;
    return true;
}

static char *rewrite_file(const struct continuation_build *build, const struct syntax *syntax) {
    char *header = path_in_installation("include/graft_resume.h");
    struct edits edits = {0};
    for (size_t i = 0; i < build->continuations.count; i++) {
        const struct continuation *continuation = build->continuations.items[i];
        if (continuation->points.count && string_equal(continuation->syntax->file, syntax->file))
            continuation_write(continuation, header, i, &edits);
    }
    free(header);
    return edits_apply(&edits, syntax);
}

/* Returns false if there is nothing to compile. */
static bool write_overlay(struct continuation_build *build) {
    struct continuation_work *work = build->work;
    bool fits = true;
    build->overlay.count = 0;
    list_deinit(&work->rewritten, free);
    for (size_t i = 0; i < build->continuations.count; i++) {
        const struct continuation *continuation = build->continuations.items[i];
        if (!continuation->points.count || overlay_text(&build->overlay, continuation->syntax->file))
            continue;
        list_push(&work->rewritten, rewrite_file(build, continuation->syntax));
        fits &= add_file(&build->overlay, continuation->syntax->file, work->rewritten.items[work->rewritten.count - 1]);
    }
    const struct file_text *files = work->texts.items;
    for (size_t i = 0; i < work->texts.count; i++)
        if (!string_equal(project_saved_text(work->context->project, files[i].path), files[i].text))
            fits &= add_file(&build->overlay, files[i].path, files[i].text);
    return work->rewritten.count && fits;
}

static void compile(struct continuation_build *build);

/* A declaration in the middle of a pass may be what can't be rewritten. */
static bool ask_for_less(struct continuation_build *build) {
    bool has_less = false;
    for (size_t i = 0; i < build->continuations.count; i++)
        has_less |= continuation_keep_to_loops(build->continuations.items[i]);
    return has_less;
}

static void on_compiled(void *user, struct compile_result *result) {
    struct continuation_build *build = user;
    build->work->compile = NULL;
    if (result->succeeded) {
        build->object = result->object;
        result->object = NULL;
    } else if (!result->compiler_failed && ask_for_less(build)) {
        compile(build);
        return;
    } else {
        diagnostics_merge(&build->failure, &result->diagnostics);
    }
    finish(build);
}

static void compile(struct continuation_build *build) {
    struct continuation_work *work = build->work;
    if (write_overlay(build))
        work->compile = unit_compile_overlaid(build->unit, &build->overlay, work->order.background, on_compiled, build);
    else
        finish(build);
}

void continuation_build_hurry(struct continuation_build *build) {
    struct continuation_work *work = build->work;
    bool was_background = work->order.background;
    work->order.background = false;
    if (was_background && work->compile) {
        compile_cancel(work->compile);
        compile(build);
    }
}

/* ---- The questions ---- */

/* From the function's first line to its first point, which leaves out the lambdas inside it. */
static struct text_range look_for(const struct continuation_request *request, const char *text) {
    const struct syntax *syntax = request->syntax;
    uint32_t first = syntax->statements[0].span.start, last = first;
    if (request->points.count)
        last = syntax->statements[request->points.items->statement].span.start;
    struct line_map map;
    line_map_init(&map, syntax->text, text);
    struct text_range range = {syntax->file, line_map_nearest(&map, syntax_line(syntax, first)), 0,
                               line_map_nearest(&map, syntax_line(syntax, last)), 0};
    line_map_deinit(&map);
    range.end_line = range.end_line < range.line ? range.line : range.end_line;
    return range;
}

static struct continuation *continuation_for(struct continuation_build *build, struct syntax *syntax) {
    for (size_t i = 0; i < build->continuations.count; i++) {
        struct continuation *known = build->continuations.items[i];
        if (string_equal(known->syntax->file, syntax->file) &&
            known->syntax->head->span.start == syntax->head->span.start)
            return known;
    }
    list_push(&build->continuations, continuation_create(syntax));
    return build->continuations.items[build->continuations.count - 1];
}

static struct question question_for(const struct continuation_build *build,
                                    const struct continuation_request *request) {
    struct question question = texts_question(&build->work->texts, QUESTION_FUNCTION);
    question.range = request->texts == build->texts ? request->range
                                                    : look_for(request, text_of(build->work, request->syntax->file));
    return question;
}

static void take_answer(struct continuation_build *build, struct answer *answer) {
    struct continuation_work *work = build->work;
    const struct continuation_request *request = work->requests.items[work->next_request++];
    const char *file = request->texts == build->texts ? request->range.file : request->syntax->file;
    struct syntax *syntax = answer->problem ? NULL : syntax_create(answer, file, text_of(work, file));
    if (answer->problem)
        diagnostic_add(&build->failure, answer_problem_kind(answer), (struct location){.file = file}, "%s",
                       answer->problem);
    if (!syntax)
        return;
    struct continuation *continuation = continuation_for(build, syntax);
    struct pairing pairing;
    pairing_init(&pairing, request->syntax, continuation->syntax);
    for (size_t i = 0; i < request->points.count; i++)
        continuation_add(continuation, pairing_point(&pairing, request->points.items[i]));
    pairing_deinit(&pairing);
    syntax_release(syntax);
}

static void on_answered(void *build, struct answer *answer);

static void ask_next(struct continuation_build *build) {
    struct continuation_work *work = build->work;
    struct front_end *front_end = work->context->front_end;
    struct command *command = unit_generation_command(build->unit);
    bool is_optimized = command_optimizes(command);
    while (!work->query && !is_optimized && work->next_request < work->requests.count) {
        struct question question = question_for(build, work->requests.items[work->next_request]);
        struct answer *known = front_end_recall(front_end, command, &question);
        if (known)
            take_answer(build, known);
        else
            work->query = front_end_ask(front_end, command, &question, on_answered, build);
    }
    command_release(command);
    if (!work->query)
        compile(build);
}

static void on_answered(void *build, struct answer *answer) {
    ((struct continuation_build *)build)->work->query = NULL;
    take_answer(build, answer);
    ask_next(build);
}

static const char *keep_string(struct continuation_work *work, const char *string) {
    list_push(&work->strings, string_copy(string));
    return work->strings.items[work->strings.count - 1];
}

struct continuation_build *continuation_build_start(const struct reload_context *context,
                                                    const struct continuation_order *order) {
    struct continuation_build *build = memory_alloc(sizeof *build);
    struct continuation_work *work = memory_alloc(sizeof *work);
    *build = (struct continuation_build){.unit = order->unit, .texts = file_texts_hash(order->texts), .work = work};
    work->order = *order;
    work->context = context;
    const struct file_text *files = order->texts->items;
    for (size_t i = 0; i < order->texts->count; i++) {
        struct file_text copy = {keep_string(work, files[i].path), keep_string(work, files[i].text)};
        list_push(&work->texts, copy);
    }
    for (size_t i = 0; i < order->requests->count; i++) {
        const struct continuation_request *request = order->requests->items[i];
        if (text_of(work, request->texts == build->texts ? request->range.file : request->syntax->file))
            list_push(&work->requests, order->requests->items[i]);
    }
    ask_next(build);
    work->has_started = true;
    return build;
}

void continuation_build_destroy(struct continuation_build *build) {
    query_cancel(build->work->query);
    compile_cancel(build->work->compile);
    if (build->object)
        unlink(build->object);
    free(build->object);
    list_deinit(&build->continuations, continuation_release);
    map_clear(&build->work->numbers);
    list_deinit(&build->failure, diagnostic_destroy);
    list_deinit(&build->work->strings, free);
    list_deinit(&build->work->rewritten, free);
    list_clear(&build->work->requests);
    list_clear(&build->work->texts);
    free(build->work);
    free(build);
}

/* ---- The object ---- */

void continuation_build_mend_object(struct continuation_build *build, const char *path, struct buffer *contents) {
    map_clear(&build->work->numbers);
    if (!debug_info_restore_locals(path, contents, &build->work->numbers))
        map_clear(&build->work->numbers);
}

/* A function's code begins at its head, and that of a lambda inside it further on. */
static bool is_text_of(const struct syntax *syntax, struct text_range code) {
    return string_equal(code.file, syntax->file) && code.line >= syntax_line(syntax, syntax->head->span.start) &&
           code.line <= syntax_range(syntax).line && code.end_line <= syntax_range(syntax).end_line;
}

struct continuation *continuation_build_compiled(const struct continuation_build *build,
                                                 const struct definition *fresh) {
    uint64_t number = build && fresh->has_die && fresh->kind == DEFINITION_FUNCTION
                          ? map_get(&build->work->numbers, dwarf_dieoffset((Dwarf_Die *)&fresh->die))
                          : 0;
    /* Of an inline function, the linker may have kept another unit's copy. */
    const struct symbol *loaded = number && fresh->image ? image_symbol_at(fresh->image, fresh->address) : NULL;
    return loaded && loaded->size == fresh->size ? build->continuations.items[number - 1] : NULL;
}

struct new_continuation continuation_build_find(const struct continuation_build *build,
                                                const struct definition *fresh) {
    struct new_continuation found = {.continuation = continuation_build_compiled(build, fresh)};
    found.is_compiled = found.continuation != NULL;
    for (size_t i = 0; build && !found.continuation && i < build->continuations.count; i++)
        if (is_text_of(build->continuations.items[i]->syntax, site_range(fresh)))
            found.continuation = build->continuations.items[i];
    for (size_t i = 0; build && !found.error && i < build->failure.count; i++)
        if (build->failure.items[i]->severity == SEVERITY_ERROR)
            found.error = build->failure.items[i];
    return found;
}
