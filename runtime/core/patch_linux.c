/* Writes to code and constants through /proc/self/mem, as a debugger does, so that no page is ever both writable and
 * executable, and a bad address is an error rather than a crash. */
#include "core/core.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int memory = -1;

bool patch_init(void) {
    memory = descriptor_set_aside(open("/proc/self/mem", O_RDWR | O_CLOEXEC));
    return memory >= 0;
}

int patch_descriptor(void) {
    return memory;
}

/* After a fork the descriptor is still the parent's memory. */
void patch_forget(void) {
    if (memory >= 0)
        close(memory);
    memory = -1;
}

static int put(struct wire_write write, const char *bytes) {
    char merged;
    errno = EIO;
    if (write.keep && write.size == 1) {
        if (pread(memory, &merged, 1, (off_t)write.address) != 1)
            return errno;
        merged = (char)((merged & write.keep) | (bytes[0] & ~write.keep));
        bytes = &merged;
    }
    return pwrite(memory, bytes, write.size, (off_t)write.address) == (ssize_t)write.size ? 0 : errno;
}

/* Writes one byte of each page back as it is. That takes the private copy, after which a write there can't fail. */
static int rehearse(struct wire_write write, uint64_t *last_page) {
    const uint64_t page_size = 4096;
    for (uint64_t at = write.address; at < write.address + write.size; at = (at | (page_size - 1)) + 1) {
        if (at / page_size == *last_page)
            continue;
        char byte;
        int error = pread(memory, &byte, 1, (off_t)at) == 1 ? put((struct wire_write){.address = at, .size = 1}, &byte)
                                                            : EFAULT;
        if (error)
            return error;
        *last_page = at / page_size;
    }
    return 0;
}

static int go_through(const char *writes, size_t size, bool for_real) {
    int saved_errno = errno, error = 0;
    uint64_t last_page = UINT64_MAX;
    for (size_t at = 0; at < size && !error;) {
        struct wire_write write;
        if (size - at < sizeof write)
            return EINVAL;
        memcpy(&write, writes + at, sizeof write);
        at += sizeof write;
        if (write.size > size - at)
            return EINVAL;
        error = for_real ? put(write, writes + at) : rehearse(write, &last_page);
        at += wire_padded(write.size);
    }
    errno = saved_errno;
    return error;
}

int patch_check(const void *writes, size_t size) {
    return go_through(writes, size, false);
}

int patch_apply(const void *writes, size_t size) {
    int error = patch_check(writes, size);
    return error ? error : go_through(writes, size, true);
}
