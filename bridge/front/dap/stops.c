#include "front/dap/stops.h"

#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/breakpoints.h"
#include "front/dap/crashes.h"
#include "front/dap/filter.h"
#include "front/dap/frames.h"
#include "front/dap/hit_actions.h"
#include "front/dap/launch.h"
#include "front/dap/steps.h"
#include "front/dap/values.h"

#include <stdlib.h>
#include <string.h>

struct stops {
    struct json_list gathered;      /* the bodies of this stop's events */
    int thread;                     /* of the last stop that was shown */
    bool shown;                     /* the editor sees the game stopped */
    bool holding;                   /* the session queues saves */
    bool resuming;                  /* lldb was told to go on, and has not yet said that it does */
    bool from_console;              /* one of lldb's commands has made the game go on */
    bool entry_expected;            /* see stops_expect_entry() */
    bool pause_wanted;              /* the next stop is shown, whatever its reason */
    bool interrupting;              /* a SIGSTOP is on its way, which another stop may overtake */
    uint64_t breakpoint_changed_at; /* see stops_note_breakpoint_change() */
};

struct stops *stops_create(void) {
    return memory_alloc(sizeof(struct stops));
}

void stops_forget_game(struct stops *stops) {
    list_deinit(&stops->gathered, cJSON_Delete);
    *stops = (struct stops){0};
}

void stops_destroy(struct stops *stops) {
    stops_forget_game(stops);
    free(stops);
}

bool stops_is_shown(const struct adapter *adapter) {
    return adapter->stops->shown;
}

int stops_thread(const struct adapter *adapter) {
    return adapter->stops->thread;
}

void stops_expect_entry(struct adapter *adapter, bool expected) {
    adapter->stops->entry_expected = expected;
}

void stops_hold(struct adapter *adapter, bool hold) {
    if (adapter->stops->holding != hold)
        session_client_tell(adapter->session, "debug/hold", json_pair("stopped", cJSON_CreateBool(hold)));
    adapter->stops->holding = hold;
}

/* ---- Going on ---- */

static void leave_stop(struct adapter *adapter) {
    adapter->stops->shown = false;
    crashes_forget_stop(adapter->crashes);
    values_forget_stop(adapter->values);
}

cJSON *stops_resume(struct adapter *adapter, const char *command, cJSON *arguments) {
    cJSON *response = lldb_ask(adapter->lldb, command, arguments);
    if (json_is_true(response, "success")) {
        adapter->stops->resuming = true;
        leave_stop(adapter);
    } else if (adapter->stops->shown) {
        stops_hold(adapter, true);
    }
    return response;
}

bool stops_resume_thread(struct adapter *adapter, const char *command, int thread) {
    cJSON_Delete(stops_resume(adapter, command, json_pair("threadId", cJSON_CreateNumber(thread))));
    return adapter->stops->resuming;
}

bool stops_step_instruction(struct adapter *adapter, int thread) {
    frames_select_top(adapter, thread);
    adapter->stops->resuming = lldb_run(adapter->lldb, "thread step-inst");
    return adapter->stops->resuming;
}

void stops_continue(struct adapter *adapter, const cJSON *request) {
    if (!adapter->stops->shown) {
        editor_respond(&adapter->editor, request, json_pair("allThreadsContinued", cJSON_CreateTrue()));
        return;
    }
    stops_hold(adapter, false);
    cJSON *arguments = cJSON_Duplicate(json_member(request, "arguments"), true);
    editor_relay(&adapter->editor, request, stops_resume(adapter, "continue", arguments));
    if (!adapter->stops->shown)
        stops_report_running(adapter);
}

void stops_report_running(struct adapter *adapter) {
    cJSON *body = json_pair("threadId", cJSON_CreateNumber(adapter->stops->thread));
    cJSON_AddTrueToObject(body, "allThreadsContinued");
    editor_event(&adapter->editor, "continued", body);
}

static void interrupt(struct adapter *adapter) {
    adapter->stops->interrupting = true;
    lldb_tell(adapter->lldb, "pause", json_pair("threadId", cJSON_CreateNumber(launch_game(adapter)->pid)));
}

