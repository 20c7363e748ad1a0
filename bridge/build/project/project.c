/* Puts the modules of build/ together, and gives each its share of a turn of the loop (see turn.h). */
#include "build/project/project.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/ahead/baseline.h"
#include "build/compile/system_paths.h"
#include "build/new_files/neighbours.h"
#include "build/new_files/spares.h"
#include "build/rounds/compile_round.h"
#include "build/rounds/object_request.h"
#include "build/units/pending.h"
#include "build/units/running.h"
#include "build/units/unit_commands.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* What the hooks are still to be told. */
struct news {
    struct diagnostic_list notices;
    bool awaits_scan;   /* `scanned` is due when the scan ends */
    bool has_scanned;   /* and so is `prepared` */
    bool has_forecasts; /* `prepared` is due now */
    bool was_preparing; /* in the last turn */
};

struct project {
    struct turn turn;
    struct project_hooks hooks;
    struct news news;
    char *folder, *program;
    struct file_set files;
    struct unit_set units;
    struct header_scan *scan;
    struct new_files new_files;
    struct drafts *drafts;
    struct preamble_queue *preambles;
    struct saves *saves;
    struct compile_round *round;
    struct object_request *request; /* or null */
};

static void take_disk_changes(struct project *project) {
    struct const_string_list newly_listed = {0};
    bool has_new_commands = command_set_refresh(project->units.commands, &newly_listed);
    for (size_t i = 0; i < newly_listed.count; i++)
        if (new_files_note_listed(&project->new_files, newly_listed.items[i]))
            saves_note_event(project->saves, WATCH_WRITTEN, newly_listed.items[i]);
    list_clear(&newly_listed);
    if (has_new_commands)
        unit_commands_renew(&project->units);
    saves_take_writes(project->saves);
    if (has_new_commands && project->hooks.database_changed)
        project->hooks.database_changed(project->hooks.user);
}

static void advance_round(struct project *project) {
    header_scan_advance(project->scan);
    compile_round_advance(project->round);
}

static void advance_request(struct project *project) {
    struct object_request *request = project->request;
    if (!request || !object_request_advance(request, drafts_compiles(project->drafts)))
        return;
    project->request = NULL;
    object_request_finish(request);
}

static void work_ahead(struct project *project) {
    preamble_queue_advance(project->preambles);
    project->news.has_forecasts |= drafts_advance(project->drafts);
}

static void tell_dormant(struct project *project) {
    struct string_list files = saves_take_dormant(project->saves);
    if (files.count && project->hooks.dormant)
        project->hooks.dormant(project->hooks.user, &files);
    list_deinit(&files, free);
}

static void tell_scanned(struct project *project) {
    if (!project->news.awaits_scan || !header_scan_is_done(project->scan))
        return;
    project->news.awaits_scan = false;
    project->hooks.scanned(project->hooks.user);
}

static void tell_notices(struct project *project) {
    struct diagnostic_list notices = {0};
    list_take(&notices, &project->news.notices);
    if (notices.count && project->hooks.notice)
        project->hooks.notice(project->hooks.user, &notices);
    list_deinit(&notices, diagnostic_destroy);
}

static void tell_prepared(struct project *project) {
    struct news *news = &project->news;
    bool is_preparing = project_is_preparing(project);
    bool scan_has_ended = news->has_scanned && !project_is_scanning(project);
    bool is_due = news->has_forecasts || is_preparing != news->was_preparing || scan_has_ended;
    news->has_scanned &= !scan_has_ended;
    news->has_forecasts = false;
    news->was_preparing = is_preparing;
    if (is_due && project->hooks.prepared)
        project->hooks.prepared(project->hooks.user);
}

/* Each step ends with the last hook that it calls. A hook may destroy the project, whose memory then lasts until the
 * turn's timer has closed. */
static void run_turn(struct turn *turn) {
    static void (*const steps[])(struct project *) = {take_disk_changes, advance_round, advance_request, work_ahead,
                                                      tell_dormant,      tell_scanned,  tell_notices,    tell_prepared};
    for (size_t i = 0; i < sizeof steps / sizeof *steps && !turn->is_closed; i++)
        steps[i](turn->user);
}

static void on_disk_event(void *user, enum watch_event event, const char *path) {
    saves_note_event(((struct project *)user)->saves, event, path);
}

static void on_preamble_ended(void *turn) {
    turn_request(turn, 0);
}

