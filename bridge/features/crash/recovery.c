/* Leads a crash from the runtime's message to the verdict: scene, choice, skip, diagnostic.
 *
 * A diagnostic stands until the crash may have been fixed: until a reload changes a unit on its stack. The fix may also
 * be elsewhere, so any reload clears one whose call the game keeps making; if that is still broken, it is back at once.
 */
#include "features/crash/recovery.h"

#include "base/memory.h"
#include "features/crash/hazard.h"
#include "features/crash/skips.h"
#include "features/crash/statics.h"
#include "features/crash/trace.h"
#include "features/crash/way.h"
#include "features/crash/wording.h"
#include "wire/resume.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    ABANDON_ATTEMPTS = 2000,
    CALLBACK_ATTEMPTS = 200
};

struct record {
    struct diagnostic *diagnostic;
    struct live_unit_list units; /* on its stack */
    unsigned skip_id;            /* 0 if nothing is skipped for it */
    bool recurs;                 /* the game makes the broken call again and again */
    bool is_parked;              /* its loop waits for the next commit */
    bool expiring;               /* it is older than the latest commit */
};
DEFINE_LIST(record_list, struct record *);

struct recovery {
    struct program *program;
    struct game *game;
    bool unguarded;
    struct recovery_hooks hooks;
    struct number_set ways;
    struct number_by_number ways_in_loops; /* thread -> address */
    struct skips skips;
    struct record_list records;
    struct diagnostic_list diagnostics; /* the records', which this list owns */
    unsigned abandon_attempts;
    bool only_callback; /* is to be abandoned: if it has returned meanwhile, nothing is */
};

struct recovery *recovery_create(struct program *program, struct game *game, bool unguarded,
                                 struct recovery_hooks hooks) {
    struct recovery *recovery = memory_alloc(sizeof *recovery);
    *recovery = (struct recovery){
        .program = program, .game = game, .unguarded = unguarded, .hooks = hooks, .skips = {.game = game}};
    return recovery;
}

static void remove_record(struct recovery *recovery, struct record *record) {
    list_remove(&recovery->records, record);
    list_remove(&recovery->diagnostics, record->diagnostic);
    diagnostic_destroy(record->diagnostic);
    list_clear(&record->units);
    free(record);
}

void recovery_destroy(struct recovery *recovery) {
    if (!recovery)
        return;
    while (recovery->records.count)
        remove_record(recovery, recovery->records.items[0]);
    list_clear(&recovery->records);
    list_clear(&recovery->diagnostics);
    skips_deinit(&recovery->skips);
    set_clear(&recovery->ways);
    map_clear(&recovery->ways_in_loops);
    free(recovery);
}

void recovery_take_over(struct recovery *recovery) {
    skips_lift_inherited(&recovery->skips, recovery->program);
}

static void open_scene(struct scene *scene, struct recovery *recovery, const struct wire_crash *crash) {
    *scene = (struct scene){.program = recovery->program,
                            .game = recovery->game,
                            .hooks = &recovery->hooks,
                            .ways = &recovery->ways,
                            .unguarded = recovery->unguarded || crash->signal == WIRE_ABANDON_SIGNAL,
                            .is_prediction = !crash->ticket,
                            .crash = *crash};
    scene_init(scene);
}

static struct record *find_record(const struct recovery *recovery, enum diagnostic_kind kind, struct location place) {
    for (size_t i = 0; i < recovery->records.count; i++) {
        struct record *record = recovery->records.items[i];
        struct location other = record->diagnostic->location;
        if (record->diagnostic->kind == kind && string_equal(other.file, place.file) &&
            other.line == (place.line ? place.line : 1))
            return record;
    }
    return NULL;
}

