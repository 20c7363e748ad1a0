/* A unit that gains a C++ global is compiled once more, with marks around that definition. The marked object then
 * stands in for the first one, and planning starts over. The same goes for a unit whose classes gain or lose members,
 * and the helpers that construct and destroy them; and for one whose macros have numbered its functions anew. Each
 * such step works on the text of the one before: it takes the preprocessed text, asks the front end about it,
 * rewrites it and compiles it. */
#include "reload/reload.h"

#include "base/memory.h"
#include "build/project/rewritten.h"
#include "build/units/texts.h"
#include "patch/code/construction.h"
#include "patch/code/numbered.h"
#include "patch/data/member_helpers.h"

#include <stdlib.h>
#include <unistd.h>

static void remove_object(void *path) {
    if (path)
        unlink(path);
    free(path);
}

static uintptr_t unit_key(const struct marking *marking) {
    return (uintptr_t)marking->unit->unit->source;
}

/* Takes over the text. */
static void keep_text(struct marking *marking, char *text) {
    free(map_get(&marking->texts, unit_key(marking)));
    map_put(&marking->texts, unit_key(marking), text);
}

static void refuse(struct reload *reload) {
    reload_end_stage(reload, STAGE_COMPILE);
    reload->marking.unit->blamed = true;
    reload->hooks.finished(reload->hooks.user, EVENT_REFUSED);
}

static void start_over(struct reload *reload) {
    reload_end_stage(reload, STAGE_COMPILE);
    reload_start(reload);
}

static void on_compiled(void *user, struct compile_result *result) {
    struct reload *reload = user;
    struct marking *marking = &reload->marking;
    marking->compile = NULL;
    if (result->succeeded) {
        remove_object(map_get(&marking->paths, unit_key(marking)));
        map_put(&marking->paths, unit_key(marking), result->object);
        result->object = NULL;
        start_over(reload);
        return;
    }
    if (marking->step.if_broken)
        diagnostic_add(&reload->diagnostics, DIAGNOSTIC_LAYOUT_OF_CLASS,
                       (struct location){.file = marking->unit->unit->file}, "%s", marking->step.if_broken);
    diagnostics_merge(&reload->diagnostics, &result->diagnostics);
    refuse(reload);
}

static void rewrite(struct reload *reload, const struct answer *answer) {
    struct marking *marking = &reload->marking;
    char *text = marking->step.rewrite(reload, map_get(&marking->texts, unit_key(marking)), answer);
    if (text) {
        keep_text(marking, text);
        marking->compile =
            unit_compile_text(marking->unit->unit->source, marking->step.optimized, text, on_compiled, reload);
    } else if (diagnostics_have_error(&reload->diagnostics)) {
        refuse(reload);
    } else {
        start_over(reload);
    }
}

static void on_answered(void *user, struct answer *answer) {
    struct reload *reload = user;
    const struct marking_step *step = &reload->marking.step;
    reload->marking.query = NULL;
    if (!answer->problem) {
        rewrite(reload, answer);
        return;
    }
    diagnostic_add(&reload->diagnostics, front_end_problem_kind(answer), step->location,
                   "Graft has to %s, but can't: %s", step->purpose, answer->problem);
    refuse(reload);
}

static void ask(struct reload *reload) {
    struct marking *marking = &reload->marking;
    struct command *command = unit_generation_command(marking->unit->unit->source);
    struct file_text file = {command->file, map_get(&marking->texts, unit_key(marking))};
    struct question question = {
        .kind = marking->step.question, .reading = marking->step.reading, .texts = &file, .text_count = 1};
    marking->query = front_end_ask(reload->session->front_end, command, &question, on_answered, reload);
    command_release(command);
}

static void use_text(struct reload *reload) {
    if (reload->marking.step.purpose)
        ask(reload);
    else
        rewrite(reload, NULL);
}

static void on_preprocessed(void *user, struct compile_result *result) {
    struct reload *reload = user;
    reload->marking.compile = NULL;
    if (!result->succeeded) {
        diagnostics_merge(&reload->diagnostics, &result->diagnostics);
        refuse(reload);
        return;
    }
    keep_text(&reload->marking, result->text);
    result->text = NULL;
    use_text(reload);
}

