/* Passes the game's wish to see a function's source on to the bridge, which knows where that is. */
#include "core/core.h"

#include <graft.h>

bool graft_open_function(void (*fn)(void)) {
    uint64_t address = (uintptr_t)fn;
    return fn && channel_send(WIRE_OPEN_SOURCE, &(struct iovec){&address, sizeof address}, 1);
}
