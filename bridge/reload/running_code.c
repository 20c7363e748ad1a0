/* A reload's code is the plan's, where a function becomes a continuation once that has been wished for. An undo's is
 * that of an earlier generation, which has a continuation already, or else is the code that the call began with. */
#include "reload/running_state.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/program/program.h"
#include "patch/code/planned_unit.h"
#include "reload/continuations.h"
#include "reload/reload.h"

#include <stdlib.h>

static bool is_affected_by_layout(struct running *running, const struct subject *subject) {
    struct migration *migration = running->options.reload->migration;
    struct diagnostic_list unused = {0};
    bool is_affected = migration && migration_concerns_data(migration, subject->call->frame, &unused);
    list_deinit(&unused, diagnostic_destroy);
    return is_affected;
}

/* A library's templates are left as they are. */
static bool is_users(const struct running *running, const struct definition *function) {
    const char *file = location_of_address(function->image, function->address).file;
    return file && project_owns(running->options.session->project, file);
}

static bool is_edited_by_reload(struct running *running, struct subject *subject) {
    struct reload *reload = running->options.reload;
    subject->unit = plan_find(reload->plan, subject->function->version->unit);
    if (!subject->unit || !is_users(running, subject->function))
        return false;
    const struct match *match = planned_unit_find(subject->unit, subject->function);
    subject->destination.function = match ? match->fresh : NULL;
    bool is_supplied = match && continuations_supplied(reload, subject->unit, match->fresh).is_compiled;
    if (subject->is_pending || (is_supplied && !subject->function->version->generation))
        return true;
    enum sameness code = plan_compare_code(reload->plan, subject->function->address);
    if (code == CODE_NEEDS_TWIN) {
        list_push_unique(&running->findings.twins, subject->unit);
        running_need(running, NEED_TWIN);
    }
    return code == CODE_DIFFERS || (code == CODE_SAME && is_affected_by_layout(running, subject));
}

static bool is_edited_by_undo(struct running *running, struct subject *subject) {
    struct session *session = running->options.session;
    struct identity *identity = subject->function->identity;
    if (!subject->previous || !identity)
        return false;
    timeline_model(&session->timeline, running->options.generation);
    struct definition *function = identity->current;
    timeline_model(&session->timeline, session->timeline.running);
    if (running->options.generation < subject->previous->first.left_in &&
        !continuations_find(session->continuations, function))
        function = subject->previous->first.function;
    subject->destination.function = function;
    return function != subject->function;
}

bool running_is_edited(struct running *running, struct subject *subject) {
    return (running->options.reload ? is_edited_by_reload : is_edited_by_undo)(running, subject);
}

static void refuse(struct running *running, const struct subject *subject, enum diagnostic_kind kind,
                   const char *problem) {
    const struct definition *function =
        subject->destination.function ? subject->destination.function : subject->function;
    diagnostic_add(&running->findings.diagnostics, kind, definition_location(function),
                   "`%s` is running, and Graft has to read it to take that call along. %s", function->name, problem);
    running_need(running, NEED_REFUSAL);
}

static bool find_facts(struct running *running, struct subject *subject) {
    subject->facts = facts_of(&running->inquiry, subject->function, false);
    if (!subject->facts)
        running_need(running, NEED_ANSWER);
    else if (subject->facts->problem)
        refuse(running, subject, front_end_problem_kind(subject->facts->problem), subject->facts->problem->problem);
    else if (!subject->facts->syntax)
        running_leave_behind(running, subject, (struct location){0}, "the text that it was built from is not known");
    return subject->facts && subject->facts->syntax;
}