static void on_unit_changed(void *user) {
    drafts_review(((struct project *)user)->drafts);
}

static void on_unit_needs_no_scan(void *user, struct unit *unit) {
    header_scan_remove(((struct project *)user)->scan, unit);
}

static void create_units(struct project *project, uv_loop_t *loop, const struct project_options *options) {
    struct turn *turn = &project->turn;
    struct diagnostic_list *notices = &project->news.notices;
    struct folders *folders = folders_create(&(struct folders_options){.root = project->folder,
                                                                       .program = project->program,
                                                                       .turn = turn,
                                                                       .notices = notices,
                                                                       .on_event = on_disk_event,
                                                                       .user = project});
    file_set_init(&project->files, turn, folders, options->watch);
    struct compiler_options compiler = {.folder = project->folder,
                                        .scratch = options->scratch,
                                        .timeout_ms = options->compile_timeout_ms,
                                        .processors = options->processors,
                                        .cache = options->cache,
                                        .prepared = on_preamble_ended,
                                        .user = turn};
    struct command_set_options commands = {options->compile_commands, options->extra_flags, options->compiler,
                                           options->flags};
    project->units = (struct unit_set){.turn = turn,
                                       .files = &project->files,
                                       .commands = command_set_create(&commands, folders, turn, notices),
                                       .compiler = compiler_create(loop, &compiler),
                                       .hooks = {project, on_unit_changed, on_unit_needs_no_scan},
                                       .saves.turn = turn};
}

struct project *project_create(uv_loop_t *loop, const struct project_options *options, struct project_hooks hooks) {
    struct project *project = memory_alloc(sizeof *project);
    struct unit_set *units = &project->units;
    project->hooks = hooks;
    project->folder = path_resolve(NULL, options->folder ? options->folder : ".");
    project->program = options->program ? path_resolve(project->folder, options->program) : NULL;
    turn_init(&project->turn, loop, run_turn, project);
    create_units(project, loop, options);
    project->scan = header_scan_create(units, &project->news.notices);
    project->new_files.units = units;
    project->drafts = drafts_create(units);
    project->preambles = preamble_queue_create(units, project->drafts);
    project->saves = saves_create(units, project->scan, &project->new_files, hooks.written, hooks.user);
    project->round = compile_round_create(&(struct compile_round_options){.units = units,
                                                                          .scan = project->scan,
                                                                          .new_files = &project->new_files,
                                                                          .saves = project->saves,
                                                                          .drafts = project->drafts,
                                                                          .preambles = project->preambles,
                                                                          .progress = hooks.progress,
                                                                          .settled = hooks.settled,
                                                                          .user = hooks.user});
    turn_request(&project->turn, 0);
    return project;
}

static void on_closed(uv_handle_t *handle) {
    struct project *project = ((struct turn *)handle->data)->user;
    compile_round_destroy(project->round);
    saves_destroy(project->saves);
    preamble_queue_destroy(project->preambles);
    new_files_end_round(&project->new_files);
    header_scan_destroy(project->scan);
    command_set_destroy(project->units.commands);
    unit_set_deinit(&project->units);
    file_set_deinit(&project->files);
    list_deinit(&project->news.notices, diagnostic_destroy);
    free(project->program);
    free(project->folder);
    free(project);
}

/* Stops at once all that could call back. The rest is freed later, since a turn may still be under way. */
void project_destroy(struct project *project) {
    if (!project)
        return;
    turn_close(&project->turn, on_closed);
    compiler_pause(project->units.compiler, true);
    object_request_destroy(project->request);
    unit_set_cancel_compiles(&project->units);
    drafts_destroy(project->drafts);
    compiler_destroy(project->units.compiler);
    folders_destroy(project->files.folders);
}

struct unit_set *project_units(struct project *project) {
    return &project->units;
}

struct unit *project_claim(struct project *project, const struct unit_origin *origin) {
    struct unit *unit = running_claim(&project->units, project->scan, origin);
    if (unit) {
        saves_watch_link(project->saves, unit);
        project->news.has_scanned |= !unit->running.has_headers;
    }
    return unit;
}

void project_release(struct project *project, struct unit *unit) {
    assert(unit->set == &project->units);
    running_release(unit);
}

void project_applied(struct project *project, struct object_file *object, unsigned generation) {
    assert(object->unit->set == &project->units);
    baseline_note_applied(object->unit);
    running_apply(object, generation);
}

