/* A reload may be applied at three kinds of place: in graft_poll(), in a hook on a function that marks the game's frame
 * boundary, and at the return of a call that was in the way. For the last, the call's return address is replaced by
 * that of a trap.
 *
 * entries_x86_64.S has the fast paths, which only test safe_point_work. If there is work, they save the registers and
 * call safe_point_enter(). One thread at a time does the work. */
#include "core/safe_point.h"

#include "core/assets.h"
#include "core/callbacks.h"
#include "core/images.h"
#include "core/pause.h"
#include "core/snippet.h"
#include "core/threads.h"
#include "system/machine.h"
#include "system/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

enum work {
    WORK_PAUSE = 1,
    WORK_AFTER_CRASH = 2,
    WORK_IMAGES = 4,
    WORK_REMOVE_TRAP = 8,
    WORK_SNIPPET = 16,
    WORK_ASSETS = 32,
    WORK_ANNOUNCE = 64 /* the next graft_poll() tells of a reload that went in at a return */
};

/* Shared with entries_x86_64.S. */
_Atomic uint32_t safe_point_work;
uint64_t safe_point_latest; /* the return address of the latest call of a safe point */
uint64_t safe_point_hook_targets[WIRE_HOOK_COUNT];
uint64_t safe_point_trapped_return; /* the return address that the trap has replaced */
extern const char safe_point_hooks[], safe_point_return_trap[], step_landing[];
int safe_point_enter(uint64_t registers[WIRE_REGISTER_COUNT], enum wire_stop place);

/* The bridge places the thread-locals that edits add in this space. It is in .tdata, so that it has an initial image,
 * which new threads copy. */
static _Thread_local _Alignas(WIRE_TLS_ALIGNMENT) char tls_room[WIRE_TLS_ROOM] __attribute__((section(".tdata")));

/* The serial of the pause that is wanted at a safe point, at the return trap, and at a code trap; 0 for none. */
static _Atomic uint32_t requested_serial, trap_serial, code_trap_serial;
static _Atomic int unannounced_reload;
static atomic_bool occupied;
/* The stack slot that holds the trap's address. There is one trap for all threads, and any thread that comes to a safe
 * point may remove it. */
static _Atomic uint64_t *_Atomic trapped_slot;

void safe_point_describe(struct wire_hello *hello) {
    hello->safe_point = (uintptr_t)&safe_point_latest;
    hello->hooks = (uintptr_t)safe_point_hooks;
    hello->landing = (uintptr_t)step_landing;
    hello->hook_targets = (uintptr_t)safe_point_hook_targets;
    hello->tls_room = tls_room - (char *)__builtin_thread_pointer();
}

bool safe_point_is_occupied(void) {
    return occupied;
}

void safe_point_note_crash(void) {
    safe_point_work |= WORK_AFTER_CRASH;
}

void safe_point_note_snippet(void) {
    safe_point_work |= WORK_SNIPPET;
}

void safe_point_note_assets(void) {
    safe_point_work |= WORK_ASSETS;
}

void safe_point_note_images(void) {
    safe_point_work |= WORK_IMAGES;
}

void safe_point_withdraw(uint32_t serial) {
    if (requested_serial <= serial)
        requested_serial = 0;
    if (code_trap_serial <= serial)
        code_trap_serial = 0;
    if (trap_serial <= serial && atomic_exchange(&trap_serial, 0))
        safe_point_work |= WORK_REMOVE_TRAP;
}

void safe_point_request(uint32_t serial, bool now) {
    code_trap_serial = 0;
    /* A trap that is still set serves this request too, if it comes first. */
    uint32_t earlier = trap_serial;
    if (earlier)
        atomic_compare_exchange_strong(&trap_serial, &earlier, serial);
    if (now && !atomic_exchange(&occupied, true)) {
        pause_run(serial, WIRE_STOP_ANYWHERE, NULL, &(struct next_pause){0});
        occupied = false;
        return;
    }
    requested_serial = serial;
    safe_point_work |= WORK_PAUSE;
}

bool safe_point_is_wanted(void) {
    return requested_serial != 0;
}

