/* lldb-dap starts the game, with the environment that leads its runtime to the session in this process. `launch` and
 * `attach` are not waited for, because newer versions of lldb-dap answer them only after `configurationDone`. */
#include "front/dap/launch.h"

#include "base/memory.h"
#include "front/dap/adapter.h"
#include "front/dap/building.h"
#include "front/dap/capabilities.h"
#include "front/dap/configuration.h"
#include "front/dap/dap.h"
#include "game/game.h"
#include "game/process.h"

#include <stdlib.h>
#include <unistd.h>

static void keep(cJSON **place, const cJSON *request) {
    cJSON *copy = cJSON_Duplicate(request, true);
    cJSON_Delete(*place);
    *place = copy;
}

/* Returns its response to `initialize`, or null with a message. */
static cJSON *start_lldb(struct adapter *adapter, char **error) {
    char *path = adapter->lldb_path ? string_copy(adapter->lldb_path) : dap_find_lldb_dap();
    if (!path) {
        *error = string_copy("There is no lldb-dap or lldb-dap-NN in PATH. Install lldb 19 or newer (on Debian and "
                             "Ubuntu: sudo apt install lldb-19), or name it with `graft dap --lldb-dap PATH`.");
        return NULL;
    }
    adapter->lldb = lldb_create(adapter->loop, &adapter->inbox, path, error);
    free(path);
    cJSON *response = adapter->lldb ? lldb_ask_for(adapter->lldb, adapter->launch.initialize) : NULL;
    if (!response || json_is_true(response, "success"))
        return response;
    char *end = lldb_has_ended(adapter->lldb) ? lldb_describe_end(adapter->lldb) : NULL;
    *error = string_format("The debugger didn't start. %s", end ? end : message_reason(response));
    free(end);
    cJSON_Delete(response);
    lldb_destroy(adapter->lldb);
    adapter->lldb = NULL;
    return NULL;
}

void launch_initialize(struct adapter *adapter, const cJSON *request) {
    const char *objection = adapter->lldb ? "This debug session is initialized already."
                                          : capabilities_check_editor(json_member(request, "arguments"));
    if (objection) {
        editor_refuse(&adapter->editor, request, "%s", objection);
        return;
    }
    keep(&adapter->launch.initialize, request);
    char *error = NULL;
    cJSON *response = start_lldb(adapter, &error);
    if (response) {
        capabilities_take(&adapter->launch.capabilities, json_open_object(response, "body"));
        editor_relay(&adapter->editor, request, response);
    } else {
        editor_refuse(&adapter->editor, request, "%s", error);
    }
    free(error);
}

/* Returns an error, or null. An attach by name learns which game it is from lldb-dap's `process` event. */
static char *find_host(struct adapter *adapter, cJSON *arguments) {
    char *error = NULL;
    if (!adapter->launch.attaching) {
        adapter->host = host_create(adapter->loop, &adapter->inbox, arguments, &error);
        if (adapter->host)
            configuration_add_environment(arguments, adapter->host);
        return error;
    }
    adapter->launch.pid = configuration_take_pid(arguments);
    if (adapter->launch.pid < 0)
        return string_copy("In the debug configuration, `pid` must be the id of a process.");
    if (adapter->launch.pid)
        adapter->host = host_attach(adapter->loop, &adapter->inbox, arguments, adapter->launch.pid, &error);
    return error;
}

static void report_termination(struct adapter *adapter) {
    if (!adapter->launch.terminated)
        editor_event(&adapter->editor, "terminated", NULL);
    adapter->launch.terminated = adapter->finished = true;
}

/* `request` is null for a restart that `graft restart` has asked for. */
static void refuse_start(struct adapter *adapter, const cJSON *request, const char *reason) {
    if (request)
        editor_refuse(&adapter->editor, request, "%s", reason);
    else
        editor_say(&adapter->editor, "important", "The game did not start again. %s", reason);
}