static bool take_supply(struct running *running, struct subject *subject) {
    struct supply supply =
        continuations_supplied(running->options.reload, subject->unit, subject->destination.function);
    const struct diagnostic *error = NULL;
    for (size_t i = supply.failure ? supply.failure->count : 0; i-- > 0;)
        if (supply.failure->items[i]->severity == SEVERITY_ERROR)
            error = supply.failure->items[i];
    if (error && error->kind != DIAGNOSTIC_COMPILE_ERROR) {
        refuse(running, subject, error->kind, error->message);
    } else if (error) {
        char *clause = string_format("this can't be compiled so that a call goes on past it (%s)", error->message);
        bool is_placed =
            error->location.line > 1 && project_owns(running->options.session->project, error->location.file);
        running_leave_behind(running, subject, is_placed ? error->location : (struct location){0}, clause);
        free(clause);
    }
    subject->destination.syntax = supply.continuation ? supply.continuation->syntax : NULL;
    subject->destination.continuation = supply.is_compiled ? supply.continuation : NULL;
    return !error;
}

bool running_find_code(struct running *running, struct subject *subject) {
    struct destination_code *destination = &subject->destination;
    const char *clause =
        definition_is_optimized(subject->call->function)
            ? "it was compiled with optimization, so its locals have no fixed places. Build its file with -O0"
        : !subject->call->caller ? "its caller can't be found"
        : !destination->function ? "the edit removes the function, or changes its parameters"
                                 : NULL;
    if (clause)
        running_leave_behind(running, subject, (struct location){0}, clause);
    if (clause || !find_facts(running, subject))
        return false;
    if (subject->unit)
        return take_supply(running, subject);
    if (destination->function == subject->function) {
        destination->syntax = subject->facts->syntax;
        return true;
    }
    destination->continuation = continuations_find(running->options.session->continuations, destination->function);
    destination->syntax = destination->continuation ? destination->continuation->syntax
                          : destination->function == subject->previous->first.function ? subject->previous->first.syntax
                                                                                       : NULL;
    if (!destination->syntax)
        running_leave_behind(running, subject, (struct location){0},
                             "that generation has no way into the middle of it");
    return destination->syntax != NULL;
}

bool running_can_wish(const struct subject *subject, const struct pairing *pairing, struct point old) {
    const struct destination_code *destination = &subject->destination;
    struct point point = subject->unit && destination->syntax ? pairing_point(pairing, old) : NO_POINT;
    if (!point_exists(point) || (destination->continuation && continuation_has(destination->continuation, point)))
        return false;
    char *clause = point_find_obstacle(destination->syntax, point).clause;
    free(clause);
    return !clause;
}

/* Says what is in the way at the first of the points that the new text has. Returns false if one of them is free. */
static bool explain(struct running *running, const struct subject *subject, const struct point_list *points,
                    uint32_t offset) {
    const struct syntax *old = subject->facts->syntax, *new = subject->destination.syntax;
    struct resume_obstacle first = {0};
    struct pairing pairing;
    bool has_free = false, has_any = false;
    pairing_init(&pairing, old, new);
    for (size_t i = points->count; i-- > 0 && !has_free;) {
        struct point wanted = points->items[i], point = pairing_point(&pairing, wanted);
        has_free = running_can_wish(subject, &pairing, wanted);
        has_any |= point_exists(point);
        first = first.clause || !point_exists(point) ? first : point_find_obstacle(new, point);
    }
    pairing_deinit(&pairing);
    if (first.clause && !has_free) {
        running_leave_behind(running, subject, syntax_location(new, first.offset), first.clause);
    } else if (!has_free) {
        char *clause =
            string_format("it is at line %d of its old text, and %s", syntax_line(old, offset),
                          has_any ? "doesn't come to the head of a loop" : "the new text has no such loop or call");
        running_leave_behind(running, subject, (struct location){0}, clause);
        free(clause);
    }
    free(first.clause);
    return !has_free;
}

void running_ask_for_points(struct running *running, const struct subject *subject, const struct point_list *points,
                            uint32_t offset) {
    if (subject->destination.syntax && explain(running, subject, points, offset))
        return;
    if (continuations_wish(running->options.reload, subject->function, subject->facts->syntax, points,
                           subject->destination.function))
        running_need(running, NEED_WISH);
    else
        running_leave_behind(running, subject, (struct location){0},
                             "its new text can't be compiled so that a call goes on in it");
}
