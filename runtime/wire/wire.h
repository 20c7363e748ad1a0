/* The messages between the runtime and the bridge: a header, then `size` bytes. Both ends are one release on one
 * machine, so structs travel as they are.
 *
 *     runtime                          bridge
 *     HELLO, IMAGES          ->
 *                            <-        PROCEED
 *                            <-        LOAD          a generation
 *     LOADED                 ->
 *                            <-        PAUSE
 *     PAUSED                 ->                      at the safe point, with all other threads stopped
 *                            <-        PREPARE       only if the game has callbacks; PAUSED comes again
 *                            <-        COMMIT or RESUME
 *     COMMITTED              ->
 */
#pragma once

#include <stdint.h>

enum {
    WIRE_VERSION = 1,
    WIRE_SIZE_LIMIT = 1 << 30
};

enum wire_kind {
    WIRE_HELLO = 1,
    WIRE_IMAGES,
    WIRE_PROCEED,
    WIRE_LOAD,
    WIRE_LOADED,
    WIRE_PAUSE,
    WIRE_PAUSED,
    WIRE_PREPARE,
    WIRE_COMMIT,
    WIRE_COMMITTED,
    WIRE_RESUME,

    /* Defined in wire/crash.h. */
    WIRE_CRASH_FIRST = 64,
    WIRE_CRASH_LAST = 95,
};

struct wire_header {
    uint32_t kind;
    uint32_t size;
};

/* DWARF's numbering for x86-64. */
enum wire_register {
    WIRE_RAX,
    WIRE_RDX,
    WIRE_RCX,
    WIRE_RBX,
    WIRE_RSI,
    WIRE_RDI,
    WIRE_RBP,
    WIRE_RSP,
    WIRE_R8,
    WIRE_R9,
    WIRE_R10,
    WIRE_R11,
    WIRE_R12,
    WIRE_R13,
    WIRE_R14,
    WIRE_R15,
    WIRE_RIP,
    WIRE_REGISTER_COUNT
};

struct wire_thread {
    int32_t id;              /* the kernel's */
    uint32_t interrupted;    /* stopped by a signal; otherwise RIP is a return address */
    uint64_t thread_pointer; /* %fs:0 */
    uint64_t registers[WIRE_REGISTER_COUNT];
    uint64_t saved_at[WIRE_REGISTER_COUNT]; /* where each is restored from when the thread goes on; 0 if nowhere */
};

/* Comes with a descriptor of the game's /proc/self/mem, so that the bridge needs no right to trace it. */
struct wire_hello {
    uint32_t version;
    int32_t pid;
    uint32_t generations;  /* loaded so far, by an earlier bridge */
    uint32_t reserved;     /* zero */
    uint64_t runtime_code; /* an address in libgraft.so */
    uint64_t crash_state;  /* crash_state(): where the bridge finds what wire/crash.h describes */
    uint64_t safe_point;   /* the address of a uint64_t: the return address of the latest call of the safe point */
};

/* In a commit. `size` bytes follow, padded to a multiple of 8. */
struct wire_write {
    uint64_t address;
    uint64_t size;
};
