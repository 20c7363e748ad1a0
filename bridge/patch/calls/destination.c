#include "patch/calls/destination.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/program/program.h"
#include "patch/code/planned_unit.h"
#include "patch/code/running_code.h"

#include <stdlib.h>

static bool is_affected_by_layout(struct examination *examination, const struct examined_call *examined) {
    struct migration *migration = examination->migration;
    struct diagnostic_list unused = {0};
    bool is_affected = migration && migration_concerns_data(migration, examined->call->frame, &unused);
    list_deinit(&unused, diagnostic_destroy);
    return is_affected;
}

/* A library's templates are left as they are. */
static bool is_users(const struct examination *examination, const char *file) {
    return file && examination->sources->owns(examination->sources->user, file);
}

static struct new_continuation find_continuation(const struct examination *examination,
                                                 const struct definition *fresh) {
    return examination->sources->continuation(examination->sources->user, fresh);
}

static bool is_edited_by_reload(struct examination *examination, struct examined_call *examined) {
    const struct definition *function = examined->function;
    examined->unit = plan_find(examination->plan, examined->function->version->unit);
    if (!examined->unit || !is_users(examination, location_of_address(function->image, function->address).file))
        return false;
    const struct match *match = planned_unit_find(examined->unit, examined->function);
    examined->destination.function = match ? match->fresh : NULL;
    bool is_continuation = match && find_continuation(examination, match->fresh).is_compiled;
    if (examined->is_pending || (is_continuation && !examined->function->version->generation))
        return true;
    enum sameness code = plan_compare_code(examination->plan, examined->function->address);
    if (code == CODE_NEEDS_BASELINE) {
        list_push_unique(&examination->findings.baselines, examined->unit);
        examination_need(examination, CALL_NEEDS_BASELINE);
    }
    return code == CODE_DIFFERS || (code == CODE_SAME && is_affected_by_layout(examination, examined));
}

static bool is_edited_by_undo(struct examination *examination, struct examined_call *examined) {
    struct timeline *timeline = &examination->model->timeline;
    struct identity *identity = examined->function->identity;
    if (!examined->previous || !identity)
        return false;
    unsigned viewed = timeline_view(timeline, examination->generation);
    struct definition *function = identity->current;
    timeline_view(timeline, viewed);
    if (examination->generation < examined->previous->first.left_in &&
        !model_continuation(examination->model, function))
        function = examined->previous->first.function;
    examined->destination.function = function;
    return function != examined->function;
}

bool destination_differs(struct examination *examination, struct examined_call *examined) {
    return (examination->plan ? is_edited_by_reload : is_edited_by_undo)(examination, examined);
}

static void refuse(struct examination *examination, const struct examined_call *examined, enum diagnostic_kind kind,
                   const char *problem) {
    const struct definition *function =
        examined->destination.function ? examined->destination.function : examined->function;
    diagnostic_add(&examination->findings.diagnostics, kind, definition_location(function),
                   "`%s` is running, and Graft has to read it to take that call along. %s", function->name, problem);
    examination_need(examination, CALL_NEEDS_REFUSAL);
}

static bool find_facts(struct examination *examination, struct examined_call *examined) {
    examined->facts = examination->sources->facts(examination->sources->user, examined->function, false);
    if (!examined->facts)
        examination_need(examination, CALL_NEEDS_ANSWER);
    else if (examined->facts->problem)
        refuse(examination, examined, answer_problem_kind(examined->facts->problem), examined->facts->problem->problem);
    else if (!examined->facts->syntax)
        examination_leave_behind(examination, examined, (struct location){0},
                                 "the text that it was built from is not known");
    return examined->facts && examined->facts->syntax;
}

