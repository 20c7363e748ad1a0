/* The state machine of a reload. An edit goes down the left column; the arrows to the right are detours.
 *
 *     PLANNING    <->  GATHERING     the planner needs more units, an answer or another compile
 *     LINKING                        (a draft ends here)
 *     ADMITTING   <->  HELD          the debugger has stopped the game (an undo starts here)
 *     ANNOUNCING                     the debugger learns of the generation
 *     LOADING
 *     LOADED                         the debugger puts its breakpoints in
 *     PAUSING     <->  WAITING       the pause planner needs the calls under way to move on, or an answer
 *        |        <->  COMPARING     it needs baseline objects
 *        |         ->  PLANNING      it needs other continuations, so the generation is made anew
 *     PREPARING                      the game's own callbacks run, if it has any; then it pauses again
 *     COMMITTING
 *     FINISHED                       any state may lead here, with an error
 *
 * Each state has a function that is called on entering it. That returns the next state, or its own to wait there for
 * one of the events further down. Nothing in the game changes before COMMITTING, so until then a reload may be refused
 * or destroyed at any moment. */
#include "reload/reload.h"

#include "base/handle.h"
#include "base/memory.h"
#include "patch/pause_planner.h"
#include "reload/steps/adoption.h"
#include "reload/steps/inquiry.h"
#include "reload/steps/pause.h"
#include "reload/steps/symbols.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum state {
    PLANNING,
    GATHERING,
    LINKING,
    ADMITTING,
    HELD,
    ANNOUNCING,
    LOADING,
    LOADED,
    PAUSING,
    WAITING,
    COMPARING,
    PREPARING,
    COMMITTING,
    FINISHED,
};

enum {
    GATE_MS = 5000,    /* for the debugger to let the reload go on */
    SILENCE_MS = 3000, /* until the user hears that the safe point has not come */
    DELAY_MS = 20,     /* between two looks at a feature that delays the pause */

    /* In WAITING, until the next pause is asked for anyway. */
    RETURN_MS = 2000,
    ANSWER_MS = 250,
    PASS_MS = 100, /* for a probed call to return, or for the thread at the safe point to come to its trap */
    TRAP_MS = 15,  /* for other threads to come to theirs */
    REST_MS = 3,
    PROBE_MS = 1, /* between two looks at the probes */
};

struct reload {
    const struct reload_context *context;
    struct reload_request request;
    enum state state;
    bool was_held;
    uv_timer_t timer;     /* for the state; it is stopped when that is left */
    uint64_t entered_at;  /* the state, by uv_now() */
    uint64_t stage_began; /* by uv_hrtime() */
    struct reload_result result;
    struct buffer summary; /* the event's message */

    /* These three are made anew when the edit is planned again. An undo has none of them, and no inputs. */
    struct patch *patch;
    struct link *link;
    struct timeline_step *step; /* set once the generation is loaded */
    struct reload_inputs *inputs;

    struct inquiry *inquiry;
    struct pause_planner *pause_planner;
    struct pause_plan *pause; /* the latest */
};

static void enter(struct reload *reload, enum state state);
static void on_timer(uv_timer_t *timer);
static void on_linked(void *user);

/* ---- For all states ---- */

static bool is_draft(const struct reload *reload) {
    return reload->request.kind == RELOAD_DRAFT;
}

static struct diagnostic_list *diagnostics_of(struct reload *reload) {
    return &reload->result.event.diagnostics;
}

/* The place for a diagnostic about the reload as a whole. */
static struct location locate_reload(const struct reload *reload) {
    return (struct location){.file = reload->inputs ? reload_inputs_objects(reload->inputs)->items[0]->unit->file
                                                    : project_folder(reload->context->project)};
}

static struct adoption adoption_of(const struct reload *reload) {
    return (struct adoption){reload->context, reload->result.event.reload.generation, reload->inputs, reload->patch,
                             reload->step};
}

