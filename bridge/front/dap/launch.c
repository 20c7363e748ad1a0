/* lldb-dap starts the game, with the environment that leads its runtime to the session in this process. `launch` and
 * `attach` are not waited for, because newer versions of lldb-dap answer them only after `configurationDone`. */
#include "front/dap/launch.h"

#include "base/memory.h"
#include "base/system.h"
#include "front/dap/adapter.h"
#include "front/dap/breakpoints.h"
#include "front/dap/build_step.h"
#include "front/dap/capabilities.h"
#include "front/dap/crashes.h"
#include "front/dap/lldb_configuration.h"
#include "front/dap/peers/lldb_search.h"
#include "front/dap/peers/responses.h"
#include "front/dap/steps.h"
#include "front/dap/stops.h"
#include "front/dap/values.h"
#include "game/game.h"
#include "game/process.h"

#include <stdlib.h>
#include <unistd.h>

struct launch {
    const char *lldb_path;
    cJSON *capabilities;
    struct debugged_game game;
    /* Copies of the editor's requests, which a restart replays to a new lldb-dap. */
    cJSON *initialize, *start, *exceptions;

    cJSON *restart;      /* the request that waits for a build, or null */
    bool restart_is_due; /* the build is done: see launch_advance() */
    bool restarting;     /* this is not the first game, so the editor has configured the debug session already */

    bool terminated;     /* the editor has been told that the debug session is over */
    bool session_ending; /* Graft's session is expected to end */
    int session_status;  /* the game's exit status, as that session has it */
    int game_handle;     /* a descriptor while a launched game is to end with the debug session; otherwise 0 or -1 */
    /* Left to itself, lldb-dap may let a launched game run on when the adapter is killed. */
    struct tether game_tether, lldb_tether;
};

struct launch *launch_create(const char *lldb_path) {
    return memory_copy(&(struct launch){.lldb_path = lldb_path}, sizeof(struct launch));
}

const struct debugged_game *launch_game(const struct adapter *adapter) {
    return &adapter->launch->game;
}

const cJSON *launch_arguments(const struct adapter *adapter) {
    return json_member(adapter->launch->start, "arguments");
}

const cJSON *launch_capabilities(const struct adapter *adapter) {
    return adapter->launch->capabilities;
}

/* Replaces *place by a copy of `request`, which may be null. */
static void keep(cJSON **place, const cJSON *request) {
    cJSON *copy = cJSON_Duplicate(request, true);
    cJSON_Delete(*place);
    *place = copy;
}

/* Starts lldb-dap. Returns its response to `initialize`, or null with a message. */
static cJSON *start_lldb(struct adapter *adapter, char **error) {
    char *path = adapter->launch->lldb_path ? string_copy(adapter->launch->lldb_path) : dap_find_lldb_dap();
    if (!path) {
        *error = string_copy("There is no lldb-dap or lldb-dap-NN in PATH. Install lldb 19 or newer (on Debian and "
                             "Ubuntu: sudo apt install lldb-19), or name it with `graft dap --lldb-dap PATH`.");
        return NULL;
    }
    adapter->lldb = lldb_create(adapter->loop, &adapter->queue, path, error);
    free(path);
    cJSON *response = adapter->lldb ? lldb_ask_for(adapter->lldb, adapter->launch->initialize) : NULL;
    if (!response || json_is_true(response, "success"))
        return response;
    char *end = lldb_has_ended(adapter->lldb) ? lldb_describe_end(adapter->lldb) : NULL;
    *error = string_format("The debugger didn't start. %s", end ? end : response_reason(response));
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
    keep(&adapter->launch->initialize, request);
    char *error = NULL;
    cJSON *response = start_lldb(adapter, &error);
    if (response) {
        capabilities_take(&adapter->launch->capabilities, json_open_object(response, "body"));
        editor_relay(&adapter->editor, request, response);
    } else {
        editor_refuse(&adapter->editor, request, "%s", error);
    }
    free(error);
}

/* Creates the session for a launch, or connects to it for an attach. Returns an error, or null. An attach by name
 * has to wait for lldb-dap's `process` event to learn which game it is. */
static char *find_session(struct adapter *adapter, cJSON *arguments) {
    char *error = NULL;
    if (!adapter->launch->game.attached) {
        adapter->session = session_client_create(adapter->loop, &adapter->queue, arguments, &error);
        if (adapter->session)
            configuration_add_environment(arguments, adapter->session);
        return error;
    }
    adapter->launch->game.pid = configuration_take_pid(arguments);
    if (adapter->launch->game.pid < 0)
        return string_copy("In the debug configuration, `pid` must be the id of a process.");
    if (adapter->launch->game.pid)
        adapter->session =
            session_client_attach(adapter->loop, &adapter->queue, arguments, adapter->launch->game.pid, &error);
    return error;
}

