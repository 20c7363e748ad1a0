/* What libgraft-build.so and `graft build` say to each other. A tool connects to the socket that lies beside the
 * library, sends its question, closes its side, and reads the answer. Both are strings, each ended by a NUL.
 *
 *     question    the tool's folder; its executable; the path that it was started by; those of BUILD_VARIABLES that
 *                 are set, as NAME=value; an empty string; its arguments
 *     answer      BUILD_CONTINUE or BUILD_EXECUTE, then arguments; or nothing, for a tool that Graft doesn't know */
#pragma once

#define BUILD_LIBRARY "libgraft-build.so"
#define BUILD_SOCKET "control"

/* PATH finds the compiler behind a launcher. The others change what a compiler makes of a file. */
#define BUILD_VARIABLES "PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"

#define BUILD_CONTINUE "continue" /* the tool goes on, with these arguments */
#define BUILD_EXECUTE "execute"   /* this command runs in its place */