/* Counts the time since the last call towards a stage. */
static void end_stage(struct reload *reload, enum stage stage) {
    uint64_t now = uv_hrtime();
    reload->result.event.reload.stage_ms[stage] += (double)(now - reload->stage_began) / 1e6;
    reload->stage_began = now;
}

static enum state wait_for(struct reload *reload, uint64_t ms) {
    uv_timer_start(&reload->timer, on_timer, ms, 0);
    return reload->state;
}

static enum state finish(struct reload *reload, enum event_kind outcome) {
    reload->result.event.kind = outcome;
    return FINISHED;
}

/* ---- From objects to a generation ---- */

/* Also ends the exchange, in which the game may have loaded the generation. */
static void drop_generation(struct reload *reload) {
    if (!is_draft(reload))
        exchange_end(reload->context->exchange);
    timeline_step_destroy(reload->step);
    link_destroy(reload->link);
    patch_destroy(reload->patch);
    reload->step = NULL;
    reload->link = NULL;
    reload->patch = NULL;
    list_deinit(diagnostics_of(reload), diagnostic_destroy);
}

static enum state add_units(struct reload *reload, const struct unit_list *units) {
    enum event_kind failure;
    return reload_inputs_add_units(reload->inputs, units, &failure) ? GATHERING : finish(reload, failure);
}

static enum state meet_need(struct reload *reload) {
    struct patch *patch = reload->patch;
    if (is_draft(reload)) {
        if (patch->need == PATCH_NEEDS_LAMBDAS)
            reload_inputs_ask_lambdas_ahead(reload->inputs, reload->request.answered, reload->request.user);
        return finish(reload, EVENT_QUEUED);
    }
    if (patch->need == PATCH_NEEDS_LAMBDAS) {
        reload_inputs_ask_lambdas(reload->inputs);
        return GATHERING;
    }
    if (patch->need == PATCH_NEEDS_REWRITE && reload_inputs_rewrite(reload->inputs, patch))
        return GATHERING;
    if (patch->need == PATCH_NEEDS_REWRITE)
        return diagnostics_have_error(diagnostics_of(reload)) ? finish(reload, EVENT_REFUSED) : PLANNING;
    struct unit_list units = {0};
    for (size_t i = 0; i < patch->units.count; i++)
        list_push(&units, patch->units.items[i]->source);
    enum state next = add_units(reload, &units);
    list_clear(&units);
    return next;
}

/* The code of a removed file stays in the game, and may be what is in the way. Compiled now, it defines nothing. */
static enum state take_refusal(struct reload *reload) {
    struct unit_list removed = {0};
    if (!is_draft(reload))
        reload_inputs_list_removed(reload->inputs, &removed);
    enum state next = removed.count ? add_units(reload, &removed)
                                    : finish(reload, reload->patch->is_build_error ? EVENT_FAILED : EVENT_REFUSED);
    list_clear(&removed);
    return next;
}

static enum state enter_planning(struct reload *reload) {
    drop_generation(reload);
    if (reload_inputs_await_continuations(reload->inputs))
        return is_draft(reload) ? finish(reload, EVENT_QUEUED) : GATHERING;
    reload->patch = reload_inputs_plan(reload->inputs);
    end_stage(reload, STAGE_BIND);
    switch (reload->patch->verdict) {
    case VERDICT_READY:
        return LINKING;
    case VERDICT_NEEDS:
        return meet_need(reload);
    default:
        return take_refusal(reload);
    }
}

static enum state start_linker(struct reload *reload, const struct link_input *input) {
    char name[32];
    snprintf(name, sizeof name, "generation-%u", reload->result.event.reload.generation);
    struct link_options options = {reload->context, input, name, false, on_linked, reload};
    end_stage(reload, STAGE_BIND);
    if (link_take_over(reload->request.draft_link, &options)) {
        reload->link = reload->request.draft_link;
        reload->result.event.reload.draft = DRAFT_LINKED;
        end_stage(reload, STAGE_LINK);
    } else {
        link_destroy(reload->request.draft_link);
        reload->link = link_start(&options);
        reload->result.event.reload.draft = DRAFT_COMPILED;
    }
    reload->request.draft_link = NULL;
    return link_is_running(reload->link) ? LINKING : ADMITTING;
}

