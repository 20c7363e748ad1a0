#include "reload/facts.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "build/units/texts.h"
#include "patch/frames/sites.h"
#include "reload/continuations.h"

#include <stdlib.h>

void inquiry_deinit(struct inquiry *inquiry) {
    query_cancel(inquiry->query);
    answer_release(inquiry->answer);
    inquiry->query = NULL;
    inquiry->answer = NULL;
}

static void on_answered(void *user, struct answer *answer) {
    struct inquiry *inquiry = user;
    inquiry->query = NULL;
    inquiry->answer = answer_retain(answer);
    inquiry->done(inquiry->user);
}

/* The front end remembers good answers, and this the last one, which may have a problem. */
struct answer *inquiry_ask(struct inquiry *inquiry, struct unit *unit, const struct question *question) {
    struct command *command = unit_generation_command(unit);
    struct answer *answer = front_end_recall(inquiry->session->front_end, command, question);
    struct file_text_list texts = {(struct file_text *)question->texts, question->text_count, 0};
    uint64_t asked[] = {rewriting_hash_texts(&texts), question->kind, (uint64_t)question->range.line};
    if (!answer && inquiry->answer && inquiry->asked == memory_hash(0, asked, sizeof asked)) {
        answer = inquiry->answer;
    } else if (!answer && !inquiry->query) {
        inquiry_deinit(inquiry);
        inquiry->asked = memory_hash(0, asked, sizeof asked);
        inquiry->query = front_end_ask(inquiry->session->front_end, command, question, on_answered, inquiry);
    }
    command_release(command);
    return answer;
}

struct answer *inquiry_ask_about(struct inquiry *inquiry, const struct definition *function, enum question_kind kind,
                                 bool *is_known) {
    struct unit *unit = function->version->unit->source;
    struct file_text_list texts = {0};
    *is_known = unit_generation_texts(unit, function->version->generation, &texts) ||
                (!function->version->generation && !unit_is_pending(unit)); /* not scanned yet */
    struct question question = texts_question(&texts, kind);
    question.range = site_range(function);
    *is_known &= question.range.file &&
                 project_text(inquiry->session->project, question.range.file, function->version->generation);
    struct answer *answer = *is_known ? inquiry_ask(inquiry, unit, &question) : NULL;
    list_clear(&texts);
    return answer;
}

void facts_destroy(struct facts *self) {
    syntax_release(self->syntax);
    answer_release(self->destructors);
    answer_release(self->problem);
    free(self);
}

/* Returns false while the answer is awaited. */
static bool learn(struct inquiry *inquiry, const struct definition *function, enum question_kind kind,
                  struct facts *facts) {
    bool is_known;
    struct answer *answer = inquiry_ask_about(inquiry, function, kind, &is_known);
    if (answer && answer->problem) {
        facts->problem = answer_retain(answer);
    } else if (kind == QUESTION_DESTRUCTORS && (answer || !is_known)) {
        facts->destructors = answer ? answer_retain(answer) : answer_create();
    } else if (answer) {
        const char *file = location_of_address(function->image, function->address).file;
        facts->syntax =
            syntax_create(answer, file, project_text(inquiry->session->project, file, function->version->generation));
    }
    return answer || !is_known;
}

struct facts *facts_of(struct inquiry *inquiry, const struct definition *function, bool with_destructors) {
    struct session *session = inquiry->session;
    struct facts *facts = map_get(&session->facts, (uintptr_t)function);
    const struct continuation *continuation = continuations_find(session->continuations, function);
    if (!facts) {
        map_put(&session->facts, (uintptr_t)function, facts = memory_alloc(sizeof *facts));
        facts->syntax = continuation ? syntax_retain(continuation->syntax) : NULL;
    }
    answer_release(facts->problem);
    facts->problem = NULL;
    if (!facts->syntax && !learn(inquiry, function, QUESTION_FUNCTION, facts))
        return NULL;
    if (facts->syntax && with_destructors && !facts->destructors &&
        !learn(inquiry, function, QUESTION_DESTRUCTORS, facts))
        return NULL;
    return facts;
}
