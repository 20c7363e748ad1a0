#include "build/rounds/object_request.h"

#include "base/memory.h"
#include "build/ahead/baseline.h"
#include "build/units/unit_compile.h"

#include <assert.h>
#include <stdlib.h>

struct slot {
    struct unit *unit;
    struct unit_compile compile;
    struct object_file *object;
};

struct object_request {
    enum object_flavor flavor;
    void (*done)(void *user, const struct object_file_list *objects);
    void *user;
    size_t count;
    struct slot slots[];
};

struct object_request *object_request_create(const struct unit_list *units, enum object_flavor flavor,
                                             void (*done)(void *user, const struct object_file_list *objects),
                                             void *user) {
    struct object_request *request = memory_alloc(sizeof *request + units->count * sizeof *request->slots);
    *request = (struct object_request){flavor, done, user, units->count};
    for (size_t i = 0; i < units->count; i++) {
        struct unit *unit = request->slots[i].unit = units->items[i];
        if (flavor == OBJECT_GENERATION && object_file_is_current(unit->edit.object))
            request->slots[i].object = object_file_retain(unit->edit.object);
    }
    return request;
}

void object_request_destroy(struct object_request *request) {
    for (size_t i = 0; request && i < request->count; i++) {
        unit_compile_cancel(&request->slots[i].compile);
        object_file_release(request->slots[i].object);
    }
    free(request);
}

static void on_compiled(void *user, struct unit *unit, struct object_file *object) {
    struct slot *slot = user;
    slot->object = object;
    turn_request(unit->set->turn, 0);
}

static void fill(struct slot *slot, enum object_flavor flavor, struct draft_compiles *draft_compiles) {
    if (flavor == OBJECT_BASELINE) {
        /* The object may have been foreseen, and be ready or on its way. */
        struct object_file *ready = baseline_find(slot->unit, draft_compiles);
        baseline_note_asked(slot->unit);
        if (ready)
            slot->object = object_file_retain(ready);
        if (ready || unit_compile_is_running(&slot->unit->baseline.compile))
            return;
    }
    unit_compile_start(&slot->compile, slot->unit, flavor, on_compiled, slot);
}

bool object_request_advance(struct object_request *request, struct draft_compiles *draft_compiles) {
    bool is_complete = true;
    for (size_t i = 0; i < request->count; i++) {
        struct slot *slot = &request->slots[i];
        if (!slot->object && !unit_compile_is_running(&slot->compile))
            fill(slot, request->flavor, draft_compiles);
        is_complete &= slot->object != NULL;
    }
    return is_complete;
}

void object_request_finish(struct object_request *request) {
    struct object_file_list objects = {0};
    for (size_t i = 0; i < request->count; i++) {
        assert(request->slots[i].object);
        list_push(&objects, request->slots[i].object);
    }
    request->done(request->user, &objects);
    list_clear(&objects);
    object_request_destroy(request);
}
