#include "base/handle.h"

#include <stdlib.h>
#include <uv.h>

static void on_closed(uv_handle_t *handle) {
    free(handle->data);
}

void handle_close_and_free(void *handle) {
    uv_close(handle, on_closed);
}
