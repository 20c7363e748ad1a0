/* A round lasts from a save until every pending unit has an object made from the text that is on disk.
 *
 * Compiles start at once, with no debounce: if another save follows, it cancels only what it outdates. Saves that
 * follow each other closely within a round are one batch, whose units go in together or not at all. */
#include "base/memory.h"
#include "build/project/state.h"

#include <stdlib.h>

enum {
    BATCH_GAP_MS = 100,
    GATHER_MS = 10, /* a round with nothing to compile still waits this long for the other files of a save */
    STORM_SAVES =
        32, /* after so many in one round, compiles wait for a lull instead of starting only to be cancelled */
    LULL_MS = 50,
    OPEN_FILE_CHECK_MS = 100,
};

void round_touch(struct member *member) {
    struct project *project = member->project;
    struct round_state *round = &project->round;
    if (uv_now(project->loop) >= round->batch_ends)
        round->batch = ++project->clock;
    round->batch_ends = uv_now(project->loop) + BATCH_GAP_MS;
    uint64_t earlier = member->batch;
    for (size_t i = 0; earlier && earlier != round->batch && i < project->pending.count; i++) {
        struct member *other = project->pending.items[i];
        if (other->batch == earlier) {
            other->batch = round->batch;
            other->fresh = true;
        }
    }
    member->batch = round->batch;
    member->fresh = true;
}

void round_note_saved(struct project *project, const char *path) {
    if (!list_contains_string(&project->round.saved, path))
        list_push(&project->round.saved, string_copy(path));
}

void round_open(struct project *project) {
    struct round_state *round = &project->round;
    if (!round->open)
        round->compiled = round->saves = 0;
    round->saves++;
    round->open = round->progress_due = round->has_new_saves = true;
    round->saved_at = uv_hrtime();
    project_wake(project, 0);
}

static void on_built(void *user, struct object *object) {
    struct member *member = user;
    struct project *project = member->project;
    if (object && member->pending) {
        object_release(member->object);
        member->object = object;
        project->round.compiled++;
        project->round.progress_due = true;
    } else {
        object_release(object);
    }
    project_wake(project, 0);
}

static bool waits_for_writer(const struct member *member) {
    const struct project *project = member->project;
    for (size_t i = 0; i < project->writing.count; i++)
        if (saves_is_writing(project, project->writing.items[i]) && member_uses(member, project->writing.items[i]))
            return true;
    return false;
}

static uint64_t since_last_save_ms(const struct project *project) {
    return (uv_hrtime() - project->round.saved_at) / 1000000;
}

static void take_guess(struct member *member) {
    bool is_needed = member->build || !object_is_current(member->object);
    struct object *object = is_needed ? guess_take(member, OBJECT_GENERATION) : NULL;
    if (!object)
        return;
    build_cancel(member->build);
    member->build = NULL;
    on_built(member, object);
}

static void start_builds(struct project *project, const struct member_list *members) {
    struct command_list commands = {0};
    for (size_t i = 0; i < members->count; i++)
        list_push(&commands, generation_command(members->items[i]));
    compiler_share(project->compiler, &commands);
    list_deinit(&commands, command_release);
    for (size_t i = 0; i < members->count; i++) {
        struct member *member = members->items[i];
        member->build = build_start(member, OBJECT_GENERATION, on_built, member);
    }
}

/* Returns how many pending units have no object yet. */
static unsigned start_compiles(struct project *project) {
    bool storms = project->round.saves > STORM_SAVES && since_last_save_ms(project) < LULL_MS;
    unsigned unfinished = 0;
    struct member_list unstarted = {0};
    for (size_t i = 0; i < project->pending.count; i++) {
        struct member *member = project->pending.items[i];
        take_guess(member);
        if (waits_for_writer(member))
            project_wake(project, OPEN_FILE_CHECK_MS);
        else if (!member->build && object_is_current(member->object))
            continue;
        else if (storms)
            project_wake(project, LULL_MS);
        else if (!member->build)
            list_push(&unstarted, member);
        unfinished++;
    }
    start_builds(project, &unstarted);
    if (!storms && !project->writing.count && (unstarted.count || !unfinished))
        twins_start(project);
    list_clear(&unstarted);
    return unfinished;
}

static bool has_changed_header(const struct member *member) {
    for (size_t i = 0; i < member->running.count; i++) {
        const struct input *input = &member->running.items[i];
        if (input->source != member->source && !text_equal(input->text, input->source->text))
            return true;
    }
    return false;
}

