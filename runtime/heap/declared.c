/* Remembers what GRAFT_BLOCK() declares. A whole block from malloc() needs only a mark in its shadow entry, which
 * free() clears. Parts of larger blocks go in a hash table by address, whose memory is mapped rather than allocated, so
 * that a migration doesn't take it for the game's. */
#include "heap/declared.h"

#include "heap/allocator.h"
#include "heap/sanitizer.h"
#include "heap/shadow.h"
#include "system/memory.h"

#include <graft.h>

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

static struct {
    pthread_mutex_t lock;
    struct declaration *slots;
    size_t count, capacity;
    uint64_t serial;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock(void) {
    allocator_set_busy(true);
    pthread_mutex_lock(&table.lock);
}

static void unlock(void) {
    pthread_mutex_unlock(&table.lock);
    allocator_set_busy(false);
}

static __attribute__((constructor)) void survive_fork(void) {
    pthread_atfork(lock, unlock, unlock);
}

static struct declaration *probe(uint64_t address) {
    size_t i = address * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    for (;; i++) {
        struct declaration *slot = &table.slots[i & (table.capacity - 1)];
        if (!slot->address || slot->address == address)
            return slot;
    }
}

static bool make_room(void) {
    if (2 * (table.count + 1) <= table.capacity)
        return true;
    size_t old_capacity = table.capacity, capacity = old_capacity ? 2 * old_capacity : 256;
    struct declaration *old = table.slots;
    void *slots = memory_map_apart(capacity * sizeof *old);
    if (!slots)
        return false;
    table.slots = slots;
    table.capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].address)
            *probe(old[i].address) = old[i];
    if (old)
        munmap(old, old_capacity * sizeof *old);
    return true;
}

/* Removes a declaration from the table and returns it. The result is zeroed if there was none. */
static struct declaration take(uint64_t address) {
    struct declaration *slot = table.count ? probe(address) : NULL;
    if (!slot || !slot->address)
        return (struct declaration){0};
    struct declaration taken = *slot;
    slot->address = 0;
    table.count--;
    /* Entries after the gap may have been pushed past it. */
    size_t mask = table.capacity - 1;
    for (size_t i = (size_t)(slot - table.slots + 1) & mask; table.slots[i].address; i = (i + 1) & mask) {
        struct declaration entry = table.slots[i];
        table.slots[i].address = 0;
        *probe(entry.address) = entry;
    }
    return taken;
}

static void put(struct declaration declaration) {
    *probe(declaration.address) = declaration;
    table.count++;
}

/* Frees the storage that a migration gave the block. The lock is held, so the busy flag that free() clears is set
 * again. */
static void release(struct declaration declaration) {
    if (declaration.address != declaration.original) {
        sanitizer_free((void *)declaration.address);
        allocator_set_busy(true);
    }
}

void *graft_declare_block(void *block, size_t count, size_t size, const void *type) {
    uint64_t address = (uint64_t)block;
    if (!block || !count)
        return block;
    lock();
    struct declaration earlier = take(address);
    struct block whole;
    if (earlier.original == earlier.address && shadow_find(address, &whole) && whole.size == count * size)
        shadow_record(address, whole.size, (uint64_t)type | ORIGIN_DECLARED | (whole.origin & ORIGIN_ALIGNED));
    else if (make_room())
        put((struct declaration){address, earlier.original ? earlier.original : address, count, size, (uint64_t)type,
                                 ++table.serial});
    unlock();
    return block;
}

void *graft_forget_block(void *block) {
    lock();
    struct declaration declaration = take((uint64_t)block);
    release(declaration);
    unlock();
    return declaration.address ? (void *)declaration.original : block;
}

void graft_forget_blocks(const void *start, size_t size) {
    lock();
    for (size_t i = 0; table.count && i < table.capacity; i++)
        while (table.slots[i].address && table.slots[i].original - (uint64_t)start < size)
            release(take(table.slots[i].address));
    unlock();
}

const struct declaration *declared_slots(size_t *count) {
    *count = table.capacity;
    return table.slots;
}

void declared_move(uint64_t address, uint64_t to, uint64_t size) {
    struct declaration declaration = take(address);
    declaration.address = to;
    declaration.size = size;
    put(declaration);
}

void declared_drop(uint64_t address) {
    take(address);
}