static void report_termination(struct adapter *adapter) {
    if (!adapter->launch->terminated)
        editor_event(&adapter->editor, "terminated", NULL);
    adapter->launch->terminated = adapter->finished = true;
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
    struct launch *launch = adapter->launch;
    cJSON *start = cJSON_Duplicate(launch->start, true), *arguments = json_open_object(start, "arguments");
    json_set_number(start, "seq", json_number(request, "seq"));
    launch->game.attached = string_equal(json_string(start, "command"), "attach");
    launch->game.no_debug = json_is_true(arguments, "noDebug");
    stops_expect_entry(adapter, json_is_true(arguments, "stopOnEntry"));
    char *error = find_session(adapter, arguments);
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
    if (adapter->launch->start) {
        editor_refuse(&adapter->editor, request, "This debug session has a game already. Start another session.");
        return;
    }
    bool launches = string_equal(json_string(request, "command"), "launch");
    char *failure = launches ? build_step_run(adapter, json_member(request, "arguments")) : NULL;
    if (failure) {
        refuse_start(adapter, request, failure);
        free(failure);
        return;
    }
    keep(&adapter->launch->start, request);
    start_game(adapter, request);
}

void launch_set_exceptions(struct adapter *adapter, const cJSON *request) {
    keep(&adapter->launch->exceptions, request);
    if (adapter->launch->game.no_debug)
        editor_respond(&adapter->editor, request, NULL);
    else
        lldb_forward(adapter->lldb, request);
}

static void explain_attach_failure(struct adapter *adapter, cJSON *response) {
    char *explanation = configuration_explain_refusal(system_ptrace_scope(), game_tracer(adapter->launch->game.pid));
    if (explanation) {
        char *message = string_format("Can't attach. %s (lldb says: %s)", explanation, response_reason(response));
        json_set_string(response, "message", message);
        json_set(response, "body", cJSON_CreateObject());
        free(message);
    }
    free(explanation);
}

bool launch_take_response(struct adapter *adapter, cJSON *response) {
    struct launch *launch = adapter->launch;
    if (!string_equal(json_string(response, "command"), json_string(launch->start, "command")))
        return true;
    bool succeeded = json_is_true(response, "success");
    if (!succeeded && launch->game.attached)
        explain_attach_failure(adapter, response);
    if (!launch->restarting)
        return true;
    json_set_string(response, "command", "restart");
    bool was_requested = json_integer(response, "request_seq") != 0;
    if (!succeeded && !was_requested) {
        refuse_start(adapter, NULL, response_reason(response));
        report_termination(adapter);
    }
    return was_requested;
}

/* lldb has a target. Returns whether the editor is to send its configuration now; after a restart the adapter
 * replays that itself. */
static bool take_game(struct adapter *adapter) {
    struct launch *launch = adapter->launch;
    launch->game.has_target = true;
    breakpoints_update_all(adapter);
    if (!launch->restarting)
        return true;
    if (launch->exceptions && !launch->game.no_debug)
        cJSON_Delete(lldb_ask_for(adapter->lldb, launch->exceptions));
    lldb_tell(adapter->lldb, "configurationDone", NULL);
    return false;
}

static void take_process(struct adapter *adapter, int pid) {
    adapter->launch->game.pid = pid;
    if (!adapter->launch->game.attached && !adapter->launch->game_handle) {
        adapter->launch->game_handle = system_open_process(pid);
        tether_init(&adapter->launch->game_tether, pid);
        tether_init(&adapter->launch->lldb_tether, lldb_pid(adapter->lldb));
    }
    if (adapter->session || !adapter->launch->game.attached)
        return;
    char *error = NULL;
    const cJSON *arguments = launch_arguments(adapter);
    adapter->session = session_client_attach(adapter->loop, &adapter->queue, arguments, pid, &error);
    if (error)
        editor_say(&adapter->editor, "important", "Saves will not reload. %s", error);
    free(error);
}

/* lldb gives a signal's number as the exit code, as if the game had returned it. */
static void take_exit(struct adapter *adapter, cJSON *body) {
    int status = json_integer(body, "exitCode"), signal = crashes_fatal_signal(adapter);
    if (signal && (status < 0 || status == signal))
        status = 128 + signal;
    adapter->launch->game.ended = true;
    session_client_game_exited(adapter->session, status);
    adapter_catch_up(adapter, FROM_SESSION);
    status = status < 0 ? adapter->launch->session_status : status; /* lldb has lost its server */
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
        adapter->launch->terminated = true;
    else if (string_equal(name, "capabilities") && body)
        capabilities_take(&adapter->launch->capabilities, json_open_object(body, "capabilities"));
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
        json_set(arguments, "terminateDebuggee", cJSON_CreateBool(!adapter->launch->game.attached));
    if (json_is_true(arguments, "terminateDebuggee") && !adapter->launch->game.ended)
        crashes_expect_fatal_signal(adapter, SIGKILL);
    adapter->launch->game.ended = true;
    if (!json_is_true(arguments, "terminateDebuggee"))
        close_game_handle(adapter->launch);
    lldb_set_deadline(adapter->lldb);
    lldb_tell(adapter->lldb, "disconnect", arguments);
}

