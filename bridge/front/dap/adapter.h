/* One debug session. Most messages pass between the editor and lldb-dap with only their numbers changed. The rest go
 * to one of these parts, each of which hides one consequence of reloading:
 *
 *     launch        starts or finds the game's session, and ends it (with building)
 *     breakpoints   keeps each breakpoint on its line in every version of a file (with placement and hits)
 *     stops         decides which of lldb's stops the editor sees, and holds saves meanwhile
 *     steps         makes steps follow redirections and pass through the runtime
 *     crashes       says what Continue will do
 *     frames        shows old code against the right lines
 *     values        finds variables that have moved or changed their type */
#pragma once

#include "front/dap/breakpoints.h"
#include "front/dap/console.h"
#include "front/dap/editor.h"
#include "front/dap/frames.h"
#include "front/dap/host.h"
#include "front/dap/launch.h"
#include "front/dap/lldb.h"
#include "front/dap/message.h"
#include "front/dap/steps.h"
#include "front/dap/stops.h"
#include "front/dap/values.h"

struct adapter {
    uv_loop_t *loop;
    struct inbox inbox;
    struct editor editor;
    const char *lldb_path; /* as the user gave it, or null */
    struct lldb *lldb;     /* null before `initialize` */
    struct host *host;     /* null before `launch` or `attach` */
    bool finished;
    int status; /* of this process */

    struct launch launch;
    struct breakpoints breakpoints;
    struct stops stops;
    struct step step;
    struct frames frames;
    struct values values;
    struct console console;
};

/* Handles what is in the inbox from these senders, ahead of the rest. */
void adapter_catch_up(struct adapter *adapter, unsigned senders);
