/* What Graft itself parses, each as a function of some bytes. A target fails by crashing, by aborting, or through a
 * sanitizer. It works in the current folder, which make-inputs has filled, and takes the slashes out of inputs that
 * name files, so that it stays there. scripts/fuzz drives the targets with libFuzzer, and replay_test.c without. */
#pragma once

#include <stddef.h>

typedef void fuzz_function(const char *bytes, size_t size);

struct fuzz_target {
    const char *name; /* also that of its folder of inputs */
    fuzz_function *run;
};

/* Ends with a null name. */
extern const struct fuzz_target fuzz_targets[];

/* A copy that ends in a NUL and has no slashes, which the caller frees. */
char *fuzz_confine(const char *bytes, size_t size);

/* builds.c */
fuzz_function fuzz_command, fuzz_response_file, fuzz_dependencies, fuzz_ninja_log, fuzz_database, fuzz_compiler_output;
/* sockets.c */
fuzz_function fuzz_framing, fuzz_game_messages, fuzz_requests;
/* objects.c */
fuzz_function fuzz_object;
