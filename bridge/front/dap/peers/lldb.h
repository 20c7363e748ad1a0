/* The lldb-dap process, and the connection to it. The editor's requests and the adapter's own share that connection,
 * so all are renumbered. lldb-dap's events and requests, and its responses to forwarded requests, go to the message
 * queue. */
#pragma once

#include "base/buffer.h"
#include "front/dap/peers/message_queue.h"

#include <uv.h>

struct lldb;

/* Returns null, with a message that the caller frees. */
struct lldb *lldb_create(uv_loop_t *loop, struct message_queue *queue, const char *path, char **error);
/* Ends the process, and runs the loop until it is gone. Accepts null. */
void lldb_destroy(struct lldb *lldb);
/* Kills the process unless it ends within a few seconds, so that nothing waits for it for ever. Safe in a callback. */
void lldb_set_deadline(struct lldb *lldb);
bool lldb_has_ended(const struct lldb *lldb);
/* 0 once it has exited. */
int lldb_pid(const struct lldb *lldb);
/* For an lldb-dap that has ended: a sentence that says how. The caller frees it. */
char *lldb_describe_end(struct lldb *lldb);

/* Passes on a request of the editor. If lldb-dap goes before it has answered, a failure comes in its place. */
void lldb_forward(struct lldb *lldb, const cJSON *request);
/* lldb-dap has requests of its own, such as runInTerminal. The first function notes that one has gone to the editor
 * under the number `editor_sequence`, and the second passes the editor's response back. */
void lldb_expect_answer(struct lldb *lldb, int sequence, int editor_sequence);
void lldb_answer(struct lldb *lldb, cJSON *response);

/* ---- These run the loop until lldb-dap has answered. ---- */

/* Takes over `arguments`, which may be null. The caller deletes the response, which is never null. */
cJSON *lldb_ask(struct lldb *lldb, const char *command, cJSON *arguments);
/* As lldb_ask(), with the command and arguments of a request from the editor. */
cJSON *lldb_ask_for(struct lldb *lldb, const cJSON *request);
/* As lldb_ask(), but returns only whether the request succeeded. */
bool lldb_tell(struct lldb *lldb, const char *command, cJSON *arguments);

/* Runs a line of lldb's command language. The caller frees what it printed, which is never null. */
char *lldb_command(struct lldb *lldb, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* As lldb_command(), but returns only whether the command succeeded. */
bool lldb_run(struct lldb *lldb, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* What marks a line in the debug console as a command; a backtick until this is called. */
void lldb_set_command_prefix(struct lldb *lldb, const char *prefix);
const char *lldb_command_prefix(const struct lldb *lldb);
/* Adds ` OPTION "TEXT"` to a command, so that lldb takes all of the text as one argument and evaluates none of it. */
void lldb_add_option(struct buffer *command, const char *option, const char *text);