static enum state link_draft(struct reload *reload) {
    struct link_input input;
    link_input_init(&input, &reload->patch->binding, reload->patch->dso_handle);
    if (!reload->patch->binding.missing.count)
        reload->result.link = link_start(&(struct link_options){reload->context, &input, "draft", true,
                                                                reload->request.linked, reload->request.user});
    link_input_deinit(&input);
    return finish(reload, EVENT_QUEUED);
}

static enum state enter_linking(struct reload *reload) {
    if (is_draft(reload))
        return link_draft(reload);
    struct symbol_search search;
    symbol_search_init(&search, reload->context, reload->inputs, reload->patch, diagnostics_of(reload));
    enum state next = search.units.count                               ? add_units(reload, &search.units)
                      : search.has_new_members                         ? PLANNING
                      : diagnostics_have_error(diagnostics_of(reload)) ? finish(reload, EVENT_FAILED)
                                                                       : start_linker(reload, &search.link);
    symbol_search_deinit(&search);
    return next;
}

/* ---- Into the game ---- */

/* Nothing of a plugin has run while the thread that loads it is waiting. So its code and its data need no safe point,
 * and they must not wait for one: the game would call the plugin as it was built. */
static bool is_only_for_new_plugins(const struct reload *reload) {
    for (size_t i = 0; reload->patch && i < reload->patch->plan->units.count; i++)
        if (!loader_is_holding(reload->context->loader, reload->patch->plan->units.items[i]->unit->module))
            return false;
    return reload->patch != NULL;
}

static bool can_migrate(struct reload *reload) {
    /* After an undo, the redone initializers would be written at their old offsets, over the migrated data. */
    if (timeline_is_undone(&reload->context->model->timeline))
        diagnostic_add(diagnostics_of(reload), DIAGNOSTIC_AFTER_UNDO, patch_location(reload->patch),
                       "This edit changes the layout of data while the game runs an earlier generation.");
    else if (!safe_point_exists(reload->context->safe_point))
        diagnostic_add(diagnostics_of(reload), DIAGNOSTIC_NEEDS_SAFE_POINT, patch_migration_location(reload->patch),
                       "This edit changes the layout of live data, which can only be done between two frames.");
    else
        return true;
    return false;
}

static enum state enter_admitting(struct reload *reload) {
    bool is_loaded = !reload->patch || reload->step;
    if (!is_loaded && !link_check(reload->link, locate_reload(reload), diagnostics_of(reload)))
        return finish(reload, EVENT_FAILED);
    if (reload->patch && reload->patch->migration && !can_migrate(reload))
        return finish(reload, EVENT_REFUSED);
    if (debugger_has_stopped(reload->context->debugger))
        return HELD;
    return is_loaded ? PAUSING : ANNOUNCING;
}

static void tell_held(struct reload *reload, const char *why, const struct diagnostic_list *diagnostics) {
    reload->request.held(reload->request.user, why, diagnostics);
    reload->was_held = true;
    events_status_changed(reload->context->events);
}

static void tell_of_debugger(struct reload *reload) {
    tell_held(reload,
              reload->inputs ? "The debugger has stopped the game; the edit goes in on Continue."
                             : "The debugger has stopped the game; it switches on Continue.",
              &(struct diagnostic_list){0});
}

static enum state enter_held(struct reload *reload) {
    tell_of_debugger(reload);
    return HELD;
}

