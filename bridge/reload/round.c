/* Decides which pending edits go in together.
 *
 * All edits that compile are tried as one, since one may define what another calls. If that fails, the edits at fault
 * are set aside and the rest are tried again, so that a bad edit holds back only what depends on it. An edit that the
 * running game has refused is left out at first, because finding that out again can take seconds. */
#include "reload/round.h"

#include "base/memory.h"
#include "reload/continuations.h"

#include <stdlib.h>

struct round *round_create(struct session *session) {
    struct round *round = memory_alloc(sizeof *round);
    round->session = session;
    return round;
}

static void edit_destroy(struct pending_edit *self) {
    list_deinit(&self->objects, object_file_release);
    list_deinit(&self->files, free);
    list_deinit(&self->waiting, diagnostic_destroy);
    free(self);
}

void round_destroy(struct round *round) {
    list_deinit(&round->edits, edit_destroy);
    list_deinit(&round->saved, free);
    free(round);
}

struct tracked_unit *pending_edit_unit(const struct pending_edit *edit, size_t index) {
    return edit->objects.items[index]->unit->user;
}

bool pending_edit_is_awaited(const struct pending_edit *edit) {
    for (size_t i = 0; i < edit->objects.count; i++)
        if (pending_edit_unit(edit, i)->awaiting)
            return true;
    return false;
}

void paths_merge(struct string_list *files, const struct string_list *more) {
    for (size_t i = 0; i < more->count; i++)
        if (!list_contains_string(files, more->items[i]))
            list_push(files, string_copy(more->items[i]));
}

static bool compiles(const struct pending_edit *edit) {
    for (size_t i = 0; i < edit->objects.count; i++)
        if (!edit->objects.items[i]->path)
            return false;
    return true;
}

static void note_disabled_modules(struct pending_edit *edit) {
    const struct module *disabled = NULL;
    bool spans = false;
    list_deinit(&edit->waiting, diagnostic_destroy);
    for (size_t i = 0; i < edit->objects.count; i++) {
        const struct module *module = pending_edit_unit(edit, i)->module;
        disabled = module->enabled ? disabled : module;
        spans |= module->enabled;
    }
    const char *file = edit->files.count ? edit->files.items[0] : pending_edit_unit(edit, 0)->source->file;
    if (disabled)
        diagnostic_add(&edit->waiting, DIAGNOSTIC_MODULE_DISABLED, (struct location){.file = file},
                       spans ? "This edit spans several modules, and waits whole for the disabled module `%s`."
                             : "This edit waits, because reloading is disabled for the module `%s`.",
                       disabled->name);
}

void round_prune(struct round *round) {
    for (size_t i = 0; i < round->session->units.count; i++)
        round->session->units.items[i]->pending = false;
    for (size_t i = round->edits.count; i-- > 0;) {
        struct pending_edit *edit = round->edits.items[i];
        for (size_t j = edit->objects.count; j-- > 0;) {
            struct object_file *object = edit->objects.items[j];
            struct tracked_unit *tracked = modules_find_unit(round->session, object->unit);
            if (tracked && tracked->applied_serial != object->serial)
                tracked->pending = true;
            else if (list_remove(&edit->objects, object))
                object_file_release(object);
        }
        if (!edit->objects.count && list_remove(&round->edits, edit))
            edit_destroy(edit);
    }
    for (size_t i = 0; i < round->session->units.count; i++) {
        struct tracked_unit *tracked = round->session->units.items[i];
        if (!tracked->pending) {
            tracked->awaiting = tracked->refused_by_game = false;
            list_deinit(&tracked->problems, diagnostic_destroy);
        }
    }
}

static enum standing judge(struct pending_edit *edit) {
    note_disabled_modules(edit);
    if (!compiles(edit))
        return STANDING_SET_ASIDE;
    if (edit->waiting.count)
        return STANDING_DISABLED;
    for (size_t i = 0; i < edit->objects.count && !pending_edit_is_awaited(edit); i++)
        if (pending_edit_unit(edit, i)->refused_by_game)
            return STANDING_SHELVED;
    return STANDING_CANDIDATE;
}

static bool is_any_awaited(const struct round *round) {
    for (size_t i = 0; i < round->edits.count; i++)
        if (pending_edit_is_awaited(round->edits.items[i]))
            return true;
    return false;
}

static void try_candidates(struct round *round);

