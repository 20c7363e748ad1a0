#include "build/ahead/drafts.h"

#include "base/memory.h"
#include "build/ahead/baseline.h"

#include <assert.h>
#include <stdlib.h>

enum {
    /* Drafts are taken up this long after the first of a burst. So a flood of them costs no more compiles than a
     * trickle, and one that is sent as its save begins costs none. */
    DELAY_MS = 25,
};

struct drafts {
    struct unit_set *units;
    struct draft_list held;
    struct draft_compiles *compiles;
    bool is_due; /* the compiles are to be brought in line with the drafts, at `due_at` in the loop's time */
    uint64_t due_at;
};

static void on_compile_ended(void *user) {
    struct drafts *self = user;
    if (!self->is_due)
        self->due_at = 0;
    self->is_due = true;
    turn_request(self->units->turn, 0);
}

struct drafts *drafts_create(struct unit_set *units) {
    struct drafts *self = memory_alloc(sizeof *self);
    *self = (struct drafts){.units = units, .compiles = draft_compiles_create(units, on_compile_ended, self)};
    return self;
}

void drafts_destroy(struct drafts *self) {
    draft_compiles_destroy(self->compiles);
    list_deinit(&self->held, draft_release);
    free(self);
}

static void drop(struct drafts *self, struct draft *draft) {
    list_remove(&self->held, draft);
    draft_release(draft);
}

static void hold(struct drafts *self, const char *path, const char *typed) {
    const struct source_file *source = file_set_find(self->units->files, path);
    struct text *base = source ? text_retain(source->text) : text_read(path, stamp_of(path));
    if (!base)
        return;
    struct draft *draft = draft_create(path, typed, base);
    list_push(&self->held, draft);
    if (text_equal(draft->text, base))
        drop(self, draft);
    else if (self->held.count > OVERLAY_LIMIT)
        drop(self, self->held.items[0]);
}

void drafts_set(struct drafts *self, const char *path, const char *typed) {
    for (size_t i = self->held.count; i-- > 0;)
        if (string_equal(self->held.items[i]->path, path))
            drop(self, self->held.items[i]);
    if (typed)
        hold(self, path, typed);
    drafts_review(self);
}

void drafts_drop_saved(struct drafts *self) {
    for (size_t i = self->held.count; i-- > 0;) {
        struct draft *draft = self->held.items[i];
        const struct source_file *source = file_set_find(self->units->files, draft->path);
        if (source && !text_equal(source->text, draft->base))
            drop(self, draft);
    }
}

const struct draft_list *drafts_held(const struct drafts *self) {
    return &self->held;
}

struct draft_compiles *drafts_compiles(const struct drafts *self) {
    return self->compiles;
}

void drafts_review(struct drafts *self) {
    if (self->is_due || (!self->held.count && draft_compiles_is_empty(self->compiles)))
        return;
    self->is_due = true;
    self->due_at = turn_update_now(self->units->turn) + DELAY_MS;
    turn_request(self->units->turn, DELAY_MS);
}

bool drafts_is_busy(const struct drafts *self) {
    return self->is_due || draft_compiles_is_running(self->compiles);
}

/* One likely save. */
struct forecast {
    struct draft_list drafts;
    struct unit_list units; /* that it would make pending; none if they are more than can be compiled ahead */
};

static bool would_be_pending(const struct unit *unit, const struct draft_list *drafts) {
    const struct unit_input_list *inputs = &unit->running.inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (!text_equal(inputs->items[i].text, draft_list_text(drafts, inputs->items[i].source)))
            return true;
    return unit->role == UNIT_NEW;
}

size_t drafts_forecast_count(const struct drafts *self) {
    return self->held.count + (self->held.count > 1);
}

/* Forecast 0 is the newest draft, 1 is all of them, and each further one is an older draft. */
static struct forecast forecast_at(const struct drafts *self, size_t index) {
    assert(index < drafts_forecast_count(self));
    struct forecast forecast = {0};
    for (size_t i = 0; index == 1 && i < self->held.count; i++)
        list_push(&forecast.drafts, self->held.items[i]);
    if (index != 1)
        list_push(&forecast.drafts, self->held.items[self->held.count - (index ? index : 1)]);
    struct unit_list holders = {0};
    for (size_t i = 0; i < forecast.drafts.count; i++)
        unit_set_find_holders(self->units, forecast.drafts.items[i]->path, &holders);
    for (size_t i = 0; i < holders.count && forecast.units.count <= DRAFT_COMPILE_LIMIT; i++)
        if (would_be_pending(holders.items[i], &forecast.drafts))
            list_push_unique(&forecast.units, holders.items[i]);
    list_clear(&holders);
    if (forecast.units.count > DRAFT_COMPILE_LIMIT)
        list_clear(&forecast.units);
    return forecast;
}

static void forecast_deinit(struct forecast *forecast) {
    list_clear(&forecast->units);
    list_clear(&forecast->drafts);
}

bool drafts_forecast(const struct drafts *self, size_t index, struct object_file_list *objects) {
    struct forecast forecast = forecast_at(self, index);
    bool is_whole = forecast.units.count > 0;
    for (size_t i = 0; is_whole && i < forecast.units.count; i++) {
        struct object_file *object = draft_compiles_object(self->compiles, forecast.units.items[i], &forecast.drafts);
        is_whole = object != NULL;
        if (object)
            list_push(objects, object);
    }
    forecast_deinit(&forecast);
    return is_whole;
}

/* Visits the compiles that the forecasts need, the most urgent first. */
static void for_each_needed_compile(struct drafts *self, void (*visit)(struct draft_compiles *, struct unit *,
                                                                       enum object_flavor, const struct draft_list *)) {
    for (size_t index = 0; index < drafts_forecast_count(self); index++) {
        struct forecast forecast = forecast_at(self, index);
        for (size_t i = 0; i < forecast.units.count; i++)
            visit(self->compiles, forecast.units.items[i], OBJECT_GENERATION, &forecast.drafts);
        for (size_t i = 0; i < forecast.units.count; i++)
            if (baseline_is_expected(forecast.units.items[i]))
                visit(self->compiles, forecast.units.items[i], OBJECT_BASELINE, &forecast.drafts);
        forecast_deinit(&forecast);
    }
}

bool drafts_advance(struct drafts *self) {
    struct unit_set *units = self->units;
    if (!self->is_due || save_log_is_open(&units->saves))
        return false;
    if (turn_now(units->turn) < self->due_at) {
        turn_request(units->turn, self->due_at - turn_now(units->turn));
        return false;
    }
    self->is_due = false;
    drafts_drop_saved(self);
    compiler_pause(units->compiler, true);
    for_each_needed_compile(self, draft_compiles_want);
    draft_compiles_drop_unwanted(self->compiles);
    for_each_needed_compile(self, draft_compiles_start);
    compiler_pause(units->compiler, false);
    return true;
}
