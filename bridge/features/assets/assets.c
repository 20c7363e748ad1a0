#include "features/assets/assets.h"

#include "base/file.h"
#include "base/handle.h"
#include "base/memory.h"
#include "features/assets/errors.h"
#include "features/assets/saves.h"
#include "features/assets/tree.h"
#include "wire/asset.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOOK_AGAIN_MS = 250,
    WRITER_MS = 2000, /* how long code waits for an asset that is still being written */
    REPORT_MS = 1000  /* an editor's report of code may come this much later than its write */
};

struct assets {
    struct reloader *reloader;
    const struct reload_context *context;
    struct asset_tree *tree;
    struct asset_saves saves;
    struct asset_errors errors;
    struct diagnostic_list waits; /* diagnostics that say what holds assets back */
    struct event event;           /* of the batch that the game is running */
    bool is_batch_out;            /* a batch that belongs to no commit has not been answered */
    uv_timer_t timer;
};

static uint64_t now_of(struct assets *assets) {
    uv_update_time(assets->context->loop);
    return uv_now(assets->context->loop);
}

static void on_timer(uv_timer_t *timer) {
    assets_advance(timer->data);
}

/* Has assets_advance() called within `ms`. */
static void wake(struct assets *assets, uint64_t ms) {
    if (!uv_is_active((uv_handle_t *)&assets->timer) || uv_timer_get_due_in(&assets->timer) > ms)
        uv_timer_start(&assets->timer, on_timer, ms, 0);
}

static void on_changed(void *assets, const char *file, bool is_open) {
    asset_saves_note_asset(&((struct assets *)assets)->saves, file, is_open, now_of(assets));
    wake(assets, ASSET_GATHER_MS + 1);
}

static void on_limited(void *assets, const char *path, const char *why) {
    struct diagnostic_list notices = {0};
    char *resolved = path_resolve(NULL, path);
    diagnostic_add(&notices, DIAGNOSTIC_ASSET_LIMIT, (struct location){.file = resolved},
                   "Not all of this is watched: %s.", why);
    events_add_notices(((struct assets *)assets)->context->events, &notices);
    free(resolved);
}

struct assets *assets_create(struct reloader *reloader) {
    struct assets *assets = memory_alloc(sizeof *assets);
    assets->reloader = reloader;
    assets->context = reloader_context(reloader);
    assets->tree = asset_tree_create(assets->context->loop, (struct asset_tree_hooks){assets, on_changed, on_limited});
    uv_timer_init(assets->context->loop, &assets->timer);
    assets->timer.data = assets;
    return assets;
}

void assets_destroy(struct assets *assets) {
    asset_tree_destroy(assets->tree);
    asset_saves_deinit(&assets->saves);
    asset_errors_deinit(&assets->errors);
    list_deinit(&assets->waits, diagnostic_destroy);
    event_deinit(&assets->event);
    handle_close_and_free(&assets->timer);
}

void assets_note_code(struct assets *assets, const char *file) {
    asset_saves_note_code(&assets->saves, file, now_of(assets));
}

void assets_note_editor(struct assets *assets, const struct string_list *files, bool is_done) {
    struct string_list paths = {0};
    asset_tree_drain(assets->tree);
    for (size_t i = 0; i < files->count; i++) {
        list_push(&paths, path_resolve(project_folder(assets->context->project), files->items[i]));
        if (is_done)
            asset_tree_check(assets->tree, paths.items[i]);
        else
            asset_saves_announce(&assets->saves, paths.items[i], now_of(assets));
    }
    if (is_done)
        asset_saves_report(&assets->saves, &paths, now_of(assets));
    list_deinit(&paths, free);
    wake(assets, ASSET_GATHER_MS + 1);
}

void assets_diagnostics(const struct assets *assets, struct diagnostic_list *diagnostics) {
    diagnostics_merge(diagnostics, &assets->errors.diagnostics);
    diagnostics_merge(diagnostics, &assets->waits);
}

/* ---- Sending ---- */

/* A source that was saved with the asset, whose edit has not gone in and is not among the `committed` files; or
 * null. */
static const char *find_unapplied_source(const struct assets *assets, const struct asset_save *save,
                                         const struct string_list *committed) {
    for (size_t i = 0; i < save->sources.count; i++) {
        struct string_list one = {.items = &save->sources.items[i], .count = 1};
        if (project_is_unreported(assets->context->project, one.items[0]) ||
            (reloader_find_pending_file(assets->reloader, &one) && !list_contains_string(committed, one.items[0])))
            return one.items[0];
    }
    return NULL;
}

