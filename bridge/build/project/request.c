/* Compiles that the session asks for outside a round. */
#include "base/memory.h"
#include "build/project/state.h"

#include <stdlib.h>

struct slot {
    struct member *member;
    struct build *build;
    struct object *object;
};

struct request {
    enum object_flavor flavor;
    void (*done)(void *user, const struct object_file_list *objects);
    void *user;
    size_t count;
    struct slot slots[];
};

static void request_destroy(struct request *request) {
    for (size_t i = 0; request && i < request->count; i++) {
        build_cancel(request->slots[i].build);
        object_release(request->slots[i].object);
    }
    free(request);
}

void project_cancel_compile(struct project *project) {
    compiler_pause(project->compiler, true);
    request_destroy(project->request);
    project->request = NULL;
    compiler_pause(project->compiler, project->destroyed);
}

void project_compile(struct project *project, const struct unit_list *units, enum object_flavor flavor,
                     void (*done)(void *user, const struct object_file_list *objects), void *user) {
    project_cancel_compile(project);
    struct request *request = memory_alloc(sizeof *request + units->count * sizeof *request->slots);
    *request = (struct request){flavor, done, user, units->count};
    for (size_t i = 0; i < units->count; i++) {
        struct member *member = request->slots[i].member = (struct member *)units->items[i];
        if (flavor == OBJECT_GENERATION && object_is_current(member->object))
            request->slots[i].object = (struct object *)object_file_retain(&member->object->file);
    }
    project->request = request;
    project_wake(project, 0);
}

static void on_built(void *user, struct object *object) {
    struct slot *slot = user;
    slot->build = NULL;
    slot->object = object;
    project_wake(slot->member->project, 0);
}

/* A twin may have been begun already. */
static void fill(struct slot *slot, enum object_flavor flavor) {
    struct twin *twin = &slot->member->as_built;
    struct object *ready = flavor == OBJECT_BASELINE ? twin_find(slot->member) : NULL;
    twin->asked |= flavor == OBJECT_BASELINE;
    if (ready)
        slot->object = (struct object *)object_file_retain(&ready->file);
    else if (flavor != OBJECT_BASELINE || !twin->build)
        slot->build = build_start(slot->member, flavor, on_built, slot);
}

void request_advance(struct project *project) {
    struct request *request = project->request;
    if (!request)
        return;
    struct object_file_list objects = {0};
    for (size_t i = 0; i < request->count; i++) {
        struct slot *slot = &request->slots[i];
        if (!slot->object && !slot->build)
            fill(slot, request->flavor);
        if (slot->object)
            list_push(&objects, &slot->object->file);
    }
    if (objects.count == request->count) {
        project->request = NULL;
        request->done(request->user, &objects);
        request_destroy(request);
    }
    list_clear(&objects);
}
