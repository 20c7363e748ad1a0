#include "build/rounds/compile_round.h"

#include "base/memory.h"
#include "build/ahead/baseline.h"
#include "build/rounds/grouping.h"
#include "build/units/pending.h"
#include "build/units/unit_compile.h"

#include <stdlib.h>

enum {
    GATHER_MS = 10, /* a round with nothing to compile still waits this long for the other files of a save */
    /* After so many saves in one round, compiles wait for a lull instead of starting only to be cancelled. */
    STORM_SAVES = 32,
    LULL_MS = 50,
    OPEN_FILE_CHECK_MS = 100,
};

struct compile_round {
    struct compile_round_options with;
    struct unit_set *units;
    bool is_one_edit;
    unsigned compiled;
    uint64_t compile_started_at;
    struct project_round settled; /* the last round's result */
};

struct compile_round *compile_round_create(const struct compile_round_options *options) {
    struct compile_round *round = memory_alloc(sizeof *round);
    *round = (struct compile_round){.with = *options, .units = options->units};
    return round;
}

static void forget_settled(struct project_round *settled) {
    grouping_free_edits(&settled->edits);
    list_deinit(&settled->saved, free);
}

void compile_round_destroy(struct compile_round *round) {
    forget_settled(&round->settled);
    free(round);
}

void compile_round_force(struct compile_round *round, bool all) {
    struct unit_set *units = round->units;
    saves_take_all(round->with.saves);
    header_scan_retry(round->with.scan);
    for (size_t i = 0; all && i < units->all.count; i++) {
        struct unit *unit = units->all.items[i];
        unit->edit.forced = unit_is_active(unit);
        unit_review(unit);
    }
    for (size_t i = 0; i < units->pending.count; i++) {
        struct unit_edit *edit = &units->pending.items[i]->edit;
        edit->fresh = true;
        if (object_file_has_failed(edit->object))
            edit->object->outdated = true;
    }
    round->is_one_edit |= all;
    if (!all)
        header_scan_hold_rounds(round->with.scan);
    save_log_open_round(&units->saves);
}

static void on_compiled(void *user, struct unit *unit, struct object_file *object) {
    struct compile_round *round = user;
    if (object && unit_is_pending(unit)) {
        object_file_release(unit->edit.object);
        unit->edit.object = object;
        round->compiled++;
        round->units->saves.progress_due = true;
    } else {
        object_file_release(object);
    }
    turn_request(round->units->turn, 0);
}

static bool has_object(const struct unit *unit) {
    return !unit_compile_is_running(&unit->edit.compile) && object_file_is_current(unit->edit.object);
}

static void take_draft_compile(struct compile_round *round, struct unit *unit) {
    struct object_file *object =
        has_object(unit) ? NULL : draft_compiles_take(drafts_compiles(round->with.drafts), unit, OBJECT_GENERATION);
    if (!object)
        return;
    unit_compile_cancel(&unit->edit.compile);
    on_compiled(round, unit, object);
}

static bool uses_open_file(const struct unit *unit) {
    const struct writes *writes = &unit->set->files->writes;
    for (size_t i = 0; i < writes->open.count; i++)
        if (writes_is_open(writes, writes->open.items[i]) && unit_uses(unit, writes->open.items[i]))
            return true;
    return false;
}

static uint64_t since_last_save_ms(const struct compile_round *round) {
    return (uv_hrtime() - round->units->saves.saved_at) / 1000000;
}

static void start_together(struct compile_round *round, const struct unit_list *units) {
    struct command_list commands = {0};
    for (size_t i = 0; i < units->count; i++)
        list_push(&commands, unit_generation_command(units->items[i]));
    compiler_share(round->units->compiler, &commands);
    list_deinit(&commands, command_release);
    for (size_t i = 0; i < units->count; i++)
        unit_compile_start(&units->items[i]->edit.compile, units->items[i], OBJECT_GENERATION, on_compiled, round);
}

/* Returns how many pending units have no object yet. */
static unsigned start_compiles(struct compile_round *round) {
    struct unit_set *units = round->units;
    bool storms = units->saves.count > STORM_SAVES && since_last_save_ms(round) < LULL_MS;
    unsigned unfinished = 0;
    struct unit_list unstarted = {0};
    for (size_t i = 0; i < units->pending.count; i++) {
        struct unit *unit = units->pending.items[i];
        take_draft_compile(round, unit);
        if (uses_open_file(unit))
            turn_request(units->turn, OPEN_FILE_CHECK_MS);
        else if (has_object(unit))
            continue;
        else if (storms)
            turn_request(units->turn, LULL_MS);
        else if (!unit_compile_is_running(&unit->edit.compile))
            list_push(&unstarted, unit);
        unfinished++;
    }
    start_together(round, &unstarted);
    if (!storms && !units->files->writes.open.count && (unstarted.count || !unfinished))
        baseline_start_expected(units, drafts_compiles(round->with.drafts));
    list_clear(&unstarted);
    return unfinished;
}

