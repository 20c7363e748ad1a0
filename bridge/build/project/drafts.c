/* Drafts are the texts that the editor has not saved yet. This file holds them, and decides what to compile ahead.
 *
 * Nobody knows which of them the next save will write, so the likely saves are tried in turn: the file that was typed
 * in last, all files at once, and each other file alone. Each such forecast is a list of drafts, and needs a guess (see
 * guesses.c) for every unit that it would make pending. Forecasts share the guesses in which they don't differ. */
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "build/compile/messages.h"
#include "build/project/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Drafts are taken up this long after the first of a burst. So a flood of them costs no more compiles than a
     * trickle, and one that is sent as its save begins costs none. */
    DELAY_MS = 25,
    GUESS_LIMIT = 128,
};

struct draft *draft_retain(struct draft *draft) {
    draft->references++;
    return draft;
}

void draft_release(struct draft *self) {
    if (--self->references)
        return;
    text_release(self->text);
    text_release(self->base);
    free(self->path);
    free(self);
}

struct text *drafts_text(const struct draft_list *drafts, const struct source *source) {
    for (size_t i = 0; i < drafts->count; i++)
        if (string_equal(drafts->items[i]->path, source->path))
            return drafts->items[i]->text;
    return source->text;
}

void drafts_review(struct project *project) {
    struct draft_state *state = &project->drafts;
    if (state->due || (!state->held.count && !state->guesses.count))
        return;
    uv_update_time(project->loop);
    state->due = true;
    state->due_at = uv_now(project->loop) + DELAY_MS;
    project_wake(project, DELAY_MS);
}

static bool ends_lines_with_crlf(const char *text) {
    const char *first = strchr(text, '\n');
    return first && first > text && first[-1] == '\r';
}

/* What an editor will write, if it keeps the file's byte order mark and line ends. */
static struct text *as_saved(const char *typed, const struct text *saved) {
    struct buffer bytes = {0};
    if (text_skip_mark(typed) == typed)
        buffer_append(&bytes, saved->bytes, (size_t)(text_skip_mark(saved->bytes) - saved->bytes));
    bool adds_returns = ends_lines_with_crlf(saved->bytes) && !strchr(typed, '\r');
    for (const char *end; adds_returns && (end = strchr(typed, '\n')); typed = end + 1)
        buffer_format(&bytes, "%.*s\r\n", (int)(end - typed), typed);
    buffer_append(&bytes, typed, strlen(typed));
    struct text *text = text_create(bytes.bytes, bytes.size);
    buffer_deinit(&bytes);
    return text;
}

static void drop(struct draft_state *state, struct draft *draft) {
    list_remove(&state->held, draft);
    draft_release(draft);
}

static void hold(struct project *project, const char *path, const char *typed) {
    struct draft_state *state = &project->drafts;
    const struct source *source = map_get(&project->sources, path);
    struct text *base = source ? text_retain(source->text) : text_read(path, stamp_of(path));
    if (!base)
        return;
    struct draft *draft = memory_alloc(sizeof *draft);
    *draft = (struct draft){1, string_copy(path), as_saved(typed, base), base};
    list_push(&state->held, draft);
    if (text_equal(draft->text, base))
        drop(state, draft);
    else if (state->held.count > OVERLAY_LIMIT)
        drop(state, state->held.items[0]);
}

bool project_draft(struct project *project, const char *file, const char *text) {
    struct draft_state *state = &project->drafts;
    char *path = path_resolve(project->folder, file);
    bool fits = !text || strlen(text) <= DRAFT_SIZE_LIMIT;
    for (size_t i = state->held.count; i-- > 0;)
        if (string_equal(state->held.items[i]->path, path))
            drop(state, state->held.items[i]);
    if (text && fits && !path_is_system(project->folder, path)) {
        hold(project, path, text);
        ahead_note_open(project, path);
    }
    drafts_review(project);
    project_wake(project, 0);
    free(path);
    return fits;
}

void project_drafted_files(const struct project *project, struct string_list *files) {
    for (size_t i = 0; i < project->drafts.held.count; i++)
        list_push(files, project->drafts.held.items[i]->path);
}