static enum state enter_announcing(struct reload *reload) {
    reload->stage_began = uv_hrtime(); /* time in HELD is not the reload's */
    bool waits =
        debugger_announce(reload->context->debugger, link_path(reload->link), reload->result.event.reload.generation);
    return waits ? wait_for(reload, GATE_MS) : LOADING;
}

static struct exchange_hooks hooks_for(struct reload *reload);

static enum state enter_loading(struct reload *reload) {
    debugger_retire_unused(reload->context->debugger);
    exchange_begin(reload->context->exchange, hooks_for(reload));
    exchange_load(reload->context->exchange, link_path(reload->link));
    return LOADING;
}

static enum state enter_loaded(struct reload *reload) {
    struct plan *plan = reload->patch->plan;
    bool waits = debugger_announce_loaded(reload->context->debugger, plan->image);
    reload->step = timeline_step_create(plan, reload->patch->migration != NULL, &reload->result.event.files);
    struct adoption adoption = adoption_of(reload);
    adoption_record_generation(&adoption);
    if (waits)
        return wait_for(reload, GATE_MS);
    end_stage(reload, STAGE_LOAD);
    return PAUSING;
}

static enum state enter_pausing(struct reload *reload) {
    const struct reload_context *context = reload->context;
    if (debugger_has_stopped(context->debugger))
        return HELD;
    bool migrates = reload->patch && reload->patch->migration;
    bool now = is_only_for_new_plugins(reload) || (!migrates && !safe_point_exists(context->safe_point));
    if (!now)
        loader_proceed(context->loader); /* that thread may be the one to come to the safe point */
    if (!now && context->hooks.delays_pause(context->hooks.user)) {
        reload->pause = NULL;
        return WAITING;
    }
    exchange_pause(context->exchange, now);
    return reload->patch ? wait_for(reload, SILENCE_MS) : PAUSING;
}

/* Lets the game go on, in the way that gets the pause planner what it needs. */
static enum state enter_waiting(struct reload *reload) {
    struct exchange *exchange = reload->context->exchange;
    if (!reload->pause)
        return wait_for(reload, DELAY_MS);
    enum pause_need need = reload->pause->need;
    if (need == PAUSE_NEEDS_OWN_TRAP || need == PAUSE_NEEDS_TRAPS) {
        exchange_resume_with_traps(exchange, reload->pause->traps, need == PAUSE_NEEDS_OWN_TRAP);
        return wait_for(reload, need == PAUSE_NEEDS_OWN_TRAP ? PASS_MS : TRAP_MS);
    }
    exchange_resume(exchange, reload->pause->return_slot);
    if (need == PAUSE_NEEDS_ANSWER)
        return wait_for(reload, ANSWER_MS);
    return wait_for(reload, need == PAUSE_NEEDS_RETURN ? RETURN_MS : need == PAUSE_NEEDS_PROBES ? PROBE_MS : REST_MS);
}

static enum state enter_comparing(struct reload *reload) {
    exchange_resume(reload->context->exchange, 0);
    end_stage(reload, STAGE_APPLY);
    reload_inputs_add_baselines(reload->inputs, reload->patch->plan, &reload->pause->baselines);
    return COMPARING;
}

static enum state enter_preparing(struct reload *reload) {
    exchange_prepare(reload->context->exchange);
    return PREPARING;
}

static enum state enter_committing(struct reload *reload) {
    const struct reload_context *context = reload->context;
    struct commit *commit = &reload->pause->commit;
    context->hooks.completing_commit(context->hooks.user, commit);
    bool is_read = pause_planner_complete_commit(reload->pause_planner);
    if (!is_read || !exchange_can_commit(commit)) {
        diagnostic_add(diagnostics_of(reload), DIAGNOSTIC_LOAD_FAILED, locate_reload(reload),
                       "The changed initial values %s.",
                       is_read ? "take more than 1 GiB" : "could not be read from the game");
        return finish(reload, EVENT_REFUSED);
    }
    struct adoption adoption = adoption_of(reload);
    adoption_record_commit(&adoption, pause_planner_survey(reload->pause_planner));
    if (reload->pause->at_safe_point)
        context->hooks.sending_commit(context->hooks.user, exchange_pause_serial(context->exchange),
                                      &reload->result.event.files);
    exchange_commit(context->exchange, commit);
    return COMMITTING;
}

