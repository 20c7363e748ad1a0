/* Stops at a signal. lldb sees a fault before the runtime does, and passes the signal on at Continue; the runtime
 * then recovers as it would with no debugger. While the game is stopped, the session predicts from the thread's
 * registers how that recovery will go, and the editor shows the prediction. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

struct adapter;
struct crashes;

struct crashes *crashes_create(void);
void crashes_destroy(struct crashes *crashes);
/* The game goes on, or has ended. */
void crashes_forget_stop(struct crashes *crashes);
void crashes_forget_game(struct crashes *crashes);

/* The signal that the game is about to die of, or 0. lldb's report of the exit doesn't say that it was a signal. */
int crashes_fatal_signal(const struct adapter *adapter);
void crashes_expect_fatal_signal(struct adapter *adapter, int signal);

/* The signal that a `stopped` event is about, or 0. */
int crashes_signal(const cJSON *body);
/* Takes a stop at `signal`. Returns whether the editor is to see it, and changes `body` into what the editor gets. */
bool crashes_take(struct adapter *adapter, cJSON *body, int signal);

/* These are about the stop that is shown. */

/* Whether the thread has crashed, so that it can't go on where it is. */
bool crashes_has_crashed(const struct adapter *adapter, int thread);
/* How many frames, such as those of abort(), lie above the user's own and are left out. */
int crashes_hidden_frames(const struct adapter *adapter, int thread);

/* The editor's exceptionInfo and graft/abandon. */
void crashes_describe(struct adapter *adapter, const cJSON *request);
void crashes_abandon(struct adapter *adapter, const cJSON *request);
