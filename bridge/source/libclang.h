/* Finds an installed libclang. */
#pragma once

/* Loads the one that GRAFT_LIBCLANG names, or else the oldest that will do, and makes its symbols global. Returns its
 * resource folder; or null, with a sentence in `problem`. The caller frees either. */
char *libclang_load(char **problem);
