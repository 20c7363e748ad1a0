/* A unit that gains a C++ global is compiled once more, with marks around that definition. The marked object then
 * stands in for the first one, and planning starts over. The same goes for a unit whose classes gain or lose members,
 * and the helpers that construct and destroy them; and for one whose macros have numbered its functions anew. Each
 * such step works on the text of the one before. */
#include "session/reload.h"

#include "base/memory.h"
#include "data/helpers.h"
#include "plan/construction.h"
#include "plan/numbered.h"
#include "project/rewritten.h"

#include <stdlib.h>
#include <unistd.h>

static void remove_object(void *path) {
    if (path)
        unlink(path);
    free(path);
}

static const char *latest_text(const struct marking *marking, const char *preprocessed) {
    const char *text = map_get_number(&marking->texts, (uintptr_t)marking->unit->unit->source);
    return text ? text : preprocessed;
}

static char *keep_text(struct marking *marking, char *text) {
    uintptr_t unit = (uintptr_t)marking->unit->unit->source;
    free(map_get_number(&marking->texts, unit));
    map_put_number(&marking->texts, unit, string_copy(text));
    return text;
}

static char *rename_numbered(void *user, const char *text) {
    struct reload *reload = user;
    return keep_text(&reload->marking, numbered_rename(reload->plan, reload->marking.unit, text));
}

static char *insert_marks(void *user, const char *text) {
    struct reload *reload = user;
    struct marking *marking = &reload->marking;
    return keep_text(marking,
                     construction_mark(reload->plan, marking->unit, latest_text(marking, text), &reload->diagnostics));
}

static char *insert_helpers(void *user, const char *text) {
    struct reload *reload = user;
    return helpers_insert(migration_changes(reload->migration), reload->marking.unit,
                          latest_text(&reload->marking, text), &reload->diagnostics);
}

static void on_compiled(void *user, struct compile_result *result) {
    struct reload *reload = user;
    struct marking *marking = &reload->marking;
    marking->compile = NULL;
    reload_end_stage(reload, STAGE_COMPILE);
    if (result->succeeded) {
        remove_object(map_get_number(&marking->paths, (uintptr_t)marking->unit->unit->source));
        map_put_number(&marking->paths, (uintptr_t)marking->unit->unit->source, result->object);
        result->object = NULL;
        reload_start(reload);
        return;
    }
    marking->unit->blamed = true;
    diagnostics_merge(&reload->diagnostics, &result->diagnostics);
    reload->hooks.finished(reload->hooks.user, EVENT_REFUSED);
}

static void on_helpers_compiled(void *user, struct compile_result *result) {
    struct reload *reload = user;
    if (!result->succeeded && !result->diagnostics.count && !diagnostics_have_error(&reload->diagnostics)) {
        reload->marking.compile = NULL; /* none was needed */
        reload_end_stage(reload, STAGE_COMPILE);
        reload_start(reload);
        return;
    }
    if (!result->succeeded && result->diagnostics.count)
        diagnostic_add(&reload->diagnostics, DIAGNOSTIC_LAYOUT_OF_CLASS,
                       (struct location){.file = reload->marking.unit->unit->file},
                       "A member that is added can't be constructed without arguments, or one that is removed can't be "
                       "destroyed.");
    on_compiled(user, result);
}

static void compile_again(struct reload *reload, struct planned_unit *unit, bool optimized, compile_rewriter *rewrite,
                          compile_callback *done) {
    if (reload_ends_as_rehearsal(reload))
        return;
    reload_end_stage(reload, STAGE_BIND);
    reload->marking.unit = unit;
    reload->marking.compile =
        project_compile_rewritten(reload->session->project, unit->unit->source, optimized, rewrite, done, reload);
}

bool marking_add_helpers(struct reload *reload) {
    struct marking *marking = &reload->marking;
    for (size_t i = 0; reload->migration && i < reload->plan->units.count; i++) {
        struct planned_unit *unit = reload->plan->units.items[i];
        struct unit *source = unit->unit->source;
        if (!source || !helpers_may_be_needed(migration_changes(reload->migration), unit) ||
            !list_push_unique(&marking->helped, source))
            continue;
        compile_again(reload, unit, !unit->is_marked, insert_helpers, on_helpers_compiled);
        return false;
    }
    return true;
}

bool marking_rename(struct reload *reload) {
    struct marking *marking = &reload->marking;
    for (size_t i = 0; i < reload->plan->units.count; i++) {
        struct planned_unit *unit = reload->plan->units.items[i];
        struct unit *source = unit->unit->source;
        if (!source || !numbered_need_renaming(unit) || !list_push_unique(&marking->renamed, source))
            continue;
        compile_again(reload, unit, true, rename_numbered, on_compiled);
        return false;
    }
    return true;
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
            compile_again(reload, unit, false, insert_marks, on_compiled);
            return false;
        }
    }
    return true;
}

const char *marking_path(const struct marking *marking, const struct object_file *object) {
    const char *path = map_get_number(&marking->paths, (uintptr_t)object->unit);
    return path ? path : object->path;
}

void marking_deinit(struct marking *marking) {
    compile_cancel(marking->compile);
    map_deinit(&marking->paths, remove_object);
    map_deinit(&marking->texts, free);
    map_deinit(&marking->overlays, NULL);
    list_deinit(&marking->helped, NULL);
    list_deinit(&marking->renamed, NULL);
}

const struct answer *marking_lambdas(void *reload, const struct live_unit *unit, unsigned generation) {
    (void)reload, (void)unit, (void)generation;
    return NULL;
}
