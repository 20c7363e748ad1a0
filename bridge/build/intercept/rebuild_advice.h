/* How to make a build compile everything again. An object that was built without Graft stays up to date in the eyes of
 * the build system, so the user has to force its compile once. */
#pragma once

/* A sentence for the user, which suits the build system that the null-terminated command line runs. */
const char *rebuild_advice(char **arguments);
