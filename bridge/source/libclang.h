/* Finds an installed libclang. */
#pragma once

/* Loads the library that GRAFT_LIBCLANG names, or else the oldest that is new enough, and makes its symbols global.
 * Returns its resource folder, which has clang's own headers; or null, with a sentence in `problem`. The caller
 * frees either. */
char *libclang_load(char **problem);
