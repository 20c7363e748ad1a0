/* Carries out a verdict that lets a crashed thread go on. */
#pragma once

#include "wire/crash.h"

#include <ucontext.h>

/* Makes `context` go on where a verdict of WIRE_LEAVE_GUARD, WIRE_RETURN or WIRE_PARK says, and releases the locks of
 * the frames that it drops. */
void crash_recover(ucontext_t *context, const struct wire_verdict *verdict);