/* lldb ignores a pause until it has noticed that the game runs. */
void stops_pause(struct adapter *adapter, const cJSON *request) {
    struct stops *stops = adapter->stops;
    if (launch_game(adapter)->no_debug) {
        editor_refuse(&adapter->editor, request, "The game runs without debugging. Start it with debugging to pause.");
        return;
    }
    if (!stops->shown && !stops->pause_wanted) {
        stops->pause_wanted = true;
        if (!stops->resuming)
            interrupt(adapter);
    }
    editor_respond(&adapter->editor, request, NULL);
}

/* If the editor still shows a stop, the user has typed one of lldb's commands in the console. */
bool stops_note_running(struct adapter *adapter) {
    struct stops *stops = adapter->stops;
    if (stops->resuming && stops->pause_wanted)
        interrupt(adapter);
    stops->resuming = false;
    if (!stops->shown)
        return false;
    stops->from_console = true;
    leave_stop(adapter);
    stops_hold(adapter, false);
    return true;
}

/* ---- Stopping ---- */

static void set_reason(cJSON *body, const char *reason) {
    json_set_string(body, "reason", reason);
    cJSON_DeleteItemFromObjectCaseSensitive(body, "description");
    cJSON_DeleteItemFromObjectCaseSensitive(body, "text");
    cJSON_DeleteItemFromObjectCaseSensitive(body, "hitBreakpointIds");
}

/* A breakpoint that was deleted a moment ago has no id any more. */
static bool is_at_our_breakpoint(const struct adapter *adapter, const cJSON *body) {
    const cJSON *ids = json_member(body, "hitBreakpointIds");
    int id = ids && ids->child ? ids->child->valueint : 0;
    return ids && !string_equal(json_string(body, "reason"), "data breakpoint") &&
           (id <= 0 || breakpoints_has_lldb_id(adapter->breakpoints, id));
}

/* As should_show(), for a thread at one of the adapter's breakpoints. */
static bool should_show_breakpoint(struct adapter *adapter, cJSON *body, const struct frame_position *position) {
    bool stepping = step_thread(adapter) == position->thread;
    cJSON *ids = hit_actions_run(adapter, position, stepping);
    if (ids->child) {
        set_reason(body, "breakpoint");
        json_set(body, "hitBreakpointIds", ids);
        return true;
    }
    cJSON_Delete(ids);
    set_reason(body, "step");
    return stepping && step_is_done(adapter, position, true);
}

/* lldb passes these on without stopping, but reports one that arrives while something else stops the game. The
 * runtime's own signals are real-time ones, which have no name but "SIGRT..." or a number. */
static bool is_passing_signal(const struct stops *stops, const cJSON *body, int signal) {
    const char *description = json_string(body, "description");
    if (!signal)
        return description && string_starts_with(description, "signal ");
    return stops->gathered.count > 1 &&
           (signal == SIGCHLD || signal == SIGALRM || signal == SIGPROF || signal == SIGWINCH || signal == SIGCONT);
}

void stops_note_breakpoint_change(struct adapter *adapter) {
    if (!adapter->stops->shown)
        adapter->stops->breakpoint_changed_at = uv_hrtime();
}

/* Whether a SIGSTOP is lldb's own. */
static bool is_interruption(const struct stops *stops) {
    const uint64_t lately_ns = 2000000000;
    return stops->interrupting || (!stops->entry_expected && uv_hrtime() - stops->breakpoint_changed_at < lately_ns);
}

