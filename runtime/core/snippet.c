/* Runs a snippet. While it does, standard output and error go to a file in memory, for whoever asked. */
#include "wire/snippet.h"
#include "core/core.h"

#include <graft.h>
#include <limits.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void snippet_function(void *);

enum {
    SHOW_MS = 10000 /* for the bridge to read a value */
};

static struct message *_Atomic due; /* the order, with the addresses of its calls as they are in the game */
static _Atomic uint32_t values_seen;
static void *_Atomic snippet_context;

void graft_set_context(void *context) {
    snippet_context = context;
}

bool graft_run_snippet(const char *path) {
    char resolved[PATH_MAX];
    return path && realpath(path, resolved) &&
           channel_send(WIRE_SNIPPET_WANTED, &(struct iovec){resolved, strlen(resolved) + 1}, 1);
}

static uint64_t *calls_of(struct message *order, uint64_t *count) {
    struct wire_snippet_run *head = (struct wire_snippet_run *)order->body;
    *count = head->call_count;
    return (uint64_t *)(head + 1);
}

void snippet_load(struct message *order) {
    uint64_t bias = 0, count, *calls = calls_of(order, &count);
    if (!images_load_own(WIRE_SNIPPET_LOADED, (const char *)(calls + count), &bias)) {
        message_destroy(order);
        return;
    }
    for (uint64_t i = 0; i < count; i++)
        calls[i] += bias;
    message_destroy(atomic_exchange(&due, order));
    safe_point_note_snippet();
}

RUNTIME_EXPORT void snippet_show(const void *value) __asm__(WIRE_SNIPPET_SHOW);
void snippet_show(const void *value) {
    uint32_t before = values_seen;
    if (channel_send(WIRE_SNIPPET_VALUE, &(struct iovec){&value, sizeof value}, 1))
        wait_while(&values_seen, before, SHOW_MS);
}

void snippet_note_seen(void) {
    values_seen++;
    wake_all(&values_seen);
}

static bool make_calls(struct message *order) {
    int32_t thread = gettid();
    channel_send(WIRE_SNIPPET_STARTED, &(struct iovec){&thread, sizeof thread}, 1);
    uint64_t count, *calls = calls_of(order, &count);
    for (uint64_t i = 0; i < count; i++)
        if (!crash_call_guarded((snippet_function *)calls[i], snippet_context))
            return false;
    return true;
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
    struct message *order = atomic_exchange(&due, NULL);
    if (!order)
        return;
    /* stdio settles on a kind of buffering at the first write, which must not be that for a file in memory. */
    if (!__fbufsize(stdout) && isatty(STDOUT_FILENO))
        setvbuf(stdout, NULL, _IOLBF, 0);
    flush_streams();
    int output = descriptor_set_aside(memfd_create("graft-snippet", MFD_CLOEXEC)), saved[2];
    for (int i = 0; i < 2; i++) {
        saved[i] = output < 0 ? -1 : descriptor_set_aside(dup(STDOUT_FILENO + i));
        if (saved[i] >= 0)
            dup2(output, STDOUT_FILENO + i);
    }
    bool returned = make_calls(order);
    message_destroy(order);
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