/* Sends launch.start to lldb-dap. Its response will answer `request`, unless that is null. */
static void start_game(struct adapter *adapter, const cJSON *request) {
    struct launch *launch = &adapter->launch;
    cJSON *start = cJSON_Duplicate(launch->start, true), *arguments = json_open_object(start, "arguments");
    json_set_number(start, "seq", json_number(request, "seq"));
    launch->attaching = string_equal(json_string(start, "command"), "attach");
    launch->no_debug = json_is_true(arguments, "noDebug");
    adapter->stops.entry_expected = json_is_true(arguments, "stopOnEntry");
    char *error = find_host(adapter, arguments);
    if (error) {
        refuse_start(adapter, request, error);
        keep(&launch->start, NULL);
    } else {
        const char *prefix = json_string(arguments, "commandEscapePrefix");
        lldb_set_command_prefix(adapter->lldb, prefix ? prefix : "`");
        configuration_prepare(arguments);
        lldb_forward(adapter->lldb, start);
    }
    free(error);
    cJSON_Delete(start);
}

void launch_begin(struct adapter *adapter, const cJSON *request) {
    if (adapter->launch.start) {
        editor_refuse(&adapter->editor, request, "This debug session has a game already. Start another session.");
        return;
    }
    bool launches = string_equal(json_string(request, "command"), "launch");
    char *failure = launches ? building_run(adapter, json_member(request, "arguments")) : NULL;
    if (failure) {
        refuse_start(adapter, request, failure);
        free(failure);
        return;
    }
    keep(&adapter->launch.start, request);
    start_game(adapter, request);
}

void launch_set_exceptions(struct adapter *adapter, const cJSON *request) {
    keep(&adapter->launch.exceptions, request);
    if (adapter->launch.no_debug)
        editor_respond(&adapter->editor, request, NULL);
    else
        lldb_forward(adapter->lldb, request);
}

static void explain_attach_failure(struct adapter *adapter, cJSON *response) {
    char *explanation = configuration_explain_refusal(system_ptrace_scope(), game_tracer(adapter->launch.pid));
    if (explanation) {
        char *message = string_format("Can't attach. %s (lldb says: %s)", explanation, message_reason(response));
        json_set_string(response, "message", message);
        json_set(response, "body", cJSON_CreateObject());
        free(message);
    }
    free(explanation);
}

bool launch_take_response(struct adapter *adapter, cJSON *response) {
    struct launch *launch = &adapter->launch;
    if (!string_equal(json_string(response, "command"), json_string(launch->start, "command")))
        return true;
    bool succeeded = json_is_true(response, "success");
    if (!succeeded && launch->attaching)
        explain_attach_failure(adapter, response);
    if (!launch->restarting)
        return true;
    json_set_string(response, "command", "restart");
    bool was_requested = json_integer(response, "request_seq") != 0;
    if (!succeeded && !was_requested) {
        refuse_start(adapter, NULL, message_reason(response));
        report_termination(adapter);
    }
    return was_requested;
}

/* Returns whether the editor is to configure the session now. */
static bool take_game(struct adapter *adapter) {
    struct launch *launch = &adapter->launch;
    launch->has_game = true;
    breakpoints_place_all(adapter);
    if (!launch->restarting)
        return true;
    if (launch->exceptions && !launch->no_debug)
        cJSON_Delete(lldb_ask_for(adapter->lldb, launch->exceptions));
    lldb_tell(adapter->lldb, "configurationDone", NULL);
    return false;
}

