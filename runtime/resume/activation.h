/* Enters a continuation with the locals of the old frame. */
#pragma once

#include "wire/resume.h"

#include <stdbool.h>

/* Set while the thread is between an old frame and its continuation. See resume_is_in_transit(). */
extern _Thread_local volatile bool is_in_transit;

/* Runs the new and edited statements on the way to the resume point, under a guard, and records whether that worked. */
void activation_set_up(struct wire_activation *activation);
/* Goes on from the resume point. If an exception has come out of the callee, `registers` is null and `exception` is
 * not. */
_Noreturn void activation_enter(struct wire_activation *activation, const uint64_t *registers, void *exception);
