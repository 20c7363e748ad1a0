#include "patch/pause_planner.h"

#include "base/memory.h"
#include "binary/arch/arch.h"
#include "patch/calls/obstacles.h"
#include "patch/code/switch.h"
#include "patch/data/stale_code.h"

#include <assert.h>
#include <dwarf.h>
#include <stdlib.h>

enum {
    PATIENCE_MS = 2000, /* for calls in the way to return */
    COURTESY_MS = 250,  /* for a busy thread, which is not in the way, to come to rest */
};

struct pause_planner {
    struct model *model;
    unsigned generation;
    struct location place;
    struct survey *survey;
    uint64_t give_up_at;      /* 0 until something has been in the way */
    uint64_t go_on_at;        /* 0 until a thread has been busy with objects that change */
    Dwarf_Die awaited_result; /* the result type of the call whose return was last waited for; zeros for void */

    /* Of the latest pause. */
    struct patch *patch;
    const struct snapshot *snapshot;
    struct pause_plan plan;
};

struct pause_planner *pause_planner_create(struct model *model, unsigned generation, struct location place,
                                           struct call_sources sources) {
    struct pause_planner *planner = memory_alloc(sizeof *planner);
    *planner = (struct pause_planner){model, generation, place, .survey = survey_create(model, generation, sources)};
    return planner;
}

static void forget_plan(struct pause_plan *plan) {
    commit_deinit(&plan->at_once);
    commit_deinit(&plan->commit);
    list_deinit(&plan->diagnostics, diagnostic_destroy);
    list_clear(&plan->baselines);
    *plan = (struct pause_plan){0};
}

void pause_planner_destroy(struct pause_planner *planner) {
    if (!planner)
        return;
    forget_plan(&planner->plan);
    survey_destroy(planner->survey);
    free(planner);
}

/* ---- Verdicts. Each returns false, for a phase to end with. ---- */

static bool need(struct pause_planner *planner, enum pause_need what) {
    planner->plan.verdict = VERDICT_NEEDS;
    planner->plan.need = what;
    return false;
}

static bool need_baselines(struct pause_planner *planner, const struct planned_unit_list *units) {
    for (size_t i = 0; i < units->count; i++)
        list_push(&planner->plan.baselines, units->items[i]);
    return need(planner, PAUSE_NEEDS_BASELINES);
}

static bool need_return(struct pause_planner *planner, uint64_t slot, const struct definition *function) {
    Dwarf_Attribute type;
    if (!function || !dwarf_formref_die(dwarf_attr_integrate((Dwarf_Die *)&function->die, DW_AT_type, &type),
                                        &planner->awaited_result))
        planner->awaited_result = (Dwarf_Die){0};
    planner->plan.return_slot = slot;
    return need(planner, PAUSE_NEEDS_RETURN);
}

static bool refuse(struct pause_planner *planner) {
    planner->plan.verdict = VERDICT_REFUSED;
    return false;
}

/* For a refusal once the calls have been surveyed, which may have left probes on the stacks. */
static bool give_up(struct pause_planner *planner) {
    survey_remove_probes(planner->survey, &planner->plan.at_once);
    return refuse(planner);
}

/* The first call sets the deadline. */
static bool has_waited(const struct pause_planner *planner, uint64_t *deadline, uint64_t ms) {
    *deadline = *deadline ? *deadline : planner->snapshot->now + ms;
    return planner->snapshot->now >= *deadline;
}

/* ---- The phases ---- */

