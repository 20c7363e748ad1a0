/* A guess is a unit compiled ahead of a save, with drafts in place of their files.
 *
 * Nothing has to tell a guess that it is out of date. It records all that it was made from: the command, the text of
 * each of the project's files, and the compiler's footprint on the rest of the disk. A save takes it only if all of
 * those are the same at that moment, so it is the object that the save's own compile would give. A guess that fails is
 * never taken: errors always come from a compile of the saved file. */
#include "base/memory.h"
#include "build/project/state.h"

#include <stdlib.h>

enum {
    TRY_LIMIT = 3,                    /* when files change under the compiler */
    HEAD_START_NS = 40 * 1000 * 1000, /* with less, a guess is not worth running beside the save's own compile */
};

void guess_destroy(struct guess *self) {
    compile_cancel(self->compile);
    object_release(self->object);
    footprint_deinit(&self->footprint);
    list_deinit(&self->drafts, draft_release);
    command_release(self->command);
    free(self);
}

static void drop(struct guess *guess) {
    list_remove(&guess->member->project->drafts.guesses, guess);
    guess_destroy(guess);
}

/* Whether the text that the project has of a file is what the compiler has read. */
static bool is_settled(const struct guess *guess, const struct source *source) {
    const struct project *project = guess->member->project;
    return source->written_at <= guess->started_at && !map_get(&project->written, source->path) &&
           !saves_is_writing(project, source) && stamp_equal(source->stamp, stamp_of(source->path));
}

/* Returns false if a file has changed meanwhile. */
static bool take_result(struct guess *guess, struct compile_result *result) {
    struct member *member = guess->member;
    struct source_list sources = {0};
    list_push(&sources, member->source);
    bool settled = files_resolve(member->project, guess->command->directory, &result->dependencies, &sources) &&
                   footprint_predates(&result->footprint, result->started);
    watcher_drain(member->project->watcher);
    for (size_t i = 0; settled && i < sources.count; i++) {
        const struct source *source = sources.items[i];
        settled = overlay_text(&guess->overlay, source->path) || is_settled(guess, source);
    }
    if (settled) {
        guess->object = object_from_result(member, result, &sources, &guess->drafts);
        guess->object->deoptimized = guess->deoptimized;
        guess->object->file.drafted = true;
        footprint_merge(&guess->footprint, &result->footprint);
    }
    list_clear(&sources);
    return settled;
}

static void on_compiled(void *user, struct compile_result *result);

static void compile(struct guess *guess) {
    struct project *project = guess->member->project;
    struct compile_request request = {.command = guess->command,
                                      .goal = guess->flavor == OBJECT_BASELINE ? COMPILE_AS_BUILT : COMPILE_GENERATION,
                                      .background = true,
                                      .overlay = &guess->overlay};
    guess->tries++;
    guess->started_at = ++project->clock;
    guess->compile = compile_start(project->compiler, &request, on_compiled, guess);
}

static void on_compiled(void *user, struct compile_result *result) {
    struct guess *guess = user;
    struct project *project = guess->member->project;
    guess->compile = NULL;
    if (result->succeeded && result->traced && !take_result(guess, result) && guess->tries < TRY_LIMIT)
        compile(guess);
    if (!project->drafts.due)
        project->drafts.due_at = 0;
    project->drafts.due = true;
    project_wake(project, 0);
}

static struct command *command_for(const struct member *member, enum object_flavor flavor) {
    return flavor == OBJECT_BASELINE ? command_retain(member->command) : generation_command(member);
}

void guess_start(struct member *member, enum object_flavor flavor, const struct draft_list *drafts) {
    choice_settle(member);
    if (member->rivals.count)
        return;
    struct guess *guess = memory_alloc(sizeof *guess);
    *guess = (struct guess){
        .member = member, .flavor = flavor, .command = command_for(member, flavor), .deoptimized = member->deoptimized};
    for (size_t i = 0; i < drafts->count; i++) {
        struct draft *draft = draft_retain(drafts->items[i]);
        list_push(&guess->drafts, draft);
        guess->overlay.files[i].path = draft->path;
        guess->overlay.files[i].text = draft->text->bytes;
    }
    guess->overlay.count = drafts->count;
    list_push(&member->project->drafts.guesses, guess);
    compile(guess);
}

