/* AddressSanitizer checks for leaks when a program exits, and traces the process to do so. Under a debugger that fails,
 * and turns every exit into a fatal error, so the check has to be turned off at the launch. */
#pragma once

#include <stdbool.h>

/* Whether the executable at this path, which may be null, was built with AddressSanitizer. */
bool leak_check_is_linked(const char *program);
