/* Finds the C++ local statics whose construction a recovery cuts short, so that the runtime can reset them.
 *
 * Each such static has a guard variable, whose first byte is set once it is constructed. During construction
 * libstdc++ and libc++ set the second byte, and any other call that gets there waits. After a crash in the
 * constructor, it would wait forever. */
#pragma once

#include "features/crash/action.h"

/* Lists their guard variables in verdict->unfinished_statics. */
void static_guards_find_unfinished(const struct crash_context *crash, const struct crash_action *action,
                                   struct wire_verdict *verdict);
