#include "reload/reloader.h"

#include "base/file.h"
#include "base/memory.h"
#include "game/process.h"
#include "reload/connection.h"
#include "reload/folders.h"
#include "reload/queue.h"
#include "reload/steps/adoption.h"
#include "reload/steps/lambda_answers.h"

#include <stdlib.h>
#include <string.h>

struct held_message {
    uint32_t kind;
    size_t size;
    _Alignas(8) char body[];
};
DEFINE_LIST(held_message_list, struct held_message *);

struct reloader {
    struct reload_context context;
    char *folder, *project_folder, *program;
    struct connection *connection;
    struct draft_links *drafts;
    struct queue *queue;
    bool is_ready;
    bool has_lost_edit; /* one was on its way when the connection ended */
    struct held_message_list crashes;
};

/* ---- From the project ---- */

static void on_progress(void *user, const struct string_list *files, unsigned done, unsigned total) {
    struct reloader *reloader = user;
    if (!queue_is_compiling(reloader->queue))
        queue_expect_round(reloader->queue);
    if (total)
        events_emit(reloader->context.events,
                    &(struct event){.kind = EVENT_COMPILING, .files = *files, .progress = {done, total}});
    /* What the reload is likely to need is started beside the compile. */
    if (total && !done && reloader->is_ready && !queue_reload(reloader->queue)) {
        continuations_expect(reloader->context.continuations);
        lambda_answers_expect(&reloader->context, files);
    }
}

static void on_settled(void *user, const struct project_round *round) {
    const struct reloader *reloader = user;
    queue_take_round(reloader->queue, round);
}

static void on_project_notice(void *user, const struct diagnostic_list *notices) {
    const struct reloader *reloader = user;
    events_set_project_notices(reloader->context.events, notices);
}

static void on_database_changed(void *user) {
    const struct reloader *reloader = user;
    loader_claim_again(reloader->context.loader);
    events_status_changed(reloader->context.events);
}

static void on_dormant(void *user, const struct string_list *files) {
    const struct reloader *reloader = user;
    const char *why = "This code is not loaded in the game. A plugin gets its edits when it is loaded.";
    if (reloader->is_ready)
        events_emit(reloader->context.events, &(struct event){.kind = EVENT_QUEUED, .files = *files, .message = why});
}

/* If a new plugin has turned out to lack an edit, the project has opened a round, whose end lets its thread go on. */
static void on_scanned(void *user) {
    const struct reloader *reloader = user;
    const struct unit_status_list *units = modules_units(reloader->context.modules);
    for (size_t i = 0; queue_is_busy(reloader->queue) && i < units->count; i++) {
        const struct unit_status *status = units->items[i];
        if (status->live && loader_is_holding(reloader->context.loader, status->live->module) &&
            unit_is_pending(status->unit))
            return;
    }
    loader_proceed(reloader->context.loader);
}

static void on_written(void *user, const char *file) {
    const struct reload_hooks *hooks = &((const struct reloader *)user)->context.hooks;
    hooks->code_written(hooks->user, file);
}

static void link_drafts(struct reloader *reloader) {
    if (reloader_is_connected(reloader) && !queue_has_work(reloader->queue))
        draft_links_update(reloader->drafts);
}

static void on_prepared(void *user) {
    struct reloader *reloader = user;
    link_drafts(reloader);
    events_status_changed(reloader->context.events);
}

static void on_continuation_built(void *user) {
    struct reloader *reloader = user;
    draft_links_retry(reloader->drafts);
    on_prepared(reloader);
}

/* ---- From the game ---- */

/* A fix that was saved while the debugger held a crash is to be waiting at the safe point by the time the game goes on.
 * So the crash gets no answer while that fix is being loaded. */
static void pass_on_crashes(struct reloader *reloader) {
    const struct reload *reload = queue_reload(reloader->queue);
    if (reload && reload_was_held(reload) && reload_is_loading(reload))
        return;
    const struct reload_hooks *hooks = &reloader->context.hooks;
    struct held_message_list held = {0};
    list_take(&held, &reloader->crashes);
    for (size_t i = 0; i < held.count; i++)
        hooks->message(hooks->user, held.items[i]->kind, held.items[i]->body, held.items[i]->size);
    list_deinit(&held, free);
}

static void take_crash(struct reloader *reloader, uint32_t kind, const void *body, size_t size) {
    struct held_message *message = memory_alloc(sizeof *message + size);
    *message = (struct held_message){kind, size};
    memcpy(message->body, body, size);
    list_push(&reloader->crashes, message);
    pass_on_crashes(reloader);
}

/* The first report has all that the game has loaded so far, perhaps under earlier bridges. */
static void take_first_images(struct reloader *reloader, struct load_report *report) {
    const struct reload_context *context = &reloader->context;
    if (!adoption_restore(context)) {
        connection_cut_off(reloader->connection);
        loader_proceed(context->loader);
        return;
    }
    for (size_t i = 0; context->model->program->generation && i < report->added.count; i++)
        if (!report->added.items[i]->initial)
            loader_follow_moved_variables(context->loader, report->added.items[i]);
    debugger_recall_all(context->debugger);
    safe_point_add_images(context->safe_point, &report->added);
    safe_point_check_name(context->safe_point, &report->notices);
    context->hooks.ready(context->hooks.user);
    events_add_notices(context->events, &report->notices);
    reloader->is_ready = true;
    queue_set_connected(reloader->queue, true);
    events_emit(context->events, &(struct event){.kind = EVENT_READY});
    loader_proceed(context->loader);
}

