/* Stepping through redirections.
 *
 * When lldb steps into a function, it runs to the end of the prologue. A redirected function jumps away before that,
 * and the game would run on for good. So for the length of a Step Into, each function that is the target of a
 * redirection has a breakpoint for the stepping thread. Where those are many, one breakpoint catches all their calls
 * (features/debugger/entry_hooks.h), and only the function that is called gets its own. A step that ends in the runtime
 * is carried on until it is back in the game, and one into graft_guard() is carried on into the function that is
 * guarded.
 */
#pragma once

#include "base/buffer.h"
#include "front/dap/frames.h"

#include <uv.h>

enum step_kind {
    STEP_OVER,
    STEP_INTO,
    STEP_OUT,
    STEP_INSTRUCTION,
    STEP_PAST_CRASH
};

enum step_sequel {
    SEQUEL_NONE,
    SEQUEL_OUT,
    SEQUEL_INTO,
    SEQUEL_INSTRUCTION
};

struct step {
    int thread; /* 0 while there is no step */
    enum step_kind kind;
    int line, depth;         /* where it began */
    uint64_t return_address; /* of its frame, if the runtime has called that */
    uint64_t way_back;       /* where the runtime then returns to */
    uint64_t landing;        /* that its detours lead through; 0 if it has none */
    struct buffer traps;     /* " ID" for each of its breakpoints in lldb */
    bool in_runtime;         /* it has entered that from its line */
    bool may_resume;         /* the caller of its function is to go on in new code */
    bool unfinished;         /* lldb still has plans for it */
    enum step_sequel sequel; /* what must follow this stop */
    char *avoided;           /* lldb's step-avoid-regexp, while the step has changed it */
    uv_timer_t timer;
};

void step_init(struct adapter *adapter);
void step_deinit(struct adapter *adapter);
/* lldb has gone. */
void step_forget(struct adapter *adapter);

/* The editor's next, stepIn or stepOut. */
void step_begin(struct adapter *adapter, const cJSON *request);
/* The stepping thread has stopped, for no reason that the user has asked for. Returns whether the step is done. */
bool step_has_landed(struct adapter *adapter, const struct spot *spot, bool at_breakpoint);
/* Makes the game go on after a stop of `thread` that isn't shown, as the step needs if there is one. False if it can't.
 */
bool step_go_on(struct adapter *adapter, int thread);
/* A stop is about to be shown. */
void step_end(struct adapter *adapter);
/* The timer's letter. A step over a call that lasts, such as the game's main loop, must not hold saves for good. */
void step_note_long(struct adapter *adapter);
