#include "patch/calls/examination.h"

#include "base/memory.h"
#include "binary/program/program.h"

#include <stdlib.h>

static void sighting_destroy(struct sighting *sighting) {
    syntax_release(sighting->syntax);
    list_clear(&sighting->points);
    free(sighting);
}

void examination_deinit(struct examination *examination) {
    list_deinit(&examination->transfers, transfer_destroy);
    list_deinit(&examination->sightings, sighting_destroy);
    list_clear(&examination->findings.traps);
    list_clear(&examination->findings.baselines);
    list_deinit(&examination->findings.diagnostics, diagnostic_destroy);
    set_clear(&examination->findings.resumed);
    set_clear(&examination->findings.explained);
    running_calls_deinit(&examination->calls);
}

void examination_need(struct examination *examination, enum call_need need) {
    if (need > examination->findings.need)
        examination->findings.need = need;
}

void examination_leave_behind(struct examination *examination, const struct examined_call *examined,
                              struct location location, const char *clause) {
    struct diagnostic_list warning = {0};
    if (!location.file)
        location =
            definition_location(examined->destination.function ? examined->destination.function : examined->function);
    diagnostic_add(&warning, DIAGNOSTIC_RUNNING_FUNCTION, location,
                   "`%s` is running, and this call keeps its old code: %s.", examined->function->name, clause);
    diagnostics_merge(&examination->findings.diagnostics, &warning); /* several threads may give the same */
    list_deinit(&warning, diagnostic_destroy);
    set_add(&examination->findings.explained, (uintptr_t)examined->call->frame);
    examination->idle_call = examined->call;
}

void examination_add_sighting(struct examination *examination, const struct activation *activation) {
    struct sighting sighting = {activation->function, .syntax = syntax_retain(activation->syntax)};
    list_resume_points(activation->syntax, activation->point, activation->point.statement, &sighting.points);
    list_push(&examination->sightings, memory_copy(&sighting, sizeof sighting));
}

bool examination_is_at_safe_point(const struct examination *examination, const struct running_call *call) {
    return examination->snapshot->at_safe_point && call->stack == examination->snapshot->stacks;
}

void list_resume_points(const struct syntax *syntax, struct point point, int32_t statement, struct point_list *points) {
    if (point_exists(point))
        list_push(points, point);
    int32_t loop =
        statement == NONE || syntax_is_loop(syntax, statement) ? statement : syntax_loop_around(syntax, statement);
    for (; loop != NONE; loop = syntax_loop_around(syntax, loop)) {
        list_push(points, point_at_head(syntax, loop));
        list_push(points, point_at_body(syntax, loop, false));
        list_push(points, point_at_body(syntax, loop, true));
    }
}
