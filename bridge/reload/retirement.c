/* Makes lldb forget the generations that no longer run.
 *
 * At each load, lldb stops the game, lists all its libraries, and goes through its own modules many times. With a
 * thousand generations that takes a whole frame. So while a debugger is attached, a generation is retired once all its
 * code has been replaced and no stack has shown it for a while. It stays loaded, with its data and its unwind tables;
 * the runtime only blanks its name, and debuggers pass over a library that has none.
 *
 * That is done just ahead of a load, when the adapter leaves breakpoints alone. If one changes while lldb steps over
 * its own in the dynamic linker, lldb misses the next hit, or the next library.
 *
 * An undo brings back those that it needs. A call that no pause has seen, such as a coroutine's, may still go on in
 * one: see debug/retired in features/debugger/service.h. */
#include "reload/state.h"

#include "base/memory.h"
#include "build/link/empty.h"

#include <stdlib.h>
#include <string.h>

enum {
    GRACE = 32, /* reloads since it was made or seen */
    BATCH = 16  /* a change costs lldb four stops, so it is made once in this many reloads */
};

void retirement_note_stack(struct session *session, const struct stack *stack) {
    for (size_t i = 0; i < stack->count; i++)
        if (stack->frames[i].image)
            stack->frames[i].image->retirement.last_seen = session->program->generation;
}

DEFINE_LIST(wire_visibility_list, struct wire_visibility);

/* Takes over `changes`. */
static void send_changes(struct session *session, struct wire_visibility_list *changes) {
    struct wire_set_visibility head = {.count = changes->count};
    char *path = string_format("%s/generation-none.so", journal_folder(session->journal));
    struct buffer body = {0};
    buffer_append(&body, &head, sizeof head);
    buffer_append(&body, changes->items, list_size(changes));
    buffer_append(&body, path, strlen(path) + 1);
    if (head.count) {
        session->has_empty_library = session->has_empty_library || empty_library_write(path);
        game_send(session->game, WIRE_SET_VISIBILITY, body.bytes, body.size);
    }
    buffer_deinit(&body);
    list_clear(changes);
    free(path);
}

static void set_retired(struct image *generation, unsigned retired, struct wire_visibility_list *changes) {
    generation->retirement.at = retired;
    list_push(changes, (struct wire_visibility){.bias = generation->bias, .hidden = retired != 0});
}

void retirement_sweep(struct session *session) {
    unsigned now = session->program->generation;
    bool is_undone = session->timeline.running < session->timeline.steps.count;
    if (!session->gate || now % BATCH || is_undone)
        return;
    struct image_by_number used = {0};
    struct wire_visibility_list changes = {0};
    program_find_used_generations(session->program, false, &used);
    for (size_t i = 0; i < session->generations.count; i++) {
        struct image *image = session->generations.items[i];
        if (!image->retirement.at && !map_get(&used, (uintptr_t)image) && image->generation + GRACE <= now &&
            image->retirement.last_seen + GRACE <= now)
            set_retired(image, now, &changes);
    }
    send_changes(session, &changes);
    map_clear(&used);
}

void retirement_recall_all(struct session *session) {
    struct wire_visibility_list changes = {0};
    for (size_t i = 0; session->generations.count >= GRACE && i < session->generations.count; i++)
        set_retired(session->generations.items[i], 0, &changes);
    send_changes(session, &changes);
}

void retirement_recall(struct session *session, unsigned generation) {
    struct image_by_number used = {0};
    struct wire_visibility_list changes = {0};
    timeline_model(&session->timeline, generation);
    program_find_used_generations(session->program, true, &used);
    timeline_model(&session->timeline, session->timeline.running);
    size_t cursor = 0;
    for (struct image *image; (image = map_next(&used, &cursor));)
        set_retired(image, 0, &changes);
    send_changes(session, &changes);
    map_clear(&used);
}