/* An lldb that is killed may leave the game running, with no Graft and no way to stop it from the editor. */
static void forget_game(struct adapter *adapter) {
    if (adapter->launch->game_handle > 0) {
        system_kill_process(adapter->launch->game_handle);
        game_remove_socket(adapter->launch->game.pid);
    }
    close_game_handle(adapter->launch);
    struct lldb *lldb = adapter->lldb;
    adapter->lldb = NULL;
    session_client_destroy(adapter->session);
    adapter->session = NULL;
    lldb_destroy(lldb);
    adapter->launch->game.has_target = adapter->launch->game.ended = adapter->launch->terminated = false;
    adapter->launch->game.pid = 0;
    breakpoints_forget_game(adapter->breakpoints);
    step_forget(adapter);
    stops_forget_game(adapter->stops);
    crashes_forget_game(adapter->crashes);
    values_forget_stop(adapter->values);
}

void launch_disconnect(struct adapter *adapter, const cJSON *request) {
    adapter->finished = true;
    if (adapter->lldb) {
        release_game(adapter, json_member(request, "arguments"));
        adapter_catch_up(adapter, FROM_LLDB);
    }
    /* An editor may kill the adapter as soon as it has the response. */
    session_client_destroy(adapter->session);
    adapter->session = NULL;
    if (request) {
        report_termination(adapter);
        editor_respond(&adapter->editor, request, NULL);
    }
}

/* ---- Restarts ---- */

/* The old game runs on until the session has built the new one. */
void launch_restart(struct adapter *adapter, const cJSON *request) {
    struct launch *launch = adapter->launch;
    if (!launch->start || launch->game.attached) {
        editor_refuse(&adapter->editor, request, "Only a game that was launched can be restarted.");
        return;
    }
    const cJSON *arguments = json_member(json_member(request, "arguments"), "arguments");
    char *objection =
        session_client_restart(adapter->session, cJSON_IsObject(arguments) ? arguments : launch_arguments(adapter));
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

/* A restart makes a new lldb-dap, a new session and a new game. Only the breakpoints stay. */
static void start_again(struct adapter *adapter, const cJSON *request) {
    if (stops_is_shown(adapter))
        stops_report_running(adapter);
    release_game(adapter, NULL);
    forget_game(adapter);
    adapter->launch->restarting = true;
    char *error = NULL;
    cJSON_Delete(start_lldb(adapter, &error));
    if (error)
        refuse_start(adapter, request, error);
    else
        start_game(adapter, request);
    if (!adapter->session)
        report_termination(adapter);
    free(error);
}

void launch_take_session_event(struct adapter *adapter, const cJSON *event) {
    struct launch *launch = adapter->launch;
    const char *name = json_string(event, "event");
    if (string_equal(name, "exited")) {
        launch->session_ending = true;
        launch->session_status = json_integer(event, "status");
    } else if (string_equal(name, "restarting") && launch->game.attached) {
        launch->session_ending = true;
    } else if (string_equal(name, "restarting")) {
        launch->restart_is_due = true;
    } else if (json_is_true(event, "build") && launch->restart) {
        char *failure = build_step_describe_failure(event);
        editor_refuse(&adapter->editor, launch->restart, "%s", failure);
        free(failure);
        keep(&launch->restart, NULL);
    }
}

void launch_advance(struct adapter *adapter) {
    struct launch *launch = adapter->launch;
    if (!launch->restart_is_due || adapter->finished)
        return;
    launch->restart_is_due = false;
    start_again(adapter, launch->restart);
    keep(&launch->restart, NULL);
}

void launch_lose_lldb(struct adapter *adapter) {
    if (adapter->finished || adapter->launch->terminated)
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
    if (!adapter->launch->game.ended && !adapter->launch->session_ending)
        editor_say(&adapter->editor, "important",
                   "The Graft that ran this game has ended, so saves no longer reload. Restart the game.");
}

void launch_destroy(struct adapter *adapter) {
    forget_game(adapter);
    cJSON_Delete(adapter->launch->initialize);
    cJSON_Delete(adapter->launch->capabilities);
    cJSON_Delete(adapter->launch->start);
    cJSON_Delete(adapter->launch->restart);
    cJSON_Delete(adapter->launch->exceptions);
    free(adapter->launch);
}