/* Until the scan has ended, a changed header may have users that are not known yet. */
static bool waits_for_scan(struct project *project) {
    if (scan_is_done(project))
        return false;
    bool waits = project->round.awaits_scan;
    for (size_t i = 0; !waits && i < project->pending.count; i++)
        waits = has_changed_header(project->pending.items[i]);
    if (waits) {
        scan_hurry(project);
        project->round.batch_ends = UINT64_MAX;
    }
    return waits;
}

/* Returns whether the texts that were compiled are still those on disk. */
static bool is_still_saved(struct project *project) {
    watcher_drain(project->watcher);
    if (project->watch && saves_take_written(project))
        round_open(project);
    struct source_list sources = {0};
    uint64_t listed = ++project->clock;
    for (size_t m = 0; m < project->pending.count; m++) {
        const struct object *object = project->pending.items[m]->object;
        for (size_t i = 0; object && i < object->inputs.count; i++) {
            if (object->inputs.items[i].source->mark != listed)
                list_push(&sources, object->inputs.items[i].source);
            object->inputs.items[i].source->mark = listed;
        }
    }
    bool same = !project->round.has_new_saves;
    for (size_t i = 0; i < sources.count; i++)
        same &= !saves_check(project, sources.items[i]);
    list_clear(&sources);
    return same && start_compiles(project) == 0;
}

static void forget_settled(struct project_round *settled) {
    list_deinit(&settled->edits, edit_destroy);
    list_deinit(&settled->saved, free);
}

static void settle(struct project *project) {
    struct round_state *round = &project->round;
    struct project_round *settled = &round->settled;
    loose_dismiss(project);
    forget_settled(settled);
    edits_group(project, &settled->edits);
    ahead_plan(project);
    guesses_give_way(project, true);
    drafts_review(project);
    list_take(&settled->saved, &round->saved);
    settled->saved_at = round->saved_at;
    settled->compiled_at = uv_hrtime();
    settled->compile_started_at = round->compile_started_at;
    for (size_t i = project->pending.count; i-- > 0;) {
        struct member *member = project->pending.items[i];
        member->fresh = member->forced = false;
        member_review(member);
    }
    list_clear(&project->arrivals);
    round->open = round->all = false;
    round->batch_ends = 0;
    project->hooks.settled(project->hooks.user, settled);
}

/* How long after its newest save a round waits for more. Drafts tell whether there are other files to be saved. */
static unsigned gathering_ms(struct project *project) {
    bool drafted = false;
    for (size_t i = 0; i < project->pending.count; i++) {
        const struct member *member = project->pending.items[i];
        drafted |= member->fresh && member->object->file.drafted;
    }
    if (!drafted)
        return GATHER_MS;
    drafts_drop_saved(project);
    if (!project->drafts.held.count)
        return 0;
    return project->watch ? BATCH_GAP_MS : GATHER_MS;
}

void round_advance(struct project *project) {
    struct round_state *round = &project->round;
    if (!round->open)
        return;
    if (round->has_new_saves) {
        round->has_new_saves = false;
        round->compile_started_at = uv_hrtime();
        if (round->batch_ends && project->arrivals.count) /* what the newest save lets in goes with it */
            round->batch_ends = uv_now(project->loop) + BATCH_GAP_MS;
        loose_adopt(project);
        guesses_give_way(project, false);
    }
    loose_dismiss(project);
    for (size_t i = project->pending.count; i-- > 0;)
        if (member_is_gone(project->pending.items[i]))
            member_review(project->pending.items[i]);
    unsigned unfinished = start_compiles(project);
    if (round->progress_due) {
        round->progress_due = false;
        if (project->hooks.progress)
            project->hooks.progress(project->hooks.user, &round->saved, round->compiled, round->compiled + unfinished);
    }
    if (project->destroyed || waits_for_scan(project) || unfinished)
        return;
    uint64_t since_save_ms = since_last_save_ms(project), gather_ms = gathering_ms(project);
    if (since_save_ms < gather_ms)
        project_wake(project, gather_ms - since_save_ms);
    else if (is_still_saved(project))
        settle(project);
    else
        project_wake(project, 0);
}

void round_deinit(struct round_state *round) {
    forget_settled(&round->settled);
    list_deinit(&round->saved, free);
}