static bool has_command(const struct guess *guess) {
    struct command *command = command_for(guess->member, guess->flavor);
    bool same = command_hash(command) == command_hash(guess->command) &&
                string_equal(command->source, guess->command->source) &&
                guess->deoptimized == guess->member->deoptimized && !guess->member->rivals.count;
    command_release(command);
    return same;
}

/* Whether the files of `among` read alike to the guess and with `drafts`. While it runs, only those that the unit is
 * known to use count. */
static bool agrees(const struct guess *guess, const struct draft_list *drafts, const struct draft_list *among) {
    for (size_t i = 0; i < among->count; i++) {
        const char *path = among->items[i]->path;
        const struct source *source = map_get(&guess->member->project->sources, path);
        if (guess->compile && (!source || !member_uses(guess->member, source)))
            continue;
        if (source ? !text_equal(drafts_text(&guess->drafts, source), drafts_text(drafts, source))
                   : !list_contains(&guess->drafts, among->items[i]) || !list_contains(drafts, among->items[i]))
            return false;
    }
    return true;
}

static bool fits(const struct guess *guess, const struct draft_list *drafts) {
    if (!guess->object)
        return agrees(guess, drafts, drafts) && agrees(guess, drafts, &guess->drafts) && has_command(guess);
    const struct inputs *inputs = &guess->object->inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (!text_equal(inputs->items[i].text, drafts_text(drafts, inputs->items[i].source)))
            return false;
    return has_command(guess);
}

static bool fits_saved(const struct guess *guess) {
    return guess->member->pending && fits(guess, &(struct draft_list){0});
}

struct guess *guess_find(const struct member *member, enum object_flavor flavor, const struct draft_list *drafts) {
    const struct guess_list *guesses = &member->project->drafts.guesses;
    struct guess *found = NULL;
    for (size_t i = 0; i < guesses->count && !(found && found->object); i++) {
        struct guess *guess = guesses->items[i];
        if (guess->member == member && guess->flavor == flavor && (!found || guess->object) && fits(guess, drafts))
            found = guess;
    }
    return found;
}

struct object *guess_take(struct member *member, enum object_flavor flavor) {
    struct guess *guess = guess_find(member, flavor, &(struct draft_list){0});
    if (!guess || !guess->object)
        return NULL;
    struct object *object = footprint_holds(&guess->footprint, false) ? guess->object : NULL;
    if (object) {
        guess->object = NULL;
        object_enlist(object);
    }
    drop(guess);
    return object;
}

static void drop_where(struct project *project, bool (*test)(const struct guess *guess)) {
    struct guess_list *guesses = &project->drafts.guesses;
    for (size_t i = guesses->count; i-- > 0;)
        if (test(guesses->items[i]))
            drop(guesses->items[i]);
}

/* A file may have been written, and its save be still to come. */
static bool is_unwanted(const struct guess *guess) {
    return !guess->wanted && !(guess->object && fits_saved(guess));
}

void guesses_drop_unwanted(struct project *project) {
    drop_where(project, is_unwanted);
}

/* An ordinary user can't raise a process's priority again, so a save never waits for a guess. One that is well under
 * way may race the save's own compile on a spare processor. */
static bool is_in_the_way(const struct guess *guess) {
    const struct project *project = guess->member->project;
    return guess->compile && !(guess->flavor == OBJECT_GENERATION && compile_age(guess->compile) >= HEAD_START_NS &&
                               compiler_has_room(project->compiler, 2 * project->pending.count) && fits_saved(guess));
}

static bool has_no_object(const struct guess *guess) {
    return !guess->object;
}

void guesses_give_way(struct project *project, bool has_settled) {
    compiler_pause(project->compiler, true);
    drop_where(project, has_settled ? has_no_object : is_in_the_way);
    compiler_pause(project->compiler, false);
}
