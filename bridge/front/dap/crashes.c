#include "front/dap/crashes.h"

#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/frames.h"
#include "front/dap/launch.h"
#include "front/dap/stops.h"
#include "front/protocol/thread.h"
#include "game/process.h"

#include <stdlib.h>
#include <string.h>

enum {
    LIBRARY_DEPTH_LIMIT = 64
};

struct crash {
    int thread, signal;
    int hidden_frames;
    char *text;
};
DEFINE_LIST(crash_list, struct crash *);

struct crashes {
    struct crash_list shown; /* at the stop that the editor sees */
    int last_signal;         /* that lldb has stopped for */
    int fatal_signal;        /* one that the game has no handler for */
};

static void crash_destroy(struct crash *crash) {
    free(crash->text);
    free(crash);
}

struct crashes *crashes_create(void) {
    return memory_alloc(sizeof(struct crashes));
}

void crashes_forget_stop(struct crashes *crashes) {
    list_deinit(&crashes->shown, crash_destroy);
}

void crashes_forget_game(struct crashes *crashes) {
    crashes_forget_stop(crashes);
    *crashes = (struct crashes){0};
}

void crashes_destroy(struct crashes *crashes) {
    crashes_forget_stop(crashes);
    free(crashes);
}

int crashes_fatal_signal(const struct adapter *adapter) {
    return adapter->crashes->fatal_signal;
}

void crashes_expect_fatal_signal(struct adapter *adapter, int signal) {
    adapter->crashes->fatal_signal = signal;
}

static const struct crash *find(const struct adapter *adapter, int thread) {
    for (size_t i = 0; i < adapter->crashes->shown.count; i++)
        if (adapter->crashes->shown.items[i]->thread == thread)
            return adapter->crashes->shown.items[i];
    return NULL;
}

bool crashes_has_crashed(const struct adapter *adapter, int thread) {
    return find(adapter, thread);
}

int crashes_hidden_frames(const struct adapter *adapter, int thread) {
    return find(adapter, thread) ? find(adapter, thread)->hidden_frames : 0;
}

/* Only the event's description names the signal: "signal SIGSEGV: address not mapped to object". */
int crashes_signal(const cJSON *body) {
    static const char start[] = "signal SIG";
    const char *description = json_string(body, "description");
    if (!description || !string_starts_with(description, start))
        return 0;
    const char *name = description + sizeof start - 1;
    size_t length = strcspn(name, ": ");
    for (int signal = 1; signal < SIGRTMIN; signal++) {
        const char *known = sigabbrev_np(signal);
        if (known && strlen(known) == length && strncmp(known, name, length) == 0)
            return signal;
    }
    return 0;
}

static cJSON *describe_thread(struct adapter *adapter, int id) {
    uint64_t values[WIRE_REGISTER_COUNT + 1];
    if (!frames_read_registers(adapter, id, WIRE_REGISTER_NAMES " " WIRE_THREAD_POINTER_NAME, values))
        return NULL;
    struct wire_thread thread = {.id = id, .interrupted = true, .thread_pointer = values[WIRE_REGISTER_COUNT]};
    memcpy(thread.registers, values, sizeof thread.registers);
    return json_pair("thread", thread_to_json(&thread));
}

/* Returns the index of the innermost frame in the user's code, which is shown as the top one. Appends to `text` the
 * name of the function that this frame has called, if it has one. */
static int find_users_frame(struct adapter *adapter, int thread, struct buffer *text) {
    cJSON *frames = frames_fetch(adapter, thread, LIBRARY_DEPTH_LIMIT);
    const cJSON *frame = frames->child, *called = NULL;
    int index = 0;
    for (; frame && !frames_is_users(adapter, frame); frame = frame->next, index++)
        called = frame;
    const char *name = frame ? json_string(called, "name") : NULL;
    if (name && *name && !string_starts_with(name, "0x") && !string_starts_with(name, "___lldb"))
        buffer_format(text, ", in %s", name + (string_starts_with(name, "__GI_") ? strlen("__GI_") : 0));
    cJSON_Delete(frames);
    return frame ? index : 0;
}

bool crashes_take(struct adapter *adapter, cJSON *body, int signal) {
    /* When the runtime can't recover, it raises the signal again with no handler. One stop for it is enough.
     * lldb keeps SIGINT and SIGTRAP from the game. */
    bool is_fatal = signal != SIGINT && signal != SIGTRAP && !game_catches_signal(launch_game(adapter)->pid, signal);
    bool is_repeat = is_fatal && adapter->crashes->last_signal == signal;
    adapter->crashes->last_signal = signal;
    adapter->crashes->fatal_signal = is_fatal ? signal : 0;
    if (launch_game(adapter)->no_debug || is_repeat)
        return false;
    if (signal != SIGSEGV && signal != SIGBUS && signal != SIGFPE && signal != SIGILL && signal != SIGABRT)
        return true;

    struct crash *crash = memory_alloc(sizeof *crash);
    *crash = (struct crash){.thread = json_integer(body, "threadId"), .signal = signal};
    struct buffer text = {0};
    buffer_format(&text, "%s", json_string(body, "description"));
    crash->hidden_frames = find_users_frame(adapter, crash->thread, &text);
    cJSON *arguments = describe_thread(adapter, crash->thread);
    json_set_number(arguments, "signal", signal);
    cJSON *prediction = session_client_ask(adapter->session, "debug/predict", arguments, NULL);
    if (json_string(prediction, "message"))
        buffer_format(&text, ".\n%s", json_string(prediction, "message"));
    cJSON_Delete(prediction);
    crash->text = buffer_release(&text);
    json_set_string(body, "description", crash->text);
    json_set_string(body, "text", crash->text);
    list_push(&adapter->crashes->shown, crash);
    return true;
}

void crashes_describe(struct adapter *adapter, const cJSON *request) {
    const struct crash *crash = find(adapter, json_integer(json_member(request, "arguments"), "threadId"));
    if (!crash) {
        lldb_forward(adapter->lldb, request);
        return;
    }
    char *name = string_format("SIG%s", sigabbrev_np(crash->signal));
    cJSON *body = json_pair("exceptionId", cJSON_CreateString(name));
    json_set_string(body, "description", crash->text);
    json_set_string(body, "breakMode", "always");
    editor_respond(&adapter->editor, request, body);
    free(name);
}

void crashes_abandon(struct adapter *adapter, const cJSON *request) {
    int thread = json_integer(json_member(request, "arguments"), "threadId");
    thread = thread ? thread : stops_thread(adapter);
    if (!stops_is_shown(adapter) || find(adapter, thread)) {
        editor_refuse(&adapter->editor, request,
                      stops_is_shown(adapter) ? "This call has crashed. Continue leaves it."
                                              : "The game is running. Pause it in the call that you want to abandon.");
        return;
    }
    cJSON *arguments = describe_thread(adapter, thread);
    char *error = arguments ? NULL : string_format("The game has no thread %d.", thread);
    cJSON *body = arguments ? session_client_ask(adapter->session, "debug/abandon", arguments, &error) : NULL;
    if (!body) {
        editor_refuse(&adapter->editor, request, "%s", error);
        free(error);
        return;
    }
    stops_hold(adapter, false);
    stops_resume_thread(adapter, "continue", thread);
    editor_respond(&adapter->editor, request, body);
    stops_report_running(adapter);
}