/* Adds a callback to the batch for each watch that covers the file. */
static void add_calls(struct assets *assets, struct asset_save *save, uint32_t pause, struct buffer *batch) {
    struct asset_match_list matches = {0};
    struct stat status;
    if (stat(save->file, &status) == 0)
        asset_tree_matches(assets->tree, save->file, &matches);
    if (matches.count && !batch->size)
        buffer_append(batch, &(struct wire_asset_batch){.pause = pause}, sizeof(struct wire_asset_batch));
    for (size_t i = 0; i < matches.count; i++) {
        const struct asset_match *match = matches.items[i];
        size_t size = strlen(save->file) + strlen(match->suffix) + 2;
        struct wire_asset_call call = {match->watch, wire_padded(size), wire_asset_stamp(&status)};
        buffer_append(batch, &call, sizeof call);
        buffer_append(batch, save->file, strlen(save->file) + 1);
        buffer_append(batch, match->suffix, strlen(match->suffix) + 1);
        buffer_append(batch, NULL, call.size - size);
        save->is_sent = true;
        save->is_outdated = false;
        save->pause = pause;
    }
    list_clear(&matches);
}

static bool send_batch(struct assets *assets, struct buffer *batch) {
    bool any = batch->size > 0;
    if (any)
        game_send(assets->context->game, (enum wire_kind)WIRE_ASSET_BATCH, batch->bytes, batch->size);
    buffer_deinit(batch);
    return any;
}

bool assets_are_being_written(struct assets *assets) {
    asset_tree_drain(assets->tree);
    uint64_t now = now_of(assets);
    for (size_t i = 0; i < assets->saves.all.count; i++) {
        struct asset_save *save = assets->saves.all.items[i];
        if (save->sources.count && now < save->began + WRITER_MS &&
            asset_saves_state(&assets->saves, save, now) == ASSET_WRITING)
            return true;
    }
    return false;
}

void assets_join_commit(struct assets *assets, uint32_t pause, const struct string_list *committed) {
    asset_tree_drain(assets->tree);
    struct buffer batch = {0};
    for (size_t i = 0; i < assets->saves.all.count; i++) {
        struct asset_save *save = assets->saves.all.items[i];
        if (asset_saves_state(&assets->saves, save, now_of(assets)) != ASSET_WRITING &&
            !find_unapplied_source(assets, save, committed))
            add_calls(assets, save, pause, &batch);
    }
    send_batch(assets, &batch);
}

/* What one call of assets_advance() gathers. */
struct pass {
    struct assets *assets;
    uint64_t now;
    struct buffer batch;
    struct event queued; /* names the assets that have begun to wait */
};

static void report_wait(struct pass *pass, struct asset_save *save, const char *why) {
    if (!save->is_wait_reported) {
        list_push(&pass->queued.files, string_copy(save->file));
        pass->queued.message = why;
    }
    save->is_wait_reported = true;
}

static void hold_for(struct pass *pass, struct asset_save *save, const char *source) {
    bool is_unreported = project_is_unreported(pass->assets->context->project, source);
    if (is_unreported)
        wake(pass->assets, LOOK_AGAIN_MS);
    if (is_unreported && pass->now < save->ended + REPORT_MS)
        return;
    diagnostic_add(&pass->assets->waits, DIAGNOSTIC_ASSET_WAITS, (struct location){.file = save->file},
                   is_unreported ? "This waits for %s, which changed on disk with it: save that, or reload."
                                 : "This waits for the edit of %s, which was saved with it.",
                   path_name(source));
    report_wait(pass, save, "It waits for the code that was saved with it.");
}

static void send_or_hold(struct pass *pass, struct asset_save *save) {
    struct assets *assets = pass->assets;
    bool is_code_coming = reloader_has_work(assets->reloader);
    const char *source = is_code_coming ? NULL : find_unapplied_source(assets, save, &(struct string_list){0});
    if (source)
        hold_for(pass, save, source);
    else if (debugger_has_stopped(assets->context->debugger))
        report_wait(pass, save, "The debugger has stopped the game; it is loaded on Continue.");
    else if (!safe_point_exists(assets->context->safe_point))
        report_wait(pass, save,
                    "Assets are loaded at the safe point, and the game has none. Call graft_poll() once a frame.");
    else if (!is_code_coming && !pass->assets->is_batch_out)
        add_calls(pass->assets, save, 0, &pass->batch);
}

/* Returns whether the save can be dropped, because its file is gone or no longer watched. */
static bool advance_save(void *user, struct asset_save *save) {
    struct pass *pass = user;
    struct assets *assets = pass->assets;
    if (save->is_sent)
        return false;
    struct asset_match_list matches = {0};
    asset_tree_matches(assets->tree, save->file, &matches);
    enum asset_state state = matches.count ? asset_saves_state(&assets->saves, save, pass->now) : ASSET_MISSING;
    list_clear(&matches);
    if (state == ASSET_MISSING && asset_errors_clear(&assets->errors, save->file))
        events_status_changed(assets->context->events);
    if (state == ASSET_READY)
        send_or_hold(pass, save);
    else if (state != ASSET_MISSING)
        wake(assets, save->ended + ASSET_GATHER_MS >= pass->now ? save->ended + ASSET_GATHER_MS + 1 - pass->now
                                                                : LOOK_AGAIN_MS);
    return state == ASSET_MISSING;
}

