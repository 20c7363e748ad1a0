#include "build/ahead/draft_compiles.h"

#include "base/memory.h"
#include "build/units/unit_commands.h"
#include "build/units/unit_compile.h"

#include <assert.h>
#include <stdlib.h>

enum {
    TRY_LIMIT = 3,                    /* when files change under the compiler */
    HEAD_START_NS = 40 * 1000 * 1000, /* with less, a draft compile is not worth running beside the save's own */
};

struct draft_compile {
    struct draft_compiles *owner;
    struct unit *unit;
    enum object_flavor flavor;
    struct command *command;
    bool deoptimized;
    struct draft_list drafts; /* retained; `overlay` shows them to the compiler */
    struct overlay overlay;
    struct compile *compile;    /* null once it has ended */
    struct object_file *object; /* null until then, and if it has failed */
    struct footprint footprint;
    uint64_t started_at; /* on the clock of file_set_tick() */
    unsigned tries;
    bool is_wanted;
};
DEFINE_LIST(draft_compile_list, struct draft_compile *);

struct draft_compiles {
    struct unit_set *units;
    struct draft_compile_list all;
    void (*ended)(void *user);
    void *user;
};

static const struct draft_list no_drafts;

struct draft_compiles *draft_compiles_create(struct unit_set *units, void (*ended)(void *user), void *user) {
    struct draft_compiles *self = memory_alloc(sizeof *self);
    *self = (struct draft_compiles){.units = units, .ended = ended, .user = user};
    return self;
}

static void draft_compile_destroy(struct draft_compile *compile) {
    compile_cancel(compile->compile);
    object_file_release(compile->object);
    footprint_deinit(&compile->footprint);
    list_deinit(&compile->drafts, draft_release);
    command_release(compile->command);
    free(compile);
}

void draft_compiles_destroy(struct draft_compiles *self) {
    list_deinit(&self->all, draft_compile_destroy);
    free(self);
}

/* Whether the text that the project has of a file is what the compiler has read. */
static bool is_unchanged(const struct draft_compile *compile, const struct source_file *source) {
    const struct writes *writes = &compile->unit->set->files->writes;
    return source->written_at <= compile->started_at && !writes_is_waiting(writes, source->path) &&
           !writes_is_open(writes, source) && stamp_equal(source->stamp, stamp_of(source->path));
}

/* Returns false if a file has changed meanwhile. */
static bool take_result(struct draft_compile *compile, struct compile_result *result) {
    struct file_set *files = compile->unit->set->files;
    struct source_file_list sources = {0};
    list_push(&sources, compile->unit->source);
    bool unchanged = file_set_resolve(files, compile->command->directory, &result->dependencies, &sources) &&
                     footprint_predates(&result->footprint, result->started);
    folders_drain(files->folders);
    for (size_t i = 0; unchanged && i < sources.count; i++)
        unchanged = overlay_text(&compile->overlay, sources.items[i]->path) || is_unchanged(compile, sources.items[i]);
    if (unchanged) {
        struct object_file *object = compile->object = unit_compile_take_result(compile->unit, result);
        object->deoptimized = compile->deoptimized;
        object->drafted = true;
        for (size_t i = 0; i < sources.count; i++)
            inputs_add(&object->inputs, sources.items[i], draft_list_text(&compile->drafts, sources.items[i]));
        footprint_merge(&compile->footprint, &result->footprint);
    }
    list_clear(&sources);
    return unchanged;
}

static void on_compiled(void *user, struct compile_result *result);

static void run(struct draft_compile *compile) {
    struct unit_set *units = compile->unit->set;
    struct compile_request request = {.command = compile->command,
                                      .goal = unit_compile_goal(compile->flavor),
                                      .background = true,
                                      .overlay = &compile->overlay};
    compile->tries++;
    compile->started_at = file_set_tick(units->files);
    compile->compile = compile_start(units->compiler, &request, on_compiled, compile);
}

static void on_compiled(void *user, struct compile_result *result) {
    struct draft_compile *compile = user;
    compile->compile = NULL;
    if (result->succeeded && result->traced && !take_result(compile, result) && compile->tries < TRY_LIMIT)
        run(compile);
    compile->owner->ended(compile->owner->user);
}

static bool has_current_command(const struct draft_compile *compile) {
    const struct unit *unit = compile->unit;
    struct command *command = unit_command_for(unit, compile->flavor);
    bool same = command_hash(command) == command_hash(compile->command) &&
                string_equal(command->source, compile->command->source) && compile->deoptimized == unit->deoptimized &&
                !unit->candidates.count;
    command_release(command);
    return same;
}

/* Whether each file of `among` reads the same with `drafts` as with the compile's own drafts. While the compiler runs,
 * only the files that the unit is known to use count. */
static bool sees_same_texts(const struct draft_compile *compile, const struct draft_list *drafts,
                            const struct draft_list *among) {
    for (size_t i = 0; i < among->count; i++) {
        const struct draft *draft = among->items[i];
        const struct source_file *source = file_set_find(compile->unit->set->files, draft->path);
        if (compile->compile && (!source || !unit_uses(compile->unit, source)))
            continue;
        if (source ? !text_equal(draft_list_text(&compile->drafts, source), draft_list_text(drafts, source))
                   : !list_contains(&compile->drafts, draft) || !list_contains(drafts, draft))
            return false;
    }
    return true;
}

