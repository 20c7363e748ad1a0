/* Runs a snippet. While it does, standard output and error go to a file in memory, for whoever asked. */
#include "wire/snippet.h"
#include "core/core.h"

#include <graft.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void snippet_function(void *);

static snippet_function *_Atomic due;
static void *_Atomic snippet_context;

void graft_set_context(void *context) {
    snippet_context = context;
}

bool graft_run_snippet(const char *path) {
    char resolved[PATH_MAX];
    return path && realpath(path, resolved) &&
           channel_send(WIRE_SNIPPET_WANTED, &(struct iovec){resolved, strlen(resolved) + 1}, 1);
}

void snippet_load(const void *body) {
    const struct wire_snippet_run *order = body;
    uint64_t bias = 0;
    if (images_load_own(WIRE_SNIPPET_LOADED, (const char *)(order + 1), &bias)) {
        due = (snippet_function *)(bias + order->entry);
        safe_point_note_snippet();
    }
}

static void flush_streams(void) {
    fflush(stdout);
    fflush(stderr);
}

static void report(bool returned, int output) {
    off_t size = output < 0 ? 0 : lseek(output, 0, SEEK_END);
    struct wire_snippet_ran ran = {.returned = returned, .cut = size > WIRE_SNIPPET_OUTPUT_LIMIT};
    size = ran.cut ? WIRE_SNIPPET_OUTPUT_LIMIT : size;
    void *text = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, output, 0) : MAP_FAILED;
    channel_send(WIRE_SNIPPET_RAN, (struct iovec[]){{&ran, sizeof ran}, {text, (size_t)size}},
                 text == MAP_FAILED ? 1 : 2);
    if (text != MAP_FAILED)
        munmap(text, (size_t)size);
}

void snippet_run(void) {
    snippet_function *function = atomic_exchange(&due, NULL);
    if (!function)
        return;
    flush_streams();
    int output = descriptor_set_aside(memfd_create("graft-snippet", MFD_CLOEXEC)), saved[2];
    for (int i = 0; i < 2; i++) {
        saved[i] = output < 0 ? -1 : descriptor_set_aside(dup(STDOUT_FILENO + i));
        if (saved[i] >= 0)
            dup2(output, STDOUT_FILENO + i);
    }
    bool returned = crash_call_guarded(function, snippet_context);
    flush_streams();
    for (int i = 0; i < 2; i++) {
        if (saved[i] >= 0) {
            dup2(saved[i], STDOUT_FILENO + i);
            close(saved[i]);
        }
    }
    report(returned, output);
    if (output >= 0)
        close(output);
}
