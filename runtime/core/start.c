/* Starts the runtime before main(), whether the game links it or a bridge has preloaded it. */
#include "core/core.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* A game may be started through a script, through env or taskset, or by lldb-dap in a terminal. Such a program hands
 * Graft's variables on. */
static bool is_launcher(void) {
    char path[PATH_MAX] = {0};
    return readlink("/proc/self/exe", path, sizeof path - 1) > 0 &&
           (strncmp(path, "/usr/bin/", 9) == 0 || strncmp(path, "/bin/", 5) == 0 ||
            strncmp(basename(path), "lldb-dap", 8) == 0);
}

static void restore_environment(void) {
    const char *preload = getenv(WIRE_PRELOAD_VARIABLE);
    if (preload && preload[0])
        setenv("LD_PRELOAD", preload, 1);
    else if (preload)
        unsetenv("LD_PRELOAD");
    unsetenv(WIRE_PRELOAD_VARIABLE);
    unsetenv(WIRE_BRIDGE_VARIABLE);
}

/* Only a game's parent can wait for its status, and lldb may lose it when several threads end at once. */
static void report_exit(int status, void *unused) {
    (void)unused;
    int32_t low_byte = status & 0xff;
    channel_send(WIRE_EXITING, &(struct iovec){&low_byte, sizeof low_byte}, 1);
}

__attribute__((constructor)) static void start(void) {
    if (getauxval(AT_SECURE) || is_launcher())
        return;
    images_init();
    patch_init();
    on_exit(report_exit, NULL);
    forks_init();
    bool connected = service_start(getenv(WIRE_BRIDGE_VARIABLE));
    restore_environment();
    threads_init();
    crash_init();
    if (connected)
        images_await(images_report(false));
}

__attribute__((destructor)) static void stop(void) {
    service_stop();
}

/* gcc's AddressSanitizer refuses to start unless it is the first library. It needn't be: the runtime's wrappers, of
 * malloc() and the rest, call on to it. */
RUNTIME_EXPORT const char *__asan_default_options(void) { // NOLINT(bugprone-reserved-identifier): its name for this
    return "verify_asan_link_order=0";
}
