/* Releases the mutexes that the game held in a call that has crashed. */
#pragma once

#include "wire/crash.h"

/* Unlocks the mutexes that the calling thread has locked in the frames that a verdict drops. */
void mutexes_release(const struct wire_verdict *verdict);
