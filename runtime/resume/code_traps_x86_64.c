/* Stops a thread at a statement of the old code, by a jump that is written over it for a moment. A fault or an int3
 * would stop the debugger too. The jump reaches only 2 GiB, so it leads to a stub on a page nearby, which goes on to
 * code_trap_entry. Traps come and go only while the other threads are paused. */
#include "resume/internal.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    PAGE_LIMIT = 16,
    STUB_SIZE = PAGE / WIRE_CODE_TRAP_LIMIT,
    SEARCH_STEP = 1 << 20,
    REACH = 1 << 30,
    HOLD_MS = 150 /* for which a thread waits at a trap for the others */
};

static uint64_t pages[PAGE_LIMIT];
static struct wire_code_trap traps[WIRE_CODE_TRAP_LIMIT];
static _Atomic uint32_t trap_count, removals;
static _Atomic int pausing_thread;

static bool is_near(uint64_t page, uint64_t address) {
    return page - address + REACH < 2 * (uint64_t)REACH;
}

/* Below the code, where the heap doesn't grow. An executable at a fixed address has little room there. */
static uint64_t map_near(uint64_t address) {
    for (uint64_t at = address / SEARCH_STEP * SEARCH_STEP; at >= SEARCH_STEP && is_near(at - PAGE, address);
         at -= SEARCH_STEP) {
        void *page = mmap((void *)(at - PAGE), PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (page != MAP_FAILED && is_near((uint64_t)page, address))
            return (uint64_t)page;
        if (page != MAP_FAILED)
            munmap(page, PAGE);
    }
    return 0;
}

static uint64_t find_page(uint64_t address) {
    for (size_t i = 0; i < PAGE_LIMIT; i++) {
        pages[i] = pages[i] ? pages[i] : map_near(address);
        if (pages[i] && is_near(pages[i], address))
            return pages[i];
    }
    return 0;
}

bool code_traps_hold(uint64_t pc) {
    for (size_t i = 0; i < PAGE_LIMIT && pages[i]; i++)
        if (pc - pages[i] < PAGE)
            return true;
    return false;
}

static bool write_code(uint64_t address, const void *bytes, uint32_t size) {
    struct {
        struct wire_write head;
        char bytes[STUB_SIZE];
    } write = {{.address = address, .size = size}, {0}};
    memcpy(write.bytes, bytes, size);
    return patch_apply(&write, sizeof write.head + wire_padded(size)) == 0;
}

static bool set_trap(uint64_t address, size_t index) {
    uint64_t page = find_page(address), stub = page + index * STUB_SIZE;
    uint64_t words[] = {address + 1, (uint64_t)code_trap_entry};
    unsigned char code[17 + sizeof words] = {
        0x48, 0x8d, 0x64, 0x24, 0x80,    /* lea -128(%rsp), %rsp */
        0xff, 0x35, 6,    0,    0,    0, /* push words[0] */
        0xff, 0x25, 8,    0,    0,    0, /* jmp *words[1] */
    };
    memcpy(code + sizeof code - sizeof words, words, sizeof words);
    unsigned char jump[WIRE_CODE_TRAP_SIZE] = {0xe9};
    int32_t distance = (int32_t)(stub - address - sizeof jump);
    memcpy(jump + 1, &distance, sizeof distance);
    return page && write_code(stub, code, sizeof code) && write_code(address, jump, sizeof jump);
}

bool code_traps_set(const struct wire_code_trap *wanted, size_t count) {
    bool pauses = false;
    for (size_t i = 0; i < count && trap_count < WIRE_CODE_TRAP_LIMIT; i++) {
        if (set_trap(wanted[i].address, trap_count)) {
            traps[trap_count++] = wanted[i];
            pauses |= wanted[i].pauses;
        }
    }
    pausing_thread = pauses ? gettid() : 0;
    return pauses;
}

void code_traps_remove(void) {
    if (!trap_count)
        return;
    for (; trap_count; trap_count--)
        write_code(traps[trap_count - 1].address, traps[trap_count - 1].bytes, WIRE_CODE_TRAP_SIZE);
    removals++;
    wake_all(&removals);
}

bool code_traps_are_set(void) {
    return trap_count != 0;
}

static bool pauses_at(uint64_t address) {
    for (size_t i = 0; i < trap_count && pausing_thread == gettid(); i++)
        if (traps[i].address == address && traps[i].pauses)
            return true;
    return false;
}

/* For entries_x86_64.S. If no pause comes, the thread takes the traps out itself: nobody wants them any more. */
void code_trap_reached(uint64_t *registers) {
    const volatile uint64_t *slot = (const uint64_t *)registers[WIRE_SP] - 1;
    uint32_t before = removals;
    if (pauses_at(registers[WIRE_PC] - 1))
        safe_point_visit_trap();
    else if (trap_count && !return_trap_at(*slot))
        wait_while(&removals, before, HOLD_MS);
    if (removals == before && trap_count && !safe_point_run_alone(code_traps_remove))
        wait_while(&removals, before, 1);
    /* A pause that has given the call an activation has replaced the way back. */
    is_in_transit = true; /* until the entry returns */
    struct wire_return_trap *trap = return_trap_at(*slot);
    if (trap)
        return_trap_spring(trap, registers);
}