static bool has_changed_header(const struct unit *unit) {
    for (size_t i = 0; i < unit->running.inputs.count; i++) {
        const struct unit_input *input = &unit->running.inputs.items[i];
        if (input->source != unit->source && input_is_changed(input))
            return true;
    }
    return false;
}

/* Until the scan has ended, a changed header may have users that are not known yet. */
static bool waits_for_scan(struct compile_round *round) {
    struct unit_set *units = round->units;
    if (header_scan_is_done(round->with.scan))
        return false;
    bool waits = header_scan_holds_rounds(round->with.scan);
    for (size_t i = 0; !waits && i < units->pending.count; i++)
        waits = has_changed_header(units->pending.items[i]);
    if (waits) {
        header_scan_hurry(round->with.scan);
        save_log_hold_batch(&units->saves);
    }
    return waits;
}

/* How long after its newest save a round waits for more. Drafts tell whether there are other files to be saved. */
static unsigned gathering_ms(struct compile_round *round) {
    const struct unit_list *pending = &round->units->pending;
    bool drafted = false;
    for (size_t i = 0; i < pending->count; i++)
        drafted |= pending->items[i]->edit.fresh && pending->items[i]->edit.object->drafted;
    if (!drafted)
        return GATHER_MS;
    drafts_drop_saved(round->with.drafts);
    if (!drafts_held(round->with.drafts)->count)
        return 0;
    return round->units->files->writes_are_saves ? BATCH_GAP_MS : GATHER_MS;
}

/* Looks at the disk once more. Returns whether the texts that were compiled are still those on disk. */
static bool is_still_saved(struct compile_round *round) {
    struct unit_set *units = round->units;
    folders_drain(units->files->folders);
    saves_take_writes(round->with.saves);
    struct source_file_list sources = {0};
    uint64_t mark = file_set_tick(units->files);
    for (size_t u = 0; u < units->pending.count; u++) {
        const struct object_file *object = units->pending.items[u]->edit.object;
        for (size_t i = 0; object && i < object->inputs.count; i++)
            source_file_list_add(&sources, object->inputs.items[i].source, mark);
    }
    bool same = !units->saves.has_new_saves;
    for (size_t i = 0; i < sources.count; i++)
        same &= !pending_check_file(units, sources.items[i]);
    list_clear(&sources);
    return same && start_compiles(round) == 0;
}

static void settle(struct compile_round *round) {
    struct unit_set *units = round->units;
    struct project_round *settled = &round->settled;
    new_files_dismiss(round->with.new_files);
    forget_settled(settled);
    grouping_make_edits(units, round->is_one_edit, &settled->edits);
    preamble_queue_add_saved(round->with.preambles);
    draft_compiles_drop_without_object(drafts_compiles(round->with.drafts));
    drafts_review(round->with.drafts);
    settled->saved_at = units->saves.saved_at;
    settled->compiled_at = uv_hrtime();
    settled->compile_started_at = round->compile_started_at;
    for (size_t i = units->pending.count; i-- > 0;) {
        struct unit *unit = units->pending.items[i];
        unit->edit.fresh = unit->edit.forced = false;
        unit_review(unit);
    }
    new_files_end_round(round->with.new_files);
    save_log_close_round(&units->saves, &settled->saved);
    round->is_one_edit = false;
    round->compiled = 0;
    round->with.settled(round->with.user, settled);
}

void compile_round_advance(struct compile_round *round) {
    struct unit_set *units = round->units;
    struct save_log *log = &units->saves;
    if (!save_log_is_open(log))
        return;
    if (log->has_new_saves) {
        log->has_new_saves = false;
        round->compile_started_at = uv_hrtime();
        new_files_adopt(round->with.new_files);
        draft_compiles_give_way(drafts_compiles(round->with.drafts));
    }
    new_files_dismiss(round->with.new_files);
    for (size_t i = units->pending.count; i-- > 0;)
        if (unit_stays_gone(units->pending.items[i]))
            unit_review(units->pending.items[i]);
    unsigned unfinished = start_compiles(round);
    if (log->progress_due) {
        log->progress_due = false;
        if (round->with.progress)
            round->with.progress(round->with.user, &log->paths, round->compiled, round->compiled + unfinished);
    }
    if (units->turn->is_closed || waits_for_scan(round) || unfinished)
        return;
    uint64_t since_save_ms = since_last_save_ms(round), gather_ms = gathering_ms(round);
    if (since_save_ms < gather_ms)
        turn_request(units->turn, gather_ms - since_save_ms);
    else if (is_still_saved(round))
        settle(round);
    else
        turn_request(units->turn, 0);
}
