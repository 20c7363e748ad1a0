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
 * Run your build as `graft build -- COMMAND`, and start the game with `graft run -- ./game` or with F5.
 * The game also runs by itself. With GRAFT_DISABLED defined, this header is all it needs, and nothing of it remains in
 * the program. */
#ifndef GRAFT_H
#define GRAFT_H

#include <stdbool.h>
#include <stdint.h>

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

/* Watches a file, or a folder with all that is below it. Neither has to exist yet. When a file has been saved, fn runs
 * at the safe point, inside a guard; if code was saved with the file, right after the switch to that code. `file` is
 * `path`, followed for a folder by the rest of the file's path, and lasts for the call. Up to 4096 watches can be
 * added: this returns false past that. Adding the same one again does nothing. Without Graft, fn is never called. */
GRAFT_API bool graft_watch(const char *path, void (*fn)(const char *file, void *user), void *user);
/* Ends the watch with these arguments; with a null path, all with this fn and user. A plugin's end by themselves when
 * it is unloaded. */
GRAFT_API void graft_unwatch(const char *path, void (*fn)(const char *file, void *user), void *user);
/* Shows an error in the editor and in Graft's terminal. Lines count from 1; 0 is the whole file. The error stays until
 * a watch's callback next runs for this file, or for the file whose callback reported it. */
GRAFT_API void graft_asset_error(const char *file, int line, const char *message);
/* Takes a file's errors back. Call it when a file has loaded well for another reason, such as a fix to one it uses. */
GRAFT_API void graft_asset_loaded(const char *file);

/* Shows a function's definition in the editor; `graft run` prints its place. Returns false for a null pointer, or if
 * the game runs without Graft. GRAFT_OPEN_FUNCTION(cell->behaviour) takes a function of any type. */
GRAFT_API bool graft_open_function(void (*fn)(void));
#ifdef __cplusplus
#define GRAFT_OPEN_FUNCTION(fn) graft_open_function(reinterpret_cast<void (*)()>(reinterpret_cast<uintptr_t>(+(fn))))
#else
#define GRAFT_OPEN_FUNCTION(fn) graft_open_function((void (*)(void))(uintptr_t)(fn))
#endif

#ifdef GRAFT_DISABLED
GRAFT_API bool graft_watch(const char *path, void (*fn)(const char *file, void *user), void *user) {
    (void)path, (void)fn, (void)user;
    return true;
}

GRAFT_API void graft_unwatch(const char *path, void (*fn)(const char *file, void *user), void *user) {
    (void)path, (void)fn, (void)user;
}

GRAFT_API void graft_asset_error(const char *file, int line, const char *message) {
    (void)file, (void)line, (void)message;
}

GRAFT_API void graft_asset_loaded(const char *file) {
    (void)file;
}

GRAFT_API bool graft_open_function(void (*fn)(void)) {
    (void)fn;
    return false;
}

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
