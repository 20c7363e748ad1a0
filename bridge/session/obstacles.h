/* Looks at the calls that are under way in a paused game. */
#pragma once

#include "data/migration.h"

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
    struct list twins;         /* of struct planned_unit */
    struct list errors;        /* that refuse the edit if the obstacle stays */
    struct list warnings;      /* about calls that keep their old code */
};

/* `migration` may be null. With `at_safe_point`, stacks[0] is the thread there. */
void obstacles_init(struct obstacles *obstacles, struct plan *plan, struct migration *migration,
                    const struct stack *stacks, size_t count, bool at_safe_point);
void obstacles_deinit(struct obstacles *obstacles);

/* Whether a thread that is not waiting has a pointer to a type that changes. Its code is right for either layout, but
 * it may be halfway through a copy, or hold a new block that no typed pointer leads to yet. */
bool obstacles_have_busy_thread(struct migration *migration, struct game *game, const struct stack *stacks,
                                size_t count);
