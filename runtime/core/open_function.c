/* graft_open_function(): asks the bridge to show a function's source. Only the bridge knows where that is. */
#include "core/channel.h"
#include "wire/wire.h"

#include <graft.h>

bool graft_open_function(void (*fn)(void)) {
    uint64_t address = (uintptr_t)fn;
    return fn && channel_send(WIRE_OPEN_SOURCE, &(struct iovec){&address, sizeof address}, 1);
}
