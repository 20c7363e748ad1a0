/* The adapter's main loop, and the tables that say which part takes which message. See adapter.h. */
#include "front/dap/dap.h"

#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/breakpoints.h"
#include "front/dap/build_step.h"
#include "front/dap/capabilities.h"
#include "front/dap/console.h"
#include "front/dap/crashes.h"
#include "front/dap/filter.h"
#include "front/dap/frames.h"
#include "front/dap/launch.h"
#include "front/dap/steps.h"
#include "front/dap/stops.h"
#include "front/dap/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void ask_session(struct adapter *adapter, const cJSON *request) {
    const char *command = json_string(request, "command") + strlen("graft/");
    char *error = NULL;
    cJSON *body =
        session_client_ask(adapter->session, command, cJSON_Duplicate(json_member(request, "arguments"), true), &error);
    if (body)
        editor_respond(&adapter->editor, request, body);
    else
        editor_refuse(&adapter->editor, request, "%s", error);
    free(error);
}

static void take_draft(struct adapter *adapter, const cJSON *request) {
    breakpoints_note_draft(adapter, json_member(request, "arguments"));
    ask_session(adapter, request);
}

enum need {
    NEEDS_NOTHING,
    NEEDS_LLDB,
    NEEDS_GAME /* until lldb has a target, the request is forwarded unchanged */
};

static const struct route {
    const char *command;
    void (*handle)(struct adapter *adapter, const cJSON *request);
    enum need need;
} routes[] = {
    {"initialize", launch_initialize, NEEDS_NOTHING},
    {"disconnect", launch_disconnect, NEEDS_NOTHING},
    {"launch", launch_begin, NEEDS_LLDB},
    {"attach", launch_begin, NEEDS_LLDB},
    {"restart", launch_restart, NEEDS_LLDB},
    {"setExceptionBreakpoints", launch_set_exceptions, NEEDS_LLDB},
    {"setBreakpoints", breakpoints_set_lines, NEEDS_LLDB},
    {"setFunctionBreakpoints", breakpoints_set_functions, NEEDS_LLDB},
    {"continue", stops_continue, NEEDS_GAME},
    {"pause", stops_pause, NEEDS_GAME},
    {"next", step_begin, NEEDS_GAME},
    {"stepIn", step_begin, NEEDS_GAME},
    {"stepOut", step_begin, NEEDS_GAME},
    {"exceptionInfo", crashes_describe, NEEDS_GAME},
    {"stackTrace", frames_trace, NEEDS_GAME},
    {"source", frames_source, NEEDS_GAME},
    {"evaluate", values_evaluate, NEEDS_GAME},
    {"scopes", values_scopes, NEEDS_GAME},
    {"variables", values_variables, NEEDS_GAME},
    {"setVariable", values_set_variable, NEEDS_GAME},
    {"dataBreakpointInfo", values_forward_named, NEEDS_GAME},
    {"graft/abandon", crashes_abandon, NEEDS_LLDB},
    {"graft/draft", take_draft, NEEDS_NOTHING},
    {"graft/saving", ask_session, NEEDS_NOTHING},
    {"graft/saved", ask_session, NEEDS_NOTHING},
    {"graft/reload", ask_session, NEEDS_NOTHING},
    {"graft/eval", ask_session, NEEDS_NOTHING},
    {"graft/undo", ask_session, NEEDS_NOTHING},
    {"graft/redo", ask_session, NEEDS_NOTHING},
    {"graft/goTo", ask_session, NEEDS_NOTHING},
    {"graft/status", ask_session, NEEDS_NOTHING},
    {"graft/module", ask_session, NEEDS_NOTHING},
    {"graft/retry", ask_session, NEEDS_NOTHING},
    {"graft/deoptimize", ask_session, NEEDS_NOTHING},
};

static const struct route *find_route(const char *command) {
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++)
        if (string_equal(command, routes[i].command))
            return &routes[i];
    return NULL;
}

static void take_request(struct adapter *adapter, const cJSON *request) {
    const char *command = json_string(request, "command");
    const struct route *route = find_route(command);
    if (!command || (!route && string_starts_with(command, "graft/")))
        editor_refuse(&adapter->editor, request, "Graft %s has no request '%s'.", GRAFT_VERSION,
                      command ? command : "");
    else if (!adapter->lldb && !(route && route->need == NEEDS_NOTHING))
        editor_refuse(&adapter->editor, request, "`%s` can only follow a successful `initialize`.", command);
    else if (!route && !capabilities_allow(launch_capabilities(adapter), command))
        editor_refuse(&adapter->editor, request, "This lldb-dap has no request '%s'.", command);
    else if (route && (route->need != NEEDS_GAME || launch_game(adapter)->has_target))
        route->handle(adapter, request);
    else
        lldb_forward(adapter->lldb, request);
}

static void take_from_editor(struct adapter *adapter, cJSON *message) {
    const char *type = json_string(message, "type");
    if (!message)
        launch_disconnect(adapter, NULL);
    else if (string_equal(type, "request"))
        take_request(adapter, message);
    else if (string_equal(type, "response") && adapter->lldb)
        lldb_answer(adapter->lldb, message);
}

