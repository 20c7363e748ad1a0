/* The project's life, and its turn of the loop. Events and calls only change state and ask for a turn; the turn does
 * what is due. So many changes that arrive at once are handled once, and no hook is called from within a call. */
#include "base/file.h"
#include "base/memory.h"
#include "build/commands/build_output.h"
#include "build/project/state.h"
#include "report/diagnostic.h"

#include <stdlib.h>

static void tell_notices(struct project *project) {
    struct diagnostic_list notices = project->notices;
    project->notices = (struct diagnostic_list){0};
    if (notices.count && project->hooks.notice)
        project->hooks.notice(project->hooks.user, &notices);
    list_deinit(&notices, diagnostic_destroy);
}

static void tell_database_changed(struct project *project) {
    bool reread = project->databases_reread;
    project->databases_reread = false;
    if (reread && project->hooks.database_changed)
        project->hooks.database_changed(project->hooks.user);
}

static void tell_dormant(struct project *project) {
    struct string_list files = project->dormant;
    project->dormant = (struct string_list){0};
    if (files.count && project->hooks.dormant)
        project->hooks.dormant(project->hooks.user, &files);
    list_deinit(&files, free);
}

static void tell_scanned(struct project *project) {
    if (!project->scan.awaited || !scan_is_done(project))
        return;
    project->scan.awaited = false;
    project->hooks.scanned(project->hooks.user);
}

static void tell_prepared(struct project *project) {
    bool is_preparing = project_is_preparing(project);
    bool has_news = project->drafts.has_news || is_preparing != project->was_preparing;
    if (project->scan.is_end_news && !project_is_scanning(project)) {
        project->scan.is_end_news = false;
        has_news = true;
    }
    project->was_preparing = is_preparing;
    project->drafts.has_news = false;
    if (has_news && project->hooks.prepared)
        project->hooks.prepared(project->hooks.user);
}

static void on_preamble_ended(void *project) {
    project_wake(project, 0);
}

static void take_disk_changes(struct project *project) {
    map_deinit(&project->images, build_image_destroy);
    commands_refresh(project);
    if (project->watch && saves_take_written(project))
        round_open(project);
}

static void on_turn(uv_timer_t *timer) {
    static void (*const steps[])(struct project *) = {
        take_disk_changes, tell_database_changed, scan_advance, round_advance, request_advance, ahead_advance,
        drafts_advance,    tell_dormant,          tell_scanned, tell_notices,  tell_prepared};
    struct project *project = timer->data;
    /* Any hook may destroy the project, whose memory lasts until its timer has closed. */
    project->in_turn = true;
    for (size_t i = 0; i < sizeof steps / sizeof *steps && !project->destroyed; i++)
        steps[i](project);
    project->in_turn = false;
}

void project_wake(struct project *project, uint64_t delay_ms) {
    /* A timer of 0 that is started from its own callback would run again before the loop has polled. */
    if (!delay_ms && project->in_turn)
        delay_ms = 1;
    if (!project->destroyed &&
        (!uv_is_active((uv_handle_t *)&project->turn) || uv_timer_get_due_in(&project->turn) > delay_ms))
        uv_timer_start(&project->turn, on_turn, delay_ms, 0);
}

static void copy_vector(char **vector, struct string_list *list) {
    for (; vector && *vector; vector++)
        list_push(list, string_copy(*vector));
}

struct project *project_create(uv_loop_t *loop, const struct project_options *options, struct project_hooks hooks) {
    struct project *project = memory_alloc(sizeof *project);
    *project = (struct project){.loop = loop,
                                .hooks = hooks,
                                .folder = path_resolve(NULL, options->folder ? options->folder : "."),
                                .watch = options->watch,
                                .created = stamp_now()};
    project->program = options->program ? path_resolve(project->folder, options->program) : NULL;
    if (options->compile_commands && *options->compile_commands)
        project->given_database = path_resolve(project->folder, options->compile_commands);
    copy_vector(options->extra_flags, &project->extra_flags);
    copy_vector(options->flags, &project->fallback_flags);
    if (options->compiler && *options->compiler)
        project->fallback_compiler = string_copy(options->compiler);
    project->has_fallback = project->fallback_compiler || project->fallback_flags.count;
    uv_timer_init(loop, &project->turn);
    project->turn.data = project;
    project->compiler = compiler_create(
        loop, &(struct compiler_options){project->folder, options->scratch, options->compile_timeout_ms,
                                         options->processors, options->cache, on_preamble_ended, project});
    project->watcher = watcher_create(loop, saves_on_disk_event, project);
    commands_load(project);
    project_wake(project, 0);
    return project;
}

static void on_closed(uv_handle_t *handle) {
    struct project *project = handle->data;
    round_deinit(&project->round);
    list_deinit(&project->members, member_destroy);
    map_clear(&project->members_by_file);
    list_clear(&project->pending);
    list_clear(&project->to_prepare);
    scan_deinit(&project->scan);
    list_clear(&project->arrivals);
    list_deinit(&project->dormant, free);
    map_deinit(&project->loose, loose_file_destroy);
    list_clear(&project->writing);
    map_deinit(&project->reported, free);
    map_deinit(&project->written, free);
    map_clear(&project->spellings);
    map_deinit(&project->sources, source_destroy);
    map_deinit(&project->early, source_destroy);
    map_deinit(&project->images, build_image_destroy);
    list_deinit(&project->databases, database_destroy);
    set_clear(&project->identified);
    list_deinit(&project->notices, diagnostic_destroy);
    list_deinit(&project->extra_flags, free);
    list_deinit(&project->fallback_flags, free);
    free(project->fallback_compiler);
    free(project->given_database);
    free(project->program);
    free(project->folder);
    free(project);
}

void project_destroy(struct project *project) {
    if (!project)
        return;
    project->destroyed = true;
    compiler_pause(project->compiler, true);
    project_cancel_compile(project);
    for (size_t i = 0; i < project->members.count; i++) {
        build_cancel(project->members.items[i]->build);
        twin_drop(project->members.items[i]);
    }
    drafts_deinit(&project->drafts);
    compiler_destroy(project->compiler);
    watcher_destroy(project->watcher);
    uv_close((uv_handle_t *)&project->turn, on_closed);
}

bool project_is_preparing(const struct project *project) {
    for (size_t i = 0; i < project->drafts.guesses.count; i++)
        if (project->drafts.guesses.items[i]->compile)
            return true;
    return !scan_is_done(project) || project->to_prepare.count || project->drafts.due ||
           compiler_is_preparing(project->compiler);
}

const char *project_text(const struct project *project, const char *file, unsigned generation) {
    const struct source *source = map_get(&project->sources, file);
    const struct text *text = source ? source_text_in(source, generation) : NULL;
    return text ? text->bytes : NULL;
}
