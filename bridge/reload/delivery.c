/* Gets a linked generation into the game: has it loaded, asks for a pause, looks at where the threads are, and commits.
 * A call that is in the way is waited for, though not for long; nothing changes in the game before the commit. */
#include "reload/reload.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/link/linker.h"
#include "patch/code/switch.h"
#include "patch/data/stale_code.h"
#include "reload/continuations.h"
#include "reload/obstacles.h"
#include "reload/takeover.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

enum {
    GATE_MS = 5000,
    SILENCE_MS = 3000,  /* until the user hears that the safe point has not come */
    PATIENCE_MS = 2000, /* for calls in the way to return */
    COURTESY_MS = 250,  /* for a busy thread, which is not in the way, to come to rest */
    REST_MS = 3,
    WRITER_REST_MS = 20 /* between two looks at an asset that is being saved with the code */
};

static void on_timer(uv_timer_t *timer);
static void on_paused(void *reload, const struct wire_paused *head, const struct wire_thread *threads);
static void on_committed(void *user, const struct wire_committed *result, const void *report, size_t size);
static void on_missed(void *reload);

static void enter(struct reload *reload, enum phase phase, uint64_t timeout_ms) {
    reload->phase = phase;
    uv_update_time(reload->session->loop);
    if (timeout_ms)
        uv_timer_start(&reload->timer, on_timer, timeout_ms, 0);
    else
        uv_timer_stop(&reload->timer);
}

static void tell_of_debugger(struct reload *reload) {
    reload->hooks.queued(reload->hooks.user, "The debugger has stopped the game; the edit goes in on Continue.",
                         &(struct diagnostic_list){0});
}

static void hold(struct reload *reload) {
    enter(reload, PHASE_HELD, 0);
    tell_of_debugger(reload);
}

/* Nothing of a plugin has run while the thread that loads it is waiting, so its code needs no safe point. */
static bool is_all_newcomers(const struct reload *reload) {
    for (size_t i = 0; i < reload->plan->units.count; i++)
        if (!list_contains(&reload->session->newcomers, reload->plan->units.items[i]->unit->module))
            return false;
    return true;
}

static void request_pause(struct reload *reload) {
    struct session *session = reload->session;
    if (session->debugger_stopped) {
        hold(reload);
        return;
    }
    bool now = !reload->migration && (!safe_point_exists(session) || is_all_newcomers(reload));
    if (!now)
        loader_proceed(session);
    if (!now && assets_are_being_written(session->assets)) {
        enter(reload, PHASE_RESTING, WRITER_REST_MS);
    } else {
        exchange_request(session, (struct exchange_hooks){reload, on_paused, on_committed, on_missed}, now);
        enter(reload, PHASE_AWAITING, SILENCE_MS);
    }
    session_release_crashes(session);
}

static void request_load(struct reload *reload) {
    enter(reload, PHASE_LOADING, 0);
    retirement_sweep(reload->session);
    game_send(reload->session->game, WIRE_LOAD, reload->path, strlen(reload->path) + 1);
}

static void announce(struct reload *reload) {
    struct session *session = reload->session;
    const char *error;
    struct image *image = session->gate ? image_create(reload->path, reload->path, 0, &error) : NULL;
    if (!image) {
        request_load(reload);
        return;
    }
    image->generation = reload->plan->generation;
    enter(reload, PHASE_GATED, GATE_MS);
    session->gate(session->gate_user, image);
    image_destroy(image);
}

void delivery_start(struct reload *reload) {
    const struct timeline *timeline = &reload->session->timeline;
    if (reload->migration && timeline->running < timeline->steps.count) {
        /* The undone initializers would be written at their old offsets, over the migrated data. */
        reload_fail(reload, EVENT_REFUSED, DIAGNOSTIC_AFTER_UNDO,
                    "This edit changes the layout of data while the game runs an earlier generation.");
    } else if (reload->migration && !safe_point_exists(reload->session)) {
        reload_fail(reload, EVENT_REFUSED, DIAGNOSTIC_NEEDS_SAFE_POINT,
                    "This edit changes the layout of live data, which can only be done between two frames.");
    } else if (reload->session->debugger_stopped) {
        hold(reload);
    } else if (reload->loaded) {
        request_pause(reload);
    } else if (!linker_output_is_whole(reload->path)) {
        reload_fail(reload, EVENT_FAILED, DIAGNOSTIC_LINK_FAILED, "ld's output is missing or cut off.");
    } else {
        reload->stage_started = uv_hrtime();
        announce(reload);
    }
}

