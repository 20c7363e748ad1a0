/* Implements memory.h with Linux's system calls and /proc. */
#include "system/memory.h"

#include "system/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum {
    HUGE_PAGE_SIZE = 1 << 21,
    PAGES_AT_ONCE = 4096
};

static void *map_with_advice(size_t size, int flags, int advice) {
    int saved_errno = errno;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (memory != MAP_FAILED && advice != MADV_NORMAL)
        madvise(memory, size, advice);
    errno = saved_errno;
    return memory == MAP_FAILED ? NULL : memory;
}

void *memory_reserve(size_t size) {
    return map_with_advice(size, MAP_NORESERVE, MADV_NORMAL);
}

void *memory_reserve_sparse(size_t size) {
    return map_with_advice(size, MAP_NORESERVE, MADV_NOHUGEPAGE);
}

/* The kernel merges only mappings with equal flags, and games hardly use this one. */
void *memory_map_apart(size_t size) {
    return map_with_advice(size, 0, MADV_DONTDUMP);
}

void *memory_grow(void *memory, size_t size, size_t new_size) {
    void *grown = mremap(memory, size, new_size, MREMAP_MAYMOVE);
    if (grown == MAP_FAILED)
        return NULL;
    if (new_size > HUGE_PAGE_SIZE)
        madvise(grown, new_size, MADV_HUGEPAGE);
    return grown;
}

/* rt_sigprocmask() copies the eight bytes of its signal set before it checks the operation, which is invalid here. So
 * the call changes nothing, and fails with EFAULT only if the bytes are unreadable. */
static bool can_read_word(uint64_t address) {
    int saved_errno = errno;
    bool readable = syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) < 0 && errno != EFAULT;
    errno = saved_errno;
    return readable;
}

bool memory_can_read(uint64_t address, size_t size) {
    return can_read_word(address) && can_read_word(address + size - sizeof(uint64_t));
}

/* Sets in_use[i] for each page that is in memory or in swap space: bits 63 and 62 of its entry in /proc/self/pagemap.
 * Where that file can't be read, every page counts as used. */
static void ask_page_map(int page_map, uint64_t start, uint64_t pages, unsigned char *in_use) {
    static uint64_t entries[PAGES_AT_ONCE]; /* too much for a coroutine's stack */
    size_t size = pages * sizeof *entries;
    bool is_known =
        pread(page_map, entries, size, (off_t)(start / MACHINE_PAGE_SIZE * sizeof *entries)) == (ssize_t)size;
    for (uint64_t i = 0; i < pages; i++) {
        in_use[i] = !is_known || entries[i] >> 62 != 0;
        entries[i] = 0; /* a migration searches the runtime's variables for pointers */
    }
}

/* mincore() is the quickest way to ask, but it takes a page that has been swapped out for one that was never used. So a
 * system with swap space gets the slower page map. */
void memory_each_used_page(uint64_t start, uint64_t end, void (*visit)(void *user, uint64_t page), void *user) {
    struct sysinfo system;
    bool may_swap = sysinfo(&system) != 0 || system.totalswap;
    int page_map = may_swap ? open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC) : -1;
    unsigned char in_use[PAGES_AT_ONCE];
    for (; start < end; start += sizeof in_use * MACHINE_PAGE_SIZE) {
        uint64_t pages =
            (end - start) / MACHINE_PAGE_SIZE < sizeof in_use ? (end - start) / MACHINE_PAGE_SIZE : sizeof in_use;
        if (may_swap)
            ask_page_map(page_map, start, pages, in_use);
        else if (mincore((void *)start, pages * MACHINE_PAGE_SIZE, in_use) != 0)
            break;
        for (uint64_t i = 0; i < pages; i++)
            if (in_use[i] & 1)
                visit(user, start + i * MACHINE_PAGE_SIZE);
    }
    if (page_map >= 0)
        close(page_map);
}
