/* Turns the editor's debug configuration into the one that lldb-dap gets. */
#pragma once

#include "front/dap/peers/session_client.h"

/* For launch and attach alike: the settings and commands that the adapter relies on. */
void configuration_prepare(cJSON *arguments);
/* For a launch: the environment that loads the runtime, in the form that every lldb-dap reads. */
void configuration_add_environment(cJSON *arguments, const struct session_client *session);
/* For an attach: the process id, which editors give as a number or as text. 0 if there is none, -1 if it is no id. */
int configuration_take_pid(cJSON *arguments);

/* Why the system may have refused to let lldb attach, or null, from system_ptrace_scope() and game_tracer(). The
 * caller frees the result. */
char *configuration_explain_refusal(int level, int tracer);
