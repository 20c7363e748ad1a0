/* Starts the runtime before main(), whether the game links it or a bridge has preloaded it. */
#include "core/channel.h"
#include "core/fork.h"
#include "core/images.h"
#include "core/service.h"
#include "core/threads.h"
#include "crash/handlers.h"
#include "system/library.h"
#include "system/patch.h"
#include "system/process.h"
#include "wire/wire.h"

#include <stdlib.h>

static void restore_environment(void) {
    const char *preload = getenv(WIRE_PRELOAD_VARIABLE);
    if (preload && preload[0])
        setenv("LD_PRELOAD", preload, 1);
    else if (preload)
        unsetenv("LD_PRELOAD");
    unsetenv(WIRE_PRELOAD_VARIABLE);
    unsetenv(WIRE_BRIDGE_VARIABLE);
}

/* Tells the bridge the exit status. Only the game's parent can wait for it, and lldb may lose it when several threads
 * end at once. */
static void report_exit(int status, void *unused) {
    (void)unused;
    int32_t low_byte = status & 0xff;
    channel_send(WIRE_EXITING, &(struct iovec){&low_byte, sizeof low_byte}, 1);
}

__attribute__((constructor)) static void start(void) {
    /* A launcher keeps Graft's variables in its environment, and hands them on to the game. */
    if (process_is_privileged() || process_is_launcher())
        return;
    images_init();
    patch_init();
    on_exit(report_exit, NULL);
    forks_init();
    bool connected = service_start(getenv(WIRE_BRIDGE_VARIABLE));
    restore_environment();
    threads_init();
    crash_handlers_init();
    if (connected)
        images_await(images_report(false));
}

__attribute__((destructor)) static void stop(void) {
    service_unlink_socket();
}

/* gcc's AddressSanitizer refuses to start unless it is the first library. That check can be turned off, because the
 * runtime's wrappers of malloc() and the rest call on to the sanitizer's. */
RUNTIME_EXPORT const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