static void take_process(struct adapter *adapter, int pid) {
    adapter->launch.pid = pid;
    if (!adapter->launch.attaching && !adapter->launch.game_handle) {
        adapter->launch.game_handle = system_open_process(pid);
        tether_init(&adapter->launch.game_tether, pid);
        tether_init(&adapter->launch.lldb_tether, lldb_pid(adapter->lldb));
    }
    if (adapter->host || !adapter->launch.attaching)
        return;
    char *error = NULL;
    const cJSON *arguments = json_member(adapter->launch.start, "arguments");
    adapter->host = host_attach(adapter->loop, &adapter->inbox, arguments, pid, &error);
    if (error)
        editor_say(&adapter->editor, "important", "Saves will not reload. %s", error);
    free(error);
}

/* lldb gives a signal's number as the exit code, as if the game had returned it. */
static void take_exit(struct adapter *adapter, cJSON *body) {
    int status = json_integer(body, "exitCode");
    if (adapter->stops.fatal_signal && (status < 0 || status == adapter->stops.fatal_signal))
        status = 128 + adapter->stops.fatal_signal;
    adapter->launch.game_ended = true;
    host_game_exited(adapter->host, status);
    adapter_catch_up(adapter, FROM_SESSION);
    status = status < 0 ? adapter->launch.session_status : status; /* lldb has lost its server */
    json_set_number(body, "exitCode", status);
    cJSON *event = json_pair("event", cJSON_CreateString("exited"));
    json_set_number(event, "status", status);
    editor_event(&adapter->editor, "graft", event);
}

bool launch_take_event(struct adapter *adapter, const char *name, cJSON *body) {
    if (string_equal(name, "initialized"))
        return take_game(adapter);
    if (string_equal(name, "process"))
        take_process(adapter, json_integer(body, "systemProcessId"));
    else if (string_equal(name, "exited"))
        take_exit(adapter, body);
    else if (string_equal(name, "terminated"))
        adapter->launch.terminated = true;
    else if (string_equal(name, "capabilities") && body)
        capabilities_take(&adapter->launch.capabilities, json_open_object(body, "capabilities"));
    return true;
}

/* ---- Endings ---- */

static void close_game_handle(struct launch *launch) {
    if (launch->game_handle > 0)
        close(launch->game_handle);
    launch->game_handle = 0;
    tether_deinit(&launch->game_tether);
    tether_deinit(&launch->lldb_tether);
}

/* A game that was launched ends with the session, and one that was attached to goes on, unless the editor says. */
static void release_game(struct adapter *adapter, const cJSON *given) {
    cJSON *arguments = cJSON_IsObject(given) ? cJSON_Duplicate(given, true) : cJSON_CreateObject();
    if (!cJSON_IsBool(json_member(arguments, "terminateDebuggee")))
        json_set(arguments, "terminateDebuggee", cJSON_CreateBool(!adapter->launch.attaching));
    if (json_is_true(arguments, "terminateDebuggee") && !adapter->launch.game_ended)
        adapter->stops.fatal_signal = SIGKILL;
    adapter->launch.game_ended = true;
    if (!json_is_true(arguments, "terminateDebuggee"))
        close_game_handle(&adapter->launch);
    lldb_set_deadline(adapter->lldb);
    lldb_tell(adapter->lldb, "disconnect", arguments);
}

/* An lldb that is killed may leave the game running, with no Graft and no way to stop it from the editor. */
static void forget_game(struct adapter *adapter) {
    if (adapter->launch.game_handle > 0) {
        system_kill_process(adapter->launch.game_handle);
        game_remove_socket(adapter->launch.pid);
    }
    close_game_handle(&adapter->launch);
    struct lldb *lldb = adapter->lldb;
    adapter->lldb = NULL;
    host_destroy(adapter->host);
    adapter->host = NULL;
    lldb_destroy(lldb);
    adapter->launch.has_game = adapter->launch.game_ended = adapter->launch.terminated = false;
    adapter->launch.pid = 0;
    breakpoints_forget_game(&adapter->breakpoints);
    step_forget(adapter);
    stops_deinit(&adapter->stops);
    values_deinit(&adapter->values);
}

