#include "reload/steps/rewrites.h"

#include "base/memory.h"
#include "build/project/rewritten.h"

#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

struct rewritten_unit {
    struct unit *unit;
    unsigned kinds;
    char *text;   /* preprocessed, with the changes so far */
    char *object; /* null until a changed text has been compiled */
};
DEFINE_MAP(rewritten_unit_by_number, uint64_t, struct rewritten_unit *);

struct rewrites {
    const struct reload_context *context;
    void (*done)(void *user);
    void *user;
    struct rewritten_unit_by_number units;

    /* The one that is under way. */
    struct patch *patch;
    struct rewritten_unit *current;
    struct diagnostic_list *diagnostics;
    struct query *query;
    struct compile *compile;
};

struct rewrites *rewrites_create(const struct reload_context *context, void (*done)(void *user), void *user) {
    return memory_copy(&(struct rewrites){context, done, .user = user}, sizeof(struct rewrites));
}

static void remove_object(struct rewritten_unit *rewritten) {
    if (rewritten->object)
        unlink(rewritten->object);
    free(rewritten->object);
}

static void rewritten_unit_destroy(struct rewritten_unit *rewritten) {
    remove_object(rewritten);
    free(rewritten->text);
    free(rewritten);
}

void rewrites_destroy(struct rewrites *rewrites) {
    compile_cancel(rewrites->compile);
    query_cancel(rewrites->query);
    map_deinit(&rewrites->units, rewritten_unit_destroy);
    free(rewrites);
}

static void blame_unit_if_failed(struct rewrites *rewrites) {
    rewrites->patch->rewrite.unit->caused_error |= diagnostics_have_error(rewrites->diagnostics);
}

static void finish(struct rewrites *rewrites) {
    blame_unit_if_failed(rewrites);
    rewrites->done(rewrites->user);
}

static void on_compiled(void *user, struct compile_result *result) {
    struct rewrites *rewrites = user;
    const char *if_broken = rewrites->patch->rewrite.if_broken;
    rewrites->compile = NULL;
    if (result->succeeded) {
        remove_object(rewrites->current);
        rewrites->current->object = result->object;
        result->object = NULL;
    } else {
        if (if_broken)
            diagnostic_add(rewrites->diagnostics, DIAGNOSTIC_LAYOUT_OF_CLASS,
                           (struct location){.file = rewrites->current->unit->file}, "%s", if_broken);
        diagnostics_merge(rewrites->diagnostics, &result->diagnostics);
    }
    finish(rewrites);
}

/* Returns false if there is nothing to compile. */
static bool change_and_compile(struct rewrites *rewrites, const struct answer *answer) {
    struct rewritten_unit *current = rewrites->current;
    char *text = patch_rewrite(rewrites->patch, current->text, answer, rewrites->diagnostics);
    if (!text)
        return false;
    free(current->text);
    current->text = text;
    rewrites->compile =
        unit_compile_text(current->unit, rewrites->patch->rewrite.keeps_optimization, text, on_compiled, rewrites);
    return true;
}

static void on_answered(void *user, struct answer *answer) {
    struct rewrites *rewrites = user;
    const struct unit_rewrite *rewrite = &rewrites->patch->rewrite;
    rewrites->query = NULL;
    if (answer->problem)
        diagnostic_add(rewrites->diagnostics, answer_problem_kind(answer), rewrite->location,
                       "Graft has to %s, but can't: %s", rewrite->purpose, answer->problem);
    if (answer->problem || !change_and_compile(rewrites, answer))
        finish(rewrites);
}

/* Returns false if there is nothing to wait for. */
static bool use_text(struct rewrites *rewrites) {
    const struct unit_rewrite *rewrite = &rewrites->patch->rewrite;
    if (!rewrite->purpose)
        return change_and_compile(rewrites, NULL);
    struct command *command = unit_generation_command(rewrites->current->unit);
    struct file_text file = {command->file, rewrites->current->text};
    struct question question = {
        .kind = rewrite->question, .reading = rewrite->reading, .texts = &file, .text_count = 1};
    rewrites->query = front_end_ask(rewrites->context->front_end, command, &question, on_answered, rewrites);
    command_release(command);
    return true;
}

static void on_preprocessed(void *user, struct compile_result *result) {
    struct rewrites *rewrites = user;
    rewrites->compile = NULL;
    if (result->succeeded) {
        rewrites->current->text = result->text;
        result->text = NULL;
    } else {
        diagnostics_merge(rewrites->diagnostics, &result->diagnostics);
    }
    if (!result->succeeded || !use_text(rewrites))
        finish(rewrites);
}

bool rewrites_start(struct rewrites *rewrites, struct patch *patch, const struct overlay *overlay,
                    struct diagnostic_list *diagnostics) {
    assert(!rewrites->compile && !rewrites->query);
    struct unit *unit = patch->rewrite.unit->unit->source;
    if (!map_get(&rewrites->units, (uintptr_t)unit))
        map_put(&rewrites->units, (uintptr_t)unit,
                memory_copy(&(struct rewritten_unit){.unit = unit}, sizeof(struct rewritten_unit)));
    rewrites->patch = patch;
    rewrites->diagnostics = diagnostics;
    rewrites->current = map_get(&rewrites->units, (uintptr_t)unit);
    rewrites->current->kinds |= patch->rewrite.kind;
    if (!rewrites->current->text)
        rewrites->compile =
            unit_preprocess(unit, patch->rewrite.keeps_optimization, overlay, on_preprocessed, rewrites);
    else if (!use_text(rewrites))
        blame_unit_if_failed(rewrites);
    return rewrites->compile || rewrites->query;
}

const char *rewrites_object(const struct rewrites *rewrites, const struct unit *unit) {
    const struct rewritten_unit *rewritten = map_get(&rewrites->units, (uintptr_t)unit);
    return rewritten ? rewritten->object : NULL;
}

unsigned rewrites_done(const struct rewrites *rewrites, const struct unit *unit) {
    const struct rewritten_unit *rewritten = map_get(&rewrites->units, (uintptr_t)unit);
    return rewritten ? rewritten->kinds : 0;
}
