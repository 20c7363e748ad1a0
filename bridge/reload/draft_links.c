#include "reload/draft_links.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    FORECAST_LIMIT = 4,
    OBJECT_LIMIT = 16, /* planning holds up the loop, and so any save that comes meanwhile */
};

/* One set of objects that a save is likely to give. */
struct draft_link {
    struct number_list serials; /* of its objects, in the order of the link */
    unsigned generation;        /* the program's latest when it was planned, */
    size_t image_count;         /* and how many images the program had */
    struct link *link;          /* null if the draft would have needed more than its own objects */
    bool is_wanted;
};
DEFINE_LIST(draft_link_list, struct draft_link *);

struct draft_links {
    const struct reload_context *context;
    struct draft_link_list all;
};

struct draft_links *draft_links_create(const struct reload_context *context) {
    return memory_copy(&(struct draft_links){.context = context}, sizeof(struct draft_links));
}

static void draft_link_destroy(struct draft_link *draft) {
    link_destroy(draft->link);
    list_clear(&draft->serials);
    free(draft);
}

void draft_links_destroy(struct draft_links *links) {
    list_deinit(&links->all, draft_link_destroy);
    free(links);
}

static void drop(struct draft_links *links, struct draft_link *draft) {
    list_remove(&links->all, draft);
    draft_link_destroy(draft);
}

static struct object_file *find_object(const struct object_file_list *objects, uint64_t serial) {
    for (size_t i = 0; i < objects->count; i++)
        if (objects->items[i]->serial == serial)
            return objects->items[i];
    return NULL;
}

static struct draft_link *find(const struct draft_links *links, const struct object_file_list *objects) {
    for (size_t i = 0; i < links->all.count; i++) {
        struct draft_link *draft = links->all.items[i];
        bool is_same = draft->serials.count == objects->count;
        for (size_t j = 0; is_same && j < objects->count; j++)
            is_same = find_object(objects, draft->serials.items[j]) != NULL;
        if (is_same)
            return draft;
    }
    return NULL;
}

struct link *draft_links_take(struct draft_links *links, struct object_file_list *objects) {
    struct draft_link *draft = find(links, objects);
    if (!draft)
        return NULL;
    struct object_file_list ordered = {0};
    for (size_t i = 0; i < objects->count; i++)
        list_push(&ordered, find_object(objects, draft->serials.items[i]));
    list_clear(objects);
    list_take(objects, &ordered);
    struct link *link = draft->link;
    draft->link = NULL;
    drop(links, draft);
    return link;
}

/* ---- A draft's reload ---- */

/* Whatever else has come of it is told at the save. */
static void on_finished(void *user, struct reload_result *result) {
    const struct draft_links *links = user;
    links->all.items[links->all.count - 1]->link = result->link;
}

static void on_linked(void *user) {
    const struct draft_links *links = user;
    events_status_changed(links->context->events);
}

/* The front end doesn't remember a problem, so trying again after one would only ask again. */
static void on_answered(void *user, struct answer *answer) {
    struct draft_links *links = user;
    if (!answer->problem && !front_end_is_busy(links->context->front_end))
        draft_links_retry(links);
    events_status_changed(links->context->events);
}

static void add(struct draft_links *links, const struct object_file_list *objects) {
    const struct program *program = links->context->model->program;
    struct draft_link draft = {
        .generation = program->generation, .image_count = program->images.count, .is_wanted = true};
    bool are_loaded = true;
    for (size_t i = 0; i < objects->count; i++) {
        const struct unit_status *status = unit_status_of(objects->items[i]->unit);
        list_push(&draft.serials, objects->items[i]->serial);
        are_loaded &= status && status->live;
    }
    list_push(&links->all, memory_copy(&draft, sizeof draft));
    if (!are_loaded)
        return;
    continuations_trim(links->context->continuations);
    struct reload *reload = reload_create(
        links->context, &(struct reload_request){RELOAD_DRAFT, objects, .user = links, .finished = on_finished,
                                                 .linked = on_linked, .answered = on_answered});
    reload_start(reload);
    reload_destroy(reload);
}

void draft_links_update(struct draft_links *links) {
    const struct project *project = links->context->project;
    const struct program *program = links->context->model->program;
    for (size_t i = links->all.count; i-- > 0;) {
        struct draft_link *draft = links->all.items[i];
        draft->is_wanted = false;
        if (draft->generation != program->generation || draft->image_count != program->images.count)
            drop(links, draft);
    }
    for (size_t i = 0; i < project_forecast_count(project) && i < FORECAST_LIMIT; i++) {
        struct object_file_list objects = {0};
        bool is_compiled = project_forecast(project, i, &objects) && objects.count && objects.count <= OBJECT_LIMIT;
        struct draft_link *known = is_compiled ? find(links, &objects) : NULL;
        if (known)
            known->is_wanted = true;
        else if (is_compiled)
            add(links, &objects);
        list_clear(&objects);
    }
    for (size_t i = links->all.count; i-- > 0;)
        if (!links->all.items[i]->is_wanted)
            drop(links, links->all.items[i]);
}

void draft_links_retry(struct draft_links *links) {
    for (size_t i = links->all.count; i-- > 0;)
        if (!links->all.items[i]->link)
            drop(links, links->all.items[i]);
}

bool draft_links_are_running(const struct draft_links *links) {
    for (size_t i = 0; i < links->all.count; i++)
        if (links->all.items[i]->link && link_is_running(links->all.items[i]->link))
            return true;
    return false;
}
