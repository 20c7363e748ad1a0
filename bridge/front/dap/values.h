/* Watches, hovers, the console and the variables view.
 *
 * lldb finds a name in the frame's own debug info, or else in the first module that has it. After a migration both
 * may describe an old layout or address. The session rewrites an expression for which that is so
 * (features/debugger/rewrite.h); all others go to lldb unchanged.
 *
 * lldb also takes a generation's statics for locals (features/debugger/statics.h), so they are moved back among the
 * globals. */
#pragma once

#include "front/dap/frames.h"

struct values;

struct values *values_create(void);
void values_destroy(struct values *values);
/* The game goes on, so lldb-dap's ids of frames and scopes are void. */
void values_forget_stop(struct values *values);
/* The editor has been shown the frame with this id. */
void values_note_frame(struct values *values, int frame, uint64_t pc);

/* The editor's requests. */
void values_evaluate(struct adapter *adapter, const cJSON *request);
void values_scopes(struct adapter *adapter, const cJSON *request);
void values_variables(struct adapter *adapter, const cJSON *request);
void values_set_variable(struct adapter *adapter, const cJSON *request);
/* Forwards any other request that names a variable in a scope, such as dataBreakpointInfo. */
void values_forward_named(struct adapter *adapter, const cJSON *request);

/* An expression's value, or its error. The caller frees it. */
char *values_text(struct adapter *adapter, const struct frame_position *position, const char *expression);
