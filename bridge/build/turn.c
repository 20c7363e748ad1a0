#include "build/turn.h"

#include <assert.h>

void turn_init(struct turn *turn, uv_loop_t *loop, void (*run)(struct turn *turn), void *user) {
    *turn = (struct turn){.run = run, .user = user};
    uv_timer_init(loop, &turn->timer);
    turn->timer.data = turn;
}

void turn_close(struct turn *turn, uv_close_cb closed) {
    assert(!turn->is_closed);
    turn->is_closed = true;
    uv_close((uv_handle_t *)&turn->timer, closed);
}

static void on_due(uv_timer_t *timer) {
    struct turn *turn = timer->data;
    turn->is_running = true;
    turn->run(turn);
    turn->is_running = false;
}

void turn_request(struct turn *turn, uint64_t delay_ms) {
    /* A timer of 0 that is started from its own callback would run again before the loop has polled. */
    if (!delay_ms && turn->is_running)
        delay_ms = 1;
    if (!turn->is_closed &&
        (!uv_is_active((uv_handle_t *)&turn->timer) || uv_timer_get_due_in(&turn->timer) > delay_ms))
        uv_timer_start(&turn->timer, on_due, delay_ms, 0);
}

uint64_t turn_now(const struct turn *turn) {
    return uv_now(turn->timer.loop);
}

uint64_t turn_update_now(struct turn *turn) {
    uv_update_time(turn->timer.loop);
    return turn_now(turn);
}