static void begin_step(struct reload *reload, struct planned_unit *unit, struct marking_step step) {
    struct marking *marking = &reload->marking;
    if (reload_ends_as_rehearsal(reload))
        return;
    reload_end_stage(reload, STAGE_BIND);
    marking->unit = unit;
    marking->step = step;
    if (map_get(&marking->texts, unit_key(marking)))
        use_text(reload);
    else
        marking->compile = unit_preprocess(unit->unit->source, step.optimized,
                                           map_get(&marking->overlays, unit_key(marking)), on_preprocessed, reload);
}

static char *insert_helpers(struct reload *reload, const char *text, const struct answer *classes) {
    return helpers_insert(migration_changes(reload->migration), reload->marking.unit, text, classes,
                          &reload->diagnostics);
}

static struct marking_step helpers_step(const struct planned_unit *unit, struct helper_needs needs) {
    return (struct marking_step){
        .optimized = !unit->is_marked,
        .rewrite = insert_helpers,
        .if_broken = "A member that is added can't be constructed without arguments, or one that is removed can't be "
                     "destroyed.",
        .question = QUESTION_CLASSES,
        .reading = needs.in_function ? READING_PREPROCESSED : READING_PREPROCESSED_DECLARATIONS,
        .purpose = needs.adds ? "read the initial values of this class's new members" : NULL,
        .location = needs.location.file ? needs.location : (struct location){.file = unit->unit->file}};
}

bool marking_add_helpers(struct reload *reload) {
    for (size_t i = 0; reload->migration && i < reload->plan->units.count; i++) {
        struct planned_unit *unit = reload->plan->units.items[i];
        struct unit *source = unit->unit->source;
        if (!source || list_contains(&reload->marking.helped, source))
            continue;
        struct helper_needs needs = helpers_survey(migration_changes(reload->migration), unit);
        if (!needs.any)
            continue;
        list_push(&reload->marking.helped, source);
        begin_step(reload, unit, helpers_step(unit, needs));
        return false;
    }
    return true;
}

static char *rename_numbered(struct reload *reload, const char *text, const struct answer *none) {
    (void)none;
    return numbered_rename(reload->plan, reload->marking.unit, text);
}

bool marking_rename(struct reload *reload) {
    struct marking *marking = &reload->marking;
    if (!lambda_texts_settle(reload))
        return false;
    for (size_t i = 0; i < reload->plan->units.count; i++) {
        struct planned_unit *unit = reload->plan->units.items[i];
        struct unit *source = unit->unit->source;
        if (!source || !numbered_need_renaming(unit) || !list_push_unique(&marking->renamed, source))
            continue;
        begin_step(reload, unit, (struct marking_step){.optimized = true, .rewrite = rename_numbered});
        return false;
    }
    return true;
}

static char *insert_marks(struct reload *reload, const char *text, const struct answer *globals) {
    return construction_mark(reload->plan, reload->marking.unit, text, globals, &reload->diagnostics);
}

bool marking_settle(struct reload *reload) {
    for (size_t i = 0; i < reload->plan->units.count; i++) {
        struct planned_unit *unit = reload->plan->units.items[i];
        enum construction construction = construction_plan(reload->plan, unit, &reload->diagnostics);
        if (construction == CONSTRUCTION_REFUSED) {
            reload->hooks.finished(reload->hooks.user, EVENT_REFUSED);
            return false;
        }
        if (construction == CONSTRUCTION_NEEDS_MARKS) {
            begin_step(reload, unit,
                       (struct marking_step){.rewrite = insert_marks,
                                             .question = QUESTION_GLOBALS,
                                             .reading = READING_PREPROCESSED_DECLARATIONS,
                                             .purpose = "set this new global apart from the live ones",
                                             .location = construction_location(reload->plan, unit)});
            return false;
        }
    }
    return true;
}

const char *marking_path(const struct marking *marking, const struct object_file *object) {
    return map_get(&marking->paths, (uintptr_t)object->unit);
}

void marking_deinit(struct marking *marking) {
    compile_cancel(marking->compile);
    query_cancel(marking->query);
    list_deinit(&marking->lambdas, lambda_texts_destroy);
    map_deinit(&marking->paths, remove_object);
    map_deinit(&marking->texts, free);
    map_clear(&marking->overlays);
    list_clear(&marking->helped);
    list_clear(&marking->renamed);
}
