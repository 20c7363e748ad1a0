/* What a crash has to do with C++ exceptions and statics. All of this runs in the signal handler. */
#pragma once

#include "wire/crash.h"

/* Fills in the type and the text of the exception that is being handled, if there is one. Calls the game's what(). */
void exception_describe(struct wire_crash *crash);
/* Ends the handling of that exception, as the end of a catch block does. */
void exception_end(void);
/* Lets the statics that a verdict leaves half constructed be constructed again. */
void exception_reset_statics(const struct wire_verdict *verdict);
