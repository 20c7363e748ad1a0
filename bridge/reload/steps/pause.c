#include "reload/steps/pause.h"

#include "base/memory.h"
#include "game/stack_room.h"

#include <stdlib.h>

struct snapshot snapshot_take(const struct reload_context *context, const struct wire_paused *pause,
                              const struct wire_thread *threads) {
    size_t count = pause->stuck_thread ? 0 : (size_t)pause->thread_count + pause->coroutine_count;
    struct stack *stacks = memory_alloc((count + 1) * sizeof *stacks);
    for (size_t i = 0; i < count; i++) {
        stack_init(&stacks[i], context->model->program, game_memory(context->game), &threads[i]);
        debugger_note_stack(context->debugger, &stacks[i]);
    }
    bool at_safe_point = count && pause->place != WIRE_STOP_ANYWHERE;
    bool is_in_hook = count && pause->place == WIRE_STOP_HOOK;
    if (at_safe_point)
        context->hooks.paused_at_safe_point(context->hooks.user, &stacks[0]);
    uv_update_time(context->loop);
    return (struct snapshot){.hello = game_hello(context->game),
                             .pause = pause,
                             .threads = threads,
                             .stacks = stacks,
                             .stack_count = count,
                             .at_safe_point = at_safe_point,
                             .has_safe_point = safe_point_exists(context->safe_point),
                             .entering = is_in_hook ? safe_point_function(context->safe_point, &threads[0]) : NULL,
                             .memory = game_memory(context->game),
                             .make_stack_room = stack_room_make,
                             .user = context->game,
                             .now = uv_now(context->loop)};
}

void snapshot_deinit(struct snapshot *snapshot) {
    struct stack *stacks = (struct stack *)snapshot->stacks;
    for (size_t i = 0; i < snapshot->stack_count; i++)
        stack_deinit(&stacks[i]);
    free(stacks);
}