void safe_point_call_at_code_trap(void) {
    uint32_t serial = atomic_exchange(&code_trap_serial, 0), none = 0;
    atomic_compare_exchange_strong(&requested_serial, &none, serial);
    safe_point_call();
}

bool safe_point_run_alone(void (*function)(void)) {
    if (atomic_exchange(&occupied, true))
        return false;
    int32_t stuck;
    pause_stop_others(&stuck);
    if (!stuck)
        function();
    threads_resume();
    occupied = false;
    return !stuck;
}

static void set_trap(_Atomic uint64_t *slot, uint32_t serial) {
    trapped_slot = slot;
    safe_point_trapped_return = *slot;
    *slot = (uintptr_t)safe_point_return_trap;
    trap_serial = serial;
}

/* The frame may have been left by a longjmp or an exception, and its slot used for something else or freed. */
static void remove_trap(void) {
    _Atomic uint64_t *slot = atomic_exchange(&trapped_slot, NULL);
    uint64_t trap = (uintptr_t)safe_point_return_trap;
    if (slot && memory_can_read((uintptr_t)slot, sizeof *slot))
        atomic_compare_exchange_strong(slot, &trap, safe_point_trapped_return);
}

static bool pause_here(uint32_t serial, uint64_t registers[WIRE_REGISTER_COUNT], enum wire_stop place) {
    struct wire_thread self = {.id = gettid(), .thread_pointer = (uintptr_t)__builtin_thread_pointer()};
    for (int i = 0; i < WIRE_REGISTER_COUNT; i++) {
        self.registers[i] = registers[i];
        self.saved_at[i] = i == WIRE_SP || i == WIRE_PC ? 0 : (uintptr_t)&registers[i];
    }
    struct next_pause next;
    bool applied = pause_run(serial, place, &self, &next);
    if (next.return_slot)
        set_trap((_Atomic uint64_t *)next.return_slot, serial + 1);
    if (next.at_code_trap)
        code_trap_serial = serial + 1;
    if (applied)
        assets_run(serial);
    return applied;
}

static bool do_work(uint64_t registers[WIRE_REGISTER_COUNT], enum wire_stop place) {
    if (place == WIRE_STOP_RETURN) {
        uint32_t serial = atomic_exchange(&trap_serial, 0), same = serial;
        atomic_compare_exchange_strong(&requested_serial, &same, 0);
        snippet_run();
        return serial && pause_here(serial, registers, place);
    }
    uint32_t work = atomic_fetch_and(&safe_point_work, WORK_IMAGES);
    uint32_t serial = atomic_exchange(&requested_serial, 0);
    if (serial)
        trap_serial = 0;
    if (!trap_serial) {
        remove_trap();
        registers[WIRE_PC] = *return_slot_below(registers[WIRE_SP]); /* it may have been the trap's address */
    }
    if (work & WORK_AFTER_CRASH)
        callbacks_run(CALLBACK_AFTER_CRASH);
    assets_run(0);
    snippet_run(); /* before the pause, since the snippet is bound to the code that runs now */
    return serial && pause_here(serial, registers, place);
}

int safe_point_enter(uint64_t registers[WIRE_REGISTER_COUNT], enum wire_stop place) {
    _Atomic uint64_t *own_slot = (_Atomic uint64_t *)return_slot_below(registers[WIRE_SP]);
    if (place == WIRE_STOP_RETURN && !atomic_compare_exchange_strong(&trapped_slot, &own_slot, NULL))
        return 0; /* another thread removed the trap just as this one returned into it */
    int saved_errno = errno;
    if (atomic_fetch_and(&safe_point_work, ~(uint32_t)WORK_IMAGES) & WORK_IMAGES)
        images_await(images_report(false));
    if (!atomic_exchange(&occupied, true)) {
        unannounced_reload |= do_work(registers, place);
        occupied = false;
    }
    errno = saved_errno;
    if (place == WIRE_STOP_POLL)
        return atomic_exchange(&unannounced_reload, 0);
    if (unannounced_reload && place != WIRE_STOP_HOOK)
        safe_point_work |= WORK_ANNOUNCE;
    return 0;
}
