/* A crash's diagnostic stays until the crash may have been fixed, that is, until a reload changes a unit on its
 * stack. The fix may also be elsewhere. So any reload clears the diagnostic of a call that the game keeps making; if
 * the call is still broken, the diagnostic is back at once. */
#include "features/crash/recovery.h"

#include "base/memory.h"
#include "features/crash/backtrace.h"
#include "features/crash/messages.h"
#include "features/crash/safe_point_path.h"
#include "features/crash/skipped_calls.h"
#include "features/crash/static_guards.h"
#include "features/crash/unsafe_frames.h"
#include "wire/resume.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* How often a thread that is told to abandon its call may run on, in search of a safe place to do so. */
enum {
    ABANDON_ATTEMPTS = 2000,
    CALLBACK_ATTEMPTS = 200
};

/* A crash that has been reported, and may not have been fixed yet. */
struct crash_record {
    struct diagnostic *diagnostic;
    struct live_unit_list units; /* on its stack */
    unsigned skip_id;            /* 0 if nothing is skipped for it */
    bool recurs;                 /* the game makes the broken call again and again */
    bool is_parked;              /* its loop waits for the next commit */
    bool expiring;               /* it is older than the latest commit */
};
DEFINE_LIST(crash_record_list, struct crash_record *);

struct recovery {
    struct program *program;
    struct game *game;
    bool unguarded;
    struct recovery_hooks hooks;
    struct number_set safe_point_path;
    struct number_by_number safe_point_sites; /* by parked thread; see recovery_safe_point_site() */
    struct skip_table skips;
    struct crash_record_list records;
    struct diagnostic_list diagnostics; /* one for each record; this list owns them */
    unsigned abandon_attempts;          /* that are left */
    bool only_callback; /* only a callback is to be abandoned; if it has returned meanwhile, nothing is */
};

struct recovery *recovery_create(struct program *program, struct game *game, bool unguarded,
                                 struct recovery_hooks hooks) {
    struct recovery *recovery = memory_alloc(sizeof *recovery);
    *recovery = (struct recovery){
        .program = program, .game = game, .unguarded = unguarded, .hooks = hooks, .skips = {.game = game}};
    return recovery;
}

static void remove_record(struct recovery *recovery, struct crash_record *record) {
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
    set_clear(&recovery->safe_point_path);
    map_clear(&recovery->safe_point_sites);
    free(recovery);
}

void recovery_take_over(struct recovery *recovery) {
    skips_lift_inherited(&recovery->skips, recovery->program);
}

static void init_context(struct crash_context *crash, struct recovery *recovery, const struct wire_crash *report) {
    *crash = (struct crash_context){.program = recovery->program,
                                    .game = recovery->game,
                                    .hooks = &recovery->hooks,
                                    .safe_point_path = &recovery->safe_point_path,
                                    .unguarded = recovery->unguarded || report->signal == WIRE_ABANDON_SIGNAL,
                                    .is_prediction = !report->ticket,
                                    .report = *report};
    crash_context_init(crash);
}

static struct crash_record *find_record(const struct recovery *recovery, enum diagnostic_kind kind,
                                        struct location place) {
    for (size_t i = 0; i < recovery->records.count; i++) {
        struct crash_record *record = recovery->records.items[i];
        struct location other = record->diagnostic->location;
        if (record->diagnostic->kind == kind && string_equal(other.file, place.file) &&
            other.line == (place.line ? place.line : 1))
            return record;
    }
    return NULL;
}

/* Returns the skip that covers the call, or null if it is not one to skip. */
static struct skip *skip_call(struct recovery *recovery, const struct crash_context *crash,
                              const struct crash_action *action, const struct backtrace *backtrace, bool *changed) {
    if (action->obstacle || action->leads_to_safe_point || action->guard.is_callback || action->kind == WIRE_PARK)
        return NULL;
    struct skip *skip = skips_find(&recovery->skips, action);
    /* The commit has lifted the skip, and the new code has crashed before the bridge heard of the commit. */
    if (skip && skip->expiring) {
        skips_remove(&recovery->skips, skip);
        skip = NULL;
    }
    if (!skip) {
        skip = skips_add(&recovery->skips, crash, action);
        skip->call.location = backtrace_location(backtrace);
        skip->call.location.file = string_copy(skip->call.location.file);
        skip->call.unit = backtrace->unit;
        skip->call.reason = describe_cause(crash);
        *changed = true;
    }
    if (!skip->call.all_objects && skips_cover_all_objects(crash, action)) {
        skip->call.all_objects = true;
        skip->call.object = 0;
        *changed = true;
    }
    return skip;
}

