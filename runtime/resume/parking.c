/* A loop that has crashed has no call to skip, so its thread waits here for a fix. It stands in for the safe point
 * meanwhile, and keeps the window's events coming, so that the user can close it. */
#include "resume/internal.h"
#include "wire/crash.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    SLICE_NS = 4 * 1000 * 1000,
    WORKER_PATIENCE = 250, /* slices, for which another thread may still reach the safe point */
    SDL_QUIT_EVENT = 0x100,
    SDL_MOUSE_MOTION_EVENT = 0x400
};

static _Thread_local struct wire_window window;
static _Thread_local bool is_on_way;

void parking_prepare(const struct wire_verdict *verdict) {
    window = verdict->window;
    is_on_way = verdict->leads_to_safe_point;
}

/* Other events stay in SDL's queue, so that the game still learns of a key that is let go. */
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

/* The thread that has the safe point may be waiting for this one. */
void parking_wait(unsigned *since) {
    if (!channel_is_connected())
        abort(); /* no fix can come */
    if (is_window_closed())
        exit(EXIT_SUCCESS);
    *since = safe_point_is_wanted() ? *since + 1 : *since > WORKER_PATIENCE ? *since : 0;
    if (is_on_way || gettid() == getpid() || *since > WORKER_PATIENCE)
        safe_point_visit();
    nanosleep(&(struct timespec){.tv_nsec = SLICE_NS}, NULL);
}

/* For entries_x86_64.S. A commit ends the wait by replacing the way back. */
void parking_reached(uint64_t *registers) {
    const volatile uint64_t *slot = (const uint64_t *)registers[WIRE_SP] - 1;
    resume_reserve();
    for (unsigned waited = 0; !return_trap_at(*slot);)
        parking_wait(&waited);
    return_trap_spring(return_trap_at(*slot), registers);
}
