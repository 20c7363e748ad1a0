#include "reload/parts/continuations.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "patch/frames/sites.h"
#include "reload/parts/context.h"

#include <stdlib.h>

enum {
    BUILD_LIMIT = 8 /* that are kept for drafts */
};

struct callback {
    void (*call)(void *user);
    void *user;
};

struct continuations {
    const struct reload_context *context;
    struct callback built, awaited;
    struct continuation_request_list requests;
    struct continuation_build_list builds; /* for those requests, the oldest first */
    bool has_storage;
};

struct continuations *continuations_create(const struct reload_context *context, void (*built)(void *user),
                                           void *user) {
    return memory_copy(&(struct continuations){context, .built = {built, user}}, sizeof(struct continuations));
}

static void request_destroy(struct continuation_request *request) {
    syntax_release(request->syntax);
    list_clear(&request->points);
    free(request->key);
    free(request);
}

void continuations_destroy(struct continuations *continuations) {
    continuations_drop_builds(continuations);
    list_deinit(&continuations->requests, request_destroy);
    free(continuations);
}

/* ---- Builds ---- */

void continuations_await(struct continuations *continuations, void (*done)(void *user), void *user) {
    continuations->awaited = (struct callback){done, user};
}

static void on_built(void *user) {
    struct continuations *continuations = user;
    struct callback callback = continuations->awaited.call ? continuations->awaited : continuations->built;
    continuations->awaited = (struct callback){0};
    callback.call(callback.user);
}

/* Each unit that has a copy of an inline function must rewrite it, since the linker may keep any of them. */
static bool concerns(struct program *program, const struct continuation_request *request, const struct unit *unit) {
    const struct unit_status *status = unit_status_of(unit);
    const struct version *version = status && status->live ? program_version(program, status->live) : NULL;
    return request->unit == unit || (version && version_find(version, request->key, true));
}

static struct continuation_build *find_build(const struct continuations *continuations, const struct unit *unit,
                                             const struct file_text_list *texts) {
    uint64_t hash = file_texts_hash(texts);
    for (size_t i = 0; i < continuations->builds.count; i++)
        if (continuations->builds.items[i]->unit == unit && continuations->builds.items[i]->texts == hash)
            return continuations->builds.items[i];
    return NULL;
}

static void drop_build(struct continuations *continuations, struct continuation_build *build) {
    list_remove(&continuations->builds, build);
    continuation_build_destroy(build);
}

/* Null if no request concerns the unit. */
static struct continuation_build *start_build(struct continuations *continuations, struct unit *unit,
                                              const struct file_text_list *texts, bool background) {
    struct continuation_request_list requests = {0};
    for (size_t i = 0; i < continuations->requests.count; i++)
        if (concerns(continuations->context->model->program, continuations->requests.items[i], unit))
            list_push(&requests, continuations->requests.items[i]);
    struct continuation_order order = {unit, texts, &requests, background, on_built, continuations};
    struct continuation_build *build = requests.count ? continuation_build_start(continuations->context, &order) : NULL;
    if (build)
        list_push(&continuations->builds, build);
    list_clear(&requests);
    return build;
}

void continuations_trim(struct continuations *continuations) {
    while (continuations->builds.count > BUILD_LIMIT)
        drop_build(continuations, continuations->builds.items[0]);
}

void continuations_expect(struct continuations *continuations) {
    continuations_trim(continuations);
    for (size_t i = 0; i < continuations->requests.count; i++) {
        struct unit *unit = continuations->requests.items[i]->unit;
        struct file_text_list texts = {0};
        unit_saved_texts(unit, &texts);
        struct continuation_build *known = find_build(continuations, unit, &texts);
        if (known)
            continuation_build_hurry(known);
        else if (unit_is_pending(unit))
            start_build(continuations, unit, &texts, false);
        list_clear(&texts);
    }
}