static bool check_threads(struct pause_planner *planner) {
    const struct wire_paused *pause = planner->snapshot->pause;
    const struct patch *patch = planner->patch;
    if (pause->stuck_thread && !has_waited(planner, &planner->give_up_at, PATIENCE_MS))
        return need(planner, PAUSE_NEEDS_ANOTHER);
    if (pause->stuck_thread) {
        diagnostic_add(&planner->plan.diagnostics, DIAGNOSTIC_THREAD_STUCK, planner->place,
                       "Thread %d did not pause, or the game has more than %d threads.", pause->stuck_thread,
                       WIRE_THREAD_LIMIT);
        return refuse(planner);
    }
    if (pause->coroutines_unseen && patch && (patch->migration || stale_code_is_possible(patch->plan))) {
        diagnostic_add(
            &planner->plan.diagnostics, DIAGNOSTIC_TOO_MANY_COROUTINES, planner->place,
            "This edit changes a layout or a signature, and Graft can check at most %d suspended coroutines.",
            WIRE_COROUTINE_LIMIT);
        return refuse(planner);
    }
    return true;
}

static bool resume_calls(struct pause_planner *planner) {
    const struct patch *patch = planner->patch;
    const struct survey_findings *findings =
        survey_examine(planner->survey, patch ? patch->plan : NULL, patch ? patch->migration : NULL, planner->snapshot,
                       &planner->plan.at_once);
    diagnostics_merge(&planner->plan.diagnostics, &findings->diagnostics);
    planner->plan.idle_function = findings->idle_function;
    planner->plan.traps = &findings->traps;
    switch (findings->need) {
    case CALL_NEEDS_NOTHING:
        return true;
    case CALL_NEEDS_OWN_TRAP:
        return need(planner, PAUSE_NEEDS_OWN_TRAP);
    case CALL_NEEDS_TRAP:
        return need(planner, PAUSE_NEEDS_TRAPS);
    case CALL_NEEDS_PROBE:
        return need(planner, PAUSE_NEEDS_PROBES);
    case CALL_NEEDS_CONTINUATION:
        return need(planner, PAUSE_NEEDS_CONTINUATIONS);
    case CALL_NEEDS_ANSWER:
        return need(planner, PAUSE_NEEDS_ANSWER);
    case CALL_NEEDS_BASELINE:
        return need_baselines(planner, &findings->baselines);
    default:
        return give_up(planner);
    }
}

/* A local that gets another type is the only data that some edits change. */
static bool migrate_locals(struct pause_planner *planner) {
    struct patch *patch = planner->patch;
    struct diagnostic_list *diagnostics = &planner->plan.diagnostics;
    if (!patch || !survey_findings(planner->survey)->changes_type)
        return true;
    patch->migration = migration_require(patch->migration, planner->model->layouts, patch->plan, diagnostics);
    bool is_undone = timeline_is_undone(&planner->model->timeline);
    if (is_undone || !planner->snapshot->has_safe_point)
        diagnostic_add(diagnostics, is_undone ? DIAGNOSTIC_AFTER_UNDO : DIAGNOSTIC_NEEDS_SAFE_POINT,
                       patch_location(patch), "This edit changes the type of a running function's local.");
    return !diagnostics_have_error(diagnostics) || give_up(planner);
}

static bool waits_for_busy_thread(struct pause_planner *planner) {
    struct migration *migration = planner->patch->migration;
    /* A return that has been waited for may not come again in time. */
    bool is_awaited_return = planner->snapshot->pause->place == WIRE_STOP_RETURN && planner->give_up_at;
    return migration && !is_awaited_return && obstacles_have_busy_thread(migration, planner->snapshot) &&
           !has_waited(planner, &planner->go_on_at, COURTESY_MS);
}