static struct crash_record *add_record(struct recovery *recovery, enum diagnostic_kind kind,
                                       const struct crash_context *crash, const struct crash_action *action,
                                       struct backtrace *backtrace) {
    struct crash_record *record = memory_alloc(sizeof *record);
    char *cause = describe_cause(crash);
    char *outcome = describe_outcome(action, skips_cover_all_objects(crash, action));
    record->diagnostic =
        diagnostic_add(&recovery->diagnostics, kind, backtrace_location(backtrace), "%s%s%s. %s", cause,
                       backtrace->fault ? " in " : "", backtrace->fault ? backtrace->fault->function : "", outcome);
    free(cause);
    free(outcome);
    backtrace_add_notes(backtrace, record->diagnostic);
    list_take(&record->units, &backtrace->units);
    list_push(&recovery->records, record);
    return record;
}

/* A function that has returned from its set-up is no longer on the stack, but is the one to name. */
static void init_backtrace(struct backtrace *backtrace, const struct crash_context *crash,
                           const struct crash_action *action) {
    struct crash_context shown = *crash;
    struct frame function = {0};
    if (crash_has_left_set_up(crash) &&
        game_read(crash->game, action->guard.object + offsetof(struct wire_activation, code), &function.site,
                  sizeof function.site)) {
        function.pc = function.site;
        function.image = program_image_at(crash->program, function.site);
        shown.stack.frames = &function;
        shown.stack.count = 1;
    }
    backtrace_init(backtrace, &shown);
}

/* Reports the crash, unless it is known already from another thread or an earlier frame. */
static void report_crash(struct recovery *recovery, const struct crash_context *crash,
                         const struct crash_action *action) {
    enum diagnostic_kind kind = action->obstacle                              ? DIAGNOSTIC_FATAL_CRASH
                                : crash->report.signal == WIRE_ABANDON_SIGNAL ? DIAGNOSTIC_ABANDONED_CALL
                                                                              : DIAGNOSTIC_CRASH;
    struct backtrace backtrace;
    init_backtrace(&backtrace, crash, action);
    bool changed = false;
    const struct skip *skip = skip_call(recovery, crash, action, &backtrace, &changed);
    struct crash_record *record = find_record(recovery, kind, backtrace_location(&backtrace));
    if (record && !record->expiring && !changed) {
        record->recurs = true;
    } else {
        if (record)
            remove_record(recovery, record);
        record = add_record(recovery, kind, crash, action, &backtrace);
        record->skip_id = skip ? skip->call.id : 0;
        record->recurs = record->is_parked = action->kind == WIRE_PARK;
        struct diagnostic_list news = {0};
        list_push(&news, record->diagnostic);
        recovery->hooks.crashed(recovery->hooks.user, &news, !action->obstacle,
                                !action->obstacle && action_waits(action));
        list_clear(&news);
    }
    backtrace_deinit(&backtrace);
}

static void send_verdict(struct recovery *recovery, const struct crash_context *crash,
                         const struct crash_action *action) {
    struct wire_verdict verdict = {.ticket = crash->report.ticket,
                                   .ends_exception = crash_is_uncaught_exception(crash),
                                   .action = action->kind,
                                   .leads_to_safe_point = action->leads_to_safe_point,
                                   .guard = action->guard_address};
    if (action->caller) {
        verdict.known = action->caller->known;
        memcpy(verdict.registers, action->caller->registers, sizeof verdict.registers);
    }
    if (action->kind == WIRE_PARK) {
        main_loop_describe(crash, &action->loop, &verdict);
        map_put(&recovery->safe_point_sites, (uint64_t)crash->report.thread.id, (uint64_t)action->loop.safe_point_site);
    }
    static_guards_find_unfinished(crash, action, &verdict);
    game_send(recovery->game, (enum wire_kind)WIRE_VERDICT, &verdict, sizeof verdict);
}

