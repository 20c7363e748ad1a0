/* What the files of the runtime's core share. */
#pragma once

#include "core/runtime.h"

#include <stdatomic.h>

/* A message lives in a mapping of its own, so that receiving one needs no lock that a paused thread may hold. */
struct message {
    struct wire_header header;
    char body[];
};

/* channel.c */
void channel_open(int socket);
void channel_close(void);
int channel_socket(void);
bool channel_send_hello(const struct wire_hello *hello, int memory);
/* Blocks. Null if the bridge has gone. */
struct message *channel_receive(void);
void message_destroy(struct message *message);
/* Moves a descriptor above the numbers that a game expects to be handed, or to be free. */
int descriptor_set_aside(int descriptor);

/* service.c */
bool service_start(const char *bridge);
void service_stop(void);
void service_forget(void);
/* The kernel's id of the service thread. */
int service_thread(void);
/* On the service thread: waits for one message, at most `ms`, and handles it. */
void service_turn(int ms);

/* fork.c */
void forks_init(void);
/* On the service thread: a fork() in the game waits from here until the release. */
void forks_hold(void);
/* False if a fork() is under way. */
bool forks_try_hold(void);
void forks_release(void);

/* images.c */
void images_init(void);
/* Tells the bridge what is loaded, if that has changed or `always`. Returns the report's serial. */
uint32_t images_report(bool always);
/* Gives the bridge time to open a report's images and to bring their code up to date. */
void images_await(uint32_t serial);
void images_proceed(uint32_t serial);
/* Loads a generation or a snippet, and answers with a struct wire_loaded in a message of that kind. */
void *images_load_own(uint32_t kind, const char *path, uint64_t *bias);
void images_load_generation(const char *path);
void images_unload_generation(void);
void images_relist(const struct wire_set_visibility *order);

/* threads_linux.c */
void threads_init(void);
/* Stops all but the calling and the service thread, and describes them in `threads`. Returns how many there are, and
 * in *stuck one that did not stop, or 0. Must be followed by threads_resume() or threads_hold(). */
uint32_t threads_pause(struct wire_thread *threads, int32_t *stuck);
void threads_resume(void);
/* Ends the pause so that the game's code can be called. The threads still wait for threads_release(), but only for a
 * second, since that code may need one of them or its lock. */
void threads_hold(void);
void threads_release(void);

/* coroutines.c */
struct coroutines {
    struct wire_thread *all;
    uint16_t count;
    bool some_unseen;
};

/* Describes the suspended ones. The threads are paused. */
void coroutines_init(struct coroutines *found, const struct wire_thread *threads, size_t thread_count);
void coroutines_deinit(struct coroutines *found);
/* After a migration, which may have moved their contexts. */
void coroutines_rehash(void);
/* Whether a thread at `pc` may be between two coroutines, where neither would be seen. Safe in a signal handler. */
bool coroutines_may_be_switching(uint64_t pc);
/* For entries_x86_64.S: each takes note of a call, and returns the real function. */
void *coroutines_route_make(const ucontext_t *context);
void *coroutines_route_swap(ucontext_t *from, const ucontext_t *to);
void *coroutines_route_set(const ucontext_t *to);

/* patch_linux.c */
bool patch_init(void);
int patch_descriptor(void);
void patch_forget(void);
/* Finds out whether patch_apply() would succeed, and changes nothing. */
int patch_check(const void *writes, size_t size);

/* callbacks.c */
enum callback_kind {
    CALLBACK_BEFORE_RELOAD,
    CALLBACK_AFTER_RELOAD,
    CALLBACK_AFTER_CRASH,
    CALLBACK_KIND_COUNT
};

bool callbacks_exist(enum callback_kind kind);
void callbacks_run(enum callback_kind kind);
void callbacks_drop_unloaded(void);
/* Drops those whose function is at one of these addresses. */
void callbacks_forget(const uint64_t *addresses, size_t count);

/* exchange.c */
/* On the service thread: takes over a PREPARE, COMMIT or RESUME. */
void exchange_deliver(struct message *message);
void exchange_cancel(void);
/* How many commits have changed the game. */
uint32_t exchange_commit_count(void);
/* Whether a commit has arrived that may yet fail. */
bool exchange_is_committing(void);
/* threads_pause(), for one that has no use for their registers. */
void exchange_stop_others(int32_t *stuck);
/* Where the bridge wants the next pause, if not at the safe point. */
struct next_pause {
    uint64_t return_slot;
    bool at_code_trap;
};
/* Pauses the game and does as the bridge says. `self` is null on the service thread. Returns whether a reload went in.
 */
bool exchange_run(uint32_t serial, enum wire_stop place, const struct wire_thread *self, struct next_pause *next);

/* snippet.c */
/* On the service thread: takes over a SNIPPET_RUN. */
void snippet_load(struct message *order);
/* The bridge has read the value that a snippet shows, or has gone. */
void snippet_note_seen(void);
void snippet_run(void);

/* assets.c */
/* Tells a new bridge of all watches. */
void assets_announce(void);
/* On the service thread: takes over an ASSET_BATCH. */
void assets_take(struct message *batch);
/* `committed` is the serial of the pause whose commit has just gone in, or 0. */
void assets_run(uint32_t committed);
/* As for callbacks. */
void assets_drop_unloaded(void);
void assets_forget(const uint64_t *addresses, size_t count);

/* safe_point.c */
void safe_point_note_assets(void);
void safe_point_note_snippet(void);
void safe_point_request(uint32_t serial, bool now);
/* Withdraws a request with this serial or an earlier one. */
void safe_point_withdraw(uint32_t serial);
/* While it is, a paused thread may hold the loader's lock. */
bool safe_point_is_occupied(void);
void safe_point_note_images(void);
void safe_point_describe(struct wire_hello *hello);