/* Returns the skip that covers the call, or null if it is not one to skip. */
static struct skip *skip_call(struct recovery *recovery, const struct scene *scene, const struct choice *choice,
                              const struct trace *trace, bool *changed) {
    if (choice->obstacle || choice->leads_to_safe_point || choice->guard.is_callback || choice->action == WIRE_PARK)
        return NULL;
    struct skip *skip = skips_find(&recovery->skips, choice);
    if (skip &&
        skip->expiring) { /* the commit has lifted it, and the new code has crashed before the bridge heard so */
        skips_remove(&recovery->skips, skip);
        skip = NULL;
    }
    if (!skip) {
        skip = skips_add(&recovery->skips, scene, choice);
        skip->call.location = trace_location(trace);
        skip->call.location.file = string_copy(skip->call.location.file);
        skip->call.unit = trace->unit;
        skip->call.reason = wording_cause(scene);
        *changed = true;
    }
    if (!skip->call.all_objects && skips_would_widen(scene, choice)) {
        skip->call.all_objects = true;
        skip->call.object = 0;
        *changed = true;
    }
    return skip;
}

static struct record *add_record(struct recovery *recovery, enum diagnostic_kind kind, const struct scene *scene,
                                 const struct choice *choice, struct trace *trace) {
    struct record *record = memory_alloc(sizeof *record);
    char *cause = wording_cause(scene);
    char *outcome = wording_outcome(choice, skips_would_widen(scene, choice));
    record->diagnostic =
        diagnostic_add(&recovery->diagnostics, kind, trace_location(trace), "%s%s%s. %s", cause,
                       trace->fault ? " in " : "", trace->fault ? trace->fault->function : "", outcome);
    free(cause);
    free(outcome);
    trace_add_notes(trace, record->diagnostic);
    list_take(&record->units, &trace->units);
    list_push(&recovery->records, record);
    return record;
}

/* A function that has returned from its set-up is no longer on the stack, but is the one to name. */
static void trace_scene(struct trace *trace, const struct scene *scene, const struct choice *choice) {
    struct scene shown = *scene;
    struct frame function = {0};
    if (scene_has_left_set_up(scene) &&
        game_read(scene->game, choice->guard.object + offsetof(struct wire_activation, code), &function.site,
                  sizeof function.site)) {
        function.pc = function.site;
        function.image = program_image_at(scene->program, function.site);
        shown.stack.frames = &function;
        shown.stack.count = 1;
    }
    trace_init(trace, &shown);
}

/* A crash that is known already, from another thread or the last frame, is no news. */
static void take_note(struct recovery *recovery, const struct scene *scene, const struct choice *choice) {
    enum diagnostic_kind kind = choice->obstacle                             ? DIAGNOSTIC_FATAL_CRASH
                                : scene->crash.signal == WIRE_ABANDON_SIGNAL ? DIAGNOSTIC_ABANDONED_CALL
                                                                             : DIAGNOSTIC_CRASH;
    struct trace trace;
    trace_scene(&trace, scene, choice);
    bool changed = false;
    const struct skip *skip = skip_call(recovery, scene, choice, &trace, &changed);
    struct record *record = find_record(recovery, kind, trace_location(&trace));
    if (record && !record->expiring && !changed) {
        record->recurs = true;
    } else {
        if (record)
            remove_record(recovery, record);
        record = add_record(recovery, kind, scene, choice, &trace);
        record->skip_id = skip ? skip->call.id : 0;
        record->recurs = record->is_parked = choice->action == WIRE_PARK;
        struct diagnostic_list news = {0};
        list_push(&news, record->diagnostic);
        recovery->hooks.crashed(recovery->hooks.user, &news, !choice->obstacle,
                                !choice->obstacle && choice_waits(choice));
        list_clear(&news);
    }
    trace_deinit(&trace);
}