static bool weigh_obstacles(struct pause_planner *planner, const struct obstacles *obstacles) {
    const struct snapshot *snapshot = planner->snapshot;
    if (obstacles->baselines.count)
        return need_baselines(planner, &obstacles->baselines);
    if (obstacles->kind == OBSTACLE_STAYS ||
        (obstacles->errors.count && has_waited(planner, &planner->give_up_at, PATIENCE_MS))) {
        diagnostics_merge(&planner->plan.diagnostics, &obstacles->errors);
        return give_up(planner);
    }
    if (obstacles->kind == OBSTACLE_RETURNS)
        return need_return(planner, obstacles->frame->return_slot,
                           program_function_at(planner->model->program, obstacles->frame->site));
    if (obstacles->kind == OBSTACLE_PASSING || waits_for_busy_thread(planner))
        return need(planner, PAUSE_NEEDS_ANOTHER);
    /* The arguments of a function that is just being entered are in registers which no frame describes yet. */
    if (snapshot->entering && planner->patch->migration)
        return need_return(planner, arch_return_slot(snapshot->threads[0].registers[WIRE_SP]), snapshot->entering);
    diagnostics_merge(&planner->plan.diagnostics, &obstacles->warnings);
    return true;
}

/* No step that an undo can cross changes a layout or a signature, so no call is in its way. */
static bool check_other_calls(struct pause_planner *planner) {
    if (!planner->patch)
        return true;
    struct obstacles obstacles;
    obstacles_init(&obstacles, planner->patch->plan, planner->patch->migration, planner->snapshot,
                   survey_findings(planner->survey));
    bool is_clear = weigh_obstacles(planner, &obstacles);
    obstacles_deinit(&obstacles);
    return is_clear;
}

static bool migrate_data(struct pause_planner *planner) {
    const struct snapshot *snapshot = planner->snapshot;
    struct migration *migration = planner->patch ? planner->patch->migration : NULL;
    bool has_result = snapshot->pause->place == WIRE_STOP_RETURN && planner->awaited_result.addr;
    return !migration ||
           migration_inspect(migration, snapshot->memory, snapshot->stacks, snapshot->stack_count,
                             survey_hold_locals(planner->survey), has_result ? &planner->awaited_result : NULL,
                             &planner->plan.commit, &planner->plan.diagnostics) ||
           give_up(planner);
}

static bool write_transfers(struct pause_planner *planner) {
    return survey_write(planner->survey, &planner->plan.commit, &planner->plan.diagnostics) || give_up(planner);
}

/* ---- The planner ---- */

struct pause_plan *pause_planner_examine(struct pause_planner *planner, struct patch *patch,
                                         const struct snapshot *snapshot) {
    static bool (*const phases[])(struct pause_planner *) = {
        check_threads, resume_calls, migrate_locals, check_other_calls, migrate_data, write_transfers,
    };
    assert(!patch || (patch->verdict == VERDICT_READY && patch->plan->image));
    forget_plan(&planner->plan);
    planner->patch = patch;
    planner->snapshot = snapshot;
    planner->plan.at_safe_point = snapshot->at_safe_point;
    for (size_t i = 0; i < sizeof phases / sizeof *phases && phases[i](planner); i++)
        assert(planner->plan.verdict == VERDICT_READY);
    assert(planner->plan.verdict != VERDICT_REFUSED || diagnostics_have_error(&planner->plan.diagnostics));
    return &planner->plan;
}

bool pause_planner_have_probes_returned(const struct pause_planner *planner, const struct target_memory *memory) {
    return survey_have_probes_returned(planner->survey, memory);
}

void pause_planner_renew_patience(struct pause_planner *planner) {
    planner->give_up_at = 0;
}

/* A new generation was planned against the latest, so after an undo its commit first brings the game forward to that.
 */
bool pause_planner_complete_commit(struct pause_planner *planner) {
    assert(planner->plan.verdict == VERDICT_READY);
    const struct snapshot *snapshot = planner->snapshot;
    struct commit *commit = &planner->plan.commit;
    timeline_write(&planner->model->timeline, planner->patch ? planner->generation - 1 : planner->generation, commit);
    struct switch_setting setting = {snapshot->threads, snapshot->pause->thread_count, snapshot->memory};
    return !planner->patch || plan_switch(planner->patch->plan, &setting, commit);
}

struct survey *pause_planner_survey(const struct pause_planner *planner) {
    return planner->survey;
}