static void begin(struct round *round) {
    struct session *session = round->session;
    round->outdated = false;
    round_prune(round);
    for (size_t i = 0; i < round->edits.count; i++)
        round->edits.items[i]->standing = judge(round->edits.items[i]);
    bool is_unchanged = round->says_unchanged || (round->saved.count && !is_any_awaited(round));
    /* After an undo, the saved text is not what runs. */
    bool catches_up = is_unchanged && session->timeline.running < session->timeline.steps.count;
    if (is_unchanged && !catches_up)
        session_emit(session, &(struct event){.kind = EVENT_UNCHANGED, .files = round->saved});
    round->says_unchanged = false;
    list_deinit(&round->saved, free);
    outcomes_tell_held_back(round);
    try_candidates(round);
    if (catches_up && !session->reload)
        free(session_go_to(session, (int64_t)session->timeline.steps.count));
}

static size_t count_standing(const struct round *round, enum standing standing) {
    size_t count = 0;
    for (size_t i = 0; i < round->edits.count; i++)
        count += round->edits.items[i]->standing == standing;
    return count;
}

static bool is_blamed(const struct pending_edit *edit, const struct plan *plan) {
    for (size_t i = 0; plan && i < edit->objects.count; i++) {
        const struct planned_unit *unit = plan_find(plan, pending_edit_unit(edit, i)->live);
        if (unit && unit->blamed)
            return true;
    }
    return false;
}

static void set_aside(struct pending_edit *edit, const struct reload *reload, enum event_kind outcome) {
    edit->standing = outcome == EVENT_QUEUED ? STANDING_DISABLED : STANDING_SET_ASIDE;
    for (size_t i = 0; i < edit->objects.count; i++) {
        struct tracked_unit *tracked = pending_edit_unit(edit, i);
        tracked->refused_by_game = reload->looked_at_game;
        list_deinit(&tracked->problems, diagnostic_destroy);
        diagnostics_merge(&tracked->problems, &reload->diagnostics);
    }
}

/* Sets aside the edits that an error names; failing that, those of earlier saves; failing that, all. */
static void take_failure(struct round *round, const struct reload *reload, enum event_kind outcome) {
    bool any_blamed = false, any_earlier = false;
    for (size_t i = 0; i < round->edits.count; i++) {
        struct pending_edit *edit = round->edits.items[i];
        any_blamed |= edit->standing == STANDING_CANDIDATE && is_blamed(edit, reload->plan);
        any_earlier |= edit->standing == STANDING_CANDIDATE && !pending_edit_is_awaited(edit);
    }
    struct pending_edit_list at_fault = {0};
    for (size_t i = 0; i < round->edits.count; i++) {
        struct pending_edit *edit = round->edits.items[i];
        if (edit->standing != STANDING_CANDIDATE ||
            (any_blamed ? !is_blamed(edit, reload->plan) : any_earlier && pending_edit_is_awaited(edit)))
            continue;
        set_aside(edit, reload, outcome);
        list_push(&at_fault, edit);
    }
    outcomes_tell_failure(round, &at_fault, reload, outcome);
    list_clear(&at_fault);
}

static bool unshelve(struct round *round) {
    bool is_wanted = false;
    for (size_t i = 0; i < round->edits.count; i++)
        is_wanted |=
            round->edits.items[i]->standing == STANDING_CANDIDATE && pending_edit_is_awaited(round->edits.items[i]);
    if (!is_wanted || !count_standing(round, STANDING_SHELVED))
        return false;
    for (size_t i = 0; i < round->edits.count; i++)
        if (round->edits.items[i]->standing == STANDING_SHELVED)
            round->edits.items[i]->standing = STANDING_CANDIDATE;
    return true;
}

static void on_finished(void *user, enum event_kind outcome) {
    struct round *round = user;
    struct session *session = round->session;
    struct reload *reload = session->reload;
    session->reload = NULL;
    if (outcome == EVENT_RELOADED)
        outcomes_tell_applied(round, reload);
    else if (!round->outdated && (outcome != EVENT_FAILED || !unshelve(round)))
        take_failure(round, reload, outcome);
    reload_destroy(reload);
    session_release_crashes(session);
    if (round->compiling)
        return;
    if (round->outdated)
        begin(round);
    else
        try_candidates(round);
}

static void try_candidates(struct round *round) {
    struct session *session = round->session;
    struct object_file_list objects = {0};
    struct string_list files = {0};
    for (size_t i = 0; i < round->edits.count; i++) {
        const struct pending_edit *edit = round->edits.items[i];
        for (size_t j = 0; edit->standing == STANDING_CANDIDATE && j < edit->objects.count; j++)
            list_push(&objects, edit->objects.items[j]);
        if (edit->standing == STANDING_CANDIDATE)
            paths_merge(&files, &edit->files);
    }
    session_status_changed(session);
    if (!objects.count) {
        loader_proceed(session);
        return;
    }
    struct reload *reload = session->reload =
        reload_create(session, &objects, (struct reload_hooks){round, outcomes_tell_queued, .finished = on_finished});
    list_clear(&objects);
    reload->files = files;
    if (round->saved_at) {
        reload->stage_ms[STAGE_DETECT] = (double)(round->compile_started_at - round->saved_at) / 1e6;
        reload->stage_ms[STAGE_COMPILE] = (double)(round->compiled_at - round->compile_started_at) / 1e6;
        reload->stage_started = round->compiled_at;
    }
    if (session->connected)
        reload_start(reload);
    else
        reload_fail(reload, EVENT_REFUSED, DIAGNOSTIC_OUT_OF_STEP, "The connection to the game has ended.");
}

