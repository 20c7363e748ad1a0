/* Decides which of lldb's stops the editor sees, and has the session queue saves while the game stands still.
 *
 * lldb stops for more than the user should see: a logpoint, a hit count that isn't reached, a step that is on its
 * way through the runtime. After such a stop the adapter resumes the game by itself.
 *
 * lldb-dap reports one stop as an event for each thread that has a reason, and doesn't say which event is the last.
 * But it runs the configuration's stopCommands after them, so the adapter puts a comment, STOP_MARK, among those
 * commands and takes its echo for the end. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

#define STOP_MARK "# graft: stopped"

struct adapter;
struct stops;

struct stops *stops_create(void);
void stops_destroy(struct stops *stops);
void stops_forget_game(struct stops *stops);

/* Whether the editor sees the game stopped. */
bool stops_is_shown(const struct adapter *adapter);
/* The thread of the last stop that the editor has seen. */
int stops_thread(const struct adapter *adapter);
/* Whether the game's first stop is the one that `stopOnEntry` asks for. */
void stops_expect_entry(struct adapter *adapter, bool expected);

/* These take lldb-dap's `stopped`, `output` and `continued` events. stops_take_mark() returns whether the output is
 * to be dropped, and stops_note_running() whether the editor needs the event. */
void stops_gather(struct adapter *adapter, const cJSON *body);
bool stops_take_mark(struct adapter *adapter, cJSON *body);
bool stops_note_running(struct adapter *adapter);

/* The editor's requests. */
void stops_continue(struct adapter *adapter, const cJSON *request);
void stops_pause(struct adapter *adapter, const cJSON *request);

/* Tells the session whether to queue the saves that compile, in place of applying them. */
void stops_hold(struct adapter *adapter, bool hold);
/* Sends a request that makes the game go on, taking over the arguments. The caller deletes the response. */
cJSON *stops_resume(struct adapter *adapter, const char *command, cJSON *arguments);
/* As stops_resume(), for a request that needs only a thread. Returns whether the game goes on. */
bool stops_resume_thread(struct adapter *adapter, const char *command, int thread);
/* Makes a thread execute one instruction. Returns whether the game goes on. */
bool stops_step_instruction(struct adapter *adapter, int thread);
/* Sends the editor a `continued` event. */
void stops_report_running(struct adapter *adapter);
/* lldb has changed a breakpoint, for which it interrupts a running game. If another stop overtakes that, such as one at
 * the load of a library, lldb forgets that the SIGSTOP is its own, and reports it. */
void stops_note_breakpoint_change(struct adapter *adapter);
