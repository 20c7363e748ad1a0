/* Stops a thread at a statement of the old code, by writing a jump over the statement for a moment. A fault or a
 * breakpoint instruction would stop the debugger too. A short jump has a limited reach, so it leads to a stub on a page
 * nearby, which leads on to code_trap_reached(). Traps are set and removed only while the other threads are paused. */
#include "resume/code_traps.h"

#include "core/safe_point.h"
#include "resume/activation.h"
#include "resume/entries.h"
#include "resume/return_traps.h"
#include "system/machine.h"
#include "system/patch.h"
#include "system/wait.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE_LIMIT = 16,
    SEARCH_STEP = 1 << 20,
    HOLD_MS = 150 /* how long a thread waits at a trap for the pause */
};

_Static_assert(WIRE_CODE_TRAP_LIMIT *CODE_TRAP_STUB_SIZE <= MACHINE_PAGE_SIZE, "a page has room for every stub");

static uint64_t pages[PAGE_LIMIT];
static struct wire_code_trap traps[WIRE_CODE_TRAP_LIMIT];
static _Atomic uint32_t trap_count, removals;
static _Atomic int pausing_thread;

static bool is_near(uint64_t page, uint64_t address) {
    return page - address + CODE_TRAP_REACH < 2 * (uint64_t)CODE_TRAP_REACH;
}

/* Searches below the code, where the heap doesn't grow. An executable at a fixed address has little room there. */
static uint64_t map_near(uint64_t address) {
    for (uint64_t at = address / SEARCH_STEP * SEARCH_STEP;
         at >= SEARCH_STEP && is_near(at - MACHINE_PAGE_SIZE, address); at -= SEARCH_STEP) {
        void *page = mmap((void *)(at - MACHINE_PAGE_SIZE), MACHINE_PAGE_SIZE, PROT_READ | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (page != MAP_FAILED && is_near((uint64_t)page, address))
            return (uint64_t)page;
        if (page != MAP_FAILED)
            munmap(page, MACHINE_PAGE_SIZE);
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

bool code_traps_contain(uint64_t pc) {
    for (size_t i = 0; i < PAGE_LIMIT && pages[i]; i++)
        if (pc - pages[i] < MACHINE_PAGE_SIZE)
            return true;
    return false;
}

static bool write_code(uint64_t address, const void *bytes, uint32_t size) {
    struct {
        struct wire_write head;
        char bytes[CODE_TRAP_STUB_SIZE];
    } write = {{.address = address, .size = size}, {0}};
    memcpy(write.bytes, bytes, size);
    return patch_apply(&write, sizeof write.head + wire_padded(size)) == 0;
}

static bool set_trap(uint64_t address, size_t index) {
    uint64_t page = find_page(address), stub = page + index * CODE_TRAP_STUB_SIZE;
    uint8_t jump[WIRE_CODE_TRAP_SIZE], code[CODE_TRAP_STUB_SIZE];
    uint32_t size = code_trap_encode(address, stub, jump, code);
    return page && write_code(stub, code, size) && write_code(address, jump, sizeof jump);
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

/* Called by entries_x86_64.S. If no pause comes, the bridge has lost interest, and the thread removes the traps
 * itself. */
void code_trap_reached(uint64_t *registers) {
    const volatile uint64_t *slot = return_slot_below(registers[WIRE_SP]);
    uint32_t before = removals;
    if (pauses_at(registers[WIRE_PC] - 1))
        safe_point_call_at_code_trap();
    else if (trap_count && !return_trap_at(*slot))
        wait_while(&removals, before, HOLD_MS);
    if (removals == before && trap_count && !safe_point_run_alone(code_traps_remove))
        wait_while(&removals, before, 1);
    /* If a pause has given this call an activation, the return address is now that of a return trap. */
    is_in_transit = true; /* until code_trap_entry returns */
    struct wire_return_trap *trap = return_trap_at(*slot);
    if (trap)
        return_trap_take(trap, registers);
}