static void call_finished(struct reload *reload) {
    struct reload_result *result = &reload->result;
    if (!is_draft(reload))
        exchange_end(reload->context->exchange);
    for (size_t i = 0; reload->patch && i < reload->patch->plan->units.count; i++)
        if (reload->patch->plan->units.items[i]->caused_error)
            list_push(&result->blamed, reload->patch->plan->units.items[i]->unit);
    result->objects = reload->inputs ? reload_inputs_objects(reload->inputs) : NULL;
    reload->request.finished(reload->request.user, result);
}

/* ---- The machine ---- */

static enum state stay(struct reload *reload) {
    return reload->state;
}

/* After this the reload may have been destroyed. */
static void enter(struct reload *reload, enum state state) {
    static enum state (*const entries[])(struct reload *) = {
        [PLANNING] = enter_planning,
        [GATHERING] = stay,
        [LINKING] = enter_linking,
        [ADMITTING] = enter_admitting,
        [HELD] = enter_held,
        [ANNOUNCING] = enter_announcing,
        [LOADING] = enter_loading,
        [LOADED] = enter_loaded,
        [PAUSING] = enter_pausing,
        [WAITING] = enter_waiting,
        [COMPARING] = enter_comparing,
        [PREPARING] = enter_preparing,
        [COMMITTING] = enter_committing,
        [FINISHED] = stay,
    };
    assert(reload->state != FINISHED);
    do {
        uv_timer_stop(&reload->timer);
        uv_update_time(reload->context->loop);
        reload->entered_at = uv_now(reload->context->loop);
        reload->state = state;
        state = entries[state](reload);
    } while (state != reload->state || state == PLANNING); /* PLANNING never waits: it means to plan again */
    if (reload->was_held)
        events_status_changed(reload->context->events);
    if (state == FINISHED)
        call_finished(reload);
}

/* ---- Events ---- */

static void on_gathered(void *user, enum event_kind failure) {
    struct reload *reload = user;
    assert(reload->state == GATHERING || reload->state == COMPARING);
    end_stage(reload, STAGE_COMPILE);
    if (diagnostics_have_error(diagnostics_of(reload)))
        enter(reload, finish(reload, failure));
    else
        enter(reload, reload->state == GATHERING ? PLANNING : PAUSING);
}

static void on_linked(void *user) {
    struct reload *reload = user;
    assert(reload->state == LINKING);
    end_stage(reload, STAGE_LINK);
    enter(reload, ADMITTING);
}

static void on_loaded(void *user, uint64_t bias, const char *error) {
    struct reload *reload = user;
    assert(reload->state == LOADING);
    error = error ? link_explain_load(reload->link, error) : link_locate(reload->link, reload->patch->plan, bias);
    if (error)
        diagnostic_add(diagnostics_of(reload), DIAGNOSTIC_LOAD_FAILED, locate_reload(reload),
                       "The game could not load the new code: %s.", error);
    enter(reload, error ? finish(reload, EVENT_FAILED) : LOADED);
}

static enum state follow_pause_plan(struct reload *reload, const struct snapshot *snapshot) {
    struct pause_plan *plan = reload->pause = pause_planner_examine(reload->pause_planner, reload->patch, snapshot);
    reload->result.has_paused = true;
    game_apply_now(reload->context->game, &plan->at_once);
    if (plan->verdict == VERDICT_READY)
        return snapshot->pause->unprepared ? PREPARING : COMMITTING;
    if (plan->verdict == VERDICT_REFUSED) {
        diagnostics_merge(diagnostics_of(reload), &plan->diagnostics);
        return finish(reload, EVENT_REFUSED);
    }
    if (plan->need != PAUSE_NEEDS_CONTINUATIONS)
        return plan->need == PAUSE_NEEDS_BASELINES ? COMPARING : WAITING;
    reload_inputs_reset(reload->inputs);
    end_stage(reload, STAGE_APPLY);
    return PLANNING;
}