static void send_verdict(struct recovery *recovery, const struct scene *scene, const struct choice *choice) {
    struct wire_verdict verdict = {.ticket = scene->crash.ticket,
                                   .ends_exception = scene_is_uncaught(scene),
                                   .action = choice->action,
                                   .leads_to_safe_point = choice->leads_to_safe_point,
                                   .guard = choice->guard_address};
    if (choice->caller) {
        verdict.known = choice->caller->known;
        memcpy(verdict.registers, choice->caller->registers, sizeof verdict.registers);
    }
    if (choice->action == WIRE_PARK) {
        loop_describe(scene, &choice->loop, &verdict);
        map_put(&recovery->ways_in_loops, (uint64_t)scene->crash.thread.id, (uint64_t)choice->loop.way);
    }
    statics_find_unfinished(scene, choice, &verdict);
    game_send(recovery->game, (enum wire_kind)WIRE_VERDICT, &verdict, sizeof verdict);
}

void recovery_receive(struct recovery *recovery, uint32_t kind, const void *body, size_t size) {
    struct wire_crash crash;
    if (kind != WIRE_CRASH || size != sizeof crash)
        return;
    memcpy(&crash, body, sizeof crash);
    struct scene scene;
    open_scene(&scene, recovery, &crash);
    struct choice choice = choice_make(&scene);
    bool abandoning = crash.signal == WIRE_ABANDON_SIGNAL;
    if (abandoning && recovery->abandon_attempts && (choice.may_clear || hazard_is_mid_library(&scene))) {
        recovery->abandon_attempts--;
        choice = (struct choice){.action = WIRE_ASK_AGAIN};
    } else if (abandoning && recovery->only_callback && !choice.guard.is_callback) {
        choice = (struct choice){.action = WIRE_PASS_ON};
    } else if (!abandoning || !choice.obstacle) {
        take_note(recovery, &scene, &choice);
    }
    /* From now on the runtime reaches the safe point in its place, so the game won't show the way again. */
    if (choice.leads_to_safe_point)
        way_remember(&recovery->ways, recovery->program,
                     choice.function ? choice.function->address : choice.guard.function);
    send_verdict(recovery, &scene, &choice);
    scene_deinit(&scene);
}

char *recovery_predict(struct recovery *recovery, const struct wire_thread *thread, int signal) {
    if (signal != SIGSEGV && signal != SIGBUS && signal != SIGFPE && signal != SIGILL && signal != SIGABRT)
        return string_copy("Continue hands the signal to the game.");
    struct scene scene;
    open_scene(&scene, recovery, &(struct wire_crash){.signal = signal, .thread = *thread});
    struct choice choice = choice_make(&scene);
    char *text = wording_prediction(&scene, &choice, skips_would_widen(&scene, &choice));
    scene_deinit(&scene);
    return text;
}

bool recovery_abandon(struct recovery *recovery, const struct wire_thread *thread, char **message) {
    struct scene scene;
    open_scene(&scene, recovery, &(struct wire_crash){.signal = WIRE_ABANDON_SIGNAL, .thread = *thread});
    struct choice choice = choice_make(&scene);
    /* A hazard passes if the thread runs on, so it is worth asking if there is a call to leave beyond it. */
    if (choice.may_clear)
        choice = choice_make_past_hazards(&scene);
    bool sent =
        !choice.obstacle && game_signal_thread(game_hello(recovery->game)->pid, thread->id, WIRE_ABANDON_SIGNAL);
    if (sent)
        *message = wording_outcome(&choice, skips_would_widen(&scene, &choice));
    else
        *message =
            string_format("The call can't be abandoned: %s.", choice.obstacle ? choice.obstacle : strerror(errno));
    recovery->abandon_attempts = ABANDON_ATTEMPTS;
    recovery->only_callback = false;
    scene_deinit(&scene);
    return sent;
}

void recovery_stop_callback(struct recovery *recovery, int thread) {
    if (!recovery->only_callback || !recovery->abandon_attempts)
        recovery->abandon_attempts = CALLBACK_ATTEMPTS;
    recovery->only_callback = true;
    game_signal_thread(game_hello(recovery->game)->pid, thread, WIRE_ABANDON_SIGNAL);
}

