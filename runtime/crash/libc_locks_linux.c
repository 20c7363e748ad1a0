/* A crash in printf("%s", bad) happens with the stream locked. Unless the lock is released, the next thread that prints
 * waits forever. libc has no interface for that, so this file relies on glibc's internals. */
#include "crash/libc_locks.h"

#include "system/memory.h"

#include <link.h>
#include <pthread.h>
#include <stdio.h>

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

/* glibc keeps a list of the cleanups to run if a thread is cancelled inside its frames. longjmp() runs them too.
 * Pushing and popping an entry reveals the head of the list. */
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

/* Reads the list of streams without its lock: a thread that flushes all streams holds that lock while it waits for our
 * stream. */
static void unlock_streams(void) {
    for (FILE *stream = _IO_list_all; stream && memory_can_read((uint64_t)stream, sizeof(FILE));
         stream = stream->_chain) {
        const struct stream_lock *lock = stream->_lock;
        if (lock && memory_can_read((uint64_t)lock, sizeof *lock) && pthread_equal(lock->owner, pthread_self()))
            funlockfile(stream);
    }
}

void libc_locks_release(uint64_t pc, uint64_t from, uint64_t to) {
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

void libc_locks_init(void) {
    dl_iterate_phdr(find_code, (void *)_pthread_cleanup_push);
}
