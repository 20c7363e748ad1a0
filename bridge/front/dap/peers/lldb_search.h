/* Finds lldb-dap. Debian and Ubuntu install it only with its version in the name, as lldb-dap-19. */
#pragma once

/* Searches PATH for lldb-dap, or else the newest lldb-dap-NN. The caller frees the path, which is null if there is
 * none. */
char *dap_find_lldb_dap(void);