void delivery_pass_gate(struct reload *reload) {
    if (reload->phase != PHASE_GATED)
        return;
    if (!reload->loaded) {
        request_load(reload);
        return;
    }
    reload_end_stage(reload, STAGE_LOAD);
    request_pause(reload);
}

static void take_loaded(struct reload *reload, struct wire_loaded loaded, const char *error) {
    struct session *session = reload->session;
    reload->loaded = loaded.loaded;
    reload->phase = PHASE_PREPARING;
    struct image *image = loaded.loaded ? image_create(reload->path, reload->path, loaded.bias, &error) : NULL;
    struct statvfs disk;
    if (!loaded.loaded && statvfs(session->folder, &disk) == 0 && (disk.f_flag & ST_NOEXEC))
        error = "/tmp is mounted with noexec, and needs `mount -o remount,exec /tmp`";
    if (!image || !plan_locate(reload->plan, image)) {
        reload_fail(reload, EVENT_FAILED, DIAGNOSTIC_LOAD_FAILED, "The game could not load the new code: %s.",
                    image ? "the linker has dropped its table of addresses" : error);
        return;
    }
    takeover_record_generation(reload);
    enter(reload, PHASE_GATED, GATE_MS);
    if (session->gate)
        session->gate(session->gate_user, image);
    else
        delivery_pass_gate(reload);
}

static void on_twins_compiled(void *user, const struct object_file_list *objects) {
    struct reload *reload = user;
    reload->compiling = false;
    for (size_t i = 0; i < objects->count; i++) {
        const struct object_file *object = objects->items[i];
        struct buffer contents = {0};
        if (object->path)
            file_read(object->path, WIRE_SIZE_LIMIT, &contents);
        plan_add_twin(reload->plan, reload->twins.items[i], &contents);
    }
    list_clear(&reload->twins);
    reload_end_stage(reload, STAGE_COMPILE);
    request_pause(reload);
}

static void compile_twins(struct reload *reload, const struct planned_unit_list *twins) {
    struct unit_list units = {0};
    for (size_t i = 0; i < twins->count; i++) {
        list_push(&reload->twins, twins->items[i]);
        list_push(&units, twins->items[i]->unit->source);
    }
    reload_end_stage(reload, STAGE_APPLY);
    enter(reload, PHASE_COMPARING, 0);
    reload->compiling = true;
    project_compile(reload->session->project, &units, OBJECT_BASELINE, on_twins_compiled, reload);
    list_clear(&units);
}

/* Lets the game go on, to be paused again when the call whose return address is in `slot` returns. */
static void trap_return(struct reload *reload, uint64_t slot, const struct definition *function) {
    Dwarf_Attribute type;
    reload->trapped_returns_value =
        function && dwarf_formref_die(dwarf_attr_integrate((Dwarf_Die *)&function->die, DW_AT_type, &type),
                                      &reload->trapped_result);
    exchange_resume(reload->session, slot);
    enter(reload, PHASE_TRAPPING, PATIENCE_MS);
}

/* The first call sets the deadline. */
static bool has_waited(const struct reload *reload, uint64_t *deadline, uint64_t ms) {
    uint64_t now = uv_now(reload->session->loop);
    *deadline = *deadline ? *deadline : now + ms;
    return now >= *deadline;
}

static bool is_out_of_patience(struct reload *reload) {
    return has_waited(reload, &reload->give_up_at, PATIENCE_MS);
}

static void resume(struct reload *reload, enum phase phase, uint64_t timeout_ms) {
    exchange_resume(reload->session, 0);
    enter(reload, phase, timeout_ms);
}

