/* Links the objects of drafts before they are saved.
 *
 * A rehearsal is a reload that stops at the linker: its plan is thrown away, and the game never hears of it. What is
 * kept is the shared object, with the linker's input. A save plans and binds as always, against the game as it is by
 * then, which takes a millisecond or two. Only if that gives the same input, byte for byte, does it take the shared
 * object. So reloads, undo and plugins in between can cost a rehearsal its use, but can't make it wrong. */
#include "reload/reload.h"

#include "base/memory.h"
#include "build/link/linker.h"
#include "reload/continuations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FORECAST_LIMIT = 4,
    OBJECT_LIMIT = 16, /* planning holds up the loop, and so any save that comes meanwhile */
    INPUT_LIMIT = 32 << 20,
};

struct rehearsal {
    struct session *session;
    struct number_list serials; /* its objects', in the order of the link */
    unsigned generation;        /* the program's latest, */
    size_t image_count;         /* and how many images it had */
    struct buffer input;        /* see linking_describe() */
    char *path;
    struct process *linker;
    bool linked, wanted;
};

static size_t object_count(const struct rehearsal *rehearsal) {
    return rehearsal->serials.count;
}

static void rehearsal_destroy(struct rehearsal *self) {
    process_cancel(self->linker);
    if (self->path) {
        linker_clean_up(self->path, object_count(self));
        unlink(self->path);
    }
    list_clear(&self->serials);
    buffer_deinit(&self->input);
    free(self->path);
    free(self);
}

void rehearsals_deinit(struct session *session) {
    list_deinit(&session->rehearsals, rehearsal_destroy);
}

static struct object_file *find_object(const struct object_file_list *objects, uint64_t serial) {
    for (size_t i = 0; i < objects->count; i++)
        if (objects->items[i]->serial == serial)
            return objects->items[i];
    return NULL;
}

static struct rehearsal *find(const struct session *session, const struct object_file_list *objects) {
    for (size_t i = 0; i < session->rehearsals.count; i++) {
        struct rehearsal *rehearsal = session->rehearsals.items[i];
        bool same = object_count(rehearsal) == objects->count;
        for (size_t j = 0; same && j < objects->count; j++)
            same = find_object(objects, rehearsal->serials.items[j]) != NULL;
        if (same)
            return rehearsal;
    }
    return NULL;
}

void rehearsals_order(const struct session *session, struct object_file_list *objects) {
    const struct rehearsal *rehearsal = find(session, objects);
    struct object_file_list ordered = {0};
    for (size_t i = 0; rehearsal && i < objects->count; i++)
        list_push(&ordered, find_object(objects, rehearsal->serials.items[i]));
    for (size_t i = 0; i < ordered.count; i++)
        objects->items[i] = ordered.items[i];
    list_clear(&ordered);
}

bool rehearsals_take(struct session *session, const struct object_file_list *objects, const struct linking *linking,
                     const char *path) {
    struct rehearsal *rehearsal = find(session, objects);
    if (!rehearsal)
        return false;
    struct buffer input = {0};
    if (rehearsal->linked)
        linking_describe(linking, &input);
    bool taken = input.size && input.size == rehearsal->input.size &&
                 memcmp(input.bytes, rehearsal->input.bytes, input.size) == 0 && rename(rehearsal->path, path) == 0;
    buffer_deinit(&input);
    list_remove(&session->rehearsals, rehearsal);
    rehearsal_destroy(rehearsal);
    return taken;
}

static void on_linked(void *user, struct process_result *result) {
    struct rehearsal *rehearsal = user;
    rehearsal->linker = NULL;
    rehearsal->linked = process_succeeded(result);
    linker_clean_up(rehearsal->path, object_count(rehearsal));
    session_status_changed(rehearsal->session);
}

static void on_bound(void *user, const struct linking *linking) {
    struct rehearsal *rehearsal = user;
    struct session *session = rehearsal->session;
    linking_describe(linking, &rehearsal->input);
    if (rehearsal->input.size > INPUT_LIMIT) {
        buffer_deinit(&rehearsal->input);
        return;
    }
    rehearsal->path = string_format("%s/draft-%u.so", journal_folder(session->journal), ++session->link_count);
    rehearsal->linker = linking_start(linking, rehearsal->path, PRIORITY_IDLE, on_linked, rehearsal);
}

/* Whatever stands in the way is told at the save. */
static void on_given_up(void *user, enum event_kind outcome) {
    (void)user, (void)outcome;
}

static void rehearse(struct session *session, const struct object_file_list *objects) {
    struct rehearsal *rehearsal = memory_alloc(sizeof *rehearsal);
    *rehearsal = (struct rehearsal){.session = session,
                                    .generation = session->program->generation,
                                    .image_count = session->program->images.count,
                                    .wanted = true};
    bool are_loaded = true;
    for (size_t i = 0; i < objects->count; i++) {
        const struct object_file *object = objects->items[i];
        const struct tracked_unit *tracked = object->unit->user;
        list_push(&rehearsal->serials, object->serial);
        are_loaded &= tracked && tracked->live;
    }
    list_push(&session->rehearsals, rehearsal);
    if (!are_loaded)
        return;
    struct reload *reload =
        reload_create(session, objects, (struct reload_hooks){rehearsal, .finished = on_given_up, .bound = on_bound});
    reload_start(reload);
    reload_destroy(reload);
}

static void drop_where(struct session *session, bool (*test)(const struct rehearsal *rehearsal)) {
    for (size_t i = session->rehearsals.count; i-- > 0;) {
        struct rehearsal *rehearsal = session->rehearsals.items[i];
        if (test(rehearsal) && list_remove(&session->rehearsals, rehearsal))
            rehearsal_destroy(rehearsal);
    }
}

static bool is_behind(const struct rehearsal *rehearsal) {
    const struct program *program = rehearsal->session->program;
    return rehearsal->generation != program->generation || rehearsal->image_count != program->images.count;
}

static bool is_unwanted(const struct rehearsal *rehearsal) {
    return !rehearsal->wanted;
}

void rehearsals_advance(struct session *session) {
    if (!session->ready || !session->connected || session->reload || session->travel.is_on ||
        round_is_compiling(session->round))
        return;
    drop_where(session, is_behind);
    for (size_t i = 0; i < session->rehearsals.count; i++)
        session->rehearsals.items[i]->wanted = false;
    for (size_t i = 0; i < project_forecast_count(session->project) && i < FORECAST_LIMIT; i++) {
        struct object_file_list objects = {0};
        if (project_forecast(session->project, i, &objects) && objects.count <= OBJECT_LIMIT) {
            struct rehearsal *known = find(session, &objects);
            if (known)
                known->wanted = true;
            else
                rehearse(session, &objects);
        }
        list_clear(&objects);
    }
    drop_where(session, is_unwanted);
}

static bool was_given_up(const struct rehearsal *rehearsal) {
    return !rehearsal->path;
}

void rehearsals_retry(struct session *session) {
    drop_where(session, was_given_up);
    rehearsals_advance(session);
}

bool rehearsals_are_linking(const struct session *session) {
    if (continuations_are_compiling(session->continuations))
        return true;
    for (size_t i = 0; i < session->rehearsals.count; i++)
        if (session->rehearsals.items[i]->linker)
            return true;
    return false;
}
