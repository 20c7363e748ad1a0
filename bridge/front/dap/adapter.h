/* One debug session of `graft dap`.
 *
 * An editor speaks the Debug Adapter Protocol (DAP), and so does lldb-dap, but neither knows of reloads. The adapter
 * stands between them. Most messages pass through with only their sequence numbers changed; dap.c routes the rest to
 * the part that hides one consequence of reloading:
 *
 *     launch        starts or finds the game and its session, restarts them, and ends them
 *     breakpoints   keeps each breakpoint on its line in every version of a file
 *     stops         decides which of lldb's stops the editor sees, and has saves queued meanwhile
 *     steps         makes steps follow redirections and pass through the runtime
 *     crashes       says what Continue will do after a fault
 *     frames        shows old code against the right lines
 *     values        finds variables that have moved or changed their type
 *     console       runs what is typed while the game runs
 *
 * peers/ has the connections to the editor, lldb-dap and Graft's session, and the queue of what they have sent.
 *
 * Nothing here reads the game's code or debug info. For that the adapter asks the session, with the requests of
 * front/control/debug_requests.h, and features/debugger answers. */
#pragma once

#include "base/json.h"
#include "front/dap/peers/editor.h"
#include "front/dap/peers/lldb.h"
#include "front/dap/peers/session_client.h"

struct adapter {
    uv_loop_t *loop;
    struct message_queue queue;
    struct editor editor;
    struct lldb *lldb;              /* null before `initialize` */
    struct session_client *session; /* null before `launch` or `attach` */
    bool finished;
    int status; /* the exit status of this process */

    /* The state of each part is private to its file. */
    struct launch *launch;
    struct breakpoints *breakpoints;
    struct stops *stops;
    struct step *step;
    struct crashes *crashes;
    struct frames *frames;
    struct values *values;
    struct console *console;
};

/* Handles the queued messages from these senders now, ahead of the rest. */
void adapter_catch_up(struct adapter *adapter, unsigned senders);