void launch_disconnect(struct adapter *adapter, const cJSON *request) {
    adapter->finished = true;
    if (adapter->lldb) {
        release_game(adapter, json_member(request, "arguments"));
        adapter_catch_up(adapter, FROM_LLDB);
    }
    /* An editor may kill the adapter as soon as it has the response. */
    host_destroy(adapter->host);
    adapter->host = NULL;
    if (request) {
        report_termination(adapter);
        editor_respond(&adapter->editor, request, NULL);
    }
}

/* ---- Restarts ---- */

/* The old game runs on until the session has built the new one. */
void launch_restart(struct adapter *adapter, const cJSON *request) {
    struct launch *launch = &adapter->launch;
    if (!launch->start || launch->attaching) {
        editor_refuse(&adapter->editor, request, "Only a game that was launched can be restarted.");
        return;
    }
    const cJSON *arguments = json_member(json_member(request, "arguments"), "arguments");
    char *objection =
        host_restart(adapter->host, cJSON_IsObject(arguments) ? arguments : json_member(launch->start, "arguments"));
    if (objection) {
        editor_refuse(&adapter->editor, request, "%s", objection);
        free(objection);
        return;
    }
    if (cJSON_IsObject(arguments))
        json_set(launch->start, "arguments", cJSON_Duplicate(arguments, true));
    keep(&launch->restart, request);
    adapter_catch_up(adapter, FROM_SESSION);
}

/* A new lldb-dap, a new session and a new game. Only the breakpoints stay. */
static void start_again(struct adapter *adapter, const cJSON *request) {
    if (adapter->stops.shown)
        stops_report_running(adapter);
    release_game(adapter, NULL);
    forget_game(adapter);
    adapter->launch.restarting = true;
    char *error = NULL;
    cJSON_Delete(start_lldb(adapter, &error));
    if (error)
        refuse_start(adapter, request, error);
    else
        start_game(adapter, request);
    if (!adapter->host)
        report_termination(adapter);
    free(error);
}

void launch_take_session_event(struct adapter *adapter, const cJSON *event) {
    struct launch *launch = &adapter->launch;
    if (string_equal(json_string(event, "event"), "restarting") && launch->attaching) {
        launch->session_ending = true;
    } else if (string_equal(json_string(event, "event"), "restarting")) {
        launch->restart_is_due = true;
    } else if (json_is_true(event, "build") && launch->restart) {
        char *failure = building_describe_failure(event);
        editor_refuse(&adapter->editor, launch->restart, "%s", failure);
        free(failure);
        keep(&launch->restart, NULL);
    }
}

void launch_advance(struct adapter *adapter) {
    struct launch *launch = &adapter->launch;
    if (!launch->restart_is_due || adapter->finished)
        return;
    launch->restart_is_due = false;
    start_again(adapter, launch->restart);
    keep(&launch->restart, NULL);
}

void launch_lose_lldb(struct adapter *adapter) {
    if (adapter->finished || adapter->launch.terminated)
        return;
    adapter->finished = true;
    adapter->status = 1;
    char *end = lldb_describe_end(adapter->lldb);
    editor_say(&adapter->editor, "important", "The debug session is over: %s Start the game again.", end);
    free(end);
    adapter_catch_up(adapter, FROM_LLDB);
    report_termination(adapter);
}

void launch_lose_session(struct adapter *adapter) {
    /* A session also ends with its game, which lldb reports a moment later. */
    if (!adapter->launch.game_ended && !adapter->launch.session_ending)
        editor_say(&adapter->editor, "important",
                   "The Graft that ran this game has ended, so saves no longer reload. Restart the game.");
}

void launch_deinit(struct adapter *adapter) {
    forget_game(adapter);
    cJSON_Delete(adapter->launch.initialize);
    cJSON_Delete(adapter->launch.capabilities);
    cJSON_Delete(adapter->launch.start);
    cJSON_Delete(adapter->launch.restart);
    cJSON_Delete(adapter->launch.exceptions);
}
