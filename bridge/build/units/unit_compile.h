/* Compiles a unit's saved text to an object. The object records the text of every project file that went into it. If
 * one of those files was written while the compiler ran, nobody knows which text it read, and the result is thrown
 * away. */
#pragma once

#include "build/units/unit_set.h"

/* `self` is idle, and must stay at its address until it ends or is cancelled. `done` is called from the loop and owns
 * the object, which is null if the result was thrown away. */
void unit_compile_start(struct unit_compile *self, struct unit *unit, enum object_flavor flavor,
                        void (*done)(void *user, struct unit *unit, struct object_file *object), void *user);

enum compile_goal unit_compile_goal(enum object_flavor flavor);
/* Makes an object that has no inputs yet. It takes over the result's file and diagnostics. */
struct object_file *unit_compile_take_result(struct unit *unit, struct compile_result *result);
/* From now on, a change to one of the object's inputs concerns its unit. */
void unit_compile_follow_inputs(const struct object_file *object);
