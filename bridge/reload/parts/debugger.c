/* At each load, lldb stops the game, lists all its libraries, and goes through its own modules many times. With a
 * thousand generations that takes a whole frame. So while a debugger is attached, a generation is retired once all its
 * code has been replaced and no stack has shown it for a while. It stays loaded, with its data and its unwind tables;
 * the runtime only blanks its name, and debuggers pass over a library that has none.
 *
 * Generations are retired just ahead of a load, when the adapter leaves breakpoints alone. If a breakpoint changes
 * while lldb steps over its own in the dynamic linker, lldb misses the next hit, or the next library.
 *
 * An undo brings back those that it needs. A call that no pause has seen, such as a coroutine's, may still go on in a
 * retired generation: see debug/retired in front/control/debug_requests.h. */
#include "reload/parts/debugger.h"

#include "base/memory.h"
#include "build/link/empty.h"
#include "reload/parts/context.h"

#include <stdlib.h>
#include <string.h>

enum {
    GRACE = 32, /* reloads since a generation was made or seen, before it may be retired */
    BATCH = 16  /* a change to the list costs lldb four stops, so it is made once in this many reloads */
};

DEFINE_LIST(wire_visibility_list, struct wire_visibility);

struct debugger {
    const struct reload_context *context;
    bool has_stopped;
    debugger_gate *gate;
    void *gate_user;
    bool has_empty_library;
};

struct debugger *debugger_create(const struct reload_context *context) {
    return memory_copy(&(struct debugger){.context = context}, sizeof(struct debugger));
}

void debugger_destroy(struct debugger *debugger) {
    free(debugger);
}

bool debugger_has_stopped(const struct debugger *debugger) {
    return debugger->has_stopped;
}

void debugger_set_stopped(struct debugger *debugger, bool stopped) {
    debugger->has_stopped = stopped;
}

/* ---- The gate ---- */

void debugger_set_gate(struct debugger *debugger, debugger_gate *gate, void *user) {
    debugger->gate = gate;
    debugger->gate_user = user;
}

bool debugger_announce(struct debugger *debugger, const char *path, unsigned generation) {
    const char *error;
    struct image *image = debugger->gate ? image_create(path, path, 0, &error) : NULL;
    if (!image)
        return false;
    image->generation = generation;
    bool waits = debugger->gate(debugger->gate_user, image);
    image_destroy(image);
    return waits;
}

bool debugger_announce_loaded(struct debugger *debugger, struct image *generation) {
    return debugger->gate && debugger->gate(debugger->gate_user, generation);
}

/* ---- Retired generations ---- */

void debugger_note_stack(struct debugger *debugger, const struct stack *stack) {
    for (size_t i = 0; i < stack->count; i++)
        if (stack->frames[i].image)
            stack->frames[i].image->retirement.last_seen = debugger->context->model->program->generation;
}

/* Takes over `changes`. The runtime loads and unloads an empty library, which makes the debugger look again. */
static void send_changes(struct debugger *debugger, struct wire_visibility_list *changes) {
    if (!changes->count)
        return;
    char *path = string_format("%s/generation-none.so", journal_folder(debugger->context->journal));
    debugger->has_empty_library = debugger->has_empty_library || empty_library_write(path);
    struct buffer body = {0};
    buffer_append(&body, &(struct wire_set_visibility){.count = changes->count}, sizeof(struct wire_set_visibility));
    buffer_append(&body, changes->items, changes->count * sizeof *changes->items);
    buffer_append(&body, path, strlen(path) + 1);
    game_send(debugger->context->game, WIRE_SET_VISIBILITY, body.bytes, body.size);
    buffer_deinit(&body);
    list_clear(changes);
    free(path);
}

static void set_retired(struct image *generation, unsigned retired, struct wire_visibility_list *changes) {
    generation->retirement.at = retired;
    list_push(changes, (struct wire_visibility){.bias = generation->bias, .hidden = retired != 0});
}

void debugger_retire_unused(struct debugger *debugger) {
    const struct model *model = debugger->context->model;
    unsigned now = model->program->generation;
    if (!debugger->gate || now % BATCH || timeline_is_undone(&model->timeline))
        return;
    struct image_by_number used = {0};
    struct wire_visibility_list changes = {0};
    program_find_used_generations(model->program, false, &used);
    for (size_t i = 0; i < model->timeline.steps.count; i++) {
        struct image *image = model->timeline.steps.items[i]->image;
        if (!image->retirement.at && !map_get(&used, (uintptr_t)image) && image->generation + GRACE <= now &&
            image->retirement.last_seen + GRACE <= now)
            set_retired(image, now, &changes);
    }
    send_changes(debugger, &changes);
    map_clear(&used);
}

void debugger_recall(struct debugger *debugger, unsigned generation) {
    struct model *model = debugger->context->model;
    struct image_by_number used = {0};
    struct wire_visibility_list changes = {0};
    unsigned viewed = timeline_view(&model->timeline, generation);
    program_find_used_generations(model->program, true, &used);
    timeline_view(&model->timeline, viewed);
    size_t cursor = 0;
    for (struct image *image; (image = map_next(&used, &cursor));)
        set_retired(image, 0, &changes);
    send_changes(debugger, &changes);
    map_clear(&used);
}

void debugger_recall_all(struct debugger *debugger) {
    const struct timeline_step_list *steps = &debugger->context->model->timeline.steps;
    struct wire_visibility_list changes = {0};
    for (size_t i = 0; steps->count >= GRACE && i < steps->count; i++)
        set_retired(steps->items[i]->image, 0, &changes);
    send_changes(debugger, &changes);
}