void recovery_receive(struct recovery *recovery, uint32_t kind, const void *body, size_t size) {
    struct wire_crash report;
    if (kind != WIRE_CRASH || size != sizeof report)
        return;
    memcpy(&report, body, sizeof report);
    struct crash_context crash;
    init_context(&crash, recovery, &report);
    struct crash_action action = action_choose(&crash);
    bool abandoning = report.signal == WIRE_ABANDON_SIGNAL;
    if (abandoning && recovery->abandon_attempts && (action.may_clear || crash_is_in_library(&crash))) {
        recovery->abandon_attempts--;
        action = (struct crash_action){.kind = WIRE_ASK_AGAIN};
    } else if (abandoning && recovery->only_callback && !action.guard.is_callback) {
        action = (struct crash_action){.kind = WIRE_PASS_ON};
    } else if (!abandoning || !action.obstacle) {
        report_crash(recovery, &crash, &action);
    }
    /* From now on the runtime reaches the safe point in this function's place, so no later stack will show the function
     * there. */
    if (action.leads_to_safe_point)
        safe_point_path_add(&recovery->safe_point_path, recovery->program,
                            action.function ? action.function->address : action.guard.function);
    send_verdict(recovery, &crash, &action);
    crash_context_deinit(&crash);
}

char *recovery_predict(struct recovery *recovery, const struct wire_thread *thread, int signal) {
    if (signal != SIGSEGV && signal != SIGBUS && signal != SIGFPE && signal != SIGILL && signal != SIGABRT)
        return string_copy("Continue hands the signal to the game.");
    struct crash_context crash;
    init_context(&crash, recovery, &(struct wire_crash){.signal = signal, .thread = *thread});
    struct crash_action action = action_choose(&crash);
    char *text = describe_prediction(&crash, &action, skips_cover_all_objects(&crash, &action));
    crash_context_deinit(&crash);
    return text;
}

bool recovery_abandon(struct recovery *recovery, const struct wire_thread *thread, char **message) {
    struct crash_context crash;
    init_context(&crash, recovery, &(struct wire_crash){.signal = WIRE_ABANDON_SIGNAL, .thread = *thread});
    struct crash_action action = action_choose(&crash);
    /* An unsafe frame returns if the thread runs on, so what matters is whether a call beyond it can be abandoned. */
    if (action.may_clear)
        action = action_choose_past_unsafe_frames(&crash);
    bool sent =
        !action.obstacle && game_signal_thread(game_hello(recovery->game)->pid, thread->id, WIRE_ABANDON_SIGNAL);
    if (sent)
        *message = describe_outcome(&action, skips_cover_all_objects(&crash, &action));
    else
        *message =
            string_format("The call can't be abandoned: %s.", action.obstacle ? action.obstacle : strerror(errno));
    recovery->abandon_attempts = ABANDON_ATTEMPTS;
    recovery->only_callback = false;
    crash_context_deinit(&crash);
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
        struct crash_record *record = find_record(recovery, diagnostic->kind, diagnostic->location);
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

uint64_t recovery_safe_point_site(const struct recovery *recovery, int thread) {
    return map_get(&recovery->safe_point_sites, (uint64_t)thread);
}

const struct skipped_call_list *recovery_skipped(const struct recovery *recovery) {
    return &recovery->skips.all;
}

const struct diagnostic_list *recovery_diagnostics(const struct recovery *recovery) {
    return &recovery->diagnostics;
}

/* Unless it is kept, the skip's diagnostic goes too. It comes back if the call crashes again. */
static void forget_skip(struct recovery *recovery, struct skip *skip, bool keep_diagnostics) {
    for (size_t i = recovery->records.count; i-- > 0;) {
        struct crash_record *record = recovery->records.items[i];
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
    safe_point_path_add_stack(&recovery->safe_point_path, recovery->program, stack);
}

void recovery_prepare_reload(struct recovery *recovery, struct commit *commit) {
    skips_prepare_reload(&recovery->skips, commit);
    for (size_t i = 0; i < recovery->records.count; i++)
        recovery->records.items[i]->expiring = true;
}

static bool share_a_unit(const struct live_unit_list *a, const struct live_unit_list *b) {
    for (size_t i = 0; i < a->count; i++)
        if (list_contains(b, a->items[i]))
            return true;
    return false;
}

/* A crash that is not `expiring` has happened in the new code already: in a callback, or on another thread. */
void recovery_reloaded(struct recovery *recovery, const struct live_unit_list *units) {
    for (size_t i = recovery->skips.all.count; i-- > 0;) {
        struct skip *skip = (struct skip *)recovery->skips.all.items[i];
        if (skip->expiring)
            forget_skip(recovery, skip, !skip->attempted);
    }
    for (size_t i = recovery->records.count; i-- > 0;) {
        struct crash_record *record = recovery->records.items[i];
        if (record->expiring && (record->recurs || !record->units.count || share_a_unit(&record->units, units)))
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
        struct crash_record *record = recovery->records.items[i];
        bool gone = false;
        for (size_t j = 0; j < record->units.count; j++)
            gone |= record->units.items[j]->module == image;
        if (gone)
            remove_record(recovery, record);
    }
}