void project_await_scan(struct project *project) {
    project->news.awaits_scan = true;
    header_scan_hurry(project->scan);
    turn_request(&project->turn, 0);
}

bool project_is_scanning(const struct project *project) {
    return !header_scan_is_done(project->scan) || project->units.newer.count;
}

void project_saved(struct project *project, const struct string_list *files) {
    saves_take_reported(project->saves, files);
}

void project_drain(struct project *project) {
    folders_drain(project->files.folders);
}

void project_reload(struct project *project, bool all) {
    compile_round_force(project->round, all);
}

bool project_deoptimize(struct project *project, const char *file, bool enabled) {
    return running_deoptimize(&project->units, file, enabled);
}

void project_compile(struct project *project, const struct unit_list *units, enum object_flavor flavor,
                     void (*done)(void *user, const struct object_file_list *objects), void *user) {
    project_cancel_compile(project);
    project->request = object_request_create(units, flavor, done, user);
    turn_request(&project->turn, 0);
}

void project_cancel_compile(struct project *project) {
    compiler_pause(project->units.compiler, true);
    object_request_destroy(project->request);
    project->request = NULL;
    compiler_pause(project->units.compiler, false);
}

bool project_find_spare(struct project *project, const char *symbol, struct unit *user, struct unit_list *units) {
    assert(user->set == &project->units);
    return spares_find(symbol, user, units);
}

bool project_draft(struct project *project, const char *file, const char *text) {
    char *path = path_resolve(project->folder, file);
    bool fits = !text || strlen(text) <= DRAFT_SIZE_LIMIT;
    bool is_usable = text && fits && !path_is_system(project->folder, path);
    if (is_usable)
        preamble_queue_add_open(project->preambles, path);
    drafts_set(project->drafts, path, is_usable ? text : NULL);
    turn_request(&project->turn, 0);
    free(path);
    return fits;
}

void project_drafted_files(const struct project *project, struct string_list *files) {
    const struct draft_list *held = drafts_held(project->drafts);
    for (size_t i = 0; i < held->count; i++)
        list_push(files, held->items[i]->path);
}

size_t project_forecast_count(const struct project *project) {
    return drafts_forecast_count(project->drafts);
}

bool project_forecast(const struct project *project, size_t index, struct object_file_list *objects) {
    return drafts_forecast(project->drafts, index, objects);
}

bool project_is_preparing(const struct project *project) {
    return !header_scan_is_done(project->scan) || !preamble_queue_is_empty(project->preambles) ||
           drafts_is_busy(project->drafts) || compiler_is_preparing(project->units.compiler);
}

bool project_owns(const struct project *project, const char *file) {
    return file_set_find(&project->files, file) ||
           (folders_is_inside(project->files.folders, file) && !path_is_system(project->folder, file));
}

const char *project_text(const struct project *project, const char *file, unsigned generation) {
    const struct source_file *source = file_set_find(&project->files, file);
    const struct text *text = source ? source_file_text_in(source, generation) : NULL;
    return text ? text->bytes : NULL;
}

const char *project_saved_text(const struct project *project, const char *file) {
    const struct source_file *source = file_set_find(&project->files, file);
    return source ? source->text->bytes : NULL;
}

bool project_is_unreported(const struct project *project, const char *file) {
    return saves_is_unreported(project->saves, file);
}

bool project_is_newer(const struct project *project, const char *file) {
    const struct source_file *source = file_set_find(&project->files, file);
    return source ? pending_runs_unknown_text(source) : header_scan_may_find_newer(project->scan, file);
}

struct unit *project_nearest_unit(const struct project *project, const char *file) {
    return neighbour_find_nearest(&project->units, file, NULL);
}

struct unit *project_unit_holding(const struct project *project, const char *file) {
    struct unit_list holders = {0};
    unit_set_find_holders(&project->units, file, &holders);
    struct unit *unit = holders.count ? holders.items[0] : NULL;
    list_clear(&holders);
    return unit;
}

void project_prefix_maps(const struct project *project, struct string_list *maps) {
    const struct database_list *databases = command_set_databases(project->units.commands);
    for (size_t i = 0; i < databases->count; i++)
        database_prefix_maps(databases->items[i], maps);
}

const char *project_folder(const struct project *project) {
    return project->folder;
}
