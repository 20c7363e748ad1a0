/* A turn is one call from the event loop, in which the project does all the work that is due.
 *
 * Events and function calls only change state and request a turn. So changes that arrive together are handled once,
 * and the project's user is never called back from within one of its own calls. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

struct turn {
    uv_timer_t timer;
    void (*run)(struct turn *turn);
    void *user;
    bool is_running;
    bool is_closed; /* a callback may close the turn in which it is called, so check this after each */
};

void turn_init(struct turn *turn, uv_loop_t *loop, void (*run)(struct turn *turn), void *user);
/* No turn follows. `closed` gets a handle whose `data` is the turn, and may free the turn's memory. */
void turn_close(struct turn *turn, uv_close_cb closed);

/* Asks for a turn in `delay_ms` at the latest. Only the earliest request is kept, so whoever waits for a certain time
 * asks again in each turn. */
void turn_request(struct turn *turn, uint64_t delay_ms);

/* The loop's time in milliseconds, which stands still during an iteration unless it is updated. */
uint64_t turn_now(const struct turn *turn);
uint64_t turn_update_now(struct turn *turn);
