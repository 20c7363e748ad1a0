#include "patch/calls/survey.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "patch/calls/destination.h"
#include "patch/calls/effect.h"
#include "patch/calls/resume_point.h"
#include "patch/frames/probes.h"

#include <stdlib.h>

struct survey {
    struct model *model;
    struct call_sources sources;
    unsigned generation;
    struct probes probes;
    unsigned trap_pauses; /* that have ended with traps set */
    uint64_t first_trap_at;
    bool has_migration;

    /* Of the latest pause. */
    struct examination examination;
    struct activation_list alive; /* the model's activations that some call still has */
    struct resumed_locals held;
};

struct survey *survey_create(struct model *model, unsigned generation, struct call_sources sources) {
    struct survey survey = {model, sources, .generation = generation};
    return memory_copy(&survey, sizeof survey);
}

static void forget_pause(struct survey *survey) {
    examination_deinit(&survey->examination);
    list_clear(&survey->alive);
    list_clear(&survey->held.all);
    set_clear(&survey->held.frames);
}

void survey_destroy(struct survey *survey) {
    forget_pause(survey);
    probes_deinit(&survey->probes);
    free(survey);
}

const struct survey_findings *survey_findings(const struct survey *survey) {
    return &survey->examination.findings;
}

const struct sighting_list *survey_sightings(const struct survey *survey) {
    return &survey->examination.sightings;
}

/* ---- One call ---- */

/* `record` is the activation's address in the game. A call that an undo has led back to its first frame shows none, and
 * is known by that frame. */
