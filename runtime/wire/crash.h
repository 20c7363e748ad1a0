/* A thread that has crashed asks the bridge what to do, and waits in its signal handler. Threads ask one at a time.
 *
 *     runtime                          bridge
 *     CRASH                  ->
 *                            <-        VERDICT
 */
#pragma once

#include "wire/wire.h"

#include <signal.h>

enum {
    WIRE_CRASH = WIRE_CRASH_FIRST,
    WIRE_VERDICT
};

/* Makes a thread ask for a verdict as if it had crashed, so that a hung call can be abandoned. It is a real-time signal
 * because lldb passes those on without stopping. */
#define WIRE_ABANDON_SIGNAL (SIGRTMAX - 4)

struct wire_crash {
    uint32_t ticket; /* repeated in the verdict, so that a late one is not taken for the next crash's */
    int32_t signal;
    int32_t code; /* si_code */
    uint32_t in_allocator;
    uint64_t address; /* si_addr */
    uint64_t guard;   /* the innermost struct wire_guard that the thread knows of; 0 if none */
    struct wire_thread thread;
    /* For an abort while a C++ exception is being handled: its type's mangled name, and its what(). Otherwise empty. */
    char exception_type[256], exception_text[512];
};

enum wire_action {
    WIRE_PASS_ON,     /* to the game's own handler, or to the end of the game */
    WIRE_LEAVE_GUARD, /* `guard` returns false */
    WIRE_RETURN,      /* go on in a caller, with `registers` */
    WIRE_ASK_AGAIN,   /* for an abandoned call: run on for a moment, to where it may be safe to leave */
    WIRE_PARK,        /* wait for a fix in the frame that `registers` describe, whose loop can't go on */
};

/* The library through which a parked game keeps its window alive. Each comment lists wire_window.functions in order. */
enum wire_window_library {
    WIRE_WINDOW_NONE,
    WIRE_WINDOW_SDL,    /* SDL_PumpEvents, SDL_HasEvent, SDL_FlushEvent */
    WIRE_WINDOW_GLFW,   /* glfwPollEvents, glfwWindowShouldClose, glfwGetCurrentContext */
    WIRE_WINDOW_RAYLIB, /* PollInputEvents, WindowShouldClose, IsWindowReady */
};

struct wire_window {
    uint64_t library;
    uint64_t functions[3];
};

enum {
    WIRE_UNFINISHED_LIMIT = 8
};

struct wire_verdict {
    uint32_t ticket;
    uint32_t action;
    uint32_t leads_to_safe_point; /* the dropped call would have reached the safe point: poll, and skip nothing */
    uint32_t known;               /* a bit for each of `registers` that is to be set */
    uint64_t guard;
    uint64_t ends_exception; /* the crash is an uncaught exception, whose handling has to be ended */
    uint64_t unfinished_statics[WIRE_UNFINISHED_LIMIT]; /* the guard variables of C++ statics to start over; then 0 */
    uint64_t registers[WIRE_REGISTER_COUNT];
    /* The rest is for WIRE_PARK. */
    uint64_t loop_start, loop_end; /* the code of the loop whose current pass is abandoned */
    uint64_t has_destructors;      /* the pass has locals whose destructors will unlock what other functions locked */
    struct wire_window window;
};

/* At the stack pointer of a guard's frame. runtime/crash/guard_frame_x86_64.S builds it. */
struct wire_guard {
    uint64_t canary; /* the complement of the struct's address; an overrun of the frames below hits it first */
    uint64_t parent;
    uint64_t function;
    uint64_t object;
    uint8_t float_control[WIRE_FLOAT_CONTROL_SIZE];
    uint16_t is_callback; /* Graft's own guard around one of the game's callbacks, which is never skipped */
};

/* A call that graft_guard() skips, because it has crashed. */
struct wire_guard_skip {
    uint64_t function;
    uint64_t object;
    _Atomic uint8_t in_use; /* the bridge clears it to have the call tried again */
    _Atomic uint8_t all_objects;
    _Atomic uint8_t attempted; /* the game has tried the call since it was first skipped */
};

enum {
    WIRE_GUARD_SKIP_LIMIT = 256,
    WIRE_STUB_COUNT = 256,
    WIRE_STUB_SIZE = 8
};

/* At wire_hello.crash_state. */
struct wire_crash_state {
    uint64_t guard_start, guard_end; /* the code of a guard's frame */
    uint64_t guard_return;           /* where a guarded function returns to */
    uint64_t stubs;                  /* stubs for skipped functions: each sets its byte below and returns */
    uint8_t stub_attempted[WIRE_STUB_COUNT];
    uint64_t stub_function[WIRE_STUB_COUNT]; /* the function that each stub last replaced; only bridges use it */
    _Atomic uint64_t skip_count;             /* the slots past it are free */
    struct wire_guard_skip skips[WIRE_GUARD_SKIP_LIMIT];
};