void recovery_forget(struct recovery *recovery, const struct diagnostic_list *diagnostics) {
    for (size_t i = 0; i < diagnostics->count; i++) {
        const struct diagnostic *diagnostic = diagnostics->items[i];
        struct record *record = find_record(recovery, diagnostic->kind, diagnostic->location);
        if (record && !record->skip_id)
            remove_record(recovery, record);
    }
}

bool recovery_is_parked(const struct recovery *recovery) {
    for (size_t i = 0; i < recovery->records.count; i++)
        if (recovery->records.items[i]->is_parked)
            return true;
    return false;
}

uint64_t recovery_way_in_loop(const struct recovery *recovery, int thread) {
    return map_get(&recovery->ways_in_loops, (uint64_t)thread);
}

const struct skipped_call_list *recovery_skipped(const struct recovery *recovery) {
    return &recovery->skips.all;
}

const struct diagnostic_list *recovery_diagnostics(const struct recovery *recovery) {
    return &recovery->diagnostics;
}

/* Its diagnostic goes too, and comes back if the call crashes again. */
static void forget_skip(struct recovery *recovery, struct skip *skip, bool keep_diagnostics) {
    for (size_t i = recovery->records.count; i-- > 0;) {
        struct record *record = recovery->records.items[i];
        if (record->skip_id == skip->call.id && !keep_diagnostics)
            remove_record(recovery, record);
    }
    skips_remove(&recovery->skips, skip);
}

bool recovery_retry(struct recovery *recovery, unsigned id) {
    bool found = !id;
    for (size_t i = recovery->skips.all.count; i-- > 0;) {
        struct skip *skip = (struct skip *)recovery->skips.all.items[i];
        if (id && skip->call.id != id)
            continue;
        skips_lift(&recovery->skips, skip);
        forget_skip(recovery, skip, false);
        found = true;
    }
    return found;
}

void recovery_note_safe_point(struct recovery *recovery, const struct stack *stack) {
    way_learn(&recovery->ways, recovery->program, stack);
}

void recovery_prepare_reload(struct recovery *recovery, struct commit *commit) {
    skips_prepare_reload(&recovery->skips, commit);
    for (size_t i = 0; i < recovery->records.count; i++)
        recovery->records.items[i]->expiring = true;
}

static bool share_an_item(const struct live_unit_list *a, const struct live_unit_list *b) {
    for (size_t i = 0; i < a->count; i++)
        if (list_contains(b, a->items[i]))
            return true;
    return false;
}

/* What is not expiring has happened in the new code already: in a callback, or on another thread. */
void recovery_reloaded(struct recovery *recovery, const struct live_unit_list *units) {
    for (size_t i = recovery->skips.all.count; i-- > 0;) {
        struct skip *skip = (struct skip *)recovery->skips.all.items[i];
        if (skip->expiring)
            forget_skip(recovery, skip, !skip->attempted);
    }
    for (size_t i = recovery->records.count; i-- > 0;) {
        struct record *record = recovery->records.items[i];
        if (record->expiring && (record->recurs || !record->units.count || share_an_item(&record->units, units)))
            remove_record(recovery, record);
    }
}

void recovery_forget_image(struct recovery *recovery, const struct image *image) {
    for (size_t i = recovery->skips.all.count; i-- > 0;) {
        struct skip *skip = (struct skip *)recovery->skips.all.items[i];
        if (skip->call.unit && skip->call.unit->module == image)
            skip->call.unit = NULL;
        if (skip->function ? skip->function->module != image && skip->function->home != image
                           : skip->guarded < image->start || skip->guarded >= image->end)
            continue;
        if (!skip->function)
            skips_lift(&recovery->skips, skip);
        forget_skip(recovery, skip, false);
    }
    for (size_t i = recovery->records.count; i-- > 0;) {
        struct record *record = recovery->records.items[i];
        bool gone = false;
        for (size_t j = 0; j < record->units.count; j++)
            gone |= record->units.items[j]->module == image;
        if (gone)
            remove_record(recovery, record);
    }
}
