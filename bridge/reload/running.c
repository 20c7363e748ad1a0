#include "reload/running_state.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "reload/continuations.h"
#include "reload/reload.h"

#include <stdlib.h>

enum {
    LOOK_MS = 1,    /* between two looks at the probes */
    ROUND_MS = 100, /* for a call to return, or to come to the head of its loop, before the next pause */
    HOLD_MS = 15    /* for another thread to get there */
};

static void on_answered(void *running) {
    struct running_options options = ((struct running *)running)->options;
    options.retry(options.user);
}

struct running *running_create(const struct running_options *options) {
    struct running *running = memory_alloc(sizeof *running);
    *running = (struct running){.options = *options, .inquiry = {options->session, on_answered, .user = running}};
    uv_timer_init(options->session->loop, &running->timer);
    running->timer.data = running;
    return running;
}

static void sighting_destroy(struct sighting *sighting) {
    syntax_release(sighting->syntax);
    list_clear(&sighting->points);
    free(sighting);
}

static void forget_pause(struct running *running) {
    uv_timer_stop(&running->timer);
    list_deinit(&running->transfers, transfer_destroy);
    list_deinit(&running->sightings, sighting_destroy);
    list_clear(&running->alive);
    list_clear(&running->findings.twins);
    list_deinit(&running->findings.diagnostics, diagnostic_destroy);
    set_clear(&running->findings.resumed);
    set_clear(&running->findings.explained);
    set_clear(&running->held.frames);
    list_clear(&running->held.all);
    list_clear(&running->traps);
    running_calls_deinit(&running->calls);
    running->findings.changes_type = false;
    running->findings.idle_function = NULL;
    running->need = NEED_NOTHING;
    running->edited_count = 0;
    running->idle_call = NULL;
}

static void free_running(uv_handle_t *timer) {
    free(timer->data);
}

void running_destroy(struct running *running) {
    if (!running)
        return;
    forget_pause(running);
    inquiry_deinit(&running->inquiry);
    probes_deinit(&running->probes);
    uv_close((uv_handle_t *)&running->timer, free_running);
}

const struct running_findings *running_findings(const struct running *running) {
    return &running->findings;
}

/* ---- One call ---- */

void running_need(struct running *running, enum need need) {
    running->need = need > running->need ? need : running->need;
}

static void note_frame(struct number_set *frames, const struct running_call *call) {
    set_add(frames, (uintptr_t)call->frame);
}

void running_leave_behind(struct running *running, const struct subject *subject, struct location location,
                          const char *clause) {
    struct diagnostic_list one = {0};
    const struct running_call *call = subject->call;
    if (!location.file)
        location =
            definition_location(subject->destination.function ? subject->destination.function : subject->function);
    diagnostic_add(&one, DIAGNOSTIC_RUNNING_FUNCTION, location,
                   "`%s` is running, and this call keeps its old code: %s.", subject->function->name, clause);
    diagnostics_merge(&running->findings.diagnostics, &one);
    list_deinit(&one, diagnostic_destroy);
    note_frame(&running->findings.explained, call);
    running->idle_call = call;
}

void running_note_sighting(struct running *running, const struct definition *function, struct syntax *syntax,
                           struct point point, int32_t statement) {
    struct sighting sighting = {function, .syntax = syntax_retain(syntax)};
    running_list_points(syntax, point, statement, &sighting.points);
    list_push(&running->sightings, memory_copy(&sighting, sizeof sighting));
}

/* One that an undo has led back to its first frame is known by that. */
static struct activation *find_activation(const struct running *running, const struct running_call *call,
                                          uint64_t record) {
    const struct activation_list *all = &running->options.session->activations;
    for (size_t i = 0; i < all->count; i++) {
        struct activation *activation = all->items[i];
        if (record ? activation->record == record
                   : activation->wire.jumps && activation->function == call->function &&
                         activation->wire.frame_address == call->frame->cfa &&
                         activation->wire.thread == call->stack->thread->id)
            return activation;
    }
    return NULL;
}

static struct subject subject_of(struct running *running, const struct running_call *call) {
    struct subject subject = {call, .function = call->function};
    subject.previous = call->pending ? find_activation(running, call, call->pending) : NULL;
    subject.is_pending = subject.previous != NULL;
    if (subject.is_pending)
        subject.function = subject.previous->function;
    else
        subject.previous = find_activation(running, call, call->entered);
    if (subject.previous) {
        activation_refresh(subject.previous, game_memory(running->options.session->game));
        list_push(&running->alive, subject.previous);
    }
    return subject;
}