static struct activation *find_activation(const struct survey *survey, const struct running_call *call,
                                          uint64_t record) {
    const struct activation_list *all = &survey->model->activations;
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

static struct examined_call recognize(struct survey *survey, const struct running_call *call) {
    struct activation *pending = call->pending ? find_activation(survey, call, call->pending) : NULL;
    struct examined_call examined = {.call = call,
                                     .previous = pending ? pending : find_activation(survey, call, call->entered),
                                     .is_pending = pending != NULL,
                                     .function = pending ? pending->function : call->function};
    if (examined.previous) {
        activation_refresh(examined.previous, survey->examination.snapshot->memory);
        list_push(&survey->alive, examined.previous);
    }
    return examined;
}

static bool does_not_return(struct survey *survey, const struct examined_call *examined, struct commit *at_once) {
    struct examination *examination = &survey->examination;
    const struct running_call *call = examined->call;
    if (call->is_outermost || examined->previous || examined->has_inner_loop || call->state == CALL_PARKED ||
        call->state == CALL_AT_TRAP)
        return true;
    enum probe_result result = probes_ask(&survey->probes, &examination->calls, call, examination->snapshot->memory,
                                          examination->snapshot->now, at_once);
    if (result == PROBE_WAITING)
        examination_need(examination, CALL_NEEDS_PROBE);
    if (result == PROBE_RETURNS)
        set_add(&examination->findings.explained, (uintptr_t)call->frame);
    return result == PROBE_STAYS;
}

/* Returns whether the call has been given a transfer. */
static bool try_to_resume(struct examination *examination, struct examined_call *examined) {
    size_t before = examination->transfers.count;
    if (destination_find_code(examination, examined))
        resume_point_find(examination, examined);
    return examination->transfers.count > before;
}

/* Returns whether the call is known not to return. */
static bool examine_call(struct survey *survey, struct examined_call *examined, struct commit *at_once) {
    struct examination *examination = &survey->examination;
    bool is_edited = destination_differs(examination, examined), is_parked = examined->call->state == CALL_PARKED;
    if (is_edited && !does_not_return(survey, examined, at_once))
        return false;
    examination->edited_count += is_edited;
    bool is_resumed = is_edited && try_to_resume(examination, examined);
    /* A loop that has crashed goes on at any commit, if need be in the code that it has. */
    if (is_parked && !is_resumed && !examined->is_pending && examination->findings.need < CALL_NEEDS_CONTINUATION) {
        examined->destination = (struct destination_code){.function = examined->function};
        examined->unit = NULL;
        is_resumed = try_to_resume(examination, examined);
    }
    if (examined->previous && !is_resumed)
        examination_add_sighting(examination, examined->previous);
    if (examined->is_pending && (!is_edited || is_resumed))
        set_add(&examination->findings.resumed, (uintptr_t)examined->call->frame);
    return examined->previous || is_parked || is_edited;
}

/* ---- One pause ---- */

static void examine_calls(struct survey *survey, struct commit *at_once) {
    struct examination *examination = &survey->examination;
    const struct running_call *first = examination->calls.all;
    bool has_inner_loop = false;
    for (const struct running_call *call = first; call < first + examination->calls.count; call++) {
        struct examined_call examined = recognize(survey, call);
        examined.has_inner_loop = has_inner_loop && call > first && call[-1].stack == call->stack;
        has_inner_loop = examine_call(survey, &examined, at_once) || examined.has_inner_loop;
    }
}

static void sum_up(struct examination *examination) {
    struct survey_findings *findings = &examination->findings;
    for (size_t i = 0; i < examination->transfers.count; i++) {
        const struct transfer *transfer = examination->transfers.items[i];
        set_add(transfer->stays ? &findings->explained : &findings->resumed, (uintptr_t)transfer->call->frame);
        diagnostics_merge(&findings->diagnostics, &transfer->next->setup.diagnostics);
        findings->changes_type |= transfer->changes_type;
    }
    if (findings->need == CALL_NEEDS_NOTHING && !diagnostics_have_error(&findings->diagnostics))
        effect_check(examination);
    if (findings->need == CALL_NEEDS_NOTHING && diagnostics_have_error(&findings->diagnostics))
        examination_need(examination, CALL_NEEDS_REFUSAL);
}

/* The other threads go to their traps first, so that the thread at the safe point doesn't stand waiting for them. */
static void put_off_own_traps(struct wire_code_trap_list *traps) {
    size_t kept = 0;
    for (size_t i = 0; i < traps->count; i++)
        if (!traps->items[i].pauses)
            traps->items[kept++] = traps->items[i];
    traps->count = kept;
}

const struct survey_findings *survey_examine(struct survey *survey, struct plan *plan, struct migration *migration,
                                             const struct snapshot *snapshot, struct commit *at_once) {
    struct examination *examination = &survey->examination;
    forget_pause(survey);
    *examination = (struct examination){.model = survey->model,
                                        .sources = &survey->sources,
                                        .generation = survey->generation,
                                        .plan = plan,
                                        .migration = migration,
                                        .snapshot = snapshot,
                                        .trap_pauses = survey->trap_pauses,
                                        .trapping_ms = snapshot->now - survey->first_trap_at};
    running_calls_init(&examination->calls, survey->model->program, snapshot->memory, snapshot->hello->resume_state,
                       snapshot->stacks, snapshot->stack_count);
    survey->model->storage.start = examination->calls.state.storage;
    probes_update(&survey->probes, &examination->calls);
    examine_calls(survey, at_once);
    sum_up(examination);
    enum call_need need = examination->findings.need;
    if (need == CALL_NEEDS_TRAP)
        put_off_own_traps(&examination->findings.traps);
    if ((need == CALL_NEEDS_TRAP || need == CALL_NEEDS_OWN_TRAP) && !survey->trap_pauses++)
        survey->first_trap_at = snapshot->now;
    return &examination->findings;
}

bool survey_have_probes_returned(const struct survey *survey, const struct target_memory *memory) {
    return probes_have_returned(&survey->probes, memory);
}

void survey_remove_probes(const struct survey *survey, struct commit *at_once) {
    const struct snapshot *snapshot = survey->examination.snapshot;
    probes_remove(&survey->examination.calls, snapshot->stacks, snapshot->stack_count, at_once);
}

/* ---- The commit ---- */

static uint64_t allocate(void *storage, uint64_t size, uint64_t alignment) {
    return storage_take(storage, size, alignment);
}

static bool is_replaced(const struct survey *survey, const struct activation *activation) {
    const struct transfer_list *transfers = &survey->examination.transfers;
    for (size_t i = 0; i < transfers->count; i++)
        if (transfers->items[i]->previous == activation && !transfers->items[i]->stays)
            return true;
    return false;
}

const struct resumed_locals *survey_hold_locals(struct survey *survey) {
    const struct examination *examination = &survey->examination;
    struct resumed_locals *held = &survey->held;
    survey->has_migration = true;
    held->user = &survey->model->storage;
    held->allocate = allocate;
    for (size_t i = 0; i < examination->transfers.count; i++) {
        struct transfer *transfer = examination->transfers.items[i];
        if (transfer->stays)
            continue;
        transfer_list_locals(transfer, &held->all);
        set_add(&held->frames, (uintptr_t)transfer->call->frame);
    }
    for (size_t i = 0; i < examination->calls.count; i++) {
        const struct running_call *call = &examination->calls.all[i];
        struct activation *pending = call->pending ? find_activation(survey, call, call->pending) : NULL;
        struct activation *activation = pending ? pending : find_activation(survey, call, call->entered);
        if (activation && !is_replaced(survey, activation))
            activation_list_locals(activation, pending != NULL, &held->all);
        if (pending)
            set_add(&held->frames, (uintptr_t)call->frame);
    }
    return held;
}

bool survey_write(struct survey *survey, struct commit *commit, struct diagnostic_list *errors) {
    struct examination *examination = &survey->examination;
    survey_remove_probes(survey, commit);
    for (size_t i = 0; i < examination->transfers.count; i++) {
        struct transfer *transfer = examination->transfers.items[i];
        if (transfer_write(transfer, &examination->calls, examination->snapshot->memory, &survey->model->storage,
                           commit))
            continue;
        diagnostic_add(
            errors, DIAGNOSTIC_FRAME_IN_THE_WAY, definition_location(transfer->next->function),
            "`%s` is running, and Graft has no room to resume it: that is 1 GiB for locals, and %d calls at once.",
            transfer->next->function->name, WIRE_RETURN_TRAP_COUNT);
        return false;
    }
    return true;
}

void survey_list_activations(const struct survey *survey, struct activation_list *activations) {
    const struct activation_list *before = &survey->model->activations;
    const struct transfer_list *transfers = &survey->examination.transfers;
    for (size_t i = 0; i < before->count; i++)
        if (list_contains(&survey->alive, before->items[i]) && !is_replaced(survey, before->items[i]))
            list_push(activations, before->items[i]);
    for (size_t i = 0; i < transfers->count; i++)
        if (!transfers->items[i]->stays)
            list_push(activations, transfers->items[i]->next);
}

void survey_adopt(struct survey *survey) {
    struct activation_list *activations = &survey->model->activations, next = {0};
    const struct transfer_list *transfers = &survey->examination.transfers;
    survey_list_activations(survey, &next);
    for (size_t i = 0; i < activations->count; i++)
        if (!list_contains(&next, activations->items[i]))
            activation_destroy(activations->items[i]);
    list_clear(activations);
    list_take(activations, &next);
    for (size_t i = 0; i < transfers->count; i++)
        if (!transfers->items[i]->stays)
            transfers->items[i]->next = NULL; /* the model owns it now */
    for (size_t i = 0; survey->has_migration && i < activations->count; i++)
        activation_forget_plain_locals(activations->items[i]);
}