/* A draft ends with a save of its file, whatever text that has. */
void drafts_drop_saved(struct project *project) {
    struct draft_state *state = &project->drafts;
    for (size_t i = state->held.count; i-- > 0;) {
        struct draft *draft = state->held.items[i];
        const struct source *source = map_get(&project->sources, draft->path);
        if (source && !text_equal(source->text, draft->base))
            drop(state, draft);
    }
}

size_t project_forecast_count(const struct project *project) {
    size_t held = project->drafts.held.count;
    return held + (held > 1);
}

static void list_forecast(const struct project *project, size_t index, struct draft_list *drafts) {
    const struct draft_list *held = &project->drafts.held;
    for (size_t i = 0; index == 1 && i < held->count; i++)
        list_push(drafts, held->items[i]);
    if (index != 1)
        list_push(drafts, held->items[held->count - (index ? index : 1)]);
}

static bool would_be_pending(const struct member *member, const struct draft_list *drafts) {
    for (size_t i = 0; i < member->running.count; i++)
        if (!text_equal(member->running.items[i].text, drafts_text(drafts, member->running.items[i].source)))
            return true;
    return member->role == ROLE_NEW;
}

/* Returns false if they are more than can be compiled ahead. */
static bool list_units(const struct project *project, const struct draft_list *drafts, struct member_list *members) {
    struct member_list holders = {0};
    for (size_t i = 0; i < drafts->count; i++)
        members_holding(project, drafts->items[i]->path, &holders);
    for (size_t i = 0; i < holders.count && members->count <= GUESS_LIMIT; i++)
        if (would_be_pending(holders.items[i], drafts))
            list_push_unique(members, holders.items[i]);
    list_clear(&holders);
    return members->count <= GUESS_LIMIT;
}

bool project_forecast(const struct project *project, size_t index, struct object_file_list *objects) {
    struct draft_list drafts = {0};
    struct member_list members = {0};
    list_forecast(project, index, &drafts);
    bool whole = list_units(project, &drafts, &members) && members.count;
    for (size_t i = 0; whole && i < members.count; i++) {
        const struct guess *guess = guess_find(members.items[i], OBJECT_GENERATION, &drafts);
        whole = guess && guess->object;
        if (whole)
            list_push(objects, &guess->object->file);
    }
    list_clear(&members);
    list_clear(&drafts);
    return whole;
}

/* Marks the guess as wanted. With `starts`, makes it if there is none. */
static void want(struct member *member, enum object_flavor flavor, const struct draft_list *drafts, bool starts) {
    struct guess *guess = guess_find(member, flavor, drafts);
    if (guess)
        guess->wanted = true;
    else if (starts && member->project->drafts.guesses.count < GUESS_LIMIT)
        guess_start(member, flavor, drafts);
}

static void want_forecasts(struct project *project, bool starts) {
    for (size_t index = 0; index < project_forecast_count(project); index++) {
        struct draft_list drafts = {0};
        struct member_list members = {0};
        list_forecast(project, index, &drafts);
        bool is_few = list_units(project, &drafts, &members);
        for (size_t i = 0; is_few && i < members.count; i++)
            want(members.items[i], OBJECT_GENERATION, &drafts, starts);
        for (size_t i = 0; is_few && i < members.count; i++)
            if (twin_is_expected(members.items[i]))
                want(members.items[i], OBJECT_BASELINE, &drafts, starts);
        list_clear(&members);
        list_clear(&drafts);
    }
}

void drafts_advance(struct project *project) {
    struct draft_state *state = &project->drafts;
    if (!state->due || project->round.open)
        return;
    if (uv_now(project->loop) < state->due_at) {
        project_wake(project, state->due_at - uv_now(project->loop));
        return;
    }
    state->due = false;
    state->has_news = true;
    drafts_drop_saved(project);
    compiler_pause(project->compiler, true);
    want_forecasts(project, false);
    guesses_drop_unwanted(project);
    want_forecasts(project, true);
    for (size_t i = 0; i < state->guesses.count; i++)
        state->guesses.items[i]->wanted = false;
    compiler_pause(project->compiler, false);
}

void drafts_deinit(struct draft_state *state) {
    list_deinit(&state->guesses, guess_destroy);
    list_deinit(&state->held, draft_release);
}