static bool does_not_return(struct running *running, const struct subject *subject) {
    const struct running_call *call = subject->call;
    struct session *session = running->options.session;
    if (call->is_outermost || subject->previous || subject->has_inner_loop || call->state == CALL_PARKED ||
        call->state == CALL_AT_TRAP)
        return true;
    struct commit writes = {0};
    enum probe_result result =
        probes_ask(&running->probes, &running->calls, call, game_memory(session->game), uv_now(session->loop), &writes);
    game_apply_now(session->game, &writes);
    commit_deinit(&writes);
    if (result == PROBE_WAITING)
        running_need(running, NEED_PROBE);
    if (result == PROBE_RETURNS)
        note_frame(&running->findings.explained, call);
    return result == PROBE_STAYS;
}

/* Returns whether the call is known not to return. A call that has crashed goes on at any commit. */
static bool examine_call(struct running *running, struct subject *subject) {
    bool is_edited = running_is_edited(running, subject);
    bool stays = subject->previous || subject->call->state == CALL_PARKED;
    if (is_edited && !does_not_return(running, subject))
        return false;
    running->edited_count += is_edited;
    size_t before = running->transfers.count;
    if (is_edited && running_find_code(running, subject))
        running_find_point(running, subject);
    bool is_stuck = subject->call->state == CALL_PARKED && !subject->is_pending && running->transfers.count == before;
    if (is_stuck && running->need < NEED_WISH) {
        subject->destination = (struct destination_code){.function = subject->function};
        subject->unit = NULL;
        if (running_find_code(running, subject))
            running_find_point(running, subject);
    }
    if (subject->previous && running->transfers.count == before)
        running_note_sighting(running, subject->function, subject->previous->syntax, subject->previous->point,
                              subject->previous->point.statement);
    if (subject->is_pending && (!is_edited || running->transfers.count > before))
        note_frame(&running->findings.resumed, subject->call);
    return stays || is_edited;
}

static void examine_calls(struct running *running) {
    bool has_inner_loop = false;
    for (const struct running_call *call = running->calls.all; call < running->calls.all + running->calls.count;
         call++) {
        struct subject subject = subject_of(running, call);
        subject.has_inner_loop = has_inner_loop && call > running->calls.all && call[-1].stack == call->stack;
        has_inner_loop = examine_call(running, &subject) || subject.has_inner_loop;
    }
    for (size_t i = 0; i < running->transfers.count; i++) {
        const struct transfer *transfer = running->transfers.items[i];
        note_frame(transfer->stays ? &running->findings.explained : &running->findings.resumed, transfer->call);
        diagnostics_merge(&running->findings.diagnostics, &transfer->next->setup.diagnostics);
        running->findings.changes_type |= transfer->changes_type;
    }
    if (running->need == NEED_NOTHING && !diagnostics_have_error(&running->findings.diagnostics))
        running_check_effect(running);
    if (running->need == NEED_NOTHING && diagnostics_have_error(&running->findings.diagnostics))
        running_need(running, NEED_REFUSAL);
}

/* ---- Between pauses ---- */

static void on_timer(uv_timer_t *timer) {
    struct running *running = timer->data;
    struct session *session = running->options.session;
    if (uv_now(session->loop) < running->probing_until &&
        !probes_have_returned(&running->probes, game_memory(session->game)))
        uv_timer_start(timer, on_timer, LOOK_MS, 0);
    else
        running->options.retry(running->options.user);
}

/* The threads that have to wait at their traps come first, so that the one at the safe point doesn't wait for them. */
static void wait_for_traps(struct running *running) {
    struct wire_code_trap *traps = running->traps.items;
    size_t kept = 0;
    for (size_t i = 0; i < running->traps.count; i++)
        if (running->need == NEED_OWN_TRAP || !traps[i].pauses)
            traps[kept++] = traps[i];
    running->traps.count = kept;
    if (!running->trap_pauses++)
        running->trapping_since = uv_now(running->options.session->loop);
    exchange_set_traps(running->options.session, &running->traps, running->need == NEED_OWN_TRAP);
    uv_timer_start(&running->timer, on_timer, running->need == NEED_OWN_TRAP ? ROUND_MS : HOLD_MS, 0);
}

