/* The allocation callback that libuv needs to read from a stream. */
#pragma once

#include "base/memory.h"

#include <uv.h>

/* For uv_read_start(). The read's callback frees `chunk->base`. */
static inline void chunk_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *chunk) {
    (void)handle;
    *chunk = uv_buf_init(memory_resize(NULL, suggested, 1), (unsigned)suggested);
}
