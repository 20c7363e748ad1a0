/* Finds the C++ statics whose construction a recovery cuts short. */
#pragma once

#include "features/crash/choice.h"

/* Lists their guard variables in verdict->unfinished_statics. */
void statics_find_unfinished(const struct scene *scene, const struct choice *choice, struct wire_verdict *verdict);
