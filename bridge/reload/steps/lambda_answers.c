#include "reload/steps/lambda_answers.h"

#include "base/memory.h"
#include "patch/code/lambdas/lambdas.h"

#include <stdlib.h>

/* The lambdas of one text of a file. Any unit that includes that text can tell them, so only the first is asked. */
struct file_lambdas {
    struct lambda_answers *owner;
    char *file;
    unsigned generation;
    const struct unit *unit;
    struct query *query;
    struct answer *answer; /* null until it has come */
};
DEFINE_LIST(file_lambdas_list, struct file_lambdas *);

struct lambda_answers {
    const struct reload_context *context;
    const struct object_file_list *objects;
    struct file_lambdas_list files;
    void (*done)(void *user);
    void *user;
};

struct lambda_answers *lambda_answers_create(const struct reload_context *context,
                                             const struct object_file_list *objects) {
    return memory_copy(&(struct lambda_answers){context, .objects = objects}, sizeof(struct lambda_answers));
}

static void file_lambdas_destroy(struct file_lambdas *lambdas) {
    query_cancel(lambdas->query);
    answer_release(lambdas->answer);
    free(lambdas->file);
    free(lambdas);
}

void lambda_answers_destroy(struct lambda_answers *answers) {
    list_deinit(&answers->files, file_lambdas_destroy);
    free(answers);
}

/* ---- For the plan ---- */

static bool is_new(const struct lambda_answers *answers, unsigned generation) {
    return generation > answers->context->model->program->generation;
}

static const char *read_running_text(void *project, const char *file, unsigned generation) {
    return project_owns(project, file) ? project_text(project, file, generation) : NULL;
}

static const char *read_text(void *user, const char *file, unsigned generation) {
    const struct lambda_answers *answers = user;
    const char *text = NULL;
    if (!project_owns(answers->context->project, file))
        return NULL;
    for (size_t i = 0; is_new(answers, generation) && i < answers->objects->count && !text; i++)
        text = object_file_text(answers->objects->items[i], file);
    return text ? text : project_text(answers->context->project, file, generation);
}

/* These are the user's own texts, not rewritten ones: what Graft inserts must not count as an edit. */
static void list_texts(const struct file_lambdas *lambdas, struct file_text_list *texts) {
    const struct object_file_list *objects = lambdas->owner->objects;
    for (size_t i = 0; is_new(lambdas->owner, lambdas->generation) && i < objects->count; i++)
        if (objects->items[i]->unit == lambdas->unit)
            object_file_texts(objects->items[i], texts);
    if (!texts->count)
        unit_generation_texts(lambdas->unit, lambdas->generation, texts);
}

static struct answer *recall(const struct file_lambdas *lambdas) {
    struct file_text_list texts = {0};
    list_texts(lambdas, &texts);
    struct command *command = unit_generation_command(lambdas->unit);
    struct question question = texts_question(&texts, QUESTION_LAMBDAS);
    struct answer *known = front_end_recall(lambdas->owner->context->front_end, command, &question);
    command_release(command);
    list_clear(&texts);
    return known ? answer_retain(known) : NULL;
}

static const struct answer *find_answer(void *user, const struct live_unit *unit, const char *file,
                                        unsigned generation) {
    struct lambda_answers *answers = user;
    const char *text = read_text(answers, file, generation);
    for (size_t i = 0; i < answers->files.count; i++) {
        const struct file_lambdas *known = answers->files.items[i];
        if (string_equal(known->file, file) && read_text(answers, file, known->generation) == text)
            return known->answer;
    }
    if (!unit->source)
        return NULL;
    struct file_lambdas lambdas = {answers, string_copy(file), generation, .unit = unit->source};
    lambdas.answer = recall(&lambdas);
    list_push(&answers->files, memory_copy(&lambdas, sizeof lambdas));
    return lambdas.answer;
}

struct plan_texts lambda_answers_texts(struct lambda_answers *answers) {
    return (struct plan_texts){read_text, answers, find_answer};
}

/* ---- Questions ---- */

/* Leaves `texts` empty. */
static struct query *ask(const struct reload_context *context, const struct unit *unit, struct file_text_list *texts,
                         void (*done)(void *user, struct answer *answer), void *user) {
    struct command *command = unit_generation_command(unit);
    struct question question = texts_question(texts, QUESTION_LAMBDAS);
    struct query *query = front_end_ask(context->front_end, command, &question, done, user);
    command_release(command);
    list_clear(texts);
    return query;
}

static struct query *ask_about(const struct file_lambdas *lambdas, void (*done)(void *user, struct answer *answer),
                               void *user) {
    struct file_text_list texts = {0};
    list_texts(lambdas, &texts);
    return ask(lambdas->owner->context, lambdas->unit, &texts, done, user);
}

static void on_answered(void *user, struct answer *answer) {
    struct file_lambdas *lambdas = user;
    const struct lambda_answers *answers = lambdas->owner;
    lambdas->query = NULL;
    lambdas->answer = answer_retain(answer);
    for (size_t i = 0; i < answers->files.count; i++)
        if (!answers->files.items[i]->answer)
            return;
    answers->done(answers->user);
}

void lambda_answers_ask(struct lambda_answers *answers, void (*done)(void *user), void *user) {
    answers->done = done;
    answers->user = user;
    for (size_t i = 0; i < answers->files.count; i++)
        if (!answers->files.items[i]->answer)
            answers->files.items[i]->query = ask_about(answers->files.items[i], on_answered, answers->files.items[i]);
}

void lambda_answers_ask_ahead(struct lambda_answers *answers, void (*done)(void *user, struct answer *answer),
                              void *user) {
    for (size_t i = 0; i < answers->files.count; i++)
        if (!answers->files.items[i]->answer)
            ask_about(answers->files.items[i], done, user);
}

/* The status says whether the front end is busy. */
static void on_answered_early(void *events, struct answer *answer) {
    (void)answer;
    events_status_changed(events);
}

static bool edits_lambda(const struct reload_context *context, struct live_unit *unit, const char *file) {
    struct plan *plan =
        plan_create(context->model->program, (struct plan_texts){.read = read_running_text, .user = context->project});
    const char *text = project_saved_text(context->project, file);
    bool edits = text && lambdas_are_in_edit(plan, unit, file, text);
    plan_destroy(plan);
    return edits;
}

void lambda_answers_expect(const struct reload_context *context, const struct string_list *files) {
    for (size_t i = 0; i < files->count; i++) {
        const struct unit *unit = project_unit_holding(context->project, files->items[i]);
        const struct unit_status *status = unit && unit_is_cxx(unit) ? unit_status_of(unit) : NULL;
        if (!status || !status->live || !edits_lambda(context, status->live, files->items[i]))
            continue;
        struct file_text_list texts = {0};
        unit_running_texts(unit, &texts);
        ask(context, unit, &texts, on_answered_early, context->events);
        unit_saved_texts(unit, &texts);
        ask(context, unit, &texts, on_answered_early, context->events);
    }
}