static bool take_new_continuation(struct examination *examination, struct examined_call *examined) {
    struct new_continuation found = find_continuation(examination, examined->destination.function);
    const struct diagnostic *error = found.error;
    if (error && error->kind != DIAGNOSTIC_COMPILE_ERROR) {
        refuse(examination, examined, error->kind, error->message);
    } else if (error) {
        char *clause = string_format("this can't be compiled so that a call goes on past it (%s)", error->message);
        bool is_placed = error->location.line > 1 && is_users(examination, error->location.file);
        examination_leave_behind(examination, examined, is_placed ? error->location : (struct location){0}, clause);
        free(clause);
    }
    examined->destination.syntax = found.continuation ? found.continuation->syntax : NULL;
    examined->destination.continuation = found.is_compiled ? found.continuation : NULL;
    return !error;
}

bool destination_find_code(struct examination *examination, struct examined_call *examined) {
    struct destination_code *destination = &examined->destination;
    const char *clause =
        definition_is_optimized(examined->call->function)
            ? "it was compiled with optimization, so its locals have no fixed places. Build its file with -O0"
        : !examined->call->caller ? "its caller can't be found"
        : !destination->function  ? "the edit removes the function, or changes its parameters"
                                  : NULL;
    if (clause)
        examination_leave_behind(examination, examined, (struct location){0}, clause);
    if (clause || !find_facts(examination, examined))
        return false;
    if (examined->unit)
        return take_new_continuation(examination, examined);
    if (destination->function == examined->function) {
        destination->syntax = examined->facts->syntax;
        return true;
    }
    destination->continuation = model_continuation(examination->model, destination->function);
    destination->syntax = destination->continuation ? destination->continuation->syntax
                          : destination->function == examined->previous->first.function
                              ? examined->previous->first.syntax
                              : NULL;
    if (!destination->syntax)
        examination_leave_behind(examination, examined, (struct location){0},
                                 "that generation has no way into the middle of it");
    return destination->syntax != NULL;
}

bool destination_could_have(const struct examined_call *examined, const struct pairing *pairing, struct point old) {
    const struct destination_code *destination = &examined->destination;
    struct point point = examined->unit && destination->syntax ? pairing_point(pairing, old) : NO_POINT;
    if (!point_exists(point) || (destination->continuation && continuation_has(destination->continuation, point)))
        return false;
    char *clause = point_find_obstacle(destination->syntax, point).clause;
    free(clause);
    return !clause;
}

/* Says what is in the way at the first of the points that the new text has. Returns false if one of them is free. */
static bool explain(struct examination *examination, const struct examined_call *examined,
                    const struct point_list *points, uint32_t offset) {
    const struct syntax *old = examined->facts->syntax, *new = examined->destination.syntax;
    struct resume_obstacle first = {0};
    struct pairing pairing;
    bool has_free = false, has_any = false;
    pairing_init(&pairing, old, new);
    for (size_t i = points->count; i-- > 0 && !has_free;) {
        struct point wanted = points->items[i], point = pairing_point(&pairing, wanted);
        has_free = destination_could_have(examined, &pairing, wanted);
        has_any |= point_exists(point);
        first = first.clause || !point_exists(point) ? first : point_find_obstacle(new, point);
    }
    pairing_deinit(&pairing);
    if (first.clause && !has_free) {
        examination_leave_behind(examination, examined, syntax_location(new, first.offset), first.clause);
    } else if (!has_free) {
        char *clause =
            string_format("it is at line %d of its old text, and %s", syntax_line(old, offset),
                          has_any ? "doesn't come to the head of a loop" : "the new text has no such loop or call");
        examination_leave_behind(examination, examined, (struct location){0}, clause);
        free(clause);
    }
    free(first.clause);
    return !has_free;
}

void destination_request_points(struct examination *examination, const struct examined_call *examined,
                                const struct point_list *points, uint32_t offset) {
    if (examined->destination.syntax && explain(examination, examined, points, offset))
        return;
    if (examination->sources->request_points(examination->sources->user, examined->function, examined->facts->syntax,
                                             points, examined->destination.function))
        examination_need(examination, CALL_NEEDS_CONTINUATION);
    else
        examination_leave_behind(examination, examined, (struct location){0},
                                 "its new text can't be compiled so that a call goes on in it");
}
