/* The life of a debug session: initialize, launch or attach, restart, and each way of ending. */
#pragma once

#include "base/system.h"

#include <cJSON.h>
#include <stdbool.h>

struct adapter;

struct launch {
    /* The editor's requests, which a restart plays to a new lldb-dap. */
    cJSON *initialize, *start, *exceptions;
    cJSON *restart;      /* the request that waits for a build, or null */
    cJSON *capabilities; /* all that lldb-dap has announced */
    bool attaching, no_debug, restarting, restart_is_due;
    bool has_game;       /* lldb has a target, so that breakpoints can be placed */
    bool game_ended;     /* or was let go */
    bool terminated;     /* the editor has been told */
    bool session_ending; /* it has seen the game end */
    int session_status;  /* that the session gave the game's end */
    int pid;             /* the game's; 0 until lldb-dap tells */
    int game_handle;     /* a descriptor while a launched game is to end with the session; otherwise 0 or -1 */
    /* Left to itself, lldb-dap may let a launched game run on when the adapter is killed. */
    struct tether game_tether, lldb_tether;
};

void launch_deinit(struct adapter *adapter);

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
/* Restarts the game if the session has called for that. Call it only from the main loop, where no handler is at work.
 */
void launch_advance(struct adapter *adapter);

void launch_lose_lldb(struct adapter *adapter);
void launch_lose_session(struct adapter *adapter);
