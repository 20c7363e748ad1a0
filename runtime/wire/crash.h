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

/* Makes the thread that gets it act as if it had crashed. lldb passes real-time signals on without stopping. */
#define WIRE_ABANDON_SIGNAL (SIGRTMAX - 4)

struct wire_crash {
    uint32_t ticket; /* the verdict repeats it, so that one which comes too late is not taken for the next crash's */
    int32_t signal;
    int32_t code; /* si_code */
    uint32_t in_allocator;
    uint64_t address; /* si_addr */
    uint64_t guard;   /* the innermost struct wire_guard that the thread knows of; 0 if none */
    struct wire_thread thread;
    /* At an abort, of the C++ exception being handled: its type's mangled name, and its what(). Otherwise empty. */
    char exception_type[256], exception_text[512];
};

enum wire_action {
    WIRE_PASS_ON,     /* to the game's own handler, or to the end of the game */
    WIRE_LEAVE_GUARD, /* `guard` returns false */
    WIRE_RETURN,      /* go on in a caller, with `registers` */
    WIRE_ASK_AGAIN,   /* for an abandoned call: run on for a moment, to where it may be safe to leave */
    WIRE_PARK,        /* wait for a fix in the frame that `registers` describe, whose loop can't go on */
};

/* How a game that waits for a fix keeps its window alive. The functions are in the order of their comments. */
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
    uint32_t leads_to_safe_point; /* what is left would have reached it: call it on the way out, and skip nothing */
    uint32_t known;               /* a bit for each of `registers` that is to be set */
    uint64_t guard;
    uint64_t ends_exception; /* it was never caught, and the handler that std::terminate() stands for is left */
    uint64_t unfinished_statics[WIRE_UNFINISHED_LIMIT]; /* the guard variables of C++ statics to start over; then 0 */
    uint64_t registers[WIRE_REGISTER_COUNT];
    /* WIRE_PARK */
    uint64_t loop_start, loop_end; /* the code of the loop, whose pass is left */
    uint64_t has_destructors;      /* which will unlock what the pass has locked through other functions */
    struct wire_window window;
};

/* At the stack pointer of a guard's frame. runtime/crash/entry_x86_64.S builds it. */
struct wire_guard {
    uint64_t canary; /* the complement of its own address; first, where an overrun of the frames below arrives first */
    uint64_t parent;
    uint64_t function;
    uint64_t object;
    uint32_t sse_control;
    uint16_t x87_control;
    uint16_t is_callback; /* Graft's own guard around one of the game's callbacks, which is never skipped */
};

struct wire_guard_skip {
    uint64_t function;
    uint64_t object;
    _Atomic uint8_t in_use; /* the bridge clears it to retry */
    _Atomic uint8_t all_objects;
    _Atomic uint8_t attempted; /* the game has made the call since */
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
    uint64_t stubs;                  /* stand-ins for skipped functions: each sets its byte below and returns */
    uint8_t stub_attempted[WIRE_STUB_COUNT];
    uint64_t stub_function[WIRE_STUB_COUNT]; /* what each last stood in for; only bridges use it */
    _Atomic uint64_t skip_count;             /* the slots past it are free */
    struct wire_guard_skip skips[WIRE_GUARD_SKIP_LIMIT];
};