/* Returns whether the editor is to see this thread's stop, and makes `body` what it sees. */
static bool should_show(struct adapter *adapter, cJSON *body) {
    int thread = json_integer(body, "threadId"), signal = crashes_signal(body);
    const char *reason = json_string(body, "reason");
    if (signal == SIGSTOP) {
        adapter->stops->pause_wanted |= !is_interruption(adapter->stops) && !launch_game(adapter)->no_debug;
        adapter->stops->interrupting = false;
        return false;
    }
    if (!reason || is_passing_signal(adapter->stops, body, signal))
        return false;
    if (signal == SIGTRAP) {
        /* A thread that has reached a breakpoint just as it was taken away. */
        struct frame_position position = frames_top(adapter, thread);
        if (breakpoints_was_removed_at(adapter->breakpoints, position.pc))
            return should_show_breakpoint(adapter, body, &position);
    }
    if (signal)
        return crashes_take(adapter, body, signal);
    if (launch_game(adapter)->no_debug || filter_is_runtime_thread(launch_game(adapter)->pid, thread))
        return false;
    if (is_at_our_breakpoint(adapter, body)) {
        struct frame_position position = frames_top(adapter, thread);
        return should_show_breakpoint(adapter, body, &position);
    }
    if (step_thread(adapter) == thread && string_equal(reason, "step")) {
        struct frame_position position = frames_top(adapter, thread);
        return step_is_done(adapter, &position, false);
    }
    /* lldb steps a thread off a breakpoint by itself, and reports that if something else stops the game just then. */
    return !string_equal(reason, "step") || adapter->stops->from_console;
}

/* Makes the `stopped` event of a pause. It names the stepping thread or else the main one, whichever thread lldb's
 * signal has reached. */
static cJSON *make_pause(struct adapter *adapter, int stopped) {
    int thread = step_thread(adapter) ? step_thread(adapter) : launch_game(adapter)->pid;
    cJSON *body = json_pair("threadId", cJSON_CreateNumber(thread ? thread : stopped));
    json_set_string(body, "reason", adapter->stops->entry_expected ? "entry" : "pause");
    cJSON_AddTrueToObject(body, "allThreadsStopped");
    return body;
}

static void show(struct adapter *adapter, struct json_list *bodies) {
    struct stops *stops = adapter->stops;
    stops_hold(adapter, true);
    step_end(adapter);
    stops->shown = true;
    stops->pause_wanted = stops->entry_expected = stops->from_console = false;
    stops->thread = json_integer(bodies->items[0], "threadId");
    for (size_t i = 0; i < bodies->count; i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(bodies->items[i], "threadCausedFocus");
        json_set(bodies->items[i], "preserveFocusHint", cJSON_CreateBool(i > 0));
        editor_event(&adapter->editor, "stopped", bodies->items[i]);
    }
}

/* All events of a stop have come. Shows the stop, or resumes the game. */
static void handle_stop(struct adapter *adapter) {
    struct stops *stops = adapter->stops;
    if (!stops->gathered.count || launch_game(adapter)->ended)
        return;
    stops->resuming = false;
    leave_stop(adapter);
    struct json_list visible = {0};
    for (size_t i = 0; i < stops->gathered.count; i++)
        if (should_show(adapter, stops->gathered.items[i]))
            list_push(&visible, cJSON_Duplicate(stops->gathered.items[i], true));
    int thread = json_integer(stops->gathered.items[0], "threadId");
    list_deinit(&stops->gathered, cJSON_Delete);
    if (!visible.count && (stops->pause_wanted || !step_go_on(adapter, thread)))
        list_push(&visible, make_pause(adapter, thread));
    if (visible.count)
        show(adapter, &visible);
    list_clear(&visible);
}

void stops_gather(struct adapter *adapter, const cJSON *body) {
    if (body)
        list_push(&adapter->stops->gathered, cJSON_Duplicate(body, true));
}

/* The output is a heading, the mark's line, and what the user's own stopCommands have printed: in one event, or in one
 * for each line. */
bool stops_take_mark(struct adapter *adapter, cJSON *body) {
    static const char heading[] = "Running stopCommands:\n", mark[] = "(lldb) " STOP_MARK "\n";
    const char *output = json_string(body, "output");
    if (!output || !string_equal(json_string(body, "category"), "console"))
        return false;
    output += string_starts_with(output, heading) ? sizeof heading - 1 : 0;
    if (!string_starts_with(output, mark))
        return !*output;
    handle_stop(adapter);
    json_set_string(body, "output", output + sizeof mark - 1);
    return !*json_string(body, "output") || !adapter->stops->shown;
}
