/* features/debugger answers a debugger's questions about a game whose code has been reloaded. It knows the game's
 * images and their debug info, and nothing of lldb-dap or of any protocol:
 *
 *     file_versions   which generations hold a source file, and so need its breakpoints
 *     addresses       whose code an address is in, and whether that code has been replaced
 *     statics         which of a frame's variables lldb has wrong or lacks
 *     step_targets    where a Step Into may arrive (with entry_hooks)
 *     rewrite         an expression that reads the live variables (with type_history and declarations)
 *     leak_check      whether the program has a sanitizer that can't run under a debugger
 *
 * The one who asks is front/dap, which speaks the Debug Adapter Protocol. It may be in another process, so its
 * questions arrive as the requests of front/control/debug_requests.h. */
#pragma once

#include "reload/reloader.h"

/* The game that is being debugged, and what other features know of it. */
struct debuggee {
    struct reloader *reloader;
    void *user;
    /* Whether a file is the user's own. */
    bool (*owns)(void *user, const char *file);
    /* See recovery_predict() and recovery_abandon(). The caller frees the text. */
    char *(*predict_recovery)(void *user, const struct wire_thread *thread, int signal);
    bool (*abandon)(void *user, const struct wire_thread *thread, char **message);
    /* Appends the names of the functions whose calls are all being skipped after a crash. */
    void (*list_skipped)(void *user, struct const_string_list *functions);
};