static void refuse(struct reload *reload, const struct diagnostic_list *errors) {
    running_give_up(reload->running);
    resume(reload, PHASE_PREPARING, 0);
    diagnostics_merge(&reload->diagnostics, &running_findings(reload->running)->diagnostics);
    diagnostics_merge(&reload->diagnostics, errors);
    reload->hooks.finished(reload->hooks.user, EVENT_REFUSED);
}

struct pause {
    struct wire_paused head;
    const struct wire_thread *threads;
    struct stack *stacks; /* of the threads, then of the suspended coroutines */
    size_t stack_count;
    struct obstacles obstacles;
};

static bool read_game(void *game, uint64_t address, void *bytes, size_t size) {
    return game_read(game, address, bytes, size);
}

static void send_commit(struct reload *reload, const struct pause *pause, struct commit *commit) {
    struct session *session = reload->session;
    struct switch_setting setting = {pause->threads, pause->head.thread_count, read_game, session->game};
    bool is_read = plan_switch(reload->plan, &setting, commit);
    takeover_record_commit(session, reload, reload->running, reload->plan->generation);
    if (is_read && exchange_commit(session, commit, &reload->files)) {
        list_deinit(&reload->cautions, diagnostic_destroy);
        diagnostics_merge(&reload->cautions, &running_findings(reload->running)->diagnostics);
        diagnostics_merge(&reload->cautions, &pause->obstacles.warnings);
        if (running_findings(reload->running)->idle_function && !reload->summary.size)
            buffer_format(&reload->summary, "Nothing changes until %s() is called again",
                          running_findings(reload->running)->idle_function);
        enter(reload, PHASE_COMMITTING, 0);
    } else {
        resume(reload, PHASE_PREPARING, 0);
        reload_fail(reload, EVENT_REFUSED, DIAGNOSTIC_LOAD_FAILED, "The changed initial values %s.",
                    is_read ? "take more than 1 GiB" : "could not be read from the game");
    }
}

static void go_ahead(struct reload *reload, const struct pause *pause) {
    struct commit commit = {0};
    struct diagnostic_list errors = {0};
    bool returned = pause->head.place == WIRE_STOP_RETURN && reload->trapped_returns_value;
    if ((reload->migration && !migration_inspect(reload->migration, game_memory(reload->session->game), pause->stacks,
                                                 pause->stack_count, running_hold_locals(reload->running),
                                                 returned ? &reload->trapped_result : NULL, &commit, &errors)) ||
        !running_write(reload->running, &commit, &errors))
        refuse(reload, &errors);
    else if (exchange_prepare(reload->session, (unsigned)reload->session->timeline.steps.count, &commit))
        send_commit(reload, pause, &commit);
    list_deinit(&errors, diagnostic_destroy);
    commit_deinit(&commit);
}

static bool waits_for_busy_thread(struct reload *reload, const struct pause *pause) {
    /* A return that has been waited for may not come again in time. */
    if (!reload->migration || (pause->head.place == WIRE_STOP_RETURN && reload->give_up_at) ||
        !obstacles_have_busy_thread(reload->migration, reload->session->game, pause->stacks, pause->stack_count))
        return false;
    return !has_waited(reload, &reload->go_on_at, COURTESY_MS);
}

static void decide(struct reload *reload, struct pause *pause) {
    struct session *session = reload->session;
    struct obstacles *obstacles = &pause->obstacles;
    const struct definition *entered = pause->head.place == WIRE_STOP_HOOK && reload->migration
                                           ? safe_point_own_function(session, &pause->threads[0])
                                           : NULL;
    if (obstacles->kind == OBSTACLE_NEEDS_TWINS) {
        resume(reload, PHASE_COMPARING, 0);
        compile_twins(reload, &obstacles->twins);
    } else if (obstacles->kind == OBSTACLE_STAYS || (obstacles->errors.count && is_out_of_patience(reload))) {
        refuse(reload, &obstacles->errors);
    } else if (obstacles->kind == OBSTACLE_RETURNS) {
        trap_return(reload, obstacles->frame->return_slot,
                    program_function_at(session->program, obstacles->frame->site));
    } else if (obstacles->kind == OBSTACLE_PASSING || waits_for_busy_thread(reload, pause)) {
        resume(reload, PHASE_RESTING, REST_MS);
    } else if (entered) {
        /* Its arguments are in registers that no frame describes yet. */
        trap_return(reload, arch_return_slot(pause->threads[0].registers[WIRE_SP]), entered);
    } else {
        go_ahead(reload, pause);
    }
}