enum running_verdict running_examine(struct running *running, struct running_pause pause) {
    struct session *session = running->options.session;
    forget_pause(running);
    uv_update_time(session->loop);
    running->pause = pause;
    running->probing_until = 0;
    running_calls_init(&running->calls, session->program, game_memory(session->game),
                       game_hello(session->game)->resume_state, pause.stacks, pause.stack_count);
    session->storage.start = running->calls.state.storage;
    probes_update(&running->probes, &running->calls);
    examine_calls(running);
    switch (running->need) {
    case NEED_OWN_TRAP:
    case NEED_TRAP:
        wait_for_traps(running);
        return RUNNING_WAITS;
    case NEED_PROBE:
        running->probing_until = uv_now(session->loop) + ROUND_MS;
        uv_timer_start(&running->timer, on_timer, LOOK_MS, 0);
        exchange_resume(session, 0);
        return RUNNING_WAITS;
    case NEED_ANSWER:
        exchange_resume(session, 0);
        return RUNNING_WAITS;
    case NEED_WISH:
        return RUNNING_START_OVER;
    case NEED_TWIN:
        return RUNNING_NEEDS_TWINS;
    default:
        return running->need == NEED_REFUSAL ? RUNNING_REFUSED : RUNNING_READY;
    }
}

void running_give_up(struct running *running) {
    struct commit commit = {0};
    probes_remove(&running->calls, running->pause.stacks, running->pause.stack_count, &commit);
    game_apply_now(running->options.session->game, &commit);
    commit_deinit(&commit);
}

/* ---- The commit ---- */

static uint64_t allocate(void *storage, uint64_t size, uint64_t alignment) {
    return storage_take(storage, size, alignment);
}

static bool is_replaced(const struct running *running, const struct activation *activation) {
    for (size_t i = 0; i < running->transfers.count; i++) {
        const struct transfer *transfer = running->transfers.items[i];
        if (transfer->previous == activation && !transfer->stays)
            return true;
    }
    return false;
}

const struct resumed_locals *running_hold_locals(struct running *running) {
    struct resumed_locals *held = &running->held;
    running->has_migration = true;
    held->user = &running->options.session->storage;
    held->allocate = allocate;
    for (size_t i = 0; i < running->transfers.count; i++) {
        struct transfer *transfer = running->transfers.items[i];
        if (transfer->stays)
            continue;
        transfer_list_locals(transfer, &held->all);
        note_frame(&held->frames, transfer->call);
    }
    for (const struct running_call *call = running->calls.all; call < running->calls.all + running->calls.count;
         call++) {
        struct activation *pending = call->pending ? find_activation(running, call, call->pending) : NULL;
        struct activation *activation = pending ? pending : find_activation(running, call, call->entered);
        if (activation && !is_replaced(running, activation))
            activation_list_locals(activation, pending != NULL, &held->all);
        if (pending)
            note_frame(&held->frames, call);
    }
    return held;
}

bool running_write(struct running *running, struct commit *commit, struct diagnostic_list *errors) {
    struct session *session = running->options.session;
    probes_remove(&running->calls, running->pause.stacks, running->pause.stack_count, commit);
    for (size_t i = 0; i < running->transfers.count; i++) {
        struct transfer *transfer = running->transfers.items[i];
        if (transfer_write(transfer, &running->calls, game_memory(session->game), &session->storage, commit))
            continue;
        diagnostic_add(
            errors, DIAGNOSTIC_FRAME_IN_THE_WAY, definition_location(transfer->next->function),
            "`%s` is running, and Graft has no room to resume it: that is 1 GiB for locals, and %d calls at once.",
            transfer->next->function->name, WIRE_RETURN_TRAP_COUNT);
        return false;
    }
    return true;
}

void running_list_activations(const struct running *running, struct activation_list *activations) {
    const struct activation_list *before = &running->options.session->activations;
    for (size_t i = 0; i < before->count; i++)
        if (list_contains(&running->alive, before->items[i]) && !is_replaced(running, before->items[i]))
            list_push(activations, before->items[i]);
    for (size_t i = 0; i < running->transfers.count; i++) {
        struct transfer *transfer = running->transfers.items[i];
        if (!transfer->stays)
            list_push(activations, transfer->next);
    }
}

void running_adopt(struct running *running) {
    struct session *session = running->options.session;
    for (size_t i = session->activations.count; i-- > 0;) {
        struct activation *activation = session->activations.items[i];
        if ((!list_contains(&running->alive, activation) || is_replaced(running, activation)) &&
            list_remove(&session->activations, activation))
            activation_destroy(activation);
    }
    for (size_t i = 0; i < running->transfers.count; i++) {
        struct transfer *transfer = running->transfers.items[i];
        if (!transfer->stays)
            list_push(&session->activations, transfer->next);
        transfer->next = transfer->stays ? transfer->next : NULL;
    }
    for (size_t i = 0; running->has_migration && i < session->activations.count; i++)
        activation_forget_plain_locals(session->activations.items[i]);
    for (size_t i = 0; running->options.reload && i < running->sightings.count; i++) {
        const struct sighting *sighting = running->sightings.items[i];
        continuations_keep_wish(session->continuations, sighting->function, sighting->syntax, &sighting->points);
    }
}