/* Returns false if a commit is under way, which has to be seen through. */
static bool interrupt(struct round *round) {
    struct session *session = round->session;
    travel_cancel(session);
    if (session->travel.is_on ||
        (session->reload && session->reload->phase == PHASE_COMMITTING && session->connected)) {
        round->outdated = true;
        return false;
    }
    reload_destroy(session->reload);
    session->reload = NULL;
    session_release_crashes(session);
    return true;
}

void round_resume(struct round *round) {
    if (round->outdated && !round->compiling)
        begin(round);
}

void round_abandon(struct round *round) {
    interrupt(round);
}

void round_expect(struct round *round) {
    round->compiling = true;
    interrupt(round);
    session_status_changed(round->session);
}

void round_progress(void *session, const struct string_list *files, unsigned done, unsigned total) {
    struct session *self = session;
    if (!self->round->compiling)
        round_expect(self->round);
    if (total)
        session_emit(self, &(struct event){.kind = EVENT_COMPILING, .files = *files, .done = done, .total = total});
    if (total && !done) {
        continuations_expect(self->continuations);
        lambda_texts_expect(self, files);
    }
}

static void copy_edit(struct round *round, const struct edit *edit) {
    struct pending_edit *copy = memory_alloc(sizeof *copy);
    for (size_t i = 0; i < edit->objects.count; i++) {
        struct object_file *object = edit->objects.items[i];
        struct tracked_unit *tracked = modules_find_unit(round->session, object->unit);
        list_push(&copy->objects, object_file_retain(object));
        if (tracked && edit->fresh) {
            tracked->awaiting = true;
            list_deinit(&tracked->problems, diagnostic_destroy);
        }
    }
    paths_merge(&copy->files, &edit->files);
    list_push(&round->edits, copy);
}

void round_settled(void *session, const struct project_round *settled) {
    struct round *round = ((struct session *)session)->round;
    bool is_free = interrupt(round), any_fresh = false;
    round->compiling = false;
    list_deinit(&round->edits, edit_destroy);
    for (size_t i = 0; i < settled->edits.count; i++) {
        any_fresh |= settled->edits.items[i]->fresh;
        copy_edit(round, settled->edits.items[i]);
    }
    paths_merge(&round->saved, &settled->saved);
    round->says_unchanged = !any_fresh;
    round->saved_at = settled->saved_at;
    round->compile_started_at =
        settled->compile_started_at > settled->saved_at ? settled->compile_started_at : settled->saved_at;
    round->compiled_at =
        settled->compiled_at > round->compile_started_at ? settled->compiled_at : round->compile_started_at;
    if (is_free)
        begin(round);
}

void round_reconsider(struct round *round) {
    for (size_t i = 0; i < round->edits.count; i++) {
        const struct pending_edit *edit = round->edits.items[i];
        for (size_t j = 0; edit->standing == STANDING_DISABLED && j < edit->objects.count; j++)
            pending_edit_unit(edit, j)->awaiting = true;
    }
    if (!round->compiling && interrupt(round)) {
        round->saved_at = 0;
        begin(round);
    }
}

bool round_is_busy(const struct round *round) {
    return round->compiling || (round->session->travel.is_on && !round->session->debugger_stopped) ||
           (round->session->reload && !round->session->reload->waits);
}

bool round_is_compiling(const struct round *round) {
    return round->compiling;
}

bool round_has_failed(const struct round *round, const struct tracked_unit *unit) {
    for (size_t i = 0; i < round->edits.count; i++) {
        const struct pending_edit *edit = round->edits.items[i];
        for (size_t j = 0; j < edit->objects.count; j++)
            if (pending_edit_unit(edit, j) == unit)
                return edit->standing == STANDING_SET_ASIDE || edit->standing == STANDING_SHELVED;
    }
    return false;
}

const char *round_find_pending_file(const struct round *round, const struct string_list *files) {
    for (size_t i = 0; i < round->edits.count; i++)
        for (size_t j = 0; j < files->count; j++)
            if (list_contains_string(&round->edits.items[i]->files, files->items[j]))
                return files->items[j];
    return NULL;
}