/* The thread that has loaded a plugin waits until the plugin has all edits. */
static void take_later_images(struct reloader *reloader, struct load_report *report) {
    const struct reload_context *context = &reloader->context;
    safe_point_add_images(context->safe_point, &report->added);
    events_add_notices(context->events, &report->notices);
    if (report->has_edits) {
        reloader_reload(reloader, false);
        return;
    }
    if (report->drops_units)
        queue_reconsider(reloader->queue);
    /* The game may run with an edit of a header that the plugin was built without. */
    if (report->adds_units && context->model->program->generation)
        project_await_scan(context->project);
    else if (!report->was_waiting)
        loader_proceed(context->loader);
}

static void take_images(struct reloader *reloader, const void *body, size_t size) {
    if (connection_state(reloader->connection) != CONNECTION_UP) {
        game_send(reloader->context.game, WIRE_PROCEED, body, sizeof(struct wire_images));
        return;
    }
    struct load_report report = loader_receive(reloader->context.loader, body, size);
    (reloader->is_ready ? take_later_images : take_first_images)(reloader, &report);
    load_report_deinit(&report);
    events_status_changed(reloader->context.events);
}

static void on_message(void *user, uint32_t kind, const void *body, size_t size) {
    struct reloader *reloader = user;
    if (kind >= WIRE_CRASH_FIRST && kind <= WIRE_CRASH_LAST)
        take_crash(reloader, kind, body, size);
    else if (kind == WIRE_IMAGES && size >= sizeof(struct wire_images))
        take_images(reloader, body, size);
    else if (!exchange_receive(reloader->context.exchange, kind, body, size))
        reloader->context.hooks.message(reloader->context.hooks.user, kind, body, size);
}

static void on_connection_changed(void *user, enum connection_state state) {
    struct reloader *reloader = user;
    const struct wire_hello *hello = game_hello(reloader->context.game);
    if (state == CONNECTION_UP) {
        reloader->context.journal = journal_open(hello->pid, !hello->earlier_bridges, reloader->folder);
        return;
    }
    bool has_work =
        state == CONNECTION_EXITED ? queue_has_work(reloader->queue) : queue_reload(reloader->queue) != NULL;
    reloader->has_lost_edit = state != CONNECTION_CUT_OFF && (reloader->has_lost_edit || has_work);
    queue_set_connected(reloader->queue, false);
    if (state == CONNECTION_CUT_OFF)
        queue_reconsider(reloader->queue); /* refuses the edit that was on its way */
}

static void before_status(void *user) {
    struct reloader *reloader = user;
    pass_on_crashes(reloader);
    reloader->context.hooks.status_changed(reloader->context.hooks.user);
    link_drafts(reloader);
}

/* ---- The reloader's life ---- */

static struct project *create_project(struct reloader *reloader, struct project_options options) {
    char *cache = folders_find_cache();
    options.folder = reloader->project_folder;
    options.scratch = reloader->folder;
    options.cache = cache;
    struct project_hooks hooks = {reloader,   on_progress, on_settled, on_project_notice, on_database_changed,
                                  on_dormant, on_scanned,  on_written, on_prepared};
    struct project *project = project_create(reloader->context.loop, &options, hooks);
    free(cache);
    return project;
}

static void create_parts(struct reloader *reloader, const struct reloader_options *options) {
    struct reload_context *context = &reloader->context;
    context->events = events_create(context->loop, before_status, reloader);
    context->game = connection_game(reloader->connection);
    context->exchange = exchange_create(context->game);
    context->model = model_create();
    context->loader = loader_create(context, reloader->program);
    context->modules = modules_create(context->model->program, options->disabled_modules);
    context->safe_point = safe_point_create(context, options->safe_point);
    context->debugger = debugger_create(context);
    context->front_end = front_end_create(context->loop, &(struct front_end_options){.scratch = reloader->folder});
    context->libraries = libraries_create(reloader->project_folder);
    context->continuations = continuations_create(context, on_continuation_built, reloader);
    reloader->drafts = draft_links_create(context);
    reloader->queue = queue_create(context, reloader->drafts);
}

static void free_reloader(struct reloader *reloader) {
    if (reloader->folder)
        folder_remove(reloader->folder);
    free(reloader->folder);
    free(reloader->project_folder);
    free(reloader->program);
    free(reloader);
}

