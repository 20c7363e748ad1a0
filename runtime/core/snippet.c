/* Loads a snippet on the service thread, and runs it under a guard at the safe point. Meanwhile standard output and
 * standard error go to a file in memory, whose text is then sent to the bridge. */
#include "core/snippet.h"

#include "core/images.h"
#include "core/safe_point.h"
#include "crash/guard.h"
#include "system/library.h"
#include "system/process.h"
#include "system/wait.h"
#include "wire/snippet.h"

#include <graft.h>
#include <limits.h>
#include <stdatomic.h>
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

static struct message *_Atomic due; /* a SNIPPET_RUN, with the load bias added to its addresses */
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

static uint64_t *calls_of(struct message *request, uint64_t *count) {
    struct wire_snippet_run *head = (struct wire_snippet_run *)request->body;
    *count = head->call_count;
    return (uint64_t *)(head + 1);
}

void snippet_load(struct message *request) {
    uint64_t bias = 0, count, *calls = calls_of(request, &count);
    if (!images_load_own(WIRE_SNIPPET_LOADED, (const char *)(calls + count), &bias)) {
        message_destroy(request);
        return;
    }
    for (uint64_t i = 0; i < count; i++)
        calls[i] += bias;
    message_destroy(atomic_exchange(&due, request));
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

static bool make_calls(struct message *request) {
    int32_t thread = gettid();
    channel_send(WIRE_SNIPPET_STARTED, &(struct iovec){&thread, sizeof thread}, 1);
    uint64_t count, *calls = calls_of(request, &count);
    for (uint64_t i = 0; i < count; i++)
        if (!guard_call_callback((snippet_function *)calls[i], snippet_context))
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
    struct message *request = atomic_exchange(&due, NULL);
    if (!request)
        return;
    /* stdio chooses a stream's buffering at the first write. A terminal must not be left with the buffering for a
     * file. */
    if (!__fbufsize(stdout) && isatty(STDOUT_FILENO))
        setvbuf(stdout, NULL, _IOLBF, 0);
    flush_streams();
    int output = descriptor_set_aside(memfd_create("graft-snippet", MFD_CLOEXEC)), saved[2];
    for (int i = 0; i < 2; i++) {
        saved[i] = output < 0 ? -1 : descriptor_set_aside(dup(STDOUT_FILENO + i));
        if (saved[i] >= 0)
            dup2(output, STDOUT_FILENO + i);
    }
    bool returned = make_calls(request);
    message_destroy(request);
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