static void on_paused(void *user, const struct wire_paused *pause, const struct wire_thread *threads) {
    struct reload *reload = user;
    bool is_awaited = reload->state == PAUSING || reload->state == WAITING || reload->state == PREPARING;
    if (is_awaited && !debugger_has_stopped(reload->context->debugger)) {
        struct snapshot snapshot = snapshot_take(reload->context, pause, threads);
        enter(reload, follow_pause_plan(reload, &snapshot));
        snapshot_deinit(&snapshot);
        return;
    }
    exchange_resume(reload->context->exchange, 0);
    if (is_awaited)
        enter(reload, HELD);
}

static void on_missed(void *user) {
    struct reload *reload = user;
    if (reload->state != HELD && reload->state != COMPARING)
        enter(reload, PAUSING);
}

static void on_answered(void *user) {
    struct reload *reload = user;
    if (reload->state == WAITING && reload->pause && reload->pause->need == PAUSE_NEEDS_ANSWER)
        enter(reload, PAUSING);
}

static void adopt(struct reload *reload, const struct wire_committed *committed) {
    struct event *event = &reload->result.event;
    diagnostics_merge(&event->diagnostics, &reload->pause->diagnostics);
    if (reload->pause->idle_function && !reload->summary.size)
        buffer_format(&reload->summary, "Nothing changes until %s() is called again", reload->pause->idle_function);
    event->message = reload->summary.bytes;
    event->reload.pause_ms = (double)committed->paused_ns / 1e6;
    end_stage(reload, STAGE_APPLY);
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        event->reload.ms += event->reload.stage_ms[stage];
    struct adoption adoption = adoption_of(reload);
    adoption_complete(&adoption, pause_planner_survey(reload->pause_planner), event);
    reload->step = NULL;
    if (reload->link)
        link_keep_file(reload->link);
}

static void on_committed(void *user, const struct wire_committed *result, const void *report, size_t size) {
    struct reload *reload = user;
    assert(reload->state == COMMITTING);
    bool is_applied = result->outcome == WIRE_APPLIED;
    if (result->outcome != WIRE_NOT_WRITTEN && reload->patch && reload->patch->migration)
        migration_finish(reload->patch->migration, is_applied, report, size, &reload->summary, diagnostics_of(reload));
    else if (!is_applied)
        diagnostic_add(diagnostics_of(reload), DIAGNOSTIC_LOAD_FAILED, locate_reload(reload),
                       "The game could not write to its own code: %s.", strerror(result->error));
    if (is_applied)
        adopt(reload, result);
    enter(reload, finish(reload, is_applied ? EVENT_RELOADED : EVENT_REFUSED));
}

static struct exchange_hooks hooks_for(struct reload *reload) {
    return (struct exchange_hooks){reload, on_loaded, on_paused, on_committed, on_missed};
}

static void tell_of_silence(struct reload *reload) {
    struct diagnostic_list diagnostics = {0};
    diagnostic_add(&diagnostics, DIAGNOSTIC_NO_SAFE_POINT, locate_reload(reload),
                   "The edit is ready, but the game has not reached its safe point for %d seconds.", SILENCE_MS / 1000);
    tell_held(reload, "The game has not reached its safe point.", &diagnostics);
    list_deinit(&diagnostics, diagnostic_destroy);
}

static bool waits_for_probes(const struct reload *reload) {
    return reload->pause && reload->pause->need == PAUSE_NEEDS_PROBES &&
           uv_now(reload->context->loop) < reload->entered_at + PASS_MS &&
           !pause_planner_have_probes_returned(reload->pause_planner, game_memory(reload->context->game));
}

