/* A crash, with all that is needed to judge it. The files of crash/ each answer one question about it. */
#pragma once

#include "binary/stack.h"
#include "features/crash/recovery.h"
#include "wire/crash.h"

struct scene {
    struct program *program;
    struct game *game;
    const struct recovery_hooks *hooks;
    const struct number_set *ways; /* see way_learn() */
    bool unguarded;
    bool is_prediction; /* a debugger holds the thread, and `crash` has only the signal and the registers */

    struct wire_crash crash;
    struct wire_crash_state state;
    uint64_t resume_code[2]; /* the start and end of the runtime's code between the frames of a resumed call */
    struct stack stack;

    bool overflowed;
    /* After an overflow, the innermost and outermost frames of the recursion; otherwise, and without one, 0. */
    size_t recursion_first, recursion_last;
};

/* Fills in what follows `crash`. The scene must stay where it is. */
void scene_init(struct scene *scene);
void scene_deinit(struct scene *scene);

/* The symbol of the function that a frame is in, or "". */
const char *frame_symbol(const struct frame *frame);
bool frame_is_in_libc(const struct frame *frame);
/* Whether it is the end of an exception that nothing has caught. */
bool scene_is_uncaught(const struct scene *scene);
/* Whether one of the few innermost frames is in this function. */
bool scene_is_below(const struct scene *scene, const char *symbol);
/* Whether the crash stands for a return from the new set-up code of a running function. */
bool scene_has_left_set_up(const struct scene *scene);