/* Whether the compile stands for its unit as that would be if these drafts were saved. */
static bool fits(const struct draft_compile *compile, const struct draft_list *drafts) {
    if (!compile->object)
        return sees_same_texts(compile, drafts, drafts) && sees_same_texts(compile, drafts, &compile->drafts) &&
               has_current_command(compile);
    const struct unit_input_list *inputs = &compile->object->inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (!text_equal(inputs->items[i].text, draft_list_text(drafts, inputs->items[i].source)))
            return false;
    return has_current_command(compile);
}

static bool fits_saved(const struct draft_compile *compile) {
    return unit_is_pending(compile->unit) && fits(compile, &no_drafts);
}

/* A compile that fits, preferably one with an object; or null. */
static struct draft_compile *find(const struct draft_compiles *self, const struct unit *unit, enum object_flavor flavor,
                                  const struct draft_list *drafts) {
    struct draft_compile *found = NULL;
    for (size_t i = 0; i < self->all.count && !(found && found->object); i++) {
        struct draft_compile *compile = self->all.items[i];
        if (compile->unit == unit && compile->flavor == flavor && (!found || compile->object) && fits(compile, drafts))
            found = compile;
    }
    return found;
}

void draft_compiles_start(struct draft_compiles *self, struct unit *unit, enum object_flavor flavor,
                          const struct draft_list *drafts) {
    assert(drafts->count <= OVERLAY_LIMIT);
    if (self->all.count >= DRAFT_COMPILE_LIMIT || find(self, unit, flavor, drafts))
        return;
    unit_commands_narrow(unit);
    if (unit->candidates.count)
        return;
    struct draft_compile *compile = memory_alloc(sizeof *compile);
    *compile = (struct draft_compile){.owner = self,
                                      .unit = unit,
                                      .flavor = flavor,
                                      .command = unit_command_for(unit, flavor),
                                      .deoptimized = unit->deoptimized,
                                      .overlay.count = drafts->count};
    for (size_t i = 0; i < drafts->count; i++) {
        struct draft *draft = draft_retain(drafts->items[i]);
        list_push(&compile->drafts, draft);
        compile->overlay.files[i] = (struct file_text){draft->path, draft->text->bytes};
    }
    list_push(&self->all, compile);
    run(compile);
}

void draft_compiles_want(struct draft_compiles *self, struct unit *unit, enum object_flavor flavor,
                         const struct draft_list *drafts) {
    struct draft_compile *compile = find(self, unit, flavor, drafts);
    if (compile)
        compile->is_wanted = true;
}

struct object_file *draft_compiles_object(const struct draft_compiles *self, const struct unit *unit,
                                          const struct draft_list *drafts) {
    const struct draft_compile *compile = find(self, unit, OBJECT_GENERATION, drafts);
    return compile ? compile->object : NULL;
}

static void drop(struct draft_compile *compile) {
    list_remove(&compile->owner->all, compile);
    draft_compile_destroy(compile);
}

struct object_file *draft_compiles_take(struct draft_compiles *self, struct unit *unit, enum object_flavor flavor) {
    struct draft_compile *compile = find(self, unit, flavor, &no_drafts);
    if (!compile || !compile->object)
        return NULL;
    struct object_file *object = footprint_holds(&compile->footprint, false) ? compile->object : NULL;
    if (object) {
        compile->object = NULL;
        unit_compile_follow_inputs(object);
    }
    drop(compile);
    return object;
}

static void drop_where(struct draft_compiles *self, bool (*test)(const struct draft_compile *compile)) {
    for (size_t i = self->all.count; i-- > 0;)
        if (test(self->all.items[i]))
            drop(self->all.items[i]);
}

/* An object that fits the files on disk stays: they may have been written, and the editor's report be still to come. */
static bool is_unwanted(const struct draft_compile *compile) {
    return !compile->is_wanted && !(compile->object && fits_saved(compile));
}

void draft_compiles_drop_unwanted(struct draft_compiles *self) {
    drop_where(self, is_unwanted);
    for (size_t i = 0; i < self->all.count; i++)
        self->all.items[i]->is_wanted = false;
}

/* An ordinary user can't raise a process's priority again, so a save never waits for a draft compile. One that is well
 * under way may race the save's own compile on a spare processor. */
static bool is_in_the_way(const struct draft_compile *compile) {
    const struct unit_set *units = compile->unit->set;
    return compile->compile &&
           !(compile->flavor == OBJECT_GENERATION && compile_age(compile->compile) >= HEAD_START_NS &&
             compiler_has_room(units->compiler, 2 * units->pending.count) && fits_saved(compile));
}

void draft_compiles_give_way(struct draft_compiles *self) {
    compiler_pause(self->units->compiler, true);
    drop_where(self, is_in_the_way);
    compiler_pause(self->units->compiler, false);
}

static bool has_no_object(const struct draft_compile *compile) {
    return !compile->object;
}

void draft_compiles_drop_without_object(struct draft_compiles *self) {
    compiler_pause(self->units->compiler, true);
    drop_where(self, has_no_object);
    compiler_pause(self->units->compiler, false);
}

bool draft_compiles_is_empty(const struct draft_compiles *self) {
    return !self->all.count;
}

bool draft_compiles_is_running(const struct draft_compiles *self) {
    for (size_t i = 0; i < self->all.count; i++)
        if (self->all.items[i]->compile)
            return true;
    return false;
}