static void retry(void *reload) {
    request_pause(reload);
}

/* A local that gets another type is the only data that some edits change. Returns false if that is refused. */
static bool migrate_locals(struct reload *reload) {
    struct session *session = reload->session;
    struct diagnostic_list errors = {0};
    reload->migration = migration_require(reload->migration, session->layouts, reload->plan, &errors);
    bool is_undone = session->timeline.running < session->timeline.steps.count;
    if (is_undone || !safe_point_exists(session))
        diagnostic_add(&errors, is_undone ? DIAGNOSTIC_AFTER_UNDO : DIAGNOSTIC_NEEDS_SAFE_POINT,
                       (struct location){.file = reload->objects.items[0]->unit->file},
                       "This edit changes the type of a running function's local.");
    bool is_good = !diagnostics_have_error(&errors);
    if (!is_good)
        refuse(reload, &errors);
    list_deinit(&errors, diagnostic_destroy);
    return is_good;
}

static void examine(struct reload *reload, struct pause *pause) {
    struct running_pause stacks = {pause->stacks, pause->stack_count, pause->head.place != WIRE_STOP_ANYWHERE};
    if (!reload->running)
        reload->running =
            running_create(&(struct running_options){reload->session, reload, reload->plan->generation, retry, reload});
    enum running_verdict verdict = running_examine(reload->running, stacks);
    const struct running_findings *findings = running_findings(reload->running);
    if (verdict == RUNNING_WAITS) {
        enter(reload, PHASE_TRAPPING, 0);
    } else if (verdict == RUNNING_NEEDS_TWINS) {
        resume(reload, PHASE_COMPARING, 0);
        compile_twins(reload, &findings->twins);
    } else if (verdict == RUNNING_START_OVER) {
        enter(reload, PHASE_PREPARING, 0);
        reload_start_over(reload);
    } else if (verdict == RUNNING_REFUSED) {
        refuse(reload, &(struct diagnostic_list){0});
    } else if (!findings->changes_type || migrate_locals(reload)) {
        obstacles_init(&pause->obstacles, reload->plan, reload->migration, stacks, findings);
        decide(reload, pause);
        obstacles_deinit(&pause->obstacles);
    }
}

static void take_paused(struct reload *reload, struct pause *pause) {
    struct session *session = reload->session;
    size_t count = pause->stack_count = pause->head.thread_count + pause->head.coroutine_count;
    bool at_safe_point = pause->head.place != WIRE_STOP_ANYWHERE;
    if (session->debugger_stopped) {
        resume(reload, PHASE_HELD, 0);
        return;
    }
    reload->looked_at_game = true;
    if (pause->head.stuck_thread) {
        resume(reload, PHASE_RESTING, REST_MS);
        char *why = exchange_explain_stuck(&pause->head);
        if (is_out_of_patience(reload))
            reload_fail(reload, EVENT_REFUSED, DIAGNOSTIC_THREAD_STUCK, "%s", why);
        free(why);
        return;
    }
    if (pause->head.coroutines_unseen && (reload->migration || stale_code_is_possible(reload->plan))) {
        resume(reload, PHASE_PREPARING, 0);
        reload_fail(reload, EVENT_REFUSED, DIAGNOSTIC_TOO_MANY_COROUTINES,
                    "This edit changes a layout or a signature, and Graft can check at most %d suspended coroutines.",
                    WIRE_COROUTINE_LIMIT);
        return;
    }
    pause->stacks = memory_alloc(count * sizeof *pause->stacks);
    for (size_t i = 0; i < count; i++)
        stack_init(&pause->stacks[i], session->program, game_memory(session->game), &pause->threads[i]);
    if (at_safe_point && count)
        recovery_note_safe_point(session->recovery, &pause->stacks[0]);
    for (size_t i = 0; i < count; i++)
        retirement_note_stack(session, &pause->stacks[i]);
    examine(reload, pause);
    for (size_t i = 0; i < count; i++)
        stack_deinit(&pause->stacks[i]);
    free(pause->stacks);
}

