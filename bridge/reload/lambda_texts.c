/* Gets a plan what the front end knows of lambdas. A plan can't wait, so it notes what it lacks; the reload asks for
 * all of that, and then plans again. Two things ask earlier, so that the front end mostly remembers the answers by
 * then: a draft's rehearsal, and a save that edits the line of a running lambda, while it is being compiled. */
#include "reload/reload.h"

#include "base/memory.h"
#include "build/units/texts.h"
#include "patch/code/lambdas.h"

#include <stdlib.h>

/* The lambdas of one text of a file. Any unit that includes that text can tell them, so only the first is read. */
struct lambda_texts {
    struct reload *reload;
    char *file;
    unsigned generation;
    struct command *command;
    const struct unit *unit;
    struct query *query;
    struct answer *answer; /* null until it has come */
};

void lambda_texts_destroy(struct lambda_texts *self) {
    query_cancel(self->query);
    answer_release(self->answer);
    command_release(self->command);
    free(self->file);
    free(self);
}

/* These are the user's own texts, not the marking's overlays: what Graft inserts must not count as an edit. */
static struct question make_question(const struct lambda_texts *texts, struct file_text_list *files) {
    const struct reload *reload = texts->reload;
    for (size_t i = 0; texts->generation == reload->plan->generation && i < reload->objects.count; i++)
        if (reload->objects.items[i]->unit == texts->unit)
            object_file_texts(reload->objects.items[i], files);
    if (!files->count)
        unit_generation_texts(texts->unit, texts->generation, files);
    return texts_question(files, QUESTION_LAMBDAS);
}

static struct lambda_texts *find_texts(const struct reload *reload, const char *file, unsigned generation) {
    const struct plan_texts *reader = &reload->plan->texts;
    const char *text = reader->read(reader->user, file, generation);
    for (size_t i = 0; i < reload->marking.lambdas.count; i++) {
        struct lambda_texts *texts = reload->marking.lambdas.items[i];
        if (string_equal(texts->file, file) && reader->read(reader->user, file, texts->generation) == text)
            return texts;
    }
    return NULL;
}

const struct answer *marking_lambdas(void *user, const struct live_unit *unit, const char *file, unsigned generation) {
    struct reload *reload = user;
    struct lambda_texts *texts = find_texts(reload, file, generation);
    if (texts || !unit->source)
        return texts ? texts->answer : NULL;
    texts = memory_alloc(sizeof *texts);
    *texts = (struct lambda_texts){reload, string_copy(file), generation, unit_generation_command(unit->source),
                                   .unit = unit->source};
    list_push(&reload->marking.lambdas, texts);
    struct file_text_list files = {0};
    struct question question = make_question(texts, &files);
    struct answer *known = front_end_recall(reload->session->front_end, texts->command, &question);
    list_clear(&files);
    return texts->answer = known ? answer_retain(known) : NULL;
}

static bool lacks_answers(const struct reload *reload) {
    for (size_t i = 0; i < reload->marking.lambdas.count; i++)
        if (!reload->marking.lambdas.items[i]->answer)
            return true;
    return false;
}

static void on_answered(void *user, struct answer *answer) {
    struct lambda_texts *texts = user;
    texts->query = NULL;
    texts->answer = answer_retain(answer);
    if (lacks_answers(texts->reload))
        return;
    reload_end_stage(texts->reload, STAGE_COMPILE);
    reload_start(texts->reload);
}

/* The front end remembers it. */
static void on_answered_early(void *user, struct answer *answer) {
    (void)answer;
    session_status_changed(user);
}

/* The rehearsal that asked has ended without linking, and would not be tried again. */
static void on_answered_for_draft(void *user, struct answer *answer) {
    struct session *session = user;
    if (!answer->problem && !session->reload && !front_end_is_busy(session->front_end)) {
        rehearsals_deinit(session);
        rehearsals_advance(session);
    }
    session_status_changed(session);
}

static void ask(struct lambda_texts *texts) {
    struct session *session = texts->reload->session;
    struct file_text_list files = {0};
    struct question question = make_question(texts, &files);
    if (texts->reload->hooks.bound)
        front_end_ask(session->front_end, texts->command, &question, on_answered_for_draft, session);
    else
        texts->query = front_end_ask(session->front_end, texts->command, &question, on_answered, texts);
    list_clear(&files);
}

/* Among a unit's warnings, the only error is a problem of the front end. */
static bool refuse_unread(struct reload *reload) {
    for (size_t i = 0; i < reload->plan->units.count; i++) {
        struct planned_unit *unit = reload->plan->units.items[i];
        for (size_t j = 0; j < unit->warnings.count; j++) {
            if (unit->warnings.items[j]->severity != SEVERITY_ERROR)
                continue;
            unit->blamed = true;
            diagnostics_merge(&reload->diagnostics,
                              &(struct diagnostic_list){.items = unit->warnings.items + j, .count = 1});
            reload->hooks.finished(reload->hooks.user, EVENT_REFUSED);
            return true;
        }
    }
    return false;
}

bool lambda_texts_settle(struct reload *reload) {
    if (!lacks_answers(reload))
        return !refuse_unread(reload);
    for (size_t i = 0; i < reload->marking.lambdas.count; i++) {
        struct lambda_texts *texts = reload->marking.lambdas.items[i];
        if (!texts->answer && !texts->query)
            ask(texts);
    }
    if (!reload_ends_as_rehearsal(reload))
        reload_end_stage(reload, STAGE_BIND);
    return false;
}

static const char *read_running_text(void *project, const char *file, unsigned generation) {
    return project_owns(project, file) ? project_text(project, file, generation) : NULL;
}

static void ask_early(struct session *session, const struct unit *unit, struct file_text_list *files) {
    struct command *command = unit_generation_command(unit);
    struct question question = texts_question(files, QUESTION_LAMBDAS);
    front_end_ask(session->front_end, command, &question, on_answered_early, session);
    command_release(command);
    list_clear(files);
}

static bool edits_lambda(struct session *session, struct live_unit *unit, const char *file) {
    struct plan *plan =
        plan_create(session->program, (struct plan_texts){.read = read_running_text, .user = session->project});
    const char *text = project_saved_text(session->project, file);
    bool edits = text && lambdas_are_in_edit(plan, unit, file, text);
    plan_destroy(plan);
    return edits;
}

void lambda_texts_expect(struct session *session, const struct string_list *files) {
    for (size_t i = 0; session->ready && !session->reload && i < files->count; i++) {
        const struct unit *unit = project_unit_holding(session->project, files->items[i]);
        const struct tracked_unit *tracked = unit && unit_is_cxx(unit) ? unit->user : NULL;
        if (!tracked || !tracked->live || !edits_lambda(session, tracked->live, files->items[i]))
            continue;
        struct file_text_list texts = {0};
        unit_running_texts(unit, &texts);
        ask_early(session, unit, &texts);
        unit_saved_texts(unit, &texts);
        ask_early(session, unit, &texts);
    }
}