/* Returns whether the event goes on to the editor. */
static bool take_event(struct adapter *adapter, cJSON *event) {
    const char *name = json_string(event, "event");
    cJSON *body = cJSON_GetObjectItemCaseSensitive(event, "body");
    if (string_equal(name, "stopped")) {
        stops_gather(adapter, body);
        return false;
    }
    if (string_equal(name, "continued"))
        return stops_note_running(adapter);
    if (string_equal(name, "output") && stops_take_mark(adapter, body))
        return false;
    return launch_take_event(adapter, name, body) && !filter_hides_event(name, body);
}

static void take_from_lldb(struct adapter *adapter, cJSON *message) {
    const char *type = json_string(message, "type");
    if (!message) {
        launch_lose_lldb(adapter);
        return;
    }
    if (string_equal(type, "event") && !take_event(adapter, message))
        return;
    if (string_equal(type, "response")) {
        if (!launch_take_response(adapter, message))
            return;
        filter_response(message, launch_game(adapter)->pid);
    }
    int sequence = editor_send(&adapter->editor, cJSON_Duplicate(message, true));
    if (string_equal(type, "request"))
        lldb_expect_answer(adapter->lldb, json_integer(message, "seq"), sequence);
}

static void take_from_session(struct adapter *adapter, const cJSON *event) {
    const char *name = json_string(event, "event");
    if (!event) {
        launch_lose_session(adapter);
        return;
    }
    /* Before the editor hears of a reload, its breakpoints are where they belong. */
    breakpoints_take_event(adapter, event);
    console_take_event(adapter, event);
    build_step_take_event(adapter, event);
    /* `exited` is held back: launch.c reports the game's end, with the status that lldb saw. */
    if (name && !string_starts_with(name, "debug/") && !string_equal(name, "exited"))
        editor_event(&adapter->editor, "graft", cJSON_Duplicate(event, true));
    launch_take_session_event(adapter, event);
}

static void dispatch(struct adapter *adapter, struct queued_message *entry) {
    if (entry->sender == FROM_EDITOR)
        take_from_editor(adapter, entry->message);
    else if (entry->sender == FROM_LLDB)
        take_from_lldb(adapter, entry->message);
    else if (entry->sender == FROM_SESSION)
        take_from_session(adapter, entry->message);
    else
        step_note_long(adapter);
    queued_message_destroy(entry);
}

void adapter_catch_up(struct adapter *adapter, unsigned senders) {
    for (struct queued_message *entry; (entry = message_queue_take(&adapter->queue, senders));)
        dispatch(adapter, entry);
}

/* ---- The loop's callbacks ---- */

static void on_editor_message(void *user, cJSON *message) {
    struct adapter *adapter = user;
    /* A handler may be waiting for an lldb that hangs, as in a call from the console that never returns. */
    if (adapter->lldb && (!message || string_equal(json_string(message, "command"), "disconnect")))
        lldb_set_deadline(adapter->lldb);
    message_queue_put(&adapter->queue, FROM_EDITOR, message);
}

static void on_editor_ended(void *user, const char *error) {
    struct adapter *adapter = user;
    if (error) {
        fprintf(stderr, "graft dap: %s.\n", error);
        adapter->status = 1;
    }
    on_editor_message(adapter, NULL);
}

static void on_signal(uv_signal_t *handle, int signal) {
    (void)signal;
    on_editor_message(handle->data, NULL);
}

static void serve(struct adapter *adapter, const char *lldb_dap) {
    static const int endings[] = {SIGTERM, SIGINT, SIGHUP};
    uv_signal_t signals[sizeof endings / sizeof *endings];
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        uv_signal_init(adapter->loop, &signals[i]);
        signals[i].data = adapter;
        uv_signal_start(&signals[i], on_signal, endings[i]);
    }
    adapter->launch = launch_create(lldb_dap);
    adapter->breakpoints = breakpoints_create();
    adapter->stops = stops_create();
    adapter->step = step_create(adapter);
    adapter->crashes = crashes_create();
    adapter->frames = frames_create();
    adapter->values = values_create();
    adapter->console = console_create();

    while (!adapter->finished) {
        struct queued_message *entry = message_queue_take(&adapter->queue, FROM_ANYONE);
        if (entry)
            dispatch(adapter, entry);
        else
            uv_run(adapter->loop, UV_RUN_ONCE);
        launch_advance(adapter);
    }

    launch_destroy(adapter);
    breakpoints_destroy(adapter->breakpoints);
    stops_destroy(adapter->stops);
    step_destroy(adapter->step);
    crashes_destroy(adapter->crashes);
    frames_destroy(adapter->frames);
    values_destroy(adapter->values);
    console_destroy(adapter->console);
    json_stream_destroy(adapter->editor.stream);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        uv_close((uv_handle_t *)&signals[i], NULL);
    uv_run(adapter->loop, UV_RUN_DEFAULT);
    message_queue_discard(&adapter->queue, FROM_ANYONE);
}

int dap_main(const char *lldb_dap) {
    uv_loop_t loop;
    uv_loop_init(&loop);
    struct adapter adapter = {.loop = &loop};
    struct json_stream_hooks hooks = {.user = &adapter, .message = on_editor_message, .ended = on_editor_ended};
    adapter.editor.stream = json_stream_create(&loop, dup(STDIN_FILENO), dup(STDOUT_FILENO), hooks);
    uv_disable_stdio_inheritance();
    if (adapter.editor.stream) {
        serve(&adapter, lldb_dap);
    } else {
        fprintf(stderr, "graft dap: standard input must be a pipe or a socket. An editor starts this command.\n");
        adapter.status = 2;
    }
    uv_loop_close(&loop);
    return adapter.status;
}
