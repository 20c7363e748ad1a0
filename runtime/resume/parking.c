/* A loop that has crashed in its own body has no call that could be skipped, so its thread waits here for a fix.
 * Meanwhile it acts as the safe point, and keeps handling the window's events, so that the user can close the game. */
#include "resume/parking.h"

#include "core/channel.h"
#include "core/safe_point.h"
#include "resume/return_traps.h"
#include "system/machine.h"

#include <stdbool.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    SLICE_NS = 4 * 1000 * 1000,
    WORKER_DELAY_SLICES = 250, /* how long a parked worker leaves the safe point to other threads */
    SDL_QUIT_EVENT = 0x100,
    SDL_MOUSE_MOTION_EVENT = 0x400
};

static _Thread_local struct wire_window window;
static _Thread_local bool leads_to_safe_point;

void parking_prepare(const struct wire_verdict *verdict) {
    window = verdict->window;
    leads_to_safe_point = verdict->leads_to_safe_point;
}

/* Only mouse motion is discarded. Other events stay in SDL's queue, so that the game still learns of a key that was
 * released. */
static bool is_window_closed(void) {
    void (*pump)(void) = (void (*)(void))window.functions[0];
    bool (*ask)(uint64_t) = (bool (*)(uint64_t))window.functions[1];
    uint64_t third = window.functions[2];
    switch (window.library) {
    case WIRE_WINDOW_SDL:
        pump();
        ((void (*)(uint32_t))third)(SDL_MOUSE_MOTION_EVENT);
        return ask(SDL_QUIT_EVENT);
    case WIRE_WINDOW_GLFW:
        pump();
        return ((uint64_t(*)(void))third)() && ask(((uint64_t(*)(void))third)());
    case WIRE_WINDOW_RAYLIB:
        return ((bool (*)(void))third)() && (pump(), ask(0));
    default:
        return false;
    }
}

/* A parked worker acts as the safe point only after a delay. It has to in the end, because the thread that normally
 * polls may be waiting for this one. */
void parking_wait(unsigned *slices) {
    if (!channel_is_connected())
        abort(); /* no fix can come */
    if (is_window_closed())
        exit(EXIT_SUCCESS);
    *slices = safe_point_is_wanted() ? *slices + 1 : *slices > WORKER_DELAY_SLICES ? *slices : 0;
    if (leads_to_safe_point || gettid() == getpid() || *slices > WORKER_DELAY_SLICES)
        safe_point_call();
    nanosleep(&(struct timespec){.tv_nsec = SLICE_NS}, NULL);
}

/* Called by entries_x86_64.S. A commit ends the wait by putting a return trap in the place of the return address. */
void parking_reached(uint64_t *registers) {
    const volatile uint64_t *slot = return_slot_below(registers[WIRE_SP]);
    resume_reserve_storage();
    for (unsigned waited = 0; !return_trap_at(*slot);)
        parking_wait(&waited);
    return_trap_take(return_trap_at(*slot), registers);
}
