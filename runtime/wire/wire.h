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

#include "wire/registers_x86_64.h"

#include <stdint.h>

enum {
    WIRE_VERSION = 1,
    WIRE_SIZE_LIMIT = 1 << 30,
    WIRE_HOOK_COUNT = 16,
    WIRE_HOOK_SIZE = 16,
    WIRE_TLS_ROOM = 4096,
    WIRE_TLS_ALIGNMENT = 64,
    WIRE_THREAD_LIMIT = 1024,
    WIRE_COROUTINE_LIMIT = 4096,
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
    WIRE_EXITING,        /* an int32_t: the status that the game has called exit() with */
    WIRE_UNLOAD,         /* the generation that was loaded last, which will not be used */
    WIRE_DROP_CALLBACKS, /* the addresses (uint64_t) of an unloaded plugin's functions in generations */
    WIRE_OPEN_SOURCE,    /* the address (uint64_t) of a function whose source the game wants shown */
    WIRE_SET_VISIBILITY,
    WIRE_WRITE,           /* a struct wire_write that the kernel has not let the bridge make itself */
    WIRE_RESERVE_STORAGE, /* the storage that wire/resume.h describes */

    /* Defined in wire/crash.h. */
    WIRE_CRASH_FIRST = 64,
    WIRE_CRASH_LAST = 95,

    /* Defined in wire/snippet.h. */
    WIRE_SNIPPET_FIRST = 96,
    WIRE_SNIPPET_LAST = 111,

    /* Defined in wire/asset.h. */
    WIRE_ASSET_FIRST = 112,
    WIRE_ASSET_LAST = 127,
};

struct wire_header {
    uint32_t kind;
    uint32_t size;
};

/* A suspended coroutine is described as a thread whose id and thread pointer are 0. */
struct wire_thread {
    int32_t id;              /* the kernel's */
    uint32_t interrupted;    /* stopped by a signal; otherwise the PC is a return address */
    uint64_t thread_pointer; /* the base of its thread-local storage */
    uint64_t registers[WIRE_REGISTER_COUNT];
    uint64_t saved_at[WIRE_REGISTER_COUNT]; /* where each is restored from when the thread goes on; 0 if nowhere */
};

/* The environment variables that a bridge starts a game with. The runtime removes them, so that the game's children are
 * left alone. */
#define WIRE_BRIDGE_VARIABLE "GRAFT_BRIDGE"   /* the socket to connect to */
#define WIRE_PRELOAD_VARIABLE "GRAFT_PRELOAD" /* what LD_PRELOAD would have been */

/* Comes with a descriptor of the game's /proc/self/mem, so that the bridge needs no right to trace it. */
struct wire_hello {
    uint32_t version;
    int32_t pid;
    uint32_t commits;         /* how many commits earlier bridges have changed the game with */
    uint32_t earlier_bridges; /* how many bridges have been connected before */
    uint64_t runtime_code;    /* an address in libgraft.so */
    uint64_t crash_state;     /* the address of a struct wire_crash_state */
    uint64_t resume_state;    /* the address of a struct wire_resume_state */
    uint64_t safe_point;      /* the address of a uint64_t: the return address of the latest call of the safe point */
    uint64_t hooks;           /* hook N, at hooks + N * WIRE_HOOK_SIZE, is a safe point that then jumps to ... */
    uint64_t hook_targets;    /* ... the address in this array */
    int64_t tls_room;         /* WIRE_TLS_ROOM spare thread-local bytes: their offset from the thread pointer */
    uint64_t landing;         /* a function that only returns, and that nothing calls: a place for a breakpoint */
};

/* SET_VISIBILITY hides generations from debuggers, or shows them again. The entries follow, then the path of an empty
 * library. */
struct wire_set_visibility {
    uint64_t count; /* of struct wire_visibility */
};

struct wire_visibility {
    uint64_t bias;
    uint64_t hidden;
};

/* IMAGES lists all loaded images. The thread that has loaded one waits for a PROCEED with this serial. */
struct wire_images {
    uint32_t serial;
    uint32_t count; /* of struct wire_image */
};

/* Its path follows, with a NUL and padded to a multiple of 8. The executable comes first, with an empty path. */
struct wire_image {
    uint64_t bias;
    int64_t tls_offset; /* 0 if it has no thread-locals at a fixed place */
    uint32_t initial;   /* loaded before main(), so that every image sees its symbols */
    uint32_t path_size; /* with the padding */
};

/* LOAD is a path with its NUL. In LOADED, the loader's message follows if it failed. */
struct wire_loaded {
    uint64_t bias;
    uint32_t loaded;
    uint32_t reserved;
};

/* The body of PROCEED, PAUSE, PREPARE and RESUME. Code traps may follow a RESUME: see wire/resume.h. */
struct wire_request {
    uint32_t serial;      /* of the IMAGES, or of the pause */
    uint32_t now;         /* PAUSE: wherever the threads are, rather than at a safe point */
    uint64_t return_slot; /* RESUME: unless 0, pause again, with the next serial, on the return through this slot */
};

/* The kind of place at which the game has paused. */
enum wire_stop {
    WIRE_STOP_POLL,
    WIRE_STOP_HOOK,
    WIRE_STOP_RETURN,
    WIRE_STOP_ANYWHERE,
    WIRE_STOP_WAIT /* the thread is at a code trap, or waits for the fix of a crash */
};

/* The threads follow, starting with the one at the safe point unless the place is ANYWHERE. The coroutines come after
 * them. */
struct wire_paused {
    uint32_t serial;
    uint32_t place;
    uint32_t thread_count;
    int32_t stuck_thread; /* one that would not stop, or 0. If there is one, only RESUME may follow. */
    uint32_t unprepared;  /* there are callbacks that PREPARE would run */
    uint16_t coroutine_count;
    uint16_t coroutines_unseen; /* there may be more coroutines than are listed */
};

/* The migration, the writes and the calls follow, each padded to a multiple of 8. */
struct wire_commit {
    uint32_t serial;
    uint32_t migration_size, writes_size, calls_size;
};

enum wire_outcome {
    WIRE_APPLIED,
    WIRE_TOO_LATE, /* the game had stopped waiting */
    WIRE_NOT_MIGRATED,
    WIRE_NOT_WRITTEN,
};

/* The migration's report follows. */
struct wire_committed {
    uint32_t serial;
    uint32_t outcome;
    int32_t error; /* the errno of a write */
    uint32_t reserved;
    uint64_t paused_ns;
};

/* In a commit. `size` bytes follow, padded to a multiple of 8. */
struct wire_write {
    uint64_t address;
    uint32_t size;
    uint32_t keep; /* for a single byte: the bits that stay as they are */
};

static inline uint64_t wire_padded(uint64_t size) {
    return (size + 7) & ~(uint64_t)7;
}