static void on_paused(void *reload, const struct wire_paused *head, const struct wire_thread *threads) {
    struct reload *self = reload;
    if (self->phase == PHASE_AWAITING || self->phase == PHASE_TRAPPING)
        take_paused(self, &(struct pause){.head = *head, .threads = threads});
    else
        exchange_resume(self->session, 0);
}

static void on_missed(void *reload) {
    if (((struct reload *)reload)->phase != PHASE_HELD)
        request_pause(reload);
}

static void on_committed(void *user, const struct wire_committed *result, const void *report, size_t size) {
    struct reload *reload = user;
    struct session *session = reload->session;
    bool applied = result->outcome == WIRE_APPLIED;
    reload->phase = PHASE_PREPARING;
    if (result->outcome == WIRE_NOT_WRITTEN) {
        char *why = exchange_explain_unwritten(result);
        reload_fail(reload, EVENT_REFUSED, DIAGNOSTIC_LOAD_FAILED, "%s", why);
        free(why);
        return;
    }
    if (reload->migration)
        migration_finish(reload->migration, applied, report, size, &reload->summary, &reload->diagnostics);
    if (applied) {
        diagnostics_merge(&reload->diagnostics, &reload->cautions);
        reload->pause_ms = (double)result->paused_ns / 1e6;
        reload_end_stage(reload, STAGE_APPLY);
        timeline_record(&session->timeline, reload->plan, reload->migration != NULL, &reload->files);
        continuations_adopt(reload);
        running_adopt(reload->running);
        plan_adopt(reload->plan);
        list_push(&session->generations, reload->plan->image);
    }
    reload->hooks.finished(reload->hooks.user, applied ? EVENT_RELOADED : EVENT_REFUSED);
}

void delivery_take_loaded(struct session *session, const void *body, size_t size) {
    const struct wire_loaded *loaded = body;
    if (size <= sizeof *loaded)
        return;
    if (session->abandoned_loads)
        session->abandoned_loads--;
    else if (session->reload && session->reload->phase == PHASE_LOADING)
        take_loaded(session->reload, *loaded, (const char *)(loaded + 1));
}

static void tell_of_silence(struct reload *reload) {
    struct diagnostic_list diagnostics = {0};
    const struct object_file *first = reload->objects.items[0];
    diagnostic_add(&diagnostics, DIAGNOSTIC_NO_SAFE_POINT, (struct location){.file = first->unit->file},
                   "The edit is ready, but the game has not reached its safe point for %d seconds.", SILENCE_MS / 1000);
    reload->hooks.queued(reload->hooks.user, "The game has not reached its safe point.", &diagnostics);
    list_deinit(&diagnostics, diagnostic_destroy);
}

static void on_timer(uv_timer_t *timer) {
    struct reload *reload = timer->data;
    if (reload->phase == PHASE_GATED)
        delivery_pass_gate(reload);
    else if (reload->phase != PHASE_AWAITING)
        request_pause(reload);
    else if (!reload->session->debugger_stopped)
        tell_of_silence(reload);
}

void delivery_debugger_changed(struct reload *reload) {
    reload->give_up_at = 0;
    if (!reload->session->debugger_stopped && reload->phase == PHASE_HELD)
        delivery_start(reload);
    else if (reload->session->debugger_stopped && reload->phase != PHASE_PREPARING && reload->phase != PHASE_COMMITTING)
        tell_of_debugger(reload);
}

void delivery_cancel(struct reload *reload) {
    struct session *session = reload->session;
    if (reload->plan && reload->plan->applied)
        return;
    exchange_cancel(session, reload);
    session->abandoned_loads += reload->phase == PHASE_LOADING;
    if (reload->loaded || reload->phase == PHASE_LOADING)
        game_send(session->game, WIRE_UNLOAD, NULL, 0);
}
