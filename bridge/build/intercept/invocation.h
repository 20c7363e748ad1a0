/* One run of a compiler's driver in the user's build: what it is about to do, and the arguments with which it does the
 * same for a reloadable game. */
#pragma once

#include "build/compile/toolchain.h"

struct invocation {
    const char *directory;
    char *const *given;         /* the arguments after the compiler, up to a null */
    struct string_list words;   /* the same with response files read, less what stands in the way of a reload */
    bool dropped_any;           /* an option was left out of `words` */
    struct string_list sources; /* words: the C and C++ files and headers that it compiles */
    struct string_list objects; /* words: the other input files */
    struct string_list libraries, library_folders; /* the values of -l and -L */
    const char *output;                            /* as spelled, or null */
    bool compiles, links, preprocesses;
    bool uses_libc; /* it links a program or library that the runtime can join */
};

/* Borrows both arguments. Returns false if the run is to be left alone: it builds for another system, is a test that a
 * build system makes of the compiler, or has no input. Either way, deinit it. */
bool invocation_init(struct invocation *invocation, const char *directory, char *const *arguments);
void invocation_deinit(struct invocation *invocation);

/* These append strings that `arguments` owns. `prefix` is as in game_flags.h. */

/* The arguments that the compiler is to run with. */
void invocation_rewrite(const struct invocation *invocation, const char *prefix, struct toolchain compiler,
                        struct string_list *arguments);
/* The arguments that compile `source`, one of the run's sources, with no other input and no response file. */
void invocation_isolate(const struct invocation *invocation, const char *source, const char *prefix,
                        struct toolchain compiler, struct string_list *arguments);

/* The resolved file that the run makes of `source`, which may be null for a link. The caller frees it. */
char *invocation_output(const struct invocation *invocation, const char *source);
