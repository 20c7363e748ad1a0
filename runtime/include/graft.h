/* Graft: hot reload for C and C++ games. This header is C99 and C++.
 *
 *     #include <graft.h>
 *
 *     int main(void) {
 *         while (running) {
 *             graft_poll();          // saved edits go in here, between two frames
 *             update_and_draw();
 *         }
 *     }
 *
 * Compile with `graft flags`, link with `graft flags --libs`, and start the game with `graft run -- ./game` or with F5.
 * The game also runs by itself. With GRAFT_DISABLED defined, this header is all it needs, and nothing of it remains in
 * the program. */
#ifndef GRAFT_H
#define GRAFT_H

#include <stdbool.h>

#if defined(GRAFT_DISABLED) && defined(__GNUC__)
#define GRAFT_API static inline __attribute__((always_inline, unused))
#elif defined(GRAFT_DISABLED)
#define GRAFT_API static inline
#else
#define GRAFT_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The safe point. Call it once a frame, where no update is half done. Returns nonzero if a reload was applied. */
GRAFT_API int graft_poll(void);

/* Calls fn(arg). If that crashes, the game goes on from here, and this fn is skipped for this arg until the next
 * reload; after a crash with a second arg it is skipped for all. Guards nest. Returns false if fn crashed or is being
 * skipped. */
GRAFT_API bool graft_guard(void (*fn)(void *), void *arg);

/* Callbacks run on the safe point's thread, in the order they were added, while the other threads run. Each call that
 * came before a reload is followed by one after it. Up to 32 of each kind can be added: these return false past that.
 * Adding the same fn and user again does nothing. */
GRAFT_API bool graft_before_reload(void (*fn)(void *user), void *user);
GRAFT_API bool graft_after_reload(void (*fn)(void *user), void *user);
/* Runs at the first safe point after the game has recovered from a crash: restore a checkpoint here. */
GRAFT_API bool graft_after_crash(void (*fn)(void *user), void *user);
/* Removes the callbacks of all kinds with this fn and user. A plugin's go by themselves when it is unloaded. */
GRAFT_API void graft_remove_callback(void (*fn)(void *user), void *user);

/* Sets the pointer that each `void snippet(void *context)` receives. */
GRAFT_API void graft_set_context(void *context);
/* Asks for a snippet's file to be compiled, and run at a later safe point. Its output and errors go to Graft's terminal
 * or the editor. Returns false if there is no such file, or the game runs without Graft. */
GRAFT_API bool graft_run_snippet(const char *path);

#ifdef GRAFT_DISABLED
GRAFT_API void graft_set_context(void *context) {
    (void)context;
}

GRAFT_API bool graft_run_snippet(const char *path) {
    (void)path;
    return false;
}

GRAFT_API int graft_poll(void) {
    return 0;
}

GRAFT_API bool graft_guard(void (*fn)(void *), void *arg) {
    fn(arg);
    return true;
}

GRAFT_API bool graft_before_reload(void (*fn)(void *user), void *user) {
    (void)fn, (void)user;
    return true;
}

GRAFT_API bool graft_after_reload(void (*fn)(void *user), void *user) {
    (void)fn, (void)user;
    return true;
}

GRAFT_API bool graft_after_crash(void (*fn)(void *user), void *user) {
    (void)fn, (void)user;
    return true;
}

GRAFT_API void graft_remove_callback(void (*fn)(void *user), void *user) {
    (void)fn, (void)user;
}
#endif

#ifdef __cplusplus
}
#endif

#include "graft_data.h"

#endif
