#include "reload/steps/inquiry.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "patch/frames/sites.h"

#include <stdlib.h>
#include <string.h>

struct inquiry {
    const struct reload_context *context;
    struct reload_inputs *inputs;
    void (*answered)(void *user);
    void *user;

    /* One question is asked at a time. The front end remembers good answers; this keeps the last, which may be bad. */
    struct query *query;
    uint64_t question; /* a hash */
    struct answer *answer;
};

struct inquiry *inquiry_create(const struct reload_context *context, struct reload_inputs *inputs,
                               void (*answered)(void *user), void *user) {
    return memory_copy(&(struct inquiry){context, inputs, answered, .user = user}, sizeof(struct inquiry));
}

void inquiry_destroy(struct inquiry *inquiry) {
    if (!inquiry)
        return;
    query_cancel(inquiry->query);
    answer_release(inquiry->answer);
    free(inquiry);
}

/* ---- The front end ---- */

static void on_answered(void *user, struct answer *answer) {
    struct inquiry *inquiry = user;
    inquiry->query = NULL;
    inquiry->answer = answer_retain(answer);
    inquiry->answered(inquiry->user);
}

/* Null while the answer is awaited. It lasts until the next question or the next turn of the loop. */
static struct answer *ask(struct inquiry *inquiry, const struct definition *function, enum question_kind kind,
                          const struct file_text_list *texts) {
    struct front_end *front_end = inquiry->context->front_end;
    struct command *command = unit_generation_command(function->version->unit->source);
    struct question question = texts_question(texts, kind);
    question.range = site_range(function);
    uint64_t parts[] = {file_texts_hash(texts), kind, (uint64_t)question.range.line};
    uint64_t hash = memory_hash(0, parts, sizeof parts);
    struct answer *answer = front_end_recall(front_end, command, &question);
    if (!answer && inquiry->answer && inquiry->question == hash) {
        answer = inquiry->answer;
    } else if (!answer && !inquiry->query) {
        answer_release(inquiry->answer);
        inquiry->answer = NULL;
        inquiry->question = hash;
        inquiry->query = front_end_ask(front_end, command, &question, on_answered, inquiry);
    }
    command_release(command);
    return answer;
}

/* Asks about a live function. Sets *is_known to false, and asks nothing, if the text of its code is not known. While
 * the unit's headers are still being found, that text is awaited too. */
static struct answer *ask_about_live(struct inquiry *inquiry, const struct definition *function,
                                     enum question_kind kind, bool *is_known) {
    struct project *project = inquiry->context->project;
    const struct unit *unit = function->version->unit->source;
    unsigned generation = function->version->generation;
    const char *file = site_range(function).file;
    struct file_text_list texts = {0};
    /* The headers of a unit that has not been scanned yet are as on disk, unless the unit is pending. */
    *is_known = (unit_generation_texts(unit, generation, &texts) || (!generation && !unit_is_pending(unit))) && file &&
                project_text(project, file, generation);
    struct answer *answer = *is_known ? ask(inquiry, function, kind, &texts) : NULL;
    if (!*is_known && project_is_scanning(project)) {
        project_await_scan(project);
        *is_known = true;
    }
    list_clear(&texts);
    return answer;
}

/* Returns false while the answer is awaited. */
static bool learn(struct inquiry *inquiry, const struct definition *function, enum question_kind kind,
                  struct facts *facts) {
    bool is_known;
    struct answer *answer = ask_about_live(inquiry, function, kind, &is_known);
    if (answer && answer->problem) {
        facts->problem = answer_retain(answer);
    } else if (kind == QUESTION_DESTRUCTORS && (answer || !is_known)) {
        facts->destructors = answer ? answer_retain(answer) : answer_create();
    } else if (answer) {
        const char *file = location_of_address(function->image, function->address).file;
        facts->syntax =
            syntax_create(answer, file, project_text(inquiry->context->project, file, function->version->generation));
    }
    return answer || !is_known;
}

/* ---- The sources ---- */

static bool owns(void *user, const char *file) {
    const struct inquiry *inquiry = user;
    return project_owns(inquiry->context->project, file);
}

/* The model keeps the facts. A problem is not kept, since the user may have removed its cause. */
static const struct facts *find_facts(void *user, const struct definition *function, bool with_destructors) {
    struct inquiry *inquiry = user;
    struct model *model = inquiry->context->model;
    struct facts *facts = map_get(&model->facts, (uintptr_t)function);
    if (!facts) {
        const struct continuation *continuation = model_continuation(model, function);
        map_put(&model->facts, (uintptr_t)function, facts = memory_alloc(sizeof *facts));
        facts->syntax = continuation ? syntax_retain(continuation->syntax) : NULL;
    }
    answer_release(facts->problem);
    facts->problem = NULL;
    if (!facts->syntax && !learn(inquiry, function, QUESTION_FUNCTION, facts))
        return NULL;
    bool lacks_destructors = facts->syntax && with_destructors && !facts->destructors;
    return !lacks_destructors || learn(inquiry, function, QUESTION_DESTRUCTORS, facts) ? facts : NULL;
}

static enum comparison compare_surroundings(void *user, const struct definition *live, const struct definition *fresh) {
    struct inquiry *inquiry = user;
    bool is_known;
    const struct answer *before = ask_about_live(inquiry, live, QUESTION_SURROUNDINGS, &is_known);
    uint64_t fingerprint = before ? before->surroundings : 0;
    if (!fingerprint)
        return before || !is_known ? COMPARISON_DIFFERENT : COMPARISON_AWAITED;
    struct file_text_list texts = {0};
    object_file_texts(reload_inputs_find(inquiry->inputs, fresh->version->unit->source), &texts);
    const struct answer *after = ask(inquiry, fresh, QUESTION_SURROUNDINGS, &texts);
    list_clear(&texts);
    return !after ? COMPARISON_AWAITED : after->surroundings == fingerprint ? COMPARISON_SAME : COMPARISON_DIFFERENT;
}

static struct new_continuation find_continuation(void *user, const struct definition *fresh) {
    const struct inquiry *inquiry = user;
    return continuation_build_find(reload_inputs_continuations(inquiry->inputs, fresh->version->unit->source), fresh);
}

static bool request_points(void *user, const struct definition *live, struct syntax *syntax,
                           const struct point_list *points, const struct definition *fresh) {
    const struct inquiry *inquiry = user;
    const struct object_file *object = reload_inputs_find(inquiry->inputs, live->version->unit->source);
    return object && continuations_request(inquiry->context->continuations, live, syntax, points, fresh, object);
}

static uint64_t find_safe_point_site(void *user, int thread) {
    const struct reload_hooks *hooks = &((const struct inquiry *)user)->context->hooks;
    return hooks->safe_point_site(hooks->user, thread);
}

struct call_sources inquiry_sources(struct inquiry *inquiry) {
    return (struct call_sources){inquiry,           owns,           find_facts,          compare_surroundings,
                                 find_continuation, request_points, find_safe_point_site};
}
