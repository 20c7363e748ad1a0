#include "front/dap/stops.h"

#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/crashes.h"
#include "front/dap/hits.h"
#include "front/dap/noise.h"

#include <stdlib.h>
#include <string.h>

void stops_deinit(struct stops *stops) {
    list_deinit(&stops->gathered, cJSON_Delete);
    list_deinit(&stops->crashes, crash_destroy);
    *stops = (struct stops){0};
}

void stops_hold(struct adapter *adapter, bool hold) {
    if (adapter->stops.holding != hold)
        host_tell(adapter->host, "debug/hold", json_pair("stopped", cJSON_CreateBool(hold)));
    adapter->stops.holding = hold;
}

/* ---- Going on ---- */

static void leave_stop(struct adapter *adapter) {
    adapter->stops.shown = false;
    list_deinit(&adapter->stops.crashes, crash_destroy);
    values_deinit(&adapter->values);
}

cJSON *stops_resume(struct adapter *adapter, const char *command, cJSON *arguments) {
    cJSON *response = lldb_ask(adapter->lldb, command, arguments);
    if (json_is_true(response, "success")) {
        adapter->stops.resuming = true;
        leave_stop(adapter);
    } else if (adapter->stops.shown) {
        stops_hold(adapter, true);
    }
    return response;
}

bool stops_resume_thread(struct adapter *adapter, const char *command, int thread) {
    cJSON_Delete(stops_resume(adapter, command, json_pair("threadId", cJSON_CreateNumber(thread))));
    return adapter->stops.resuming;
}

void stops_continue(struct adapter *adapter, const cJSON *request) {
    if (!adapter->stops.shown) {
        editor_respond(&adapter->editor, request, json_pair("allThreadsContinued", cJSON_CreateTrue()));
        return;
    }
    stops_hold(adapter, false);
    cJSON *arguments = cJSON_Duplicate(json_member(request, "arguments"), true);
    editor_relay(&adapter->editor, request, stops_resume(adapter, "continue", arguments));
    if (!adapter->stops.shown)
        stops_report_running(adapter);
}

void stops_report_running(struct adapter *adapter) {
    cJSON *body = json_pair("threadId", cJSON_CreateNumber(adapter->stops.thread));
    cJSON_AddTrueToObject(body, "allThreadsContinued");
    editor_event(&adapter->editor, "continued", body);
}

static void interrupt(struct adapter *adapter) {
    adapter->stops.interrupting = true;
    lldb_tell(adapter->lldb, "pause", json_pair("threadId", cJSON_CreateNumber(adapter->launch.pid)));
}

/* lldb ignores a pause until it has noticed that the game runs. */
void stops_pause(struct adapter *adapter, const cJSON *request) {
    struct stops *stops = &adapter->stops;
    if (adapter->launch.no_debug) {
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
    struct stops *stops = &adapter->stops;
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
           (id <= 0 || set_contains(&adapter->breakpoints.lldb_ids, (uint64_t)id));
}

static bool judge_breakpoint(struct adapter *adapter, cJSON *body, const struct spot *spot) {
    bool stepping = adapter->step.thread == spot->thread;
    cJSON *ids = hits_take(adapter, spot, stepping);
    if (ids->child) {
        set_reason(body, "breakpoint");
        json_set(body, "hitBreakpointIds", ids);
        return true;
    }
    cJSON_Delete(ids);
    set_reason(body, "step");
    return stepping && step_has_landed(adapter, spot, true);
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

void stops_note_disturbance(struct adapter *adapter) {
    if (!adapter->stops.shown)
        adapter->stops.disturbed_at = uv_hrtime();
}

/* Whether a SIGSTOP is lldb's own. */
static bool is_interruption(const struct stops *stops) {
    const uint64_t lately_ns = 2000000000;
    return stops->interrupting || (!stops->entry_expected && uv_hrtime() - stops->disturbed_at < lately_ns);
}

/* Returns whether the editor is to see this thread's stop, and makes `body` what it sees. */
static bool judge(struct adapter *adapter, cJSON *body) {
    int thread = json_integer(body, "threadId"), signal = crashes_signal(body);
    const char *reason = json_string(body, "reason");
    if (signal == SIGSTOP) {
        adapter->stops.pause_wanted |= !is_interruption(&adapter->stops) && !adapter->launch.no_debug;
        adapter->stops.interrupting = false;
        return false;
    }
    if (!reason || is_passing_signal(&adapter->stops, body, signal))
        return false;
    if (signal == SIGTRAP) {
        /* A thread that has reached a breakpoint just as it was taken away. */
        struct spot spot = frames_top(adapter, thread);
        if (set_contains(&adapter->breakpoints.vacated, spot.pc))
            return judge_breakpoint(adapter, body, &spot);
    }
    if (signal)
        return crashes_take(adapter, body, signal);
    if (adapter->launch.no_debug || noise_is_thread(adapter->launch.pid, thread))
        return false;
    if (is_at_our_breakpoint(adapter, body)) {
        struct spot spot = frames_top(adapter, thread);
        return judge_breakpoint(adapter, body, &spot);
    }
    if (adapter->step.thread == thread && string_equal(reason, "step")) {
        struct spot spot = frames_top(adapter, thread);
        return step_has_landed(adapter, &spot, false);
    }
    /* lldb steps a thread off a breakpoint by itself, and reports that if something else stops the game just then. */
    return !string_equal(reason, "step") || adapter->stops.from_console;
}

/* Whichever thread lldb's signal has met, a pause is the game's main thread's. */
static cJSON *make_pause(struct adapter *adapter, int stopped) {
    int thread = adapter->step.thread ? adapter->step.thread : adapter->launch.pid;
    cJSON *body = json_pair("threadId", cJSON_CreateNumber(thread ? thread : stopped));
    json_set_string(body, "reason", adapter->stops.entry_expected ? "entry" : "pause");
    cJSON_AddTrueToObject(body, "allThreadsStopped");
    return body;
}

static void show(struct adapter *adapter, struct json_list *bodies) {
    struct stops *stops = &adapter->stops;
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

static void settle(struct adapter *adapter) {
    struct stops *stops = &adapter->stops;
    if (!stops->gathered.count || adapter->launch.game_ended)
        return;
    stops->resuming = false;
    leave_stop(adapter);
    struct json_list visible = {0};
    for (size_t i = 0; i < stops->gathered.count; i++)
        if (judge(adapter, stops->gathered.items[i]))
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
        list_push(&adapter->stops.gathered, cJSON_Duplicate(body, true));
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
    settle(adapter);
    json_set_string(body, "output", output + sizeof mark - 1);
    return !*json_string(body, "output") || !adapter->stops.shown;
}
