/* Whether the game stands still, as lldb and as the editor see it.
 *
 * lldb stops for more than the user should see: a logpoint, a hit count that isn't reached, a step that is on its way
 * through the runtime. After those the adapter goes on by itself. lldb-dap reports one stop as an event for each thread
 * that has a reason, and doesn't say which is the last. It runs the configuration's stopCommands after them, though, so
 * a comment among those marks the end. */
#pragma once

#include "base/json.h"
#include "base/list.h"

#include <cJSON.h>
#include <stdint.h>

#define STOP_MARK "# graft: stopped"

struct adapter;

DEFINE_LIST(crash_list, struct crash *);

/* Zeroed at first. */
struct stops {
    struct json_list gathered; /* the bodies of this stop's events */
    struct crash_list crashes; /* at the stop that is shown */
    bool shown;                /* the editor sees the game stopped */
    bool holding;              /* good edits are queued */
    bool resuming;             /* lldb was told to go on, and has not yet said that it does */
    bool from_console;         /* one of lldb's commands has made the game go on */
    bool pause_wanted;
    bool interrupting;     /* a SIGSTOP is on its way, which another stop may overtake */
    uint64_t disturbed_at; /* see stops_note_disturbance() */
    bool entry_expected;
    int thread;       /* of the last stop */
    int last_signal;  /* that lldb has stopped for */
    int fatal_signal; /* one that the game has no handler for */
};

void stops_deinit(struct stops *stops);

/* From lldb-dap: a `stopped`, an `output` and a `continued` event. The second returns whether the output was only the
 * mark, and the third whether the editor needs to hear of it. */
void stops_gather(struct adapter *adapter, const cJSON *body);
bool stops_take_mark(struct adapter *adapter, cJSON *body);
bool stops_note_running(struct adapter *adapter);

/* The editor's requests. */
void stops_continue(struct adapter *adapter, const cJSON *request);
void stops_pause(struct adapter *adapter, const cJSON *request);

/* Tells the session whether to queue good edits. */
void stops_hold(struct adapter *adapter, bool hold);
/* Sends a request that makes the game go on, taking over the arguments. The caller deletes the response. */
cJSON *stops_resume(struct adapter *adapter, const char *command, cJSON *arguments);
/* The same for a request that needs only a thread. Returns whether the game goes on. */
bool stops_resume_thread(struct adapter *adapter, const char *command, int thread);
/* Tells the editor that the game goes on, when that was no request of its own. */
void stops_report_running(struct adapter *adapter);
/* lldb has changed a breakpoint, for which it interrupts a running game. If another stop overtakes that, such as one at
 * the load of a library, lldb forgets that the SIGSTOP is its own, and reports it. */
void stops_note_disturbance(struct adapter *adapter);