void assets_advance(struct assets *assets) {
    if (!reloader_is_connected(assets->reloader) || (!assets->saves.all.count && !assets->waits.count))
        return;
    project_drain(assets->context->project);
    asset_tree_drain(assets->tree);
    size_t waited = assets->waits.count;
    list_deinit(&assets->waits, diagnostic_destroy);
    struct pass pass = {.assets = assets, .now = now_of(assets), .queued.kind = EVENT_QUEUED};
    asset_saves_drop(&assets->saves, advance_save, &pass);
    assets->is_batch_out |= send_batch(assets, &pass.batch);
    diagnostics_merge(&pass.queued.diagnostics, &assets->waits);
    if (pass.queued.files.count)
        events_emit(assets->context->events, &pass.queued);
    if (pass.queued.files.count || waited != assets->waits.count)
        events_status_changed(assets->context->events);
    event_deinit(&pass.queued);
}

/* ---- The game's answers ---- */

static void take_error(struct assets *assets, const struct wire_asset_error *error) {
    const struct string_list *loaded = &assets->event.files;
    const char *path = (const char *)(error + 1);
    const char *cause = error->in_callback && loaded->count ? loaded->items[loaded->count - 1] : NULL;
    char *file = path_resolve(NULL, path);
    struct diagnostic *added =
        asset_errors_add(&assets->errors, (struct location){.file = file, .line = error->line > 0 ? error->line : 0},
                         path + strlen(path) + 1, cause);
    struct diagnostic_list news = {.items = &added, .count = added != NULL};
    if (cause) {
        diagnostics_merge(&assets->event.diagnostics, &news);
    } else if (added) {
        events_emit(assets->context->events, &(struct event){.kind = EVENT_NOTICE, .diagnostics = news});
        events_status_changed(assets->context->events);
    }
    free(file);
}

static void take_loaded(struct assets *assets, const char *path) {
    char *file = path_resolve(NULL, path);
    if (asset_errors_clear(&assets->errors, file))
        events_status_changed(assets->context->events);
    free(file);
}

struct asset_reply {
    uint32_t pause;
    struct string_map loaded; /* the paths whose callbacks have begun */
};

static bool is_loaded(void *user, struct asset_save *save) {
    const struct asset_reply *reply = user;
    if (!save->is_sent || save->pause != reply->pause)
        return false;
    save->is_sent = false;
    return !save->is_outdated && map_get(&reply->loaded, save->file);
}

static void take_done(struct assets *assets, const struct wire_asset_batch *batch) {
    struct asset_reply reply = {.pause = batch->pause};
    struct event event = assets->event;
    assets->event = (struct event){0};
    assets->is_batch_out &= batch->pause != 0;
    for (size_t i = 0; i < event.files.count; i++)
        map_put(&reply.loaded, event.files.items[i], event.files.items[i]);
    asset_saves_drop(&assets->saves, is_loaded, &reply);
    map_clear(&reply.loaded);
    event.kind = EVENT_ASSETS;
    wake(assets, ASSET_GATHER_MS + 1);
    if (event.files.count) {
        list_deinit(&assets->waits, diagnostic_destroy);
        events_emit(assets->context->events, &event);
        events_status_changed(assets->context->events);
    }
    event_deinit(&event);
}

/* Whether the body has `count` NUL-terminated strings after its first `head` bytes. */
static bool has_strings(const char *body, size_t size, size_t head, int count) {
    for (size_t i = head; i < size; i++)
        count -= !body[i];
    return count <= 0;
}

void assets_receive(struct assets *assets, uint32_t kind, const void *body, size_t size) {
    const struct wire_asset_watch *watch = body;
    if (kind == WIRE_ASSET_WATCH && has_strings(body, size, sizeof *watch, 1)) {
        asset_tree_add(assets->tree, watch->id, (const char *)(watch + 1), watch->since);
    } else if (kind == WIRE_ASSET_UNWATCH && size == sizeof(uint64_t)) {
        asset_tree_remove(assets->tree, *(const uint64_t *)body);
    } else if (kind == WIRE_ASSET_LOADING && has_strings(body, size, 0, 1)) {
        asset_errors_clear(&assets->errors, body);
        list_push(&assets->event.files, string_copy(body));
    } else if (kind == WIRE_ASSET_ERROR && has_strings(body, size, sizeof(struct wire_asset_error), 2)) {
        take_error(assets, body);
    } else if (kind == WIRE_ASSET_LOADED && has_strings(body, size, 0, 1)) {
        take_loaded(assets, body);
    } else if (kind == WIRE_ASSET_DONE && size == sizeof(struct wire_asset_batch)) {
        take_done(assets, body);
    }
}
