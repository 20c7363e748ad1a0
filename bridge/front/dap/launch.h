/* The life of a debug session: initialize, launch or attach, restart, and each way of ending. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

struct adapter;
struct launch;

/* What all parts need to know of the game that is being debugged. */
struct debugged_game {
    int pid;         /* 0 until lldb-dap tells */
    bool attached;   /* the game was running already; otherwise the adapter has launched it */
    bool no_debug;   /* the editor has asked to run it without debugging */
    bool has_target; /* lldb has a target, so breakpoints can be set */
    bool ended;      /* the game has ended, or lldb has let go of it */
};

/* `lldb_path` is as the user gave it, or null. */
struct launch *launch_create(const char *lldb_path);
/* Ends lldb-dap, the session and a launched game. Call it while the other parts still exist. */
void launch_destroy(struct adapter *adapter);

const struct debugged_game *launch_game(const struct adapter *adapter);
/* The arguments of the editor's `launch` or `attach`, or null before that. */
const cJSON *launch_arguments(const struct adapter *adapter);
/* All capabilities that lldb-dap has announced. */
const cJSON *launch_capabilities(const struct adapter *adapter);

/* The editor's requests. For launch_disconnect(), null means that the editor has gone. */
void launch_initialize(struct adapter *adapter, const cJSON *request);
void launch_begin(struct adapter *adapter, const cJSON *request);
void launch_restart(struct adapter *adapter, const cJSON *request);
void launch_set_exceptions(struct adapter *adapter, const cJSON *request);
void launch_disconnect(struct adapter *adapter, const cJSON *request);

/* These see, and may change, what lldb-dap sends. They return whether it goes on to the editor. */
bool launch_take_event(struct adapter *adapter, const char *name, cJSON *body);
bool launch_take_response(struct adapter *adapter, cJSON *response);

/* An event of the session, after the editor has had it. */
void launch_take_session_event(struct adapter *adapter, const cJSON *event);
/* Restarts the game if the session has called for that. Call it only from the main loop, outside any handler. */
void launch_advance(struct adapter *adapter);

/* The connection to lldb-dap, or to the session, has ended. */
void launch_lose_lldb(struct adapter *adapter);
void launch_lose_session(struct adapter *adapter);