struct reloader *reloader_create(uv_loop_t *loop, const struct reloader_options *options, struct reload_hooks hooks,
                                 char **error) {
    const struct project_options *project = &options->project;
    struct reloader *reloader = memory_alloc(sizeof *reloader);
    *reloader = (struct reloader){.context = {.loop = loop, .hooks = hooks},
                                  .folder = folders_make_own(error),
                                  .project_folder = path_resolve(NULL, project->folder ? project->folder : "."),
                                  .program = project->program ? path_resolve(NULL, project->program) : NULL};
    struct connection_options connection = {
        reloader->folder, options->attach_pid,   reloader->program ? reloader->program : reloader->project_folder,
        reloader,         on_connection_changed, on_message};
    reloader->connection = reloader->folder ? connection_create(&reloader->context, &connection, error) : NULL;
    if (!reloader->connection) {
        free_reloader(reloader);
        return NULL;
    }
    create_parts(reloader, options);
    reloader->context.project = create_project(reloader, *project);
    return reloader;
}

void reloader_destroy(struct reloader *reloader) {
    const struct reload_context *context = &reloader->context;
    queue_destroy(reloader->queue);
    draft_links_destroy(reloader->drafts);
    continuations_destroy(context->continuations);
    libraries_destroy(context->libraries);
    front_end_destroy(context->front_end);
    debugger_destroy(context->debugger);
    safe_point_destroy(context->safe_point);
    modules_destroy(context->modules);
    loader_destroy(context->loader);
    model_destroy(context->model);
    project_destroy(context->project);
    journal_close(context->journal, connection_state(reloader->connection) == CONNECTION_EXITED ||
                                        game_has_ended(game_hello(context->game)->pid));
    exchange_destroy(context->exchange);
    connection_destroy(reloader->connection);
    events_destroy(context->events);
    list_deinit(&reloader->crashes, free);
    free_reloader(reloader);
}

const struct reload_context *reloader_context(const struct reloader *reloader) {
    return &reloader->context;
}

const char *reloader_folder(const struct reloader *reloader) {
    return reloader->folder;
}

const char *reloader_program(const struct reloader *reloader) {
    const struct image_list *images = &reloader->context.model->program->images;
    return images->count ? images->items[0]->path : reloader->program;
}

/* ---- The game's life ---- */

void reloader_environment(const struct reloader *reloader, const char *preload, struct string_list *variables) {
    connection_environment(reloader->connection, preload, variables);
}

void reloader_game_exited(struct reloader *reloader, int status) {
    if (connection_state(reloader->connection) == CONNECTION_EXITED)
        return;
    int announced = connection_close(reloader->connection);
    events_emit(reloader->context.events,
                &(struct event){.kind = EVENT_EXITED,
                                .exit_status = status < 0 ? announced : status,
                                .message = reloader->has_lost_edit ? "An edit was still on its way." : NULL});
}

bool reloader_is_ready(const struct reloader *reloader) {
    return reloader->is_ready;
}

bool reloader_is_connected(const struct reloader *reloader) {
    return reloader->is_ready && connection_state(reloader->connection) == CONNECTION_UP;
}

bool reloader_is_cut_off(const struct reloader *reloader) {
    return connection_state(reloader->connection) == CONNECTION_CUT_OFF;
}

/* ---- Changes ---- */

bool reloader_reload(struct reloader *reloader, bool all) {
    if (!reloader->is_ready)
        return false;
    queue_expect_round(reloader->queue);
    project_reload(reloader->context.project, all);
    return true;
}

bool reloader_enable_module(struct reloader *reloader, const char *name, bool enabled) {
    struct module *module = modules_find(reloader->context.modules, name);
    if (module && module->enabled != enabled) {
        module->enabled = enabled;
        queue_reconsider(reloader->queue);
        events_status_changed(reloader->context.events);
    }
    return module != NULL;
}

char *reloader_go_to(struct reloader *reloader, int64_t generation) {
    return queue_go_to(reloader->queue, generation);
}

char *reloader_step(struct reloader *reloader, int steps) {
    return queue_step(reloader->queue, steps);
}

bool reloader_has_work(const struct reloader *reloader) {
    return queue_has_work(reloader->queue);
}

const char *reloader_find_pending_file(const struct reloader *reloader, const struct string_list *files) {
    return queue_find_pending_file(reloader->queue, files);
}

struct reloader_status reloader_status(struct reloader *reloader, const struct live_unit_list *crashed,
                                       struct diagnostic_list *diagnostics) {
    const struct reload_context *context = &reloader->context;
    queue_update_status(reloader->queue, crashed, diagnostics);
    return (struct reloader_status){
        .busy = queue_is_busy(reloader->queue),
        .preparing = project_is_preparing(context->project) || continuations_are_building(context->continuations) ||
                     draft_links_are_running(reloader->drafts) || front_end_is_busy(context->front_end)};
}

/* ---- For a debugger ---- */

void reloader_debugger_stopped(struct reloader *reloader, bool stopped) {
    const struct reload_context *context = &reloader->context;
    if (debugger_has_stopped(context->debugger) == stopped)
        return;
    debugger_set_stopped(context->debugger, stopped);
    safe_point_follow_debugger(context->safe_point, stopped);
    if (queue_reload(reloader->queue))
        reload_follow_debugger(queue_reload(reloader->queue));
    context->hooks.debugger_changed(context->hooks.user);
}

void reloader_debugger_proceed(struct reloader *reloader) {
    if (queue_reload(reloader->queue))
        reload_pass_gate(queue_reload(reloader->queue));
}