bool continuations_are_building(const struct continuations *continuations) {
    for (size_t i = 0; i < continuations->builds.count; i++)
        if (!continuations->builds.items[i]->is_done)
            return true;
    return false;
}

struct continuation_build *continuations_build_for(struct continuations *continuations,
                                                   const struct object_file *object, bool background, bool retries) {
    if (!continuations->requests.count)
        return NULL;
    struct file_text_list texts = {0};
    object_file_texts(object, &texts);
    struct continuation_build *build = find_build(continuations, object->unit, &texts);
    /* One that was made beside another compile of the same texts may have read other headers of the system. */
    if (build && build->serial && (build->serial != object->serial || (retries && build->failure.count))) {
        drop_build(continuations, build);
        build = NULL;
    }
    build = build ? build : start_build(continuations, object->unit, &texts, background);
    if (build)
        build->serial = object->serial;
    if (build && !background)
        continuation_build_hurry(build);
    list_clear(&texts);
    return build;
}

void continuations_drop_builds(struct continuations *continuations) {
    list_deinit(&continuations->builds, continuation_build_destroy);
    for (size_t i = 0; i < continuations->requests.count; i++)
        continuations->requests.items[i]->is_untried = false;
}

void continuations_reserve_storage(struct continuations *continuations) {
    if (!continuations->has_storage)
        game_send(continuations->context->game, WIRE_RESERVE_STORAGE, NULL, 0);
    continuations->has_storage = true;
}

/* ---- Requests ---- */

/* Returns whether any point is new. */
static bool add_points(struct continuation_request *request, const struct point_list *points) {
    size_t before = request->points.count;
    for (size_t i = 0; i < points->count; i++) {
        bool is_new = point_exists(points->items[i]);
        for (size_t j = 0; j < request->points.count; j++)
            is_new &= !point_equal(request->points.items[j], points->items[i]);
        if (is_new)
            list_push(&request->points, points->items[i]);
    }
    return request->points.count > before;
}

static struct continuation_request *find_or_add_request(struct continuations *continuations,
                                                        const struct definition *function, struct syntax *syntax) {
    struct unit *unit = function->version->unit->source;
    for (size_t i = 0; i < continuations->requests.count; i++)
        if (continuations->requests.items[i]->unit == unit && continuations->requests.items[i]->syntax == syntax)
            return continuations->requests.items[i];
    struct continuation_request request = {unit, string_copy(function->key), .syntax = syntax_retain(syntax)};
    return *list_push(&continuations->requests, memory_copy(&request, sizeof request));
}

bool continuations_request(struct continuations *continuations, const struct definition *live, struct syntax *syntax,
                           const struct point_list *points, const struct definition *fresh,
                           const struct object_file *object) {
    struct continuation_request *request = find_or_add_request(continuations, live, syntax);
    struct file_text_list texts = {0};
    object_file_texts(object, &texts);
    uint64_t hash = file_texts_hash(&texts);
    /* A pause may need something else first, and then the next one makes the same request. */
    request->is_untried |= add_points(request, points) || request->texts != hash;
    request->range = site_range(fresh);
    request->texts = request->range.file ? hash : 0;
    list_clear(&texts);
    return request->is_untried && request->range.file;
}

void continuations_renew(struct continuations *continuations, const struct plan *plan,
                         const struct sighting_list *sightings) {
    continuations_drop_builds(continuations);
    for (size_t i = continuations->requests.count; i-- > 0;) {
        struct continuation_request *request = continuations->requests.items[i];
        const struct live_unit *live = unit_status_of(request->unit)->live;
        if ((!live || plan_find(plan, live)) && list_remove(&continuations->requests, request))
            request_destroy(request);
    }
    for (size_t i = 0; i < sightings->count; i++) {
        const struct sighting *sighting = sightings->items[i];
        add_points(find_or_add_request(continuations, sighting->function, sighting->syntax), &sighting->points);
    }
}