static void on_timer(uv_timer_t *timer) {
    struct reload *reload = timer->data;
    if (reload->state == ANNOUNCING || reload->state == LOADED)
        reload_pass_gate(reload);
    else if (reload->state == WAITING && waits_for_probes(reload))
        wait_for(reload, PROBE_MS);
    else if (reload->state == WAITING)
        enter(reload, PAUSING);
    else if (!debugger_has_stopped(reload->context->debugger))
        tell_of_silence(reload);
}

void reload_pass_gate(struct reload *reload) {
    if (reload->state == LOADED)
        end_stage(reload, STAGE_LOAD);
    if (reload->state == ANNOUNCING || reload->state == LOADED)
        enter(reload, reload->state == ANNOUNCING ? LOADING : PAUSING);
}

void reload_follow_debugger(struct reload *reload) {
    bool has_stopped = debugger_has_stopped(reload->context->debugger);
    pause_planner_renew_patience(reload->pause_planner);
    if (!has_stopped && reload->state == HELD)
        enter(reload, ADMITTING);
    else if (has_stopped && reload->state > LINKING && reload->state < COMMITTING)
        tell_of_debugger(reload);
}

/* ---- A reload's life ---- */

struct reload *reload_create(const struct reload_context *context, const struct reload_request *request) {
    struct timeline *timeline = &context->model->timeline;
    struct reload *reload = memory_alloc(sizeof *reload);
    *reload =
        (struct reload){context, *request, .stage_began = request->compiled_at ? request->compiled_at : uv_hrtime()};
    uv_timer_init(context->loop, &reload->timer);
    reload->timer.data = reload;
    struct event *event = &reload->result.event;
    event->reload.generation = request->kind == RELOAD_UNDO ? request->generation : timeline_latest(timeline) + 1;
    event->reload.stage_ms[STAGE_DETECT] = request->detect_ms;
    event->reload.stage_ms[STAGE_COMPILE] = request->compile_ms;
    if (request->files)
        strings_merge(&event->files, request->files);
    if (request->kind != RELOAD_UNDO) {
        timeline_view(timeline, timeline_latest(timeline));
        reload->inputs = reload_inputs_create(&(struct inputs_options){context, request->objects, is_draft(reload),
                                                                       &event->diagnostics, on_gathered, reload});
    }
    reload->inquiry = inquiry_create(context, reload->inputs, on_answered, reload);
    reload->pause_planner = pause_planner_create(context->model, event->reload.generation, locate_reload(reload),
                                                 inquiry_sources(reload->inquiry));
    return reload;
}

void reload_start(struct reload *reload) {
    if (reload->request.kind == RELOAD_UNDO) {
        debugger_recall(reload->context->debugger, reload->request.generation);
        exchange_begin(reload->context->exchange, hooks_for(reload));
    }
    enter(reload, reload->request.kind == RELOAD_UNDO ? ADMITTING : PLANNING);
}

void reload_destroy(struct reload *reload) {
    if (!reload)
        return;
    struct timeline *timeline = &reload->context->model->timeline;
    pause_planner_destroy(reload->pause_planner);
    inquiry_destroy(reload->inquiry);
    drop_generation(reload);
    reload_inputs_destroy(reload->inputs);
    link_destroy(reload->request.draft_link);
    timeline_view(timeline, timeline->running);
    event_deinit(&reload->result.event);
    list_clear(&reload->result.blamed);
    buffer_deinit(&reload->summary);
    handle_close_and_free(&reload->timer);
}

bool reload_is_committing(const struct reload *reload) {
    return reload->state == COMMITTING;
}

bool reload_was_held(const struct reload *reload) {
    return reload->was_held;
}

bool reload_is_loading(const struct reload *reload) {
    return reload->state >= ANNOUNCING && reload->state <= LOADED;
}
