/* Writes to code and constants through /proc/self/mem, as a debugger does, so that no page is ever both writable and
 * executable, and a bad address is an error rather than a crash.
 *
 * From Linux 6.12 on, proc_mem.force_override can make such a write obey the page's protection. Only then is the page
 * made writable for the moment of the write. It stays executable, since other threads may be running in it. */
#include "system/patch.h"

#include "system/machine.h"
#include "system/process.h"
#include "wire/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The mapping that was looked up last, which saves reading /proc/self/maps for each write. */
struct protection {
    uint64_t start, end;
    int bits; /* PROT_ */
};

static int memory = -1;

bool patch_init(void) {
    memory = descriptor_set_aside(open("/proc/self/mem", O_RDWR | O_CLOEXEC));
    return memory >= 0;
}

int patch_descriptor(void) {
    return memory;
}

void patch_close(void) {
    if (memory >= 0)
        close(memory);
    memory = -1;
}

/* A line of /proc/self/maps starts with "start-end rwxp". A shared mapping is given no protection bits, which rules it
 * out: a write would reach its file. */
static struct protection parse_protection(char *line) {
    struct protection found = {.start = strtoull(line, &line, 16)};
    found.end = strtoull(line + 1, &line, 16);
    if (strlen(line) > 4 && line[4] == 'p')
        found.bits =
            (line[1] == 'r' ? PROT_READ : 0) | (line[2] == 'w' ? PROT_WRITE : 0) | (line[3] == 'x' ? PROT_EXEC : 0);
    return found;
}

static bool covers(const struct protection *protection, uint64_t address) {
    return address >= protection->start && address < protection->end;
}

/* Uses no stdio, whose locks a paused thread may hold. */
static bool find_protection(uint64_t address, struct protection *found) {
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char chunk[1024], line[48] = "";
    size_t length = 0;
    for (ssize_t size; !covers(found, address) && (size = TEMP_FAILURE_RETRY(read(maps, chunk, sizeof chunk))) > 0;) {
        for (ssize_t i = 0; i < size && !covers(found, address); i++) {
            if (chunk[i] == '\n') {
                line[length] = '\0';
                *found = parse_protection(line);
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = chunk[i];
            }
        }
    }
    if (maps >= 0)
        close(maps);
    return covers(found, address);
}

static int write_memory(uint64_t address, const char *bytes, size_t size) {
    errno = EIO;
    return pwrite(memory, bytes, size, (off_t)address) == (ssize_t)size ? 0 : errno;
}

/* Makes a page writable for one write, which must lie inside that page. A page that can't even be read, such as a guard
 * page, is refused. */
static int write_unprotected(uint64_t address, const char *bytes, size_t size, struct protection *last) {
    if ((!covers(last, address) && !find_protection(address, last)) || !(last->bits & PROT_READ))
        return EFAULT;
    void *page = (void *)(address - address % MACHINE_PAGE_SIZE);
    if (mprotect(page, MACHINE_PAGE_SIZE, last->bits | PROT_WRITE) != 0)
        return errno;
    int error = write_memory(address, bytes, size);
    mprotect(page, MACHINE_PAGE_SIZE, last->bits);
    return error;
}

static int write_anywhere(uint64_t address, const char *bytes, size_t size, struct protection *last) {
    if (write_memory(address, bytes, size) == 0)
        return 0;
    int error = 0;
    for (size_t done = 0, part; done < size && !error; done += part) {
        part = MACHINE_PAGE_SIZE - (address + done) % MACHINE_PAGE_SIZE;
        part = part < size - done ? part : size - done;
        error = write_unprotected(address + done, bytes + done, part, last);
    }
    return error;
}

static int apply_write(struct wire_write write, const char *bytes, struct protection *last) {
    char merged;
    errno = EIO;
    if (write.keep && write.size == 1) {
        if (pread(memory, &merged, 1, (off_t)write.address) != 1)
            return errno;
        merged = (char)((merged & write.keep) | (bytes[0] & ~write.keep));
        bytes = &merged;
    }
    return write_anywhere(write.address, bytes, write.size, last);
}

/* Writes one byte of each page back unchanged. That makes the kernel copy the page, after which the real write can't
 * fail. */
static int check_write(struct wire_write write, uint64_t *last_page, struct protection *last) {
    for (uint64_t at = write.address; at < write.address + write.size; at = (at | (MACHINE_PAGE_SIZE - 1)) + 1) {
        if (at / MACHINE_PAGE_SIZE == *last_page)
            continue;
        char byte;
        int error = pread(memory, &byte, 1, (off_t)at) == 1
                        ? apply_write((struct wire_write){.address = at, .size = 1}, &byte, last)
                        : EFAULT;
        if (error)
            return error;
        *last_page = at / MACHINE_PAGE_SIZE;
    }
    return 0;
}

static int each_write(const char *writes, size_t size, bool applies) {
    int saved_errno = errno, error = 0;
    uint64_t last_page = UINT64_MAX;
    struct protection last = {0};
    for (size_t at = 0; at < size && !error;) {
        struct wire_write write;
        if (size - at < sizeof write)
            return EINVAL;
        memcpy(&write, writes + at, sizeof write);
        at += sizeof write;
        if (write.size > size - at)
            return EINVAL;
        error = applies ? apply_write(write, writes + at, &last) : check_write(write, &last_page, &last);
        at += wire_padded(write.size);
    }
    errno = saved_errno;
    return error;
}

int patch_check(const void *writes, size_t size) {
    return each_write(writes, size, false);
}

int patch_apply(const void *writes, size_t size) {
    int error = patch_check(writes, size);
    return error ? error : each_write(writes, size, true);
}
