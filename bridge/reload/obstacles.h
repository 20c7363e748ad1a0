/* Looks at the calls that are under way in a paused game, and that keep their code. */
#pragma once

#include "reload/running.h"

enum obstacle_kind {
    OBSTACLE_NONE,
    OBSTACLE_NEEDS_TWINS, /* no telling yet */
    OBSTACLE_PASSING,     /* another thread is somewhere that it may soon leave */
    OBSTACLE_RETURNS,     /* a call of the safe point's thread, which may return */
    OBSTACLE_STAYS,
};

struct obstacles {
    enum obstacle_kind kind;
    const struct frame *frame; /* for OBSTACLE_RETURNS: the outermost in the way */
    struct planned_unit_list twins;
    struct diagnostic_list errors;   /* that refuse the edit if the obstacle stays */
    struct diagnostic_list warnings; /* about calls that keep their old code */
};

/* `migration` may be null. */
void obstacles_init(struct obstacles *obstacles, struct plan *plan, struct migration *migration,
                    struct running_pause pause, const struct running_findings *findings);
void obstacles_deinit(struct obstacles *obstacles);

/* Whether a thread that is not waiting has a pointer to a type that changes. Its code is right for either layout, but
 * it may be halfway through a copy, or hold a new block that no typed pointer leads to yet. */
bool obstacles_have_busy_thread(struct migration *migration, struct game *game, const struct stack *stacks,
                                size_t count);
