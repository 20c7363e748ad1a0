/* Parks a thread whose loop can't go on, until an edit fixes it. */
#pragma once

#include "wire/crash.h"

/* In the crash's signal handler: notes what the thread needs of a verdict of WIRE_PARK once it is at parking_entry. */
void parking_prepare(const struct wire_verdict *verdict);
/* Waits for a few milliseconds; call it in a loop. *slices must start at 0, and keeps a count between the calls. */
void parking_wait(unsigned *slices);
