/* `graft dap`: the debug adapter. It speaks the Debug Adapter Protocol to an editor and to lldb-dap, and hides
 * reloads from both. adapter.h describes its parts. */
#pragma once

/* Serves one debug session on standard input and output, and returns the exit status. `lldb_dap` names that program;
 * null searches PATH for lldb-dap, or else the newest lldb-dap-NN. */
int dap_main(const char *lldb_dap);
