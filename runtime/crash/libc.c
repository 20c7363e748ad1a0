/* What recovery has to know about glibc. A crash in printf("%s", bad) happens with the stream locked: unless the lock
 * is given back, the next thread that prints waits forever. */
#include "crash/internal.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Part of glibc's ABI, but in none of its headers. */
extern FILE *_IO_list_all;
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *), void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

struct stream_lock {
    int word;
    int count;
    pthread_t owner;
};

static uint64_t code_start, code_end;

/* The kernel reads the eight bytes of a signal set before it looks at the operation, which is invalid here. */
static bool can_read_word(uint64_t address) {
    int saved_errno = errno;
    bool readable = syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) < 0 && errno != EFAULT;
    errno = saved_errno;
    return readable;
}

bool libc_can_read(uint64_t address, size_t size) {
    return can_read_word(address) && can_read_word(address + size - sizeof(uint64_t));
}

/* libc chains what must be undone if a thread is cancelled through its frames. longjmp() runs these too. */
static void run_cleanups(uint64_t from, uint64_t to) {
    struct _pthread_cleanup_buffer probe;
    _pthread_cleanup_push(&probe, NULL, NULL);
    _pthread_cleanup_pop(&probe, 0);
    for (struct _pthread_cleanup_buffer *next = probe.__prev; (uint64_t)next >= from && (uint64_t)next < to;) {
        struct _pthread_cleanup_buffer *buffer = next;
        next = buffer->__prev;
        _pthread_cleanup_pop(buffer, 1);
    }
}

/* The list's own lock is not taken: a thread that flushes all streams holds it while it waits for ours. */
static void unlock_streams(void) {
    for (FILE *stream = _IO_list_all; stream && libc_can_read((uint64_t)stream, sizeof(FILE));
         stream = stream->_chain) {
        const struct stream_lock *lock = stream->_lock;
        if (lock && libc_can_read((uint64_t)lock, sizeof *lock) && pthread_equal(lock->owner, pthread_self()))
            funlockfile(stream);
    }
}

void libc_release(uint64_t pc, uint64_t from, uint64_t to) {
    run_cleanups(from, to);
    if (pc >= code_start && pc < code_end)
        unlock_streams();
}

static int find_code(struct dl_phdr_info *image, size_t size, void *inside) {
    (void)size;
    for (int i = 0; i < image->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &image->dlpi_phdr[i];
        uint64_t start = image->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uint64_t)inside - start < segment->p_memsz) {
            code_start = start;
            code_end = start + segment->p_memsz;
            return 1;
        }
    }
    return 0;
}

void libc_init(void) {
    dl_iterate_phdr(find_code, (void *)_pthread_cleanup_push);
}
