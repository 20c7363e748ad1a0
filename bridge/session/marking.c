/* A unit that gains a C++ global is compiled once more, with marks around that definition. The marked object then
 * stands in for the first one, and planning starts over. */
#include "session/reload.h"

#include "base/memory.h"
#include "plan/construction.h"
#include "project/rewritten.h"

#include <stdlib.h>
#include <unistd.h>

static char *insert_marks(void *user, const char *text) {
    struct reload *reload = user;
    return construction_mark(reload->plan, reload->marking.unit, text, &reload->diagnostics);
}

static void on_compiled(void *user, struct compile_result *result) {
    struct reload *reload = user;
    struct marking *marking = &reload->marking;
    marking->compile = NULL;
    reload_end_stage(reload, STAGE_COMPILE);
    if (result->succeeded) {
        map_put_number(&marking->paths, (uintptr_t)marking->unit->unit->source, result->object);
        result->object = NULL;
        reload_start(reload);
        return;
    }
    marking->unit->blamed = true;
    diagnostics_merge(&reload->diagnostics, &result->diagnostics);
    reload->hooks.finished(reload->hooks.user, EVENT_REFUSED);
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
            reload_end_stage(reload, STAGE_BIND);
            reload->marking.unit = unit;
            reload->marking.compile = project_compile_rewritten(reload->session->project, unit->unit->source,
                                                                insert_marks, on_compiled, reload);
            return false;
        }
    }
    return true;
}

const char *marking_path(const struct marking *marking, const struct object_file *object) {
    const char *path = map_get_number(&marking->paths, (uintptr_t)object->unit);
    return path ? path : object->path;
}

static void remove_object(void *path) {
    unlink(path);
    free(path);
}

void marking_deinit(struct marking *marking) {
    compile_cancel(marking->compile);
    map_deinit(&marking->paths, remove_object);
}
