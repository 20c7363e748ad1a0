/* For each wish, the front end is asked about the function in the new text, and the wish's points are carried over to
 * that. Then the files are rewritten, and compiled through an overlay. */
#include "reload/rewriting.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/memory.h"
#include "build/project/rewritten.h"
#include "build/units/texts.h"
#include "patch/frames/pairing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct rewriting_work {
    struct rewriting_request request;
    struct file_text_list texts;
    struct string_list strings, rewritten; /* owned: what `texts` and the overlay point at */
    struct wish_list wishes;
    size_t next_wish;
    struct query *query;
    struct compile *compile;
    bool has_started;
};

uint64_t rewriting_hash_texts(const struct file_text_list *texts) {
    uint64_t hash = 0;
    const struct file_text *files = texts->items;
    for (size_t i = 0; i < texts->count; i++)
        hash =
            memory_hash(memory_hash(hash, files[i].path, strlen(files[i].path)), files[i].text, strlen(files[i].text));
    return hash;
}

static const char *text_of(const struct rewriting_work *work, const char *path) {
    const struct file_text *files = work->texts.items;
    for (size_t i = 0; i < work->texts.count; i++)
        if (string_equal(files[i].path, path))
            return files[i].text;
    return NULL;
}

static void finish(struct rewriting *rewriting) {
    rewriting->is_done = true;
    if (rewriting->work->has_started)
        rewriting->work->request.done(rewriting->work->request.user);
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

static char *rewrite_file(const struct rewriting *rewriting, const struct syntax *syntax) {
    char *header = path_in_installation("include/graft_resume.h");
    struct edits edits = {0};
    for (size_t i = 0; i < rewriting->continuations.count; i++) {
        const struct continuation *continuation = rewriting->continuations.items[i];
        if (continuation->points.count && string_equal(continuation->syntax->file, syntax->file))
            continuation_write(continuation, header, i, &edits);
    }
    free(header);
    return edits_apply(&edits, syntax);
}

/* Returns false if there is nothing to compile. */
static bool write_overlay(struct rewriting *rewriting) {
    struct rewriting_work *work = rewriting->work;
    bool fits = true;
    rewriting->overlay.count = 0;
    list_deinit(&work->rewritten, free);
    for (size_t i = 0; i < rewriting->continuations.count; i++) {
        const struct continuation *continuation = rewriting->continuations.items[i];
        if (!continuation->points.count || overlay_text(&rewriting->overlay, continuation->syntax->file))
            continue;
        list_push(&work->rewritten, rewrite_file(rewriting, continuation->syntax));
        fits &=
            add_file(&rewriting->overlay, continuation->syntax->file, work->rewritten.items[work->rewritten.count - 1]);
    }
    const struct file_text *files = work->texts.items;
    for (size_t i = 0; i < work->texts.count; i++)
        if (!string_equal(project_saved_text(work->request.session->project, files[i].path), files[i].text))
            fits &= add_file(&rewriting->overlay, files[i].path, files[i].text);
    return work->rewritten.count && fits;
}

static void compile(struct rewriting *rewriting);

/* A declaration in the middle of a pass may be what can't be rewritten. */
static bool ask_for_less(struct rewriting *rewriting) {
    bool has_less = false;
    for (size_t i = 0; i < rewriting->continuations.count; i++)
        has_less |= continuation_keep_to_loops(rewriting->continuations.items[i]);
    return has_less;
}

static void on_compiled(void *user, struct compile_result *result) {
    struct rewriting *rewriting = user;
    rewriting->work->compile = NULL;
    if (result->succeeded) {
        rewriting->object = result->object;
        result->object = NULL;
    } else if (!result->compiler_failed && ask_for_less(rewriting)) {
        compile(rewriting);
        return;
    } else {
        diagnostics_merge(&rewriting->failure, &result->diagnostics);
    }
    finish(rewriting);
}

static void compile(struct rewriting *rewriting) {
    struct rewriting_work *work = rewriting->work;
    if (write_overlay(rewriting))
        work->compile = unit_compile_overlaid(rewriting->unit, &rewriting->overlay, work->request.background,
                                              on_compiled, rewriting);
    else
        finish(rewriting);
}

void rewriting_hurry(struct rewriting *rewriting) {
    struct rewriting_work *work = rewriting->work;
    bool was_background = work->request.background;
    work->request.background = false;
    if (was_background && work->compile) {
        compile_cancel(work->compile);
        compile(rewriting);
    }
}

/* ---- The questions ---- */

/* From the function's first line to its first point, which leaves out the lambdas inside it. */
static struct text_range look_for(const struct wish *wish, const char *text) {
    const struct syntax *syntax = wish->syntax;
    uint32_t first = syntax->statements[0].span.start, last = first;
    if (wish->points.count)
        last = syntax->statements[wish->points.items->statement].span.start;
    struct line_map map;
    line_map_init(&map, syntax->text, text);
    struct text_range range = {syntax->file, line_map_nearest(&map, syntax_line(syntax, first)), 0,
                               line_map_nearest(&map, syntax_line(syntax, last)), 0};
    line_map_deinit(&map);
    range.end_line = range.end_line < range.line ? range.line : range.end_line;
    return range;
}

static struct continuation *continuation_for(struct rewriting *rewriting, struct syntax *syntax) {
    for (size_t i = 0; i < rewriting->continuations.count; i++) {
        struct continuation *known = rewriting->continuations.items[i];
        if (string_equal(known->syntax->file, syntax->file) &&
            known->syntax->head->span.start == syntax->head->span.start)
            return known;
    }
    list_push(&rewriting->continuations, continuation_create(syntax));
    return rewriting->continuations.items[rewriting->continuations.count - 1];
}

static struct question question_for(const struct rewriting *rewriting, const struct wish *wish) {
    struct question question = texts_question(&rewriting->work->texts, QUESTION_FUNCTION);
    question.range =
        wish->texts == rewriting->texts ? wish->range : look_for(wish, text_of(rewriting->work, wish->syntax->file));
    return question;
}

static void take_answer(struct rewriting *rewriting, struct answer *answer) {
    struct rewriting_work *work = rewriting->work;
    const struct wish *wish = work->wishes.items[work->next_wish++];
    const char *file = wish->texts == rewriting->texts ? wish->range.file : wish->syntax->file;
    struct syntax *syntax = answer->problem ? NULL : syntax_create(answer, file, text_of(work, file));
    if (answer->problem)
        diagnostic_add(&rewriting->failure, front_end_problem_kind(answer), (struct location){.file = file}, "%s",
                       answer->problem);
    if (!syntax)
        return;
    struct continuation *continuation = continuation_for(rewriting, syntax);
    struct pairing pairing;
    pairing_init(&pairing, wish->syntax, continuation->syntax);
    for (size_t i = 0; i < wish->points.count; i++)
        continuation_add(continuation, pairing_point(&pairing, wish->points.items[i]));
    pairing_deinit(&pairing);
    syntax_release(syntax);
}

static void on_answered(void *rewriting, struct answer *answer);

static void ask_next(struct rewriting *rewriting) {
    struct rewriting_work *work = rewriting->work;
    struct front_end *front_end = work->request.session->front_end;
    struct command *command = unit_generation_command(rewriting->unit);
    bool is_optimized = command_optimizes(command);
    while (!work->query && !is_optimized && work->next_wish < work->wishes.count) {
        struct question question = question_for(rewriting, work->wishes.items[work->next_wish]);
        struct answer *known = front_end_recall(front_end, command, &question);
        if (known)
            take_answer(rewriting, known);
        else
            work->query = front_end_ask(front_end, command, &question, on_answered, rewriting);
    }
    command_release(command);
    if (!work->query)
        compile(rewriting);
}

static void on_answered(void *rewriting, struct answer *answer) {
    ((struct rewriting *)rewriting)->work->query = NULL;
    take_answer(rewriting, answer);
    ask_next(rewriting);
}

static const char *keep_string(struct rewriting_work *work, const char *string) {
    list_push(&work->strings, string_copy(string));
    return work->strings.items[work->strings.count - 1];
}

struct rewriting *rewriting_start(const struct rewriting_request *request) {
    struct rewriting *rewriting = memory_alloc(sizeof *rewriting);
    struct rewriting_work *work = memory_alloc(sizeof *work);
    *rewriting = (struct rewriting){.unit = request->unit, .texts = rewriting_hash_texts(request->texts), .work = work};
    work->request = *request;
    const struct file_text *files = request->texts->items;
    for (size_t i = 0; i < request->texts->count; i++) {
        struct file_text copy = {keep_string(work, files[i].path), keep_string(work, files[i].text)};
        list_push(&work->texts, copy);
    }
    for (size_t i = 0; i < request->wishes->count; i++) {
        const struct wish *wish = request->wishes->items[i];
        if (text_of(work, wish->texts == rewriting->texts ? wish->range.file : wish->syntax->file))
            list_push(&work->wishes, request->wishes->items[i]);
    }
    ask_next(rewriting);
    work->has_started = true;
    return rewriting;
}

void rewriting_destroy(struct rewriting *self) {
    query_cancel(self->work->query);
    compile_cancel(self->work->compile);
    if (self->object)
        unlink(self->object);
    free(self->object);
    list_deinit(&self->continuations, continuation_release);
    map_clear(&self->numbers);
    list_deinit(&self->failure, diagnostic_destroy);
    list_deinit(&self->work->strings, free);
    list_deinit(&self->work->rewritten, free);
    list_clear(&self->work->wishes);
    list_clear(&self->work->texts);
    free(self->work);
    free(self);
}
